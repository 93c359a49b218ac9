"""`device="gpu"`. With ELBOWROOM_TEST_GPU set, the real kernels run, and a missing device is a failure."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import DOWN, LEFT, RIGHT
from elbowroom import Cell, InvalidInput


def test_an_unknown_device_or_a_job_without_kernels_is_refused(cell: Cell) -> None:
    with pytest.raises(InvalidInput, match="device"):
        cell.ik_batch([LEFT], device="tpu")  # type: ignore[arg-type]
    with pytest.raises(InvalidInput, match="only for"):
        cell.run_batch([{"start": "ready", "goal": LEFT}], "path", device="gpu")
    assert cell.ik_batch([LEFT], device="cpu")[0].device == "cpu"


def test_with_no_gpu_to_be_had_nothing_is_solved() -> None:
    script = "import elbowroom; elbowroom.run_batch([{}], 'ik', device='gpu')"
    hidden = {**os.environ, "WGPU_BACKEND": "none"}
    errors = subprocess.run(
        [sys.executable, "-c", script], env=hidden, capture_output=True, text=True, check=False
    ).stderr
    assert "GpuError" in errors
    assert "no GPU adapter" in errors or "--features gpu" in errors


@pytest.mark.skipif("ELBOWROOM_TEST_GPU" not in os.environ, reason="needs a GPU or lavapipe")
@pytest.mark.filterwarnings("ignore:.*only emulates a GPU")
def test_batches_on_the_device(cell: Cell, tmp_path: Path) -> None:
    solved = cell.ik_batch([LEFT, RIGHT, {"position": [5, 0, 0], "quat_xyzw": DOWN}], device="gpu")
    assert solved.origins == {"gpu": 2, "retried": 1}
    assert list(solved.ok) == [True, True, False]
    assert np.all(cell.is_valid(solved.end[:2]))
    assert solved.report(tmp_path / "page.html").exists()
    (move,) = cell.plan_batch(solved.end[:1], solved.end[1:2], speed_scale=0.5, device="gpu")
    assert move.device == "gpu"
    assert cell.check(move, solved.end[0], solved.end[1])
