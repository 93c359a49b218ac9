"""What is raised, and what is only warned of."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from elbowroom._batch import Batch
    from elbowroom._results import Result


class Error(Exception):
    """Why there is no result."""

    result: Result | None = None
    """If a job failed: its record, with its `notes` and its `report`."""

    @property
    def reason(self) -> str:
        """The joint, pair, key or file at fault, with the amount."""
        return str(self)


class InvalidInput(Error, ValueError):
    """The input is wrong, and no amount of search would help."""


class NoSolution(Error):
    """The input is sound, but nothing was found that could be certified."""


class GpuError(Error):
    """There is no GPU to use, or it failed during a batch."""

    batch: Batch[Any] | None = None
    """If it failed during one: all that was finished. The other tasks have this error as their reason."""


class ElbowroomWarning(UserWarning):
    """Something was accepted but looks wrong, such as a robot without collision geometry."""


def warn(notes: Iterable[str]) -> None:
    """Warns at the line that called the caller."""
    for note in notes:
        warnings.warn(note, ElbowroomWarning, stacklevel=3)
