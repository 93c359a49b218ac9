"""Times each feature from Python, for `cargo xtask bench interfaces`. It prints the seconds of each."""

import json
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import elbowroom
import numpy as np
from time_python import keywords


def work(case: dict[str, Any], orders: dict[str, Any]) -> Callable[[], Any]:
    """The call to time, with all that it needs prepared."""
    action, task = case["action"], case["task"]
    if action in ("first_load", "load"):
        return partial(elbowroom.Cell.from_task, "task.json")
    cell, keys = elbowroom.Cell.from_task("task.json"), keywords(case["method"], task)
    solve = partial(getattr(cell, case["method"]), **keys)
    if action == "solve":
        return solve
    result = solve()
    calls: dict[str, Callable[[], Any]] = {
        "batch": lambda: [
            one.raise_if_failed()
            for one in cell.plan_batch(keys["start"], keys["goal"], seed=np.arange(case["size"]))
        ],
        "check": lambda: cell.check(orders["motion"], **keys).raise_if_failed(),
        "frames": lambda: cell.build_frames(lessons=case["size"]),
        # A result keeps its text, so only a new one shows what that costs.
        "json": lambda: type(result)(result._answer, None).save("python.json"),
        "yaml": lambda: result.save("python.yaml"),
        "csv": lambda: result.save("python.csv", rate=orders["rate"]),
        "report": lambda: result.report("python.html"),
    }
    return calls[action]


def main(file: str) -> None:
    orders = json.loads(Path(file).read_text())
    elbowroom.set_threads(1)
    for case in orders["cases"]:
        os.chdir(case["folder"])
        call, runs = work(case, orders), 1 if case["action"] == "first_load" else orders["runs"]
        seconds: list[float] = []
        while len(seconds) < runs and sum(seconds) < orders["enough"]:
            began = perf_counter()
            kept = call()
            seconds.append(perf_counter() - began)
            del kept
        print(min(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
