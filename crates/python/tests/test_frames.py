"""Frame libraries."""

import pickle
from pathlib import Path

import pytest
from elbowroom import Cell, FrameLibrary, InvalidInput

WALL = {"name": "wall", "box": [0.1, 1.2, 0.3]}
START, GOAL = [-0.6, 0.0], [0.6, 0.1]


@pytest.fixture
def walled(slider: Path) -> Cell:
    return Cell(slider, [WALL], limits={"acceleration": 2})


def test_a_library_is_built_saved_and_pickled(walled: Cell, tmp_path: Path) -> None:
    plain = walled.copy()
    library = walled.build_frames(START, [GOAL], lessons=30, most_frames=50)
    assert library.joint_names == ["x", "y"] and plain.frames is None and walled.frames is not None
    assert all(limb["nodes"] > 0 and limb["frames"] <= 50 for limb in library.limbs)
    path = walled.plan_path(START, GOAL).waypoints.tolist()
    assert path != plain.plan_path(START, GOAL).waypoints.tolist()

    plain.use_frames(library.save(tmp_path / "wall.frames"))
    for cell in (plain, pickle.loads(pickle.dumps(walled))):
        assert cell.plan_path(START, GOAL).waypoints.tolist() == path
    assert pickle.loads(pickle.dumps(library)).limbs == library.limbs
    assert "wall" in walled.report_frames(tmp_path / "frames.html", START, GOAL).read_text(encoding="utf-8")
    plain.use_frames(None)
    with pytest.raises(InvalidInput, match="no frame library"):
        plain.report_frames(tmp_path / "frames.html")


def test_a_stale_library_is_safe_and_can_be_updated(walled: Cell) -> None:
    library = walled.build_frames(lessons=30, most_frames=50)
    walled.move_object("wall", position=[0, 0.5, 0])
    assert walled.check(walled.plan(START, GOAL))
    walled.use_frames(library)
    assert walled.frames is not None and walled.frames.limbs != library.limbs


def test_bad_libraries_and_settings(walled: Cell, cell: Cell, slider: Path) -> None:
    with pytest.raises(InvalidInput, match=r"slider\.urdf"):
        FrameLibrary.load(slider)
    with pytest.raises(InvalidInput, match="robot"):
        cell.use_frames(walled.build_frames(lessons=5, most_frames=5))
    with pytest.raises(InvalidInput, match="lessons"):
        walled.build_frames(lessons=0)
    with pytest.raises(InvalidInput, match="unknown planned joint `z`"):
        walled.build_frames(fix=("z", 0))
    assert cell.frames is None
