"""Turns a chunk of tasks into the bytes of a shard, in whichever process that happens."""

from __future__ import annotations

import io
import json
import pickle
import threading
from collections import deque
from collections.abc import Generator, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from elbowroom import _core
from elbowroom._ledger import digest_of_file

# Each shard repeats this many of the files that were read for earlier ones, which may never be written.
_REPEATED_INPUTS = 1000


class Setup(NamedTuple):
    """All that the shards of one call share."""

    call: str
    """It keeps a later call from using what this one has read."""
    job: str
    cell: bytes | None
    robot: Path | None
    seed: int | None
    timeout: float | None

    def runner(self, cell: _core.Cell | None) -> _core.Runner:
        return _core.Runner(
            self.job, cell, robot=self.robot, seed=self.seed, timeout=self.timeout, notes_inputs=True
        )


class Shard(NamedTuple):
    contents: bytes
    inputs: dict[Path, str | None]
    """The digest of each file that it draws on; None for one that could not be read."""
    warnings: list[str]
    unread: list[int]
    """The rows whose text or files could not be read."""
    fault: str | None
    """If that is every row: why the first could not."""


Chunks: TypeAlias = Iterator[tuple[int, list[_core.Task]]]
Shards: TypeAlias = Generator[tuple[int, Shard], None, None]


def ragged(columns: Mapping[str, Any], name: str, row: int) -> Any:
    """One task's part of a ragged column."""
    return columns[name][slice(*columns[f"{name}_offsets"][row : row + 2])]


def record_of(columns: Mapping[str, Any], row: int) -> Any:
    """All of one task's record that has no column."""
    return json.loads(ragged(columns, "json", row).tobytes())


class Worker:
    """Keeps the prepared robots from one shard to the next."""

    def __init__(self, setup: Setup) -> None:
        self._runner = setup.runner(_core.Cell.from_bytes(setup.cell) if setup.cell else None)
        self._recent: deque[tuple[Path, str | None]] = deque(maxlen=_REPEATED_INPUTS)

    def solve(self, tasks: list[_core.Task]) -> Shard:
        columns, warnings = self._runner.shard(tasks)
        columns["status"] = np.array(columns["status"], "<U11")
        contents = io.BytesIO()
        np.savez(contents, **columns)
        read = {path: digest_of_file(path) for path in set(self._runner.take_inputs())}
        inputs = {**dict(self._recent), **read}
        self._recent.extend(read.items())
        # A task's clock starts once its last file has been read.
        unread = np.flatnonzero((columns["status"] == "invalid") & (columns["solve_seconds"] == 0)).tolist()
        fault = record_of(columns, 0)["reason"] if len(unread) == len(tasks) else None
        return Shard(contents.getvalue(), inputs, warnings, unread, fault)


_remote_worker = lru_cache(maxsize=4)(Worker)
# One shard already uses all of a worker's cores.
_one_at_a_time = threading.Lock()


def work_remotely(setup: Setup, tasks: bytes) -> Shard:
    with _one_at_a_time:
        return _remote_worker(setup).solve(pickle.loads(tasks))
