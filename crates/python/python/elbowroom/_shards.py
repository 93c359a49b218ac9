"""A task file, run into `.npz` shards: on this machine or on Dask, and resumable."""

from __future__ import annotations

import itertools
import json
import os
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from elbowroom import _core
from elbowroom._cluster import on_dask
from elbowroom._errors import InvalidInput, warn
from elbowroom._ledger import Ledger, digest_of_bytes, digest_of_file, shard_name
from elbowroom._motions import RESULT_TYPES
from elbowroom._results import write_whole
from elbowroom._run import Job, job_of
from elbowroom._values import FileName
from elbowroom._worker import Chunks, Setup, Shards, Worker, ragged, record_of

if TYPE_CHECKING:
    from elbowroom._cell import Cell


def run_shards(
    tasks: FileName,
    folder: FileName,
    *,
    job: Job | None = None,
    shard_size: int = 1000,
    client: Any = None,
    cell: Cell | None = None,
    robot: FileName | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    on_shard: Callable[[Path], object] | None = None,
) -> list[Path]:
    """Runs a `.jsonl` task file into `.npz` files of `shard_size` results each, and returns their names.

    Call it again after any interruption: the shards that are there are kept, and only the others are made.
    It refuses a folder that was begun with other tasks, files or settings.

    With a Dask `client`, the workers solve and this process writes; without, it uses all threads here.
    Apart from `solve_seconds`, the shards are the same. Each worker prepares each robot once, and needs
    the files that the tasks name, at the same paths. With a `cell`, the tasks have no `robot` or `scene`,
    and the workers need no files for those.

    `robot`, `seed` and `timeout` replace each task's own. `on_shard` is called with each new file.
    """
    if not isinstance(shard_size, (int, np.integer)) or not 1 <= shard_size <= sys.maxsize:
        raise InvalidInput(f"`shard_size` must be a whole number from 1 to {sys.maxsize}, not {shard_size}")
    if cell is not None and robot is not None:
        raise InvalidInput("give `cell` or `robot`, not both")
    path, saved = Path(tasks).absolute(), cell._core.to_bytes() if cell else None
    if not path.is_file():
        raise InvalidInput(f"{path} is not a file")
    first = _core.TaskFile(path).take(100)
    if not first:
        raise InvalidInput(f"{path} has no tasks")
    setup = Setup(
        uuid.uuid4().hex,
        job or job_of(first),
        saved,
        Path(robot).absolute() if robot else None,
        seed,
        timeout,
    )
    setup.runner(None)  # Bad settings are refused before anything is written.
    settings = {
        "version": _core.VERSION,
        "tasks": digest_of_file(path),
        "job": setup.job,
        "shard_size": int(shard_size),
        "cell": saved and digest_of_bytes(saved),
        "robot": setup.robot and digest_of_file(setup.robot),
        "seed": None if seed is None else int(seed),
        "timeout": None if timeout is None else float(timeout),
    }
    ledger, names = Ledger(Path(folder), settings, path.parent), list[Path]()

    def missing() -> Chunks:
        file, began = _core.TaskFile(path), _stamp(path)
        for index in itertools.count():
            chunk = file.take(shard_size)
            if _stamp(path) != began:
                raise InvalidInput(f"{path} changed while it was being run")
            if not chunk:
                return
            names.append(Path(folder, shard_name(index)))
            if not names[index].exists():
                yield index, chunk

    warned: set[str] = set()
    has_warned_of_unread = False
    with closing(_here(setup, missing()) if client is None else on_dask(client, setup, missing())) as shards:
        for index, shard in shards:
            ledger.note_inputs(shard.inputs)
            write_whole(names[index], shard.contents)
            warn(note for note in shard.warnings if note not in warned)
            warned.update(shard.warnings)
            if shard.fault and not has_warned_of_unread:
                has_warned_of_unread = True
                warn([f"no task of {names[index]} could be read, so all are `invalid`: {shard.fault}"])
            if on_shard:
                on_shard(names[index])
    ledger.finish(len(names))
    return names


def _stamp(path: Path) -> tuple[int, int]:
    found = os.stat(path)
    return found.st_size, found.st_mtime_ns


def _here(setup: Setup, chunks: Chunks) -> Shards:
    worker = Worker(setup)
    return ((index, worker.solve(chunk)) for index, chunk in chunks)


def read_shards(folder: FileName) -> Iterator[Any]:
    """The results of a finished `run_shards`, in the tasks' order, with one shard in memory at a time."""
    job, count = Ledger.finished(Path(folder))
    for index in range(count):
        with np.load(Path(folder, shard_name(index))) as file:
            columns = dict(file)
        yield from (_result(job, columns, row) for row in range(len(columns["line"])))


def _result(job: str, columns: dict[str, Any], row: int) -> Any:
    knots, values = ragged(columns, "knots", row), ragged(columns, "values", row)
    status, seconds = str(columns["status"][row]), float(columns["solve_seconds"][row])
    record = {**record_of(columns, row), "status": status, "solve_seconds": seconds}
    spline = rows = None
    if status == "ok":
        values, degree = values.reshape(-1, columns["joints"][row]), int(columns["degree"][row])
        if degree < 0:
            rows = values.copy()
            record["solutions" if job == "ik" else "waypoints"] = values.tolist()
        else:
            spline = _core.Spline(knots, values, degree)
            record["duration"] = spline.duration
            record["spline"] = {
                "degree": degree,
                "knots": knots.tolist(),
                "control_points": values.tolist(),
            }
    return RESULT_TYPES[job]._of_data(
        (status, record.get("reason"), seconds, spline, rows), json.dumps(record), None
    )
