"""Many tasks in one call."""

from collections.abc import Iterator

import elbowroom
import numpy as np
import pytest
from conftest import DOWN, LEFT, RIGHT, untimed
from elbowroom import Cell, InvalidInput, NoSolution
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture
def any_threads() -> Iterator[None]:
    yield
    elbowroom.set_threads(None)


@pytest.mark.usefixtures("any_threads")
def test_a_batch_is_its_single_calls_on_any_threads(cell: Cell) -> None:
    starts, goals = cell.sample_valid(24).reshape(2, 12, 7)
    alone = [untimed(cell.plan(starts[row], goals[row], seed=row)) for row in range(12)]
    for threads in (1, 3):
        elbowroom.set_threads(threads)
        assert [untimed(result) for result in cell.plan_batch(starts, goals, seed=np.arange(12))] == alone
    with pytest.raises(InvalidInput):
        elbowroom.set_threads(0)


def test_bad_rows_have_statuses_and_do_not_raise(cell: Cell) -> None:
    starts = np.tile(cell.state("ready"), (4, 1))
    starts[1, 2], starts[2, 0] = np.nan, 9
    positions = np.array([[0.45, 0.3, 0.25]] * 3 + [[3, 0, 0]])
    batch = cell.plan_batch(starts, {"position": positions, "quat_xyzw": DOWN})
    assert list(batch.status) == ["ok", "invalid", "invalid", "no_solution"]
    assert_array_equal(batch.ok, [True, False, False, False])
    assert batch.reason[0] is None and "start[2]" in str(batch.reason[1]) and "range" in str(batch.reason[2])
    assert_array_equal(batch.duration, [batch[0].duration, np.nan, np.nan, np.nan])
    rows = batch.resample(5)
    assert rows.shape == (4, 5, 7) and np.isnan(rows[1:]).all()
    assert_allclose(rows[0, [0, -1]], [starts[0], batch.end[0]])
    with pytest.raises(NoSolution):
        batch[3].sample(0.1)


def test_what_has_no_rows_is_shared(cell: Cell) -> None:
    states = cell.sample_valid(3)
    assert_allclose(cell.plan_batch("ready", states).end, states)
    assert_allclose(cell.plan_batch(states, "ready").end, [cell.state("ready")] * 3)
    assert [
        move.goal_index for move in cell.plan_batch("ready", [LEFT, [{"position": [3, 0, 0]}, RIGHT]])
    ] == [0, 1]
    assert cell.plan_batch(states[:0], states[:0]).end.shape == (0, 7)
    with pytest.raises(InvalidInput, match="3 for `start`, 2 for `goal`"):
        cell.plan_batch(states, states[:2])


def test_terms_for_each_row_and_choosing_rows(cell: Cell) -> None:
    batch = cell.plan_batch("ready", LEFT, name=["a", "b", "c"], duration=np.array([3, 0.01, 5]))
    solved = batch[batch.ok]
    assert [move.name for move in solved] == ["a", "c"] and batch[[2, 0]][0] is batch[np.int64(2)]
    assert_allclose(solved.duration, [3, 5])
    with pytest.raises(InvalidInput, match="`start_velocity`"):
        cell.plan_batch(batch[0].at(0.1), "stop")


def test_ik_batch_inverts_fk(cell: Cell) -> None:
    poses = cell.fk(cell.sample_valid(40))
    batch = cell.ik_batch(poses, "ready")
    assert batch.ok.mean() > 0.9
    assert_allclose(cell.fk(batch.end[batch.ok]).matrix, poses.matrix[batch.ok], atol=2e-3)


def test_whole_tasks() -> None:
    task = {"robot": {"model": "panda"}, "start": "ready", "goal": LEFT}
    batch = elbowroom.run_batch([{"name": "bad", "gaol": 1}, task])
    assert list(batch.status) == ["invalid", "ok"] and batch[0].name == "bad"
    assert elbowroom.run_batch([task], "ik")[0].solutions.shape == (1, 7)
    with pytest.raises(InvalidInput, match="unknown job"):
        elbowroom.run(task, "planning")  # type: ignore[arg-type]
    with pytest.raises(InvalidInput, match="one task"):
        elbowroom.run_batch(task)  # type: ignore[arg-type]
    other = {
        "robot": {"model": "ur5e", "limits": {"acceleration": 8}},
        "start": [0, -1.5, 1, 0, 0, 0],
        "goal": {"joints": [1, -1.5, 1, 0, 0, 0]},
    }
    with pytest.raises(InvalidInput, match=r"\[6, 7\] joints"):
        elbowroom.run_batch([task, other]).resample(3)
