"""Making cells, editing them, and asking about states."""

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import CUBE_TRIANGLES, CUBE_VERTICES, LEFT, SLIDER, TABLE
from elbowroom import Cell, ElbowroomWarning, InvalidInput, NoSolution, Pose, Trajectory
from numpy.testing import assert_allclose, assert_array_equal


def test_each_way_to_name_a_robot(slider: Path) -> None:
    robot, scene = slider.with_name("robot.json"), slider.with_name("scene.json")
    robot.write_text(json.dumps({"urdf": slider.name, "limits": {"acceleration": 2}}))
    scene.write_text(json.dumps({"objects": [TABLE]}))
    limits = {"acceleration": 2}
    for cell in (
        Cell(slider, [TABLE], limits=limits),
        Cell(str(robot), scene),
        Cell({"urdf": slider}, {"objects": [TABLE]}, limits=limits),
        Cell.from_task({"robot": robot, "scene": scene}),
    ):
        assert (cell.joint_names, cell.tool, cell.object_names) == (["x", "y"], "tip", ["table"])
        assert_array_equal([cell.limits.acceleration, cell.limits.jerk], [[2, 2], [np.inf, np.inf]])
    twins = Cell(
        [{"name": "a", "urdf": slider}, {"name": "b", "urdf": slider, "base": {"position": [0, 0, 1]}}]
    )
    assert twins.joint_names == ["a/x", "a/y", "b/x", "b/y"]
    with pytest.raises(InvalidInput, match="belongs in the robot file"):
        Cell(robot, margin=0.1)
    with pytest.raises(InvalidInput, match="did you mean `panda`"):
        Cell("pandas")
    with pytest.raises(InvalidInput, match=r"missing\.urdf"):
        Cell("missing.urdf")


def test_a_robot_without_solids_is_warned_of(tmp_path: Path) -> None:
    (tmp_path / "bare.urdf").write_text(SLIDER.replace("collision", "visual"))
    with pytest.warns(ElbowroomWarning, match="geometry"):
        cell = Cell(tmp_path / "bare.urdf")
    with pytest.raises(InvalidInput, match="no collision geometry"):
        cell.add_object("ball", sphere=0.1)


def test_queries_against_closed_forms(slider: Path) -> None:
    cell = Cell(slider, [{"name": "wall", "box": [0.2, 9, 9], "position": [0.65, 0, 0]}])
    q = np.random.default_rng(0).uniform(-1.1, 1.1, (3, 400, 2))
    gap = abs(q[..., 0] - 0.65) - 0.15
    assert_allclose(cell.clearance(q), gap.clip(0), atol=1e-6)
    assert_array_equal(cell.collides(q), gap < 0)
    assert_array_equal(cell.is_valid(q), (gap > 0.005) & (abs(q) <= 1).all(-1))
    assert_allclose(cell.fk(q).position[..., :2], q)
    assert_array_equal(cell.collides(np.asfortranarray(q[0])), gap[0] < 0)
    assert np.isscalar(cell.collides([0.6, 0])) and cell.collides(np.empty((0, 2))).shape == (0,)
    ((link, other, distance),) = cell.contacts([0.4, 0], within=0.2)
    assert (link, other, round(distance, 6)) == ("tip", "wall", 0.1) and cell.contacts([0.4, 0]) == []
    states = cell.sample_valid(4000, seed=1)
    assert cell.is_valid(states).all()
    assert (states[:, 0] > 0.8).mean() == pytest.approx(0.195 / 1.69, abs=0.02)
    assert_array_equal(states[:9], cell.sample_valid(9, seed=1))


def test_the_jacobian_and_gravity_against_finite_differences(cell: Cell) -> None:
    q, steps = cell.sample_valid(5)[:, None], 1e-6 * np.eye(7)
    slopes = (cell.fk(q + steps).position - cell.fk(q - steps).position) / 2e-6
    jacobians = cell.jacobian(q[:, 0])
    assert_allclose(jacobians[:, :3], slopes.transpose(0, 2, 1), atol=1e-6)
    unloaded = cell.torque(q[:, 0])
    cell.add_object("weight", sphere=0.01, attached_to="panda_hand_tcp", mass=2)
    assert_allclose(cell.torque(q[:, 0]) - unloaded, 2 * 9.81 * jacobians[:, 2], atol=1e-2)


def test_poses_and_matrices(cell: Cell) -> None:
    poses = cell.fk(cell.sample_valid(20), "panda_link5")
    assert_allclose(Pose.from_matrix(poses.matrix).matrix, poses.matrix, atol=1e-12)
    quarter = [[0, -1, 0, 1], [1, 0, 0, 2], [0, 0, 1, 3], [0, 0, 0, 1]]
    assert_allclose(Pose([1, 2, 3], [0, 0, 0.5**0.5, 0.5**0.5]).matrix, quarter, atol=1e-12)
    for wrong in (2 * np.eye(4), np.diag([1, 1, -1, 1]), np.full((4, 4), np.nan)):
        with pytest.raises(InvalidInput, match="not a rigid"):
            Pose.from_matrix(wrong)


def test_bad_queries(cell: Cell) -> None:
    for query in (
        cell.fk,
        cell.jacobian,
        cell.torque,
        cell.collides,
        cell.is_valid,
        cell.clearance,
        cell.contacts,
    ):
        with pytest.raises(InvalidInput, match=r"\(\.\.\., 7\), not \(2, 6\)"):
            query(np.zeros((2, 6)))
        with pytest.raises(InvalidInput, match="panda_joint1"):
            query(np.full(7, np.nan))
    with pytest.raises(InvalidInput, match="nowhere"):
        cell.fk("ready", "nowhere")
    for count in (-1, 10**12):
        with pytest.raises(InvalidInput, match=str(count)):
            cell.sample_valid(count)
    cell.add_object("everywhere", sphere=5)
    with pytest.raises(NoSolution):
        cell.sample_valid(1)


def test_edits_change_the_cell_and_not_its_copies_or_results(cell: Cell, move: Trajectory) -> None:
    before = cell.copy()
    cell.add_object("ball", sphere=0.02, position=[2, 0, 0], rpy=[0, 0, 1])
    assert cell.check(move)
    turn = cell.object_pose("ball").quat_xyzw
    cell.move_object("ball", position=cell.fk(move(move.duration / 2)).position)
    assert_allclose(cell.object_pose("ball").quat_xyzw, turn)
    assert not cell.check(move) and before.check(move) and len(move.export()[0].time) > 2
    cell.remove_object("ball")
    assert cell.check(move) and cell.object_names == before.object_names


def test_holding(cell: Cell) -> None:
    cell.add_object("part", sphere=0.015, **cell.fk("ready"))  # type: ignore[arg-type]
    cell.attach("part", "ready")
    assert cell.held == {"part": "panda_hand_tcp"}
    end = cell.plan("ready", LEFT).end
    cell.detach("part", end)
    assert_allclose(cell.object_pose("part").position, [0.45, 0.3, 0.25], atol=1e-4)
    assert not cell.collides(end)
    cell.set_locked({"panda_finger_joint1": 0.01})
    assert {contact.other for contact in cell.contacts(end)} == {"part"}


def test_meshes_and_clouds_from_arrays(panda: Cell) -> None:
    cell = panda.copy()
    cell.add_mesh("room", 4 * CUBE_VERTICES, CUBE_TRIANGLES)
    assert cell.collides("ready") and cell.clearance("ready") == 0
    cell.remove_object("room")
    hand = cell.fk("ready", "panda_hand").position
    image = np.array([[hand, [np.nan] * 3], [[1.5, 0, 0], [1.5, 0.01, 0]]])
    cell.add_cloud("with the hand", image, 0.01)
    assert cell.collides("ready")
    cell.remove_object("with the hand")
    (note,) = cell.add_cloud("scan", image, 0.01, scanned_at="ready")
    assert not cell.collides("ready") and "1 not finite; 1 removed" in note
    with pytest.raises(InvalidInput, match="indices"):
        cell.add_mesh("torn", CUBE_VERTICES, -CUBE_TRIANGLES)
    with pytest.raises(InvalidInput, match="unknown object"):
        cell.move_object("torn", position=[0, 0, 0])


def test_too_many_axes_are_refused(cell: Cell) -> None:
    q = cell.state("ready")
    assert cell.jacobian(q.reshape((1,) * 30 + (7,))).ndim == 32
    with pytest.raises(InvalidInput, match="axes"):
        cell.jacobian(q.reshape((1,) * 31 + (7,)))
