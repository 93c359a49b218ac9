"""What a cell has learnt of its own obstacles."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from elbowroom import _core
from elbowroom._results import write_whole
from elbowroom._values import FileName


class FrameLibrary:
    """Routes and boundary frames that speed up `plan` in one cell. `Cell.build_frames` makes one.

    It is immutable, and pickles. It only proposes: results are certified as they are without it.
    """

    def __init__(self, core: _core.Frames) -> None:
        self._core = core

    @classmethod
    def load(cls, path: FileName) -> FrameLibrary:
        """Reads a file from `save`, or from `elbowroom frames build`."""
        return cls(_core.Frames.load(path))

    def save(self, path: FileName) -> Path:
        """Writes its file, whole or not at all."""
        write_whole(Path(path), self._core.to_bytes())
        return Path(path)

    @property
    def joint_names(self) -> list[str]:
        """The planned joints of the robot that it is for."""
        return self._core.joint_names()

    @property
    def limbs(self) -> list[dict[str, Any]]:
        """For each limb: its `joints`, its numbers of `nodes`, `edges` and `frames`, and its `acceptance`."""
        return list(json.loads(self._core.limbs()))

    def __repr__(self) -> str:
        return f"<FrameLibrary of {sum(limb['frames'] for limb in self.limbs)} frames>"
