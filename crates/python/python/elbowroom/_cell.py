"""A robot in a scene, and the jobs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from elbowroom import _core, _spelling
from elbowroom._batch import Batch
from elbowroom._errors import InvalidInput, warn
from elbowroom._frames import FrameLibrary
from elbowroom._motions import Adapted, Followed, Front, Trajectory
from elbowroom._results import IkSolutions, JointPath, Motion, Question, R, Verdict, write_page
from elbowroom._run import Device, Job, all_tasks, answer_all, job_of, one_task
from elbowroom._scene import Edits, Queries
from elbowroom._values import FileName, Table

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

    from elbowroom import _keys as k

    Scene = FileName | Table | Sequence[Table] | None


@lru_cache(maxsize=4)
def _prepared(saved: bytes) -> _core.Cell:
    """A worker that is sent the same cell with every task prepares it once."""
    return _core.Cell.from_bytes(saved)


def _hints(starts: Any, goals: Any) -> list[_core.Task]:
    return [] if starts is None and goals is None else all_tasks(_spelling.batch(goals, {"start": starts}))


class Cell(Queries, Edits):
    """A robot in a scene. Preparing the robot is the costly part, so keep a cell and edit it.

    A job returns a certified result, or raises `InvalidInput` or `NoSolution` with the reason. Every job
    takes `name`, `seed` and `timeout`; a task and its seed fix the result. Jobs release the GIL, so threads
    may share a cell. It pickles whole, and needs none of its files again.
    """

    notes: list[str]
    """What was noticed in the scene's files, such as how many of a cloud's points were kept."""

    def __init__(
        self, robot: FileName | Table | Sequence[Table], scene: Scene = None, **keys: Unpack[k.RobotKeys]
    ) -> None:
        """Prepares a robot.

        `robot` is a built-in name such as "panda", a URDF or xacro file, a robot file, a dict of a robot's
        keys, or a list of named robots. `keys` add to a name, a URDF or a dict: `limits={"jerk": 500}`.
        `scene` is a scene file, a MoveIt scene, a dict with `objects`, or the list of objects.
        """
        task = _core.Task({"robot": _spelling.robot(robot, keys), "scene": _spelling.scene(scene)})
        self._core, self.notes = _core.Cell.load(task)
        warn(self._core.warnings())

    @classmethod
    def _of(cls, core: _core.Cell, notes: Sequence[str] = ()) -> Cell:
        cell = cls.__new__(cls)
        cell._core, cell.notes = core, list(notes)
        return cell

    @classmethod
    def from_task(cls, task: FileName | Table) -> Cell:
        """The robot and the scene of a task file, or of a dict with its keys."""
        cell = cls._of(*_core.Cell.load(one_task(task)))
        warn(cell._core.warnings())
        return cell

    def with_scene(self, scene: Scene) -> Cell:
        """The robot as it was before any edit, in another scene. It is not prepared again."""
        return self._of(*self._core.with_scene(_core.Task({"scene": _spelling.scene(scene)})))

    def report(self, path: FileName) -> Path:
        """Writes one HTML page with the robot in its scene, its sphere cover, and a slider for each joint."""
        return write_page(path, self._core.report)

    def copy(self) -> Cell:
        """A cell that is edited on its own, and shares the prepared robot."""
        return self._of(self._core.copy(), self.notes)

    __copy__ = copy

    def __deepcopy__(self, _: object) -> Cell:
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_core": self._core.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _core=_prepared(state["_core"]).copy())

    def __repr__(self) -> str:
        return f"<Cell of {len(self.joint_names)} joints and {len(self.object_names)} objects>"

    def _solve(self, kind: type[R], job: str, keys: dict[str, Any], running: Motion | None = None) -> R:
        task = _core.Task(keys)
        answer = _core.Runner(job, self._core, running).answer(task)
        return kind(answer, Question(job, task, running, None, keys.get("steps") is None)).raise_if_failed()

    def plan(
        self,
        start: k.State | Table,
        goal: k.Goal | None = None,
        *,
        steps: Sequence[Table] | None = None,
        **keys: Unpack[k.PlanKeys],
    ) -> Trajectory:
        """A near time-optimal trajectory that ends at rest: at `goal`, or after a program of `steps`.

        `start` is joint values, a state's name, or `running.at(time)` to take over in motion. `goal` is
        joint values, a state's name, a `Pose`, a dict of a goal's keys, or "stop". Of a list of goals, the
        quickest to reach is chosen.
        """
        begin, running = _spelling.start(start)
        task = {"start": begin, "goal": _spelling.goal(goal), "steps": _spelling.steps(steps), **keys}
        return self._solve(Trajectory, "plan", task, running)

    def plan_path(self, start: k.State, goal: k.Goal, **keys: Unpack[k.TaskKeys]) -> JointPath:
        """Straight segments in joint space, proven clear, with no timing. It needs no rate limits."""
        return self._solve(JointPath, "path", {"start": start, "goal": _spelling.goal(goal), **keys})

    def ik(
        self, goal: Table | Sequence[Table], start: k.State | None = None, **keys: Unpack[k.IkKeys]
    ) -> IkSolutions:
        """Up to `solutions` collision-free joint values that reach a pose, nearest to `start` first."""
        return self._solve(IkSolutions, "ik", {"start": start, "goal": _spelling.goal(goal), **keys})

    def follow(
        self,
        points: ArrayLike | FileName,
        tolerance: float,
        *,
        start: k.State | None = None,
        **keys: Unpack[k.FollowKeys],
    ) -> Followed:
        """Runs the tool along the lines through `points`, of shape (n, 3), at constant speed.

        `keys` are those of a task's `follow` table, such as `speed`, `directions` and `cone`.
        """
        table = {"points": points, "tolerance": tolerance, **keys}
        return self._solve(Followed, "follow", _spelling.with_table({"start": start}, "follow", table))

    def pareto(
        self,
        waypoints: ArrayLike | Sequence[k.State | Table] | FileName,
        *,
        start: k.State | None = None,
        front: FileName | None = None,
        **keys: Unpack[k.ParetoKeys],
    ) -> Front:
        """The trade-offs of time, energy and jerk through waypoints: states, poses or a CSV file.

        `keys` are those of a task's `pareto` table, such as `choose`. `start` is a seed for a first pose.
        `front` names an earlier result's JSON file to choose from, without searching. It is proven again.
        """
        task = _spelling.with_table(
            {"waypoints": _spelling.waypoints(waypoints), "start": start}, "pareto", keys
        )
        if front is None:
            return self._solve(Front, "pareto", task)
        question = Question("pareto", _core.Task(task))
        return Front(
            _core.Runner("pareto", self._core).choose_again(question.task, [front]), question
        ).raise_if_failed()

    def adapt(
        self,
        demonstration: Any,
        start: k.State | None = None,
        goal: k.Goal | None = None,
        **keys: Unpack[k.AdaptKeys],
    ) -> Adapted:
        """Replays a taught motion between new ends and around obstacles, keeping its shape.

        `demonstration` is a tuple of times and positions, rows of a time and joint values, a `Trajectory`
        or a file; or a list of those, from which the best fit is used. Ends that are left out are its own.
        """
        task = {
            "demonstration": _spelling.demonstration(demonstration),
            "start": start,
            "goal": _spelling.goal(goal),
        }
        return self._solve(Adapted, "adapt", _spelling.with_table(task, "adapt", keys))

    def check(
        self,
        motion: Any,
        start: k.State | Table | None = None,
        goal: k.Goal | None = None,
        *,
        steps: Sequence[Table] | None = None,
        from_time: float | None = None,
        **keys: Unpack[k.CheckKeys],
    ) -> Verdict:
        """Certifies a motion from anywhere, or says when, where and by how much it fails.

        `motion` is a result, a `Spline` or SciPy `BSpline`, a tuple of times, positions and any rates, an
        array of waypoints, a dict that is a result or a ROS message, a file, or a file for each robot.
        It is also held to whatever else is given, such as `waypoints` or a task's `follow` table.
        `from_time` judges only the rest of it.
        A program's result is judged by its own task, unless `start` and `steps` are given.
        An unsafe motion gives a false verdict; only bad input raises.
        """
        begin, running = _spelling.start(start)
        given = {"start": begin, "goal": _spelling.goal(goal), "steps": _spelling.steps(steps), **keys}
        task = _core.Task(given)
        if steps is None and _spelling.is_program(motion):
            # Without its steps, what it picks up would be left behind, and could hit anything unseen.
            own = motion._question if isinstance(motion, Trajectory) else None
            if own and motion._answer and not motion._answer.cell():
                own = None  # Its task has a robot and a scene of its own.
            if own is None or any(value is not None for value in given.values()):
                raise InvalidInput("the motion is a program's: give its `start` and `steps` too")
            task, running = own.task, own.running
        answer = _core.Runner("plan", self._core, running).check(task, *_spelling.motion(motion), from_time)
        verdict = Verdict(answer, None)
        return verdict.raise_if_failed() if verdict.status == "invalid" else verdict

    def plan_batch(
        self,
        starts: k.State | Sequence[k.State],
        goals: k.Goal,
        *,
        device: Device = "cpu",
        **keys: Unpack[k.PlanKeys],
    ) -> Batch[Trajectory]:
        """Plans from each row of `starts` to the same row of `goals`, on all threads.

        `goals` is an array of joint values, a `Pose` or dict of arrays, or a list of goals. One start or one
        goal is shared by all rows. `name`, `seed`, `timeout`, `speed_scale`, `tool_speed`, `duration` and
        the start's rates may have a row for each task too.
        A row that fails has a status and a reason, and raises nothing. `device` is as in `run_batch`.
        """
        return self.run_batch(_spelling.batch(goals, {"start": starts, **keys}), "plan", device=device)

    def ik_batch(
        self,
        goals: Table | Sequence[Table],
        starts: k.State | Sequence[k.State] | None = None,
        *,
        device: Device = "cpu",
        **keys: Unpack[k.IkKeys],
    ) -> Batch[IkSolutions]:
        """Solves `ik` for each pose, as `plan_batch` plans. The batch's `end` has each first solution."""
        return self.run_batch(_spelling.batch(goals, {"start": starts, **keys}), "ik", device=device)

    def run_batch(
        self, tasks: FileName | Iterable[Table], job: Job | None = None, *, device: Device = "cpu"
    ) -> Batch[Any]:
        """As `elbowroom.run_batch`, in this cell, for tasks that have no `robot` or `scene`."""
        given = all_tasks(tasks)
        name = job or job_of(given)
        return answer_all(name, _core.Runner(name, self._core), given, device, len(self.joint_names))

    @property
    def frames(self) -> FrameLibrary | None:
        """The library that it plans with."""
        core = self._core.frames()
        return FrameLibrary(core) if core else None

    def build_frames(
        self,
        starts: k.State | Sequence[k.State] | None = None,
        goals: k.Goal | None = None,
        *,
        lessons: int | None = None,
        most_frames: int | None = None,
        normals: Literal["pca", "gradient"] | None = None,
        fix: tuple[str, float] | None = None,
        seed: int = 0,
    ) -> FrameLibrary:
        """Builds a frame library for this cell, on all threads, and plans with it from now on.

        `starts` and `goals`, as for `plan_batch`, are hints of what will be asked. `lessons` is how many
        routes to learn for each limb, and `fix` a redundant joint and the value that it keeps during search.
        """
        core = _core.Frames.build(self._core, _hints(starts, goals), lessons, most_frames, normals, fix, seed)
        self._core.set_frames(core)
        return FrameLibrary(core)

    def use_frames(
        self,
        library: FrameLibrary | FileName | None,
        starts: k.State | Sequence[k.State] | None = None,
        goals: k.Goal | None = None,
    ) -> None:
        """Plans with a library from now on, or with none. It is first updated for this scene and any hints.

        It stays through later edits. Results stay safe, but it helps less the more has changed, until this
        is called again. `frames` has the updated library.
        """
        if library is not None and not isinstance(library, FrameLibrary):
            library = FrameLibrary.load(library)
        self._core.set_frames(library._core.updated(self._core, _hints(starts, goals)) if library else None)

    def report_frames(
        self, path: FileName, starts: k.State | Sequence[k.State] | None = None, goals: k.Goal | None = None
    ) -> Path:
        """Writes one HTML page with its library's frames, and the routes for a few of these or other ends."""
        library = self._core.frames()
        if library is None:
            raise InvalidInput("the cell has no frame library: call `build_frames` or `use_frames` first")
        return write_page(path, lambda: library.report(self._core, _hints(starts, goals)))
