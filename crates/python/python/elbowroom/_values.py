"""Plain values that go in and come out."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from elbowroom import _core

Array: TypeAlias = NDArray[np.float64]
FileName: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = Mapping[str, Any]


class Pose(Mapping[str, Array]):
    """A position and an orientation, or arrays of them.

    It is a mapping of its two keys, so it serves as a goal, and `**pose` places an object.
    """

    __slots__ = ("position", "quat_xyzw")

    position: Array
    """Of shape (..., 3)."""
    quat_xyzw: Array
    """Unit quaternions with w last, of shape (..., 4)."""

    def __init__(self, position: ArrayLike, quat_xyzw: ArrayLike) -> None:
        self.position = np.asarray(position, np.float64)
        self.quat_xyzw = np.asarray(quat_xyzw, np.float64)

    @classmethod
    def from_matrix(cls, matrix: ArrayLike) -> Pose:
        """From homogeneous transforms, of shape (..., 4, 4)."""
        return cls(*_core.matrices_to_poses(matrix))

    @property
    def matrix(self) -> Array:
        """As homogeneous transforms, of shape (..., 4, 4)."""
        return _core.poses_to_matrices(self.position, self.quat_xyzw)

    def __getitem__(self, key: str) -> Array:
        return {"position": self.position, "quat_xyzw": self.quat_xyzw}[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__slots__)

    def __len__(self) -> int:
        return 2

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pose) and all(np.array_equal(self[key], other[key]) for key in self)

    def __repr__(self) -> str:
        return f"Pose(position={self.position!r}, quat_xyzw={self.quat_xyzw!r})"


class Samples(NamedTuple):
    """States at some times. Each but `time` has a row for each time, and a column for each joint."""

    time: Array
    position: Array
    velocity: Array
    acceleration: Array


class Limits(NamedTuple):
    """A value for each planned joint. Infinity means no limit."""

    lower: Array
    upper: Array
    velocity: Array
    acceleration: Array
    jerk: Array
    effort: Array


class Contact(NamedTuple):
    """A link or held object, and what it is near."""

    link: str
    other: str
    distance: float
    """Where they overlap, minus an estimate of the depth."""
