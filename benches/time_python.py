"""Times calls of the Python package, for `cargo xtask bench interfaces`. It prints JSON for each."""

import json
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import elbowroom
import numpy as np


def report(name: str, call: Callable[[], Any], runs: int) -> None:
    wholes, overheads = [], []
    for _ in range(runs):
        began = perf_counter()
        result = call()
        wholes.append(perf_counter() - began)
        if isinstance(result, elbowroom.Result):
            overheads.append(wholes[-1] - result.solve_seconds)
        del result
    overhead = median(overheads) if overheads else None
    print(json.dumps({"call": name, "whole": median(wholes), "overhead": overhead}))


def keywords(method: str, task: dict[str, Any]) -> dict[str, Any]:
    """A task's keys as a user would pass them, with arrays in place of lists of numbers and of files."""
    keys = {key: value for key, value in task.items() if key not in ("robot", "scene", method)}
    keys.update(task.get(method, {}))
    if isinstance(keys.get("demonstration"), str):
        keys["demonstration"] = np.loadtxt(keys["demonstration"], delimiter=",", skiprows=1)
    arrays = {
        key: np.array(value) for key, value in keys.items() if isinstance(value, list) and key != "steps"
    }
    return {**keys, **arrays}


def main(file: str) -> None:
    orders = json.loads(Path(file).read_text())
    os.chdir(orders["folder"])
    jobs = orders["jobs"]
    for job in jobs:
        method = getattr(elbowroom.Cell.from_task(job["task"]), job["method"])
        report(job["method"], partial(method, **keywords(job["method"], job["task"])), job["runs"])

    cell, keys = elbowroom.Cell.from_task(jobs[0]["task"]), keywords("plan", jobs[0]["task"])
    move, q, runs = cell.plan(**keys), keys["start"], orders["quick_calls"]
    report("plan, taking over", partial(cell.plan, move.at(0.1), "stop"), jobs[0]["runs"])
    report("check", partial(cell.check, move), jobs[0]["runs"])
    report("fk", partial(cell.fk, q), runs)
    report("collides", partial(cell.collides, q), runs)
    report("sample", partial(move.sample, 0.1), runs)
    report("move_object", partial(cell.move_object, "can", position=np.array([0.68, 0.12, 0.3])), runs)


if __name__ == "__main__":
    main(*sys.argv[1:])
