"""Shares the shards among the workers of a Dask cluster."""

from __future__ import annotations

import io
import itertools
import pickle
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from elbowroom import _core
from elbowroom._errors import InvalidInput
from elbowroom._worker import Chunks, Setup, Shard, Shards, Worker, record_of, work_remotely

# One to solve, and the next, so that no worker waits for this process.
_SHARDS_PER_WORKER = 2


def on_dask(client: Any, setup: Setup, chunks: Chunks) -> Shards:
    """Only a few shards are out at once. Dask gives a stopped worker's shards to another.

    Each is sent to a named worker. Dask would fill one worker's threads first, where shards take turns.
    """
    from distributed import as_completed

    # Unlike scattered data, a task's result is made again if its worker is lost.
    shared = client.submit(Setup, *setup, pure=False)
    ended: Any = as_completed(loop=client.loop)  # type: ignore[no-untyped-call]
    running: dict[Any, tuple[int, list[_core.Task], str | None]] = {}
    local = cache(lambda: Worker(setup))
    try:
        while True:
            load = Counter(address for _, _, address in running.values())
            # A cluster that has no worker yet may start one for a task that waits.
            addresses = list(client.nthreads()) or [None]
            turns = itertools.product(range(_SHARDS_PER_WORKER), addresses)
            free = [address for turn, address in turns if load[address] <= turn]
            for address, (index, chunk) in zip(free, chunks, strict=False):
                place = {"workers": [address], "allow_other_workers": True} if address else {}
                future = client.submit(work_remotely, shared, pickle.dumps(chunk), pure=False, **place)
                running[future] = index, chunk, address
                ended.add(future)
            if not running:
                return
            future = next(ended)
            (index, chunk, _), shard = running.pop(future), future.result()
            _check_unread(shard, chunk, local)
            yield index, shard
    finally:
        client.cancel([*running, shared])


def _check_unread(shard: Shard, chunk: list[_core.Task], local: Callable[[], Worker]) -> None:
    """What a worker could not read must be unreadable here too. A mesh that it did not find has no digest."""
    for row in shard.unread:
        if not local().solve([chunk[row]]).unread:
            with np.load(io.BytesIO(shard.contents)) as columns:
                line, reason = columns["line"][row], record_of(columns, row)["reason"]
            raise InvalidInput(f"the task on line {line} can be read here, but not on a worker: {reason}")
