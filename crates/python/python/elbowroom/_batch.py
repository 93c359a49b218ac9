"""The results of many tasks."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from elbowroom import _core
from elbowroom._errors import InvalidInput
from elbowroom._results import Result, write_page
from elbowroom._values import Array, FileName

R = TypeVar("R", bound=Result, covariant=True)


class Batch(Sequence[R]):
    """A result for each task, in order. A task that fails has a status and a reason, and raises nothing."""

    def __init__(self, results: Sequence[R], joints: int | None = None) -> None:
        self._results, self._joints = results, joints

    @overload
    def __getitem__(self, index: int | np.integer) -> R: ...
    @overload
    def __getitem__(self, index: slice | NDArray[Any] | list[int]) -> Batch[R]: ...
    def __getitem__(self, index: Any) -> R | Batch[R]:
        """One result; or for a slice, a mask or an array of indices, a batch."""
        if isinstance(index, slice):
            return Batch(self._results[index], self._joints)
        if not isinstance(index, int) and np.ndim(index) == 1:
            return Batch([self._results[row] for row in np.arange(len(self))[index]], self._joints)
        return self._results[operator.index(index)]

    def __len__(self) -> int:
        return len(self._results)

    def __iter__(self) -> Iterator[R]:
        return iter(self._results)

    @property
    def status(self) -> NDArray[np.str_]:
        """For each task: "ok", "no_solution" or "invalid"."""
        return np.array([result.status for result in self], np.str_)

    @property
    def ok(self) -> NDArray[np.bool_]:
        """For each task, whether it is certified."""
        return np.array([result.ok for result in self], np.bool_)

    @property
    def reason(self) -> list[str | None]:
        """For each task, why it failed, if it did."""
        return [result.reason for result in self]

    @property
    def solve_seconds(self) -> Array:
        """For each task, the time that it took."""
        return np.array([result.solve_seconds for result in self], np.float64)

    @property
    def origins(self) -> dict[str, int]:
        """How many results came from the "gpu", were "retried" on the CPU, or were left to it, by cause."""
        return dict(Counter(result._record.get("cpu_reason", result.device) for result in self))

    @property
    def duration(self) -> Array:
        """For each task, the seconds of its motion; NaN where there is none."""
        return np.array([one._spline.duration if one._spline else np.nan for one in self], np.float64)

    @property
    def end(self) -> Array:
        """For each task, a row: where its motion ends, or its first solution of `ik`; NaN where it failed."""
        rows = self._blank()
        for index, result in enumerate(self):
            if result._spline:
                rows[index] = result._spline(np.inf)
            elif result._rows is not None:
                rows[index] = result._rows[-1 if hasattr(result, "waypoints") else 0]
        return rows

    def resample(self, count: int, order: int = 0) -> Array:
        """Each motion at `count` even times from its start to its end, of shape (tasks, count, joints).

        `order` 1 gives velocities, and so on. It is NaN where there is no timed motion.
        """
        shares, rows = np.linspace(0.0, 1.0, count), self._blank(count)
        for index, result in enumerate(self):
            if result._spline:
                rows[index] = result._spline(shares * result._spline.duration, order)
        return rows

    def report(self, path: FileName) -> Path:
        """Writes one HTML page with the totals, a table of tasks, and the first few to play in 3-D."""
        return write_page(path, lambda: _core.batch_report([result._live() for result in self]))

    def _blank(self, *axes: int) -> Array:
        counts = {self._joints} if self._joints else {len(result.joint_names) for result in self if result}
        if len(counts) > 1:
            raise InvalidInput(f"robots of {sorted(counts)} joints do not fit one array")
        return np.full((len(self), *axes, max(counts, default=0)), np.nan)

    def __repr__(self) -> str:
        counts = Counter(result.status for result in self)
        return f"<Batch of {len(self)}{''.join(f', {count} {status}' for status, count in counts.items())}>"
