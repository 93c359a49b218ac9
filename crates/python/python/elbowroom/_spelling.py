"""Python's shorthands, spelt out as a task file has them. Nothing is judged here."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from elbowroom import _core
from elbowroom._errors import InvalidInput
from elbowroom._motions import FrontMember, Trajectory
from elbowroom._results import JointPath, Motion
from elbowroom._values import Pose, Table

_FILE = (str, os.PathLike)
_COMPOUND = (list, tuple, np.ndarray, Mapping, str)
_ROBOT_FILES = (".toml", ".yaml", ".yml", ".json")
# The keys that a batch may give for each task, and how many axes one value has.
_GOAL_AXES = dict.fromkeys(["joints", "position", "quat_xyzw", "quat_wxyz", "rpy"], 1)
_TASK_AXES = {
    **dict.fromkeys(["start", "start_velocity", "start_acceleration"], 1),
    **dict.fromkeys(["name", "seed", "timeout", "speed_scale", "tool_speed", "duration"], 0),
}


def robot(given: Any, keys: Table) -> Any:
    """A built-in robot's name or a URDF becomes a table, which `keys` add to."""
    if isinstance(given, str) and not os.path.splitext(given)[1] and not os.path.exists(given):
        return {"model": given, **keys}
    if not keys:
        return given
    if isinstance(given, Mapping):
        return {**given, **keys}
    if isinstance(given, _FILE) and not os.fspath(given).lower().endswith(_ROBOT_FILES):
        return {"urdf": given, **keys}
    raise InvalidInput(f"`{next(iter(keys))}` belongs in the robot file, or in a robot of the list")


def scene(given: Any) -> Any:
    """A list is that of the objects."""
    return {"objects": given} if isinstance(given, (list, tuple)) else given


def goal(given: Any) -> Any:
    """Joint values, poses and names become tables, and several of them a list."""
    if given is None or type(given) is dict:
        return given
    if isinstance(given, np.ndarray):
        return {"joints": given} if given.ndim < 2 else [{"joints": row} for row in given]
    if isinstance(given, (list, tuple)) and given and isinstance(given[0], _COMPOUND):
        return [goal(one) for one in given]
    if isinstance(given, str):
        return given if given == "stop" else {"joints": given}
    if isinstance(given, Pose):
        table = {"position": given.position, "quat_xyzw": given.quat_xyzw}
        return table if given.position.ndim < 2 else _each(table, _GOAL_AXES)
    return given if isinstance(given, Mapping) else {"joints": given}


def steps(given: Any) -> Any:
    """Each step's goal is spelt out."""
    if not isinstance(given, (list, tuple)):
        return given
    return [{**step, "goal": goal(step.get("goal"))} if isinstance(step, Mapping) else step for step in given]


def waypoints(given: Any) -> Any:
    """Arrays of poses become a pose for each row."""
    return goal(given) if isinstance(given, Pose) else given


def start(given: Any) -> tuple[Any, Motion | None]:
    """The `start`, and any running trajectory that is in memory and not in a file."""
    if type(given) is not dict or isinstance(given.get("trajectory", ""), _FILE):
        return given, None
    return {**given, "trajectory": "the running motion"}, motion(given["trajectory"])


def motion(given: Any) -> Motion:
    """A motion of any kind as the compiled part takes it, with its joints' names if it has them."""
    if isinstance(given, (Trajectory, FrontMember)):
        return given.spline, given.joint_names
    if isinstance(given, JointPath):
        return {"waypoints": given.waypoints, "joint_names": given.joint_names}, None
    if isinstance(given, _core.Spline):
        return given, None
    if isinstance(given, _FILE):
        return [given], None
    if isinstance(given, Mapping):
        return dict(given), None
    if isinstance(given, (list, tuple)) and given and all(isinstance(item, _FILE) for item in given):
        return list(given), None
    if isinstance(given, tuple) and 2 <= len(given) <= 4 and np.ndim(given[1]) == 2:
        return (*given, None, None)[:4], None
    if hasattr(given, "tck"):
        return _core.Spline(*given.tck), None
    return {"waypoints": given}, None


def is_program(given: Any) -> bool:
    """Whether a motion is known to be the result of `steps`."""
    if isinstance(given, Trajectory):
        return not (given._question and given._question.is_one_move) and bool(given.events)
    return isinstance(given, Mapping) and bool(given.get("events"))


def demonstration(given: Any) -> Any:
    """Times and positions, or a trajectory, become rows of a time and joint values."""
    if isinstance(given, Trajectory):
        given = given.sample(max(given.duration, 1e-3) / 500)
    if isinstance(given, tuple) and len(given) >= 2 and np.ndim(given[0]) == 1 and np.ndim(given[1]) == 2:
        if len(given[0]) != len(given[1]):
            raise InvalidInput(f"demonstration: there are {len(given[0])} times for {len(given[1])} rows")
        return np.column_stack(given[:2])
    if isinstance(given, list) and any(isinstance(one, (tuple, Trajectory)) for one in given):
        return [demonstration(one) for one in given]
    return given


def with_table(task: dict[str, Any], table: str, keys: Table) -> dict[str, Any]:
    """Adds `keys` to a task: those that any task has, and the others in the job's own table."""
    own = dict(keys)
    shared: Table = {key: own.pop(key) for key in ("name", "seed", "timeout") if key in own}
    return {**task, **shared, table: own}


def batch(goals: Any, keys: Table) -> list[dict[str, Any]]:
    """A task for each row. What has no axis for the rows is shared by all."""
    starts = keys["start"]
    for one in starts if isinstance(starts, (list, tuple)) else [starts]:
        if start(one)[1] is not None:
            raise InvalidInput(
                "a batch cannot take over a motion: give its state as `starts`, `start_velocity` and "
                "`start_acceleration`"
            )
    spelt = goal(goals)
    if isinstance(spelt, Mapping) and _counts(spelt, _GOAL_AXES):
        spelt = _each(spelt, _GOAL_AXES)
    elif isinstance(goals, (list, tuple)) and not goals:
        spelt = []
    if isinstance(spelt, list):
        return _each({**keys, "goal": spelt}, _TASK_AXES, {"goal": len(spelt)})
    return _each({**keys, "goal": spelt}, _TASK_AXES)


def _counts(table: Table, axes: Mapping[str, int]) -> dict[str, int]:
    """How many rows each key has, of those that have an axis more than one value."""

    def has_rows(value: Any, axes: int) -> bool:
        if hasattr(value, "ndim"):
            return bool(value.ndim > axes)
        is_list = isinstance(value, Sequence) and not isinstance(value, str)
        return is_list and (axes == 0 or not value or isinstance(value[0], _COMPOUND))

    return {key: len(value) for key, value in table.items() if key in axes and has_rows(value, axes[key])}


def _each(
    table: Table, axes: Mapping[str, int], known: Mapping[str, int] | None = None
) -> list[dict[str, Any]]:
    counts = {**_counts(table, axes), **(known or {})}
    if len(set(counts.values())) > 1:
        listed = ", ".join(f"{count} for `{key}`" for key, count in counts.items())
        raise InvalidInput(f"the numbers of rows differ: {listed}")
    if not counts:
        return [dict(table)]
    rows = zip(*(table[key] for key in counts), strict=True)
    return [{**table, **dict(zip(counts, row, strict=True))} for row in rows]
