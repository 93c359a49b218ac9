"""The five jobs, through a cell and from task files."""

import pickle
from pathlib import Path
from typing import Any

import elbowroom
import numpy as np
import pytest
from conftest import DOWN, LEFT, POST, TABLE, untimed
from elbowroom import Cell, InvalidInput, NoSolution, Pose, Trajectory
from numpy.testing import assert_allclose, assert_array_equal


def test_a_plan_is_safe_and_reaches_its_goal(cell: Cell, move: Trajectory) -> None:
    time, position, velocity, acceleration = move.sample(0.001)
    assert time[0] == 0 and time[-1] == move.duration and np.allclose(np.diff(time[:-1]), 0.001)
    assert position.shape == velocity.shape == acceleration.shape == (len(time), 7)
    assert_allclose(cell.fk(position[-1]).position, [0.45, -0.3, 0.25], atol=1e-4)
    assert_allclose(np.gradient(position, time, axis=0), velocity, atol=1e-2)
    assert_allclose(np.gradient(velocity, time, axis=0), acceleration, atol=2)
    assert (abs(velocity) <= cell.limits.velocity).all()
    assert cell.clearance(position).min() >= move.certificate["clearance"] >= 0.005
    assert_array_equal(move(time, 1), velocity)
    assert (move.name, move.joint_names, move.cut_short) == ("across", cell.joint_names, False)


def test_a_cell_gives_what_a_whole_task_gives(cell: Cell) -> None:
    robot = {"model": "panda", "locked": {"panda_finger_joint1": 0.04}}
    task = {"robot": robot, "scene": {"objects": [TABLE, POST]}, "start": "ready", "goal": LEFT, "seed": 5}
    assert untimed(cell.plan("ready", LEFT, seed=5)) == untimed(elbowroom.run(task))


def test_each_spelling_of_a_state_and_a_goal(cell: Cell, move: Trajectory) -> None:
    ready, end = cell.state("ready"), move.end
    expected = cell.plan(ready, end).spline
    starts: list[Any] = ["ready", list(ready), tuple(ready), dict(zip(cell.joint_names, ready, strict=True))]
    goals: list[Any] = [
        list(end),
        {"joints": end},
        end[::-1].copy()[::-1],
        end.astype(">f8"),
        [end],
        end[None],
    ]
    assert all(cell.plan(start, end).spline == expected for start in starts)
    assert all(cell.plan(ready, goal).spline == expected for goal in goals)
    assert_allclose(cell.plan(end.astype(np.float32), "ready").end, ready, atol=1e-6)
    assert_allclose(cell.fk(cell.plan(ready, cell.fk(end)).end).matrix, cell.fk(end).matrix, atol=2e-3)


def test_a_list_of_goals(cell: Cell) -> None:
    move = cell.plan("ready", Pose([[3.0, 0.0, 0.0], [0.45, 0.3, 0.25]], [DOWN, DOWN]))
    assert move.goal_index == 1 and list(move.rejected_goals) == [0]


def test_terms_of_a_move(cell: Cell) -> None:
    assert cell.plan("ready", LEFT, duration=3).duration == pytest.approx(3)
    assert cell.plan("ready", LEFT, tool_speed=0.2).certificate["tool_speed"] <= 0.2


def test_taking_over(cell: Cell, move: Trajectory, tmp_path: Path) -> None:
    at = move.duration / 4
    back, stop = cell.plan(move.at(at), LEFT), cell.plan(move.at(at), "stop")
    for order in range(3):
        assert_allclose([back(0, order), stop(0, order)], [move(at, order)] * 2, atol=1e-6)
    assert abs(back(0, 1)).max() > 0.1
    move.save(tmp_path / "running.json")
    assert cell.plan({"trajectory": tmp_path / "running.json", "at": at}, LEFT).spline == back.spline


def test_a_program_and_the_cell_that_it_leaves(cell: Cell) -> None:
    cell.add_object("part", sphere=0.015, position=[0.45, 0.3, 0.25], mass=0.5)
    steps: list[Any] = [{"goal": LEFT}, {"attach": "part", "dwell": 0.25}, {"goal": "ready"}]
    cycle = cell.plan("ready", steps=steps)
    assert [event["kind"] for event in cycle.events] == ["goal", "dwell", "attach", "goal"]
    assert (cell.held, cycle.last_cell().held) == ({}, {"part": "panda_hand_tcp"})
    points, events = cycle.export()
    assert events[-1]["time"] == points.time[-1]
    assert cell.check(points, "ready", steps=steps)


def test_a_path_and_ik(cell: Cell) -> None:
    found = cell.ik(LEFT, "ready", solutions=3)
    assert found.solutions.shape == (3, 7) and found.goal_indices == [0, 0, 0]
    assert_allclose(cell.fk(found.solutions).position, [[0.45, 0.3, 0.25]] * 3, atol=1e-4)
    path = cell.plan_path("ready", found.solutions[0])
    assert_array_equal(path.waypoints[[0, -1]], [cell.state("ready"), found.solutions[0]])
    assert cell.check(path) and cell.check(path.waypoints)


def test_follow(panda: Cell) -> None:
    points = np.array([[0.4, -0.1, 0.3], [0.4, 0.1, 0.3]])
    motion = panda.follow(points, 0.001, start="ready", speed=0.1, seed=1)
    first, last = motion.process_window
    assert (
        last - first == pytest.approx(2) and motion.speed == pytest.approx(0.1) and motion.path_error <= 0.001
    )
    found = panda.fk(motion(np.linspace(first, last, 9))).position
    assert_allclose(found, np.linspace(points[0], points[1], 9), atol=0.001)
    assert panda.follow(points.tolist(), 0.001, start="ready", speed=0.1, seed=1).spline == motion.spline
    # Even samples put no point at either end of the process window.
    for given in (motion, motion.export()[0], motion.sample(0.013)):
        for speed, is_met in ((0.1, True), (None, True), (0.09, False)):
            verdict = panda.check(given, follow={"points": points, "tolerance": 0.0015, "speed": speed})
            assert is_met == all(fault["condition"] != "path" for fault in verdict.faults)
    assert panda.check(motion, follow={"points": points, "tolerance": 0.001})
    with pytest.raises(InvalidInput, match=r"follow.points\[0\]: expected 3 numbers, found 2"):
        panda.follow(points[:, :2], 0.001)


def test_pareto(panda: Cell, tmp_path: Path) -> None:
    waypoints = panda.state("ready") + np.array([[0], [0.3], [0.1]])
    front = panda.pareto(waypoints, population=20, generations=10, choose="smoothest")
    assert front.chosen == front.objectives[:, 2].argmin() > 0
    assert front.spline == front.members[front.chosen].spline
    for member in front.members:
        assert_allclose(member.spline(member.waypoint_times), waypoints, atol=1e-6)
    assert (
        panda.check(front.members[0]) and front.members[0].sample(0.1).time[-1] == front.members[0].duration
    )
    assert panda.check(front, waypoints=waypoints) and not panda.check(front, waypoints=waypoints[::-1])
    fastest = front.choose("fastest")
    assert fastest.duration == front.objectives[:, 0].min() == fastest.prove().duration
    front.save(tmp_path / "front.json")
    assert panda.pareto(waypoints, front=tmp_path / "front.json").spline == fastest.spline
    with pytest.raises(NoSolution):
        front.choose({"max_duration": 0.001})


def test_adapt(panda: Cell) -> None:
    times = np.linspace(0, 2, 50)
    taught = panda.state("ready") + 0.3 * np.sin(times * np.pi / 4)[:, None] ** 4
    goal = taught[-1] + 0.05
    motion = panda.adapt((times, taught), taught[0], goal, duration=3)
    assert motion.duration == pytest.approx(3) and not motion.rerouted and motion.demonstration_index == 0
    assert_allclose(motion.end, goal, atol=1e-6)
    assert panda.adapt(np.column_stack([times, taught]), taught[0], goal, duration=3).spline == motion.spline
    assert_allclose(panda.adapt([motion, (times, taught)], taught[0], goal).end, goal, atol=1e-6)
    rows = np.column_stack([times, taught])
    for same in (rows.tolist(), np.asfortranarray(rows)):
        assert panda.adapt(same, taught[0], goal, duration=3).spline == motion.spline
    assert pickle.loads(pickle.dumps(motion)).prove(panda).spline == motion.spline
    rows[7, 2] = np.nan
    with pytest.raises(InvalidInput, match=r"demonstration\[7\]\[2\]: expected a finite number"):
        panda.adapt(rows)


def test_a_recording_may_be_larger_than_a_task_file(panda: Cell) -> None:
    times = np.linspace(0, 4, 150_000)
    taught = panda.state("ready") + 0.3 * np.sin(times * np.pi / 8)[:, None] ** 4
    assert_allclose(panda.adapt((times, taught)).end, taught[-1], atol=1e-6)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("panda", Trajectory),
        ("tending", Trajectory),
        ("weld", elbowroom.Followed),
        ("inspection", elbowroom.Front),
        ("wipe", elbowroom.Adapted),
    ],
)
def test_a_task_file_decides_its_job(name: str, kind: type[Trajectory], tmp_path: Path) -> None:
    task = elbowroom.write_example(name, tmp_path)
    result = elbowroom.run(task)
    assert type(result) is kind and result.duration > 0
    assert Cell.from_task(task).joint_names == result.joint_names


def test_failures_carry_their_reason(cell: Cell) -> None:
    with pytest.raises(NoSolution) as far:
        cell.plan("ready", {"position": [3, 0, 0]})
    assert far.value.result is not None and far.value.result.status == "no_solution"
    assert far.value.reason == far.value.result.reason == str(far.value)
    cell.move_object("post", position=[0.3, 0, 0.5])
    with pytest.raises(InvalidInput, match=r"start.*`post`"):
        cell.plan("ready", LEFT)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"start": [0, 0]}, "start has 2 values"),
        ({"start": np.full(7, np.nan)}, r"^start\[0\].*NaN"),
        ({"start": "redy"}, "did you mean `ready`"),
        ({"goal": {"positon": [0, 0, 0]}}, "^goal.positon: unknown key"),
        ({"goal": None}, "no `goal`"),
        ({"sped_scale": 0.5}, "did you mean `speed_scale`"),
        ({"seed": -1}, "^seed"),
        ({"seed": 10**60}, "too large"),
        ({"robot": "panda.toml"}, "takes no `robot`"),
        ({"name": "x" * (17 << 20)}, "16 MiB"),
    ],
)
def test_bad_input_is_named(cell: Cell, keys: dict[str, Any], words: str) -> None:
    with pytest.raises(InvalidInput, match=words):
        cell.plan(**{"start": "ready", "goal": LEFT, **keys})


def test_values_that_are_no_task(cell: Cell) -> None:
    endless: list[Any] = []
    endless += [endless, endless]
    with pytest.raises(InvalidInput, match="nested"):
        cell.plan(endless, LEFT)
    wrong: Any
    for wrong in (object(), {1: 2}, b"ready"):
        with pytest.raises(TypeError):
            cell.plan(wrong, LEFT)


@pytest.mark.parametrize("dt", [0, -1, np.nan, np.inf, 1e-12])
def test_a_bad_step_is_refused(move: Trajectory, dt: float) -> None:
    with pytest.raises(InvalidInput, match="time step"):
        move.sample(dt)


def test_a_motion_of_no_length(cell: Cell) -> None:
    samples = cell.plan("ready", "ready").sample(0.01)
    assert_array_equal(samples.position, [cell.state("ready")])
