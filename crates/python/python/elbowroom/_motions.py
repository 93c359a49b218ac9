"""The results that have timing."""

from __future__ import annotations

import copy
import json
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from elbowroom import _core
from elbowroom._core import Spline
from elbowroom._errors import InvalidInput
from elbowroom._results import IkSolutions, JointPath, Question, Result, _Choice
from elbowroom._values import Array, Samples

if TYPE_CHECKING:
    from elbowroom._cell import Cell
    from elbowroom._keys import Choice

T = TypeVar("T", bound="Trajectory")


class Trajectory(_Choice):
    """A timed motion, proven free of collisions and within limits at every instant."""

    @property
    def spline(self) -> Spline:
        """Joint values against seconds, with continuous acceleration."""
        spline = self.raise_if_failed()._spline
        assert spline is not None
        return spline

    @property
    def duration(self) -> float:
        """In seconds."""
        return self.spline.duration

    @property
    def end(self) -> Array:
        """The joint values at which it ends."""
        return self.spline(np.inf)

    @property
    def events(self) -> list[dict[str, Any]]:
        """For each action of a program: its `step` and `kind`, its `start`, and the `time` it is done."""
        return list(self._solved("events") or [])

    def __call__(self, time: ArrayLike, order: int = 0) -> Array:
        """The joint values at one time or at an array of them, or their derivative of some order."""
        return self.spline(time, order)

    def sample(self, dt: float) -> Samples:
        """The states at each multiple of `dt` seconds, and exactly at the end."""
        return Samples(*self.spline._sample(dt))

    def at(self, time: float) -> dict[str, Any]:
        """A `start` that takes over from this motion at `time`, with its velocity and acceleration."""
        return {"trajectory": self, "at": time}

    def export(self) -> tuple[Samples, list[dict[str, Any]]]:
        """The points of a ROS JointTrajectory, and a program's events on their clock.

        The quintics that a controller makes of these points are certified. Those through even samples
        may overshoot a limit.
        """
        points, events = self.raise_if_failed()._live().points()
        return Samples(*points), json.loads(events)

    def last_cell(self) -> Cell:
        """The cell as a program leaves it, with what it has picked up and put down."""
        from elbowroom._cell import Cell

        return Cell._of(self.raise_if_failed()._live().last_cell())

    def prove(self: T, cell: Cell | None = None) -> T:
        """The same motion, proven anew in `cell`, or without one in the cell that it was planned in.

        A result from a pickle needs this before it is exported or reported, with `cell` unless its task
        names a robot. A single move is certified as it is.
        Anything else is solved again, and must come out the same.
        """
        proven = copy.copy(self)
        question = self._asked()
        proven._answer = self._runner(question, cell).answer_with(question.task, self.spline, self.goal_index)
        again = type(self)(proven._answer, self._question).raise_if_failed()
        proven.__dict__["_json"] = json.dumps({**self._record, "certificate": again.certificate})
        return proven

    def _runner(self, question: Question, cell: Cell | None) -> _core.Runner:
        core = cell._core if cell else self._answer.cell() if self._answer else None
        return _core.Runner(question.job, core, question.running, choose=question.choice)

    def _asked(self) -> Question:
        if self._question is None:
            raise InvalidInput("a result from a shard does not have its task; `Cell.check` can judge it")
        return self._question

    def _summary(self) -> str:
        return f"{self.duration:.3f} s"


class Followed(Trajectory):
    """A motion along a process path."""

    @property
    def process_window(self) -> tuple[float, float]:
        """When the tool is at the first point, and at the last."""
        first, last = self._solved("process_window")
        return first, last

    @property
    def speed(self) -> float:
        """Along the path, in m/s."""
        return float(self._solved("speed"))

    @property
    def path_error(self) -> float:
        """A proven upper bound on the tool's distance from where it should be."""
        return float(self._solved("path_error"))


class Adapted(Trajectory):
    """A taught motion, replayed in a new situation."""

    @property
    def demonstration_index(self) -> int:
        """The demonstration that was used, of a list of them."""
        return int(self._solved("demonstration_index"))

    @property
    def iterations(self) -> int:
        """Steps along the gradient."""
        return int(self._solved("iterations"))

    @property
    def energy_before(self) -> float | None:
        """The integral of the squared torques of the plain replay; None for a robot without inertias."""
        return self.raise_if_failed()._record.get("energy_before")

    @property
    def energy_after(self) -> float | None:
        """That of this motion."""
        return self.raise_if_failed()._record.get("energy_after")

    @property
    def deviation(self) -> float:
        """The most that any joint is from the plain replay at the same instant."""
        return float(self._solved("deviation"))

    @property
    def rerouted(self) -> bool:
        """Whether the planner had to find another way."""
        return bool(self._solved("rerouted"))


@dataclass(frozen=True, eq=False)
class FrontMember:
    """One certified trade-off of a `Front`."""

    duration: float
    energy: float | None
    """The integral of the squared torques; None for a robot without inertias."""
    jerk: float
    """The integral of the squared jerks."""
    waypoint_times: Array
    spline: Spline
    certificate: dict[str, Any]
    joint_names: list[str]

    def sample(self, dt: float) -> Samples:
        """As `Trajectory.sample`."""
        return Samples(*self.spline._sample(dt))


class Front(Trajectory):
    """Trade-offs of time, energy and jerk through waypoints. As a trajectory, it is the chosen member."""

    @cached_property
    def members(self) -> tuple[FrontMember, ...]:
        """From the fastest to the slowest."""
        names = self.joint_names
        return tuple(
            FrontMember(
                duration=member["duration"],
                energy=member.get("energy"),
                jerk=member["jerk"],
                waypoint_times=np.array(member["waypoint_times"]),
                spline=Spline(**member["spline"]),
                certificate=member["certificate"],
                joint_names=names,
            )
            for member in self._solved("front")
        )

    @property
    def chosen(self) -> int:
        """The index of the member to run."""
        return int(self._solved("chosen"))

    @property
    def objectives(self) -> Array:
        """For each member, a row of its duration, energy and jerk. Energy is NaN without inertias."""
        return np.array([(one.duration, one.energy, one.jerk) for one in self.members], np.float64)

    def choose(self, choice: Choice, cell: Cell | None = None) -> Front:
        """Chooses another member without searching. Each is proven again, in `cell` if that is given.

        `choice` is a rule's name, or a dict of `prefer` or `weights`, and of caps such as `max_duration`.
        Each key replaces the task's own.
        """
        table = {"prefer": choice} if isinstance(choice, str) else dict(choice)
        return self._again(self._asked()._replace(choice=table), cell)

    def prove(self, cell: Cell | None = None) -> Front:
        """The same front, with each member proven anew. See `Trajectory.prove`."""
        return self._again(self._asked(), cell)

    def _again(self, question: Question, cell: Cell | None) -> Front:
        answer = self._runner(question, cell).choose_again(question.task, self.raise_if_failed()._record)
        return Front(answer, question).raise_if_failed()

    def _summary(self) -> str:
        return f"{len(self.members)} members; the chosen takes {self.duration:.3f} s"


RESULT_TYPES: dict[str, type[Result]] = {
    "plan": Trajectory,
    "path": JointPath,
    "ik": IkSolutions,
    "follow": Followed,
    "pareto": Front,
    "adapt": Adapted,
}


def result_of(answer: _core.Answer, question: Question) -> Any:
    """The result of the job's own type."""
    return RESULT_TYPES[question.job](answer, question)
