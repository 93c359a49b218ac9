"""Checking motions from anywhere, and writing files."""

import json
import pickle
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest
from conftest import LEFT, RIGHT
from elbowroom import Cell, ElbowroomWarning, InvalidInput, Trajectory


def test_each_form_of_a_motion(cell: Cell, move: Trajectory, tmp_path: Path) -> None:
    files = [path for kind in ("json", "csv", "yaml") for path in move.save(tmp_path / f"move.{kind}")]
    spline = move.spline
    like_scipy = SimpleNamespace(tck=(spline.knots, spline.control_points, spline.degree))
    motions: list[Any] = [move, spline, like_scipy, move.to_dict(), move.export()[0], *files]
    for motion in motions:
        verdict = cell.check(motion, move(0), RIGHT)
        assert verdict and verdict.certificate and verdict.duration == pytest.approx(move.duration, abs=1e-3)
    assert json.loads(files[0].read_text()) == move.to_dict()
    assert sorted(tmp_path.iterdir()) == sorted(files)


def test_an_unsafe_motion_has_faults(cell: Cell, move: Trajectory) -> None:
    time, position, velocity, acceleration = move.export()[0]
    hurried = cell.check((time / 2, position, 2 * velocity, 4 * acceleration))
    assert not hurried and "acceleration" in {fault["condition"] for fault in hurried.faults}
    straight = cell.check(position[[0, -1]])
    assert straight.status == "no_solution" and straight.faults[0]["pair"][1] == "post"
    assert [fault["condition"] for fault in cell.check(move, goal=LEFT).faults] == ["goal"]


def test_only_the_rest_of_a_motion(cell: Cell, move: Trajectory) -> None:
    cell.add_object("behind", sphere=0.01, position=cell.fk(move(0), "panda_hand").position)
    assert not cell.check(move, from_time=0.0) and cell.check(move, from_time=0.8 * move.duration)


def test_a_program_is_judged_with_what_it_carries(slider: Path) -> None:
    part = {"name": "part", "sphere": 0.05, "position": [0, 0, -0.2]}
    cell = Cell(slider, [part], limits={"acceleration": 2}, tool="tip")
    steps: list[Any] = [{"attach": "part"}, {"goal": [0.8, 0]}]
    cycle = cell.plan([0, 0], steps=steps)
    assert cell.check(cycle)
    cell.add_object("visitor", sphere=0.05, position=[0.8, 0, -0.2])
    assert cell.check(cycle.spline)
    (batched,) = cell.run_batch(
        [{"start": [0, 0], "steps": [{"attach": "part"}, {"goal": {"joints": [0.1, 0]}}]}]
    )
    cell.add_object("near", sphere=0.02, position=[0.1, 0, -0.2])
    assert not cell.check(batched)
    cell.remove_object("near")
    restored = pickle.loads(pickle.dumps(cycle))
    for verdict in (
        cell.check(cycle),
        cell.check(restored, from_time=0.1),
        cell.check(cycle.to_dict(), [0, 0], steps=steps),
    ):
        assert not verdict and set(verdict.faults[0]["pair"]) == {"part", "visitor"}
    for motion, start in [(cycle.to_dict(), None), (cycle, [0, 0])]:
        with pytest.raises(InvalidInput, match="`steps`"):
            cell.check(motion, start)


def test_bad_motions_raise(cell: Cell, move: Trajectory, tmp_path: Path) -> None:
    time, position, _, _ = move.sample(0.1)
    wrong: list[Any] = [
        (time[::-1], position),
        (time[1:], position),
        position[:, :3],
        [],
        {},
        tmp_path / "no.csv",
    ]
    for motion in wrong:
        with pytest.raises(InvalidInput):
            cell.check(motion)


@pytest.mark.filterwarnings(f"ignore::{ElbowroomWarning.__module__}.ElbowroomWarning")
def test_csv_at_a_rate(move: Trajectory, tmp_path: Path) -> None:
    (path,) = move.save(tmp_path / "move.csv", rate=100)
    np.testing.assert_allclose(
        np.loadtxt(path, delimiter=",", skiprows=1), np.column_stack(move.sample(0.01)), atol=1e-7
    )
    for name, rate in [("move.txt", None), ("move.yaml", 100), ("other.csv", -1)]:
        with pytest.raises(InvalidInput):
            move.save(tmp_path / name, rate=rate)
    with pytest.raises(FileNotFoundError, match=r"move\.csv"):
        move.save(tmp_path / "missing" / "move.csv")


def test_a_file_for_each_robot(slider: Path, tmp_path: Path) -> None:
    keys = {"urdf": slider, "limits": {"acceleration": 2}}
    cell = Cell([{"name": "low", **keys}, {"name": "high", "base": {"position": [0, 0, 1]}, **keys}])
    files = cell.plan([0, 0, 0, 0], [1, 0, 0, 1]).save(tmp_path / "move.yaml")
    assert [path.name for path in files] == ["move.low.yaml", "move.high.yaml"]
    assert cell.check(files, goal=[1, 0, 0, 1])


def test_reports(cell: Cell, move: Trajectory, tmp_path: Path) -> None:
    def page(subject: Any) -> str:
        text: str = subject.report(tmp_path / "page.html").read_text(encoding="utf-8")
        assert text.lower().startswith("<!doctype html")
        return text

    cell.add_object("latecomer", sphere=0.05, position=cell.fk("ready", "panda_hand").position)
    assert "across" in page(move) and "latecomer" not in page(move) and "latecomer" in page(cell)
    assert "not certified" in page(cell.check(move.export()[0].position[[0, -1]]))
    batch = cell.plan_batch([move(0), cell.state("ready")], move.end)
    assert "task 1" in page(batch) and "overlap" in page(batch[1])
    with pytest.raises(InvalidInput, match=r"\.html"):
        move.report(tmp_path / "robot.urdf")
