"""What every job gives, and the results that have no timing."""

from __future__ import annotations

import json
import os
import uuid
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

from elbowroom import _core
from elbowroom._errors import InvalidInput, NoSolution, warn
from elbowroom._values import Array, FileName

Motion: TypeAlias = tuple[Any, list[str] | None]
Facts: TypeAlias = tuple[str, str | None, float, _core.Spline | None, Array | None]
R = TypeVar("R", bound="Result")


class Question(NamedTuple):
    """What a result answers, but for its cell."""

    job: str
    task: _core.Task
    running: Motion | None = None
    choice: Any = None
    """What replaced the task's choice from a front."""
    is_one_move: bool = False
    """Whether it is known to have no `steps`, so that nobody need read its result's record to tell."""


def write_whole(path: Path, contents: bytes) -> None:
    """Writes a file so that it is either all there or as it was, even if the machine stops."""
    target = path.resolve()
    draft = target.with_name(f".elbowroom-{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def write_page(path: FileName, make: Callable[[], str]) -> Path:
    path = Path(path)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InvalidInput(f"{path}: a report's name must end in .html")
    write_whole(path, make().encode())
    return path


class Result:
    """How a task ended. It is true if it is `ok`.

    Results pickle, as plain data. Asking a failure for what only a success has raises its error.
    """

    status: str
    """"ok", "no_solution" or "invalid"."""
    reason: str | None
    """If it is not `ok`: the joint, pair, key or file at fault, with the amount."""
    solve_seconds: float
    """All of the task's work, certificate included, but not reading files or preparing the robot."""

    def __init__(self, answer: _core.Answer, question: Question | None) -> None:
        self.status, self.reason, self.solve_seconds, self._spline, self._rows = answer.facts()
        self._answer: _core.Answer | None = answer
        self._question = question

    @classmethod
    def _of_data(cls: type[R], facts: Facts, text: str, question: Question | None) -> R:
        result = cls.__new__(cls)
        result.status, result.reason, result.solve_seconds, result._spline, result._rows = facts
        result._answer, result._question = None, question
        result.__dict__["_json"] = text
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        facts = (self.status, self.reason, self.solve_seconds, self._spline, self._rows)
        return self._of_data, (facts, self._json, self._question)

    @cached_property
    def _json(self) -> str:
        return self._live().json()

    @cached_property
    def _record(self) -> dict[str, Any]:
        return self.to_dict()

    def _solved(self, key: str) -> Any:
        return self.raise_if_failed()._record.get(key)

    def _live(self) -> _core.Answer:
        if self._answer is None:
            raise InvalidInput(
                "this result was restored from data, so it has no cell and no proof: see `prove`"
            )
        return self._answer

    @property
    def ok(self) -> bool:
        """Whether it is certified."""
        return self.status == "ok"

    def __bool__(self) -> bool:
        return self.status == "ok"

    def raise_if_failed(self: R) -> R:
        """Itself, if it is `ok`. Otherwise raises `InvalidInput` or `NoSolution`."""
        if self.status == "ok":
            return self
        error = (InvalidInput if self.status == "invalid" else NoSolution)(self.reason)
        error.result = self
        raise error

    @property
    def name(self) -> str | None:
        """The task's."""
        return self._record.get("name")

    @property
    def joint_names(self) -> list[str]:
        """The order of every joint vector. It is empty if the robot could not be read."""
        return self._answer.joint_names() if self._answer else list(self._record.get("joint_names", []))

    @property
    def notes(self) -> list[str]:
        """What else to know, such as a start that was moved onto its limit."""
        return list(self._record.get("notes", []))

    @property
    def device(self) -> str:
        """Where the search ran that gave it: "gpu" or "cpu"."""
        return str(self._record.get("device", "cpu"))

    @property
    def cut_short(self) -> bool:
        """Whether the timeout ended the work, so that another run may differ."""
        return bool(self._record.get("cut_short"))

    def to_dict(self) -> dict[str, Any]:
        """The record that the command line writes as JSON."""
        record: dict[str, Any] = json.loads(self._json)
        return record

    def save(self, path: FileName, *, rate: float | None = None) -> list[Path]:
        """Writes `.json`, `.csv`, or `.yaml` for a ROS JointTrajectory, and returns the files' names.

        Points are certified as a controller replays them. With `rate` in hertz, a CSV file has even
        samples instead. Several robots get a CSV or YAML file each, such as `move.left.yaml`.
        """
        path = Path(path)
        kind = path.suffix.lower()
        if kind not in (".json", ".jsonl", ".csv", ".yaml", ".yml"):
            raise InvalidInput(f"{path}: the name must end in .json, .jsonl, .csv or .yaml")
        if rate is not None and kind != ".csv":
            raise InvalidInput(f"{path}: only a .csv file is sampled at a `rate`")
        if kind.startswith(".json"):
            files = [(path, self._json + "\n")]
        else:
            files, notes = self.raise_if_failed()._live().export(path, kind != ".csv", rate)
            warn(notes)
        for name, text in files:
            write_whole(name, text.encode())
        return [name for name, _ in files]

    def report(self, path: FileName) -> Path:
        """Writes one HTML page that works offline, and plays the result in 3-D or shows where it failed."""
        return write_page(path, self._live().report)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.status}: {self.reason or self._summary()}>"

    def _summary(self) -> str:
        return "certified"


class _Choice(Result):
    """A result that may have chosen among goals."""

    @property
    def certificate(self) -> dict[str, Any]:
        """What was proven for every instant: `clearance`, `nearest_pair`, `peak_use` and more."""
        return dict(self._solved("certificate"))

    @property
    def goal_index(self) -> int:
        """The goal that is reached, of a list of them."""
        return self._solved("goal_index") or 0

    @property
    def rejected_goals(self) -> dict[int, str]:
        """Why each other goal of a list was not chosen."""
        return {goal["index"]: goal["reason"] for goal in self._solved("rejected_goals") or []}


class _Rows(Result):
    """A result that is rows of joint values."""

    def _values(self) -> Array:
        rows = self.raise_if_failed()._rows
        assert rows is not None
        return rows.copy()

    def _summary(self) -> str:
        return f"{len(self._values())} row(s)"


class JointPath(_Choice, _Rows):
    """Straight segments in joint space that are proven clear, with no timing."""

    @property
    def waypoints(self) -> Array:
        """A row for each corner, from the start to the goal."""
        return self._values()


class IkSolutions(_Rows):
    """Collision-free joint values that reach a goal."""

    @property
    def solutions(self) -> Array:
        """A row for each, nearest to the seed first."""
        return self._values()

    @property
    def goal_indices(self) -> list[int]:
        """For each solution, the goal that it reaches, of a list of them."""
        return list(self._solved("goal_indices") or [0] * len(self.solutions))


class Verdict(Result):
    """What `Cell.check` found. It is true if the motion is certified."""

    @property
    def certificate(self) -> dict[str, Any] | None:
        """What was proven, if it is certified."""
        return self._record.get("certificate")

    @property
    def faults(self) -> list[dict[str, Any]]:
        """Each `condition` that fails, with its `reason`, and any `at`, `joint`, `pair` and `excess`."""
        return list(self._record.get("faults", []))

    @property
    def duration(self) -> float | None:
        """When the motion ends, unless it is a path."""
        return self._record.get("duration")

    @property
    def goal_index(self) -> int | None:
        """The goal that a certified motion reaches, if it was given any."""
        return self._record.get("goal_index")
