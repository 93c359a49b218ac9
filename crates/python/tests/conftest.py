"""Cells and files that the tests share."""

from pathlib import Path
from typing import Any

import elbowroom
import numpy as np
import pytest

DOWN = [1.0, 0.0, 0.0, 0.0]
TABLE = {"name": "table", "box": [1, 1, 0.04], "position": [0.5, 0, -0.03]}
POST = {"name": "post", "cylinder": {"radius": 0.03, "length": 0.6}, "position": [0.45, 0, 0.3]}
LEFT = {"position": [0.45, 0.3, 0.25], "quat_xyzw": DOWN}
RIGHT = {"position": [0.45, -0.3, 0.25], "quat_xyzw": DOWN}

CUBE_VERTICES = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) / 2
_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
CUBE_TRIANGLES = np.array([corners for a, b, c, d in _FACES for corners in ((a, b, c), (a, c, d))])

# A cube of 0.1 m that slides along x and y.
SLIDER = """<robot name="slider">
  <link name="base"/><link name="carriage"/>
  <link name="tip">
    <collision><geometry><mesh filename="cube.obj" scale="0.1 0.1 0.1"/></geometry></collision></link>
  <joint name="x" type="prismatic"><parent link="base"/><child link="carriage"/><axis xyz="1 0 0"/>
    <limit lower="-1" upper="1" velocity="1" effort="10"/></joint>
  <joint name="y" type="prismatic"><parent link="carriage"/><child link="tip"/><axis xyz="0 1 0"/>
    <limit lower="-1" upper="1" velocity="1" effort="10"/></joint>
</robot>"""


@pytest.fixture(scope="session")
def panda() -> elbowroom.Cell:
    """Not to be edited."""
    return elbowroom.Cell("panda", locked={"panda_finger_joint1": 0.04})


@pytest.fixture
def cell(panda: elbowroom.Cell) -> elbowroom.Cell:
    return panda.with_scene([TABLE, POST])


@pytest.fixture
def move(cell: elbowroom.Cell) -> elbowroom.Trajectory:
    """From one side of the post to the other."""
    return cell.plan(cell.ik(LEFT, "ready").solutions[0], RIGHT, name="across")


@pytest.fixture
def slider(tmp_path: Path) -> Path:
    """A URDF with a mesh beside it, in a folder of their own."""
    folder = tmp_path / "robot"
    folder.mkdir()
    lines = [f"v {x} {y} {z}" for x, y, z in CUBE_VERTICES] + [
        f"f {a} {b} {c}" for a, b, c in CUBE_TRIANGLES + 1
    ]
    (folder / "cube.obj").write_text("\n".join(lines))
    (folder / "slider.urdf").write_text(SLIDER)
    return folder / "slider.urdf"


def untimed(result: elbowroom.Result) -> dict[str, Any]:
    """All of a result that its task fixes."""
    return {key: value for key, value in result.to_dict().items() if key != "solve_seconds"}
