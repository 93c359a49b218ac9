"""Pickles, forked workers, threads and signals."""

import copy
import multiprocessing
import os
import pickle
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pytest
from conftest import CUBE_TRIANGLES, CUBE_VERTICES, LEFT, RIGHT, untimed
from elbowroom import Cell, InvalidInput, NoSolution, Spline, Trajectory, _core
from numpy.testing import assert_allclose, assert_array_equal

T = TypeVar("T")
needs_posix = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and signals")
STEPS: list[Any] = [
    {"goal": LEFT},
    {"attach": "part"},
    {"locked": {"panda_finger_joint1": 0.03}},
    {"goal": "ready"},
]


def again(value: T) -> T:
    restored: T = pickle.loads(pickle.dumps(value))
    return restored


def test_a_cell_keeps_its_edits(cell: Cell, move: Trajectory) -> None:
    cell.add_object("part", box=[0.02, 0.02, 0.05], position=cell.fk("ready").position, mass=1, margin=0.01)
    cell.attach("part", "ready")
    cell.set_locked({"panda_finger_joint1": 0.03})
    cell.add_mesh("crate", 0.1 * CUBE_VERTICES, CUBE_TRIANGLES, position=[0.3, -0.2, 0.06])
    cell.add_cloud("scan", np.random.default_rng(0).uniform(0.7, 0.8, (3000, 3)), 0.03)
    cell.move_object("post", position=[0.5, 0, 0.3])
    cell.remove_object("table")
    restored, states = again(cell), cell.sample_valid(200)
    assert (restored.object_names, restored.held) == (cell.object_names, cell.held)
    assert_array_equal(restored.torque(states), cell.torque(states))
    assert_allclose(restored.clearance(states), cell.clearance(states), atol=1e-6)
    assert restored.plan(move(0), RIGHT).spline == cell.plan(move(0), RIGHT).spline
    restored.remove_object("part")
    copy.deepcopy(cell).remove_object("part")
    assert "part" in again(cell).held


def test_a_cell_needs_none_of_its_files(slider: Path) -> None:
    cell = Cell(
        slider,
        [{"name": "block", "mesh": {"file": slider.with_name("cube.obj"), "scale": 0.4}}],
        limits={"acceleration": 2},
    )
    shutil.rmtree(slider.parent)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        far = pool.apply_async(cell.plan, ([-0.8, 0], [0.8, 0])).get(120)
    assert untimed(far) == untimed(cell.plan([-0.8, 0], [0.8, 0]))


def test_results_pickle_as_data(cell: Cell, move: Trajectory) -> None:
    batch = cell.plan_batch("ready", [LEFT, {"position": [3, 0, 0]}])
    for result in (move, cell.ik(LEFT), cell.plan_path("ready", LEFT), cell.check(move), *batch):
        restored = again(again(result))
        assert type(restored) is type(result) and restored.to_dict() == result.to_dict()
        assert (repr(restored), restored.joint_names) == (repr(result), result.joint_names)
    assert_array_equal(again(move).sample(0.1).velocity, move.sample(0.1).velocity)
    assert_array_equal(again(batch).duration, batch.duration)
    assert again(cell.fk("ready")) == cell.fk("ready")
    with pytest.raises(NoSolution) as caught:
        batch[1].raise_if_failed()
    error = again(caught.value)
    assert error.reason == batch.reason[1] and error.result is not None and not error.result


def test_a_restored_result_is_proven_before_it_is_exported(
    cell: Cell, move: Trajectory, tmp_path: Path
) -> None:
    cell.add_object("part", sphere=0.015, position=[0.45, 0.3, 0.25])
    for result in (cell.plan(move.at(move.duration / 2), "ready"), cell.plan("ready", steps=STEPS)):
        with pytest.raises(InvalidInput, match="`prove`"):
            again(result).save(tmp_path / "move.yaml")
        assert_array_equal(again(result).prove(cell).export()[0].position, result.export()[0].position)
        forged = again(result)
        forged._spline = Spline(result.spline.knots / 2, result.spline.control_points, result.spline.degree)
        with pytest.raises(NoSolution):
            forged.prove(cell)
    with pytest.raises(TypeError):
        _core.Answer()
    with pytest.raises(TypeError):
        pickle.dumps(move._answer)


def every_call(cell: Cell) -> list[Any]:
    """Any of these that gave work to rayon's global pool would hang in a forked child."""
    cell = cell.copy()
    cell.add_object("part", sphere=0.015, position=[0.45, 0.3, 0.25])
    cell.add_mesh("crate", 0.1 * CUBE_VERTICES, CUBE_TRIANGLES, position=[-0.5, 0, 0])
    states, cycle, move = cell.sample_valid(600), cell.plan("ready", steps=STEPS), cell.plan("ready", RIGHT)
    results = [
        cycle,
        cell.check(cycle, "ready", steps=STEPS),
        cell.check(move),
        cell.plan(move.at(0.1), "stop"),
        cell.plan("ready", RIGHT, seeding="mppi"),
        cell.plan_path("ready", LEFT),
        cell.ik(LEFT),
        cell.follow([[0.3, 0.3, 0.4], [0.3, 0.4, 0.4]], 0.001),
        cell.pareto(move([0, 0.1, 0.2]), population=8, generations=3),
        cell.adapt(move),
        *cell.plan_batch(states[:4], states[4:8]),
    ]
    cell.attach("part", cycle.end)
    cell.build_frames(lessons=4, most_frames=4)
    results.append(cell.plan("ready", RIGHT))
    answers = [
        cell.clearance(states),
        cell.collides(states[:3]),
        cell.sample_valid(3),
        Cell("ur5e").fk(np.zeros(6)).matrix,
    ]
    return [untimed(result) for result in results] + [answer.tolist() for answer in answers]


@needs_posix
def test_a_forked_child_has_threads_of_its_own(cell: Cell) -> None:
    expected = every_call(cell)
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=lambda: sender.send(every_call(cell)))
    child.start()
    sender.close()
    try:
        assert receiver.poll(120) and receiver.recv() == expected
    finally:
        child.kill()
        child.join()


def test_threads_share_a_cell(cell: Cell) -> None:
    def work(index: int) -> Spline:
        cell.add_mesh(f"crate {index}", 0.1 * CUBE_VERTICES, CUBE_TRIANGLES, position=[5, index, 0])
        cell.add_object(f"ball {index}", sphere=0.1, position=[-5, index, 0])
        return cell.plan("ready", LEFT).spline

    with ThreadPoolExecutor(4) as threads:
        splines = list(threads.map(work, range(16)))
    assert len(cell.object_names) == 2 + 32 and splines == [splines[0]] * 16


@pytest.fixture
def long_search(slider: Path) -> Callable[[], object]:
    """One call on the caller's own thread, which spends its whole budget on goals behind a wall."""
    cell = Cell(slider, [{"name": "wall", "box": [0.1, 9, 9]}], limits={"acceleration": 2})
    return lambda: cell.plan([-0.5, 0], np.linspace([0.5, -1], [0.5, 1], 50))


@pytest.fixture
def ctrl_c() -> Iterator[None]:
    """A shell's background jobs ignore Ctrl-C, and Python then installs no handler for it."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


@contextmanager
def alarms(handler: Callable[[], None]) -> Iterator[None]:
    """Calls `handler` whenever Python looks for signals, as it does for Ctrl-C."""
    earlier = signal.signal(signal.SIGALRM, lambda *_: handler())
    signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)


@needs_posix
@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_reaches_the_inside_of_a_job(long_search: Callable[[], object]) -> None:
    # Signals that wait for a call's end are handled once, so a third handling is within the call.
    looks = iter(range(10**6))

    def interrupt_at_third() -> None:
        if next(looks) == 2:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt), alarms(interrupt_at_third):
        long_search()


@needs_posix
@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_ends_a_batch_that_would_take_hours(slider: Path) -> None:
    cell = Cell(slider, [{"name": "wall", "box": [0.1, 9, 9]}], limits={"acceleration": 2})
    tasks = [_core.Task({"start": [-0.5, 0], "goal": {"joints": [0.5, 0]}})] * 100_000
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        _core.Runner("plan", cell._core).answer_all(tasks)
    assert cell.plan_batch([-0.5, 0], [[-0.9, 0]]).ok.all()


def test_a_job_releases_the_gil(long_search: Callable[[], object]) -> None:
    # With switching all but off, the other thread can run only while this one has let go.
    gate, seen, phase = threading.Lock(), [], "before"
    gate.acquire()

    def look() -> None:
        with gate:
            seen.append(phase)

    other = threading.Thread(target=look)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        phase = "during"
        gate.release()
        with pytest.raises(NoSolution):
            long_search()
        phase = "after"
    finally:
        sys.setswitchinterval(interval)
    other.join()
    assert seen == ["during"]
