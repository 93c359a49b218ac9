"""Whole tasks, as the command line runs them."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias

from elbowroom import _core
from elbowroom._batch import Batch
from elbowroom._errors import GpuError, InvalidInput, warn
from elbowroom._motions import result_of
from elbowroom._results import Question
from elbowroom._values import FileName, Table

Job: TypeAlias = Literal["plan", "path", "ik", "follow", "pareto", "adapt"]
Device: TypeAlias = Literal["cpu", "gpu"]


def one_task(task: FileName | Table) -> _core.Task:
    if isinstance(task, Mapping):
        return _core.Task(dict(task))
    tasks = _core.TaskFile(task).take(2)
    if len(tasks) != 1:
        raise InvalidInput(f"{task}: expected one task, and there are {'several' if tasks else 'none'}")
    return tasks[0]


def all_tasks(tasks: FileName | Iterable[Table]) -> list[_core.Task]:
    if isinstance(tasks, (str, os.PathLike)):
        return _core.TaskFile(tasks).take(sys.maxsize)
    if isinstance(tasks, Mapping):
        raise InvalidInput("expected a file or a list of tasks, and not one task")
    return [_core.Task(dict(task)) for task in tasks]


def job_of(tasks: Iterable[_core.Task]) -> str:
    """The job that the first readable task calls for."""
    return next(filter(None, (task.job() for task in tasks)), "plan")


def answer_all(
    job: str, runner: _core.Runner, tasks: list[_core.Task], device: Device, joints: int | None = None
) -> Batch[Any]:
    if device == "gpu":
        answers, notes, fault = runner.answer_on_gpu(tasks)
        warn(notes)
    elif device == "cpu":
        answers, fault = runner.answer_all(tasks), None
    else:
        raise InvalidInput(f'`device` must be "cpu" or "gpu", not {device!r}')
    pairs = zip(answers, tasks, strict=True)
    batch = Batch([result_of(answer, Question(job, task)) for answer, task in pairs], joints)
    if fault is not None:
        error = GpuError(fault)
        error.batch = batch
        raise error
    return batch


def run(task: FileName | Table, job: Job | None = None) -> Any:
    """Runs a task file, or a dict with its keys, and returns the job's own type of result.

    By default the task's keys decide the job, and a goal means "plan". The robot is prepared for this
    call alone: for more than one, use a `Cell` or `run_batch`. Raises `InvalidInput` or `NoSolution`.
    """
    given = one_task(task)
    question = Question(job or job_of([given]), given)
    answer = _core.Runner(question.job, None).answer(given)
    warn(answer.warnings())
    return result_of(answer, question).raise_if_failed()


def run_batch(
    tasks: FileName | Iterable[Table], job: Job | None = None, *, device: Device = "cpu"
) -> Batch[Any]:
    """Runs a `.jsonl` file, or dicts with a task's keys, on all threads. Each robot is prepared once.

    By default the first task's keys decide the job. A task that fails has a status, and raises nothing.
    `device="gpu"` searches on a GPU, for thousands of "ik" or "plan" tasks. Without one it raises `GpuError`.
    """
    given = all_tasks(tasks)
    name = job or job_of(given)
    results = answer_all(name, _core.Runner(name, None), given, device)
    warn(dict.fromkeys(note for result in results for note in result._live().warnings()))
    return results


def write_example(name: str, folder: FileName = ".") -> Path:
    """Writes a built-in example's files, such as those of "panda" or "weld", and returns the task's name.

    It replaces no file that has other contents.
    """
    files = [(Path(folder, file), text.encode()) for file, text in _core.example_files(name)]
    for path, contents in files:
        if path.exists() and path.read_bytes() != contents:
            raise FileExistsError(f"{path} exists, and is not the example's")
    Path(folder).mkdir(parents=True, exist_ok=True)
    for path, contents in files:
        path.write_bytes(contents)
    return files[0][0]


def task_schema() -> dict[str, Any]:
    """The JSON Schema of a task, which describes every key."""
    schema: dict[str, Any] = json.loads(_core.task_schema())
    return schema


def set_threads(count: int | None) -> None:
    """Sets how many threads this process shares among batches and parallel jobs. No result depends on it.

    None is the default: `RAYON_NUM_THREADS` if that is set, and otherwise one for each core.
    """
    _core.set_threads(count)
