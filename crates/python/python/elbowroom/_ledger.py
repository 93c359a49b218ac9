"""What a folder of shards was made from, so that no run continues another's work."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from elbowroom._errors import InvalidInput
from elbowroom._results import write_whole

_MANIFEST = "manifest.json"
_INPUTS = "inputs.jsonl"


def shard_name(index: int) -> str:
    return f"shard-{index:06d}.npz"


def digest_of_bytes(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()


def digest_of_file(path: Path) -> str | None:
    """None unless it is a plain file that can be read."""
    digest = hashlib.sha256()
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    except OSError:
        return None
    return digest.hexdigest()


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / _MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise InvalidInput(f"{folder / _MANIFEST} cannot be read: {error}") from None


class Ledger:
    """The settings, in `manifest.json`, and each file that the tasks have drawn on, in `inputs.jsonl`."""

    def __init__(self, folder: Path, settings: dict[str, Any], base: Path) -> None:
        """Begins a folder, or checks that it can be resumed. Files are known by their way from `base`."""
        self._folder, self._settings, self._base = folder, settings, base.resolve()
        self._inputs: dict[str, str | None] = {}
        if (folder / _MANIFEST).exists():
            self._resume()
        elif any(folder.glob("shard-*.npz")) or (folder / _INPUTS).exists():
            raise InvalidInput(f"{folder} has shards but no {_MANIFEST}; use another folder")
        else:
            folder.mkdir(parents=True, exist_ok=True)
            self._write_manifest(None)

    def _resume(self) -> None:
        earlier = _read_manifest(self._folder)
        for key, value in self._settings.items():
            if earlier.get(key) != value:
                is_digest = key in ("tasks", "cell", "robot")
                raise self._refusal(
                    f"a different `{key}`" if is_digest else f"`{key}` = {earlier.get(key)!r}"
                )
        log = self._folder / _INPUTS
        # A line that an interruption cut short was written before its shard, which is therefore missing.
        whole = log.read_bytes().rpartition(b"\n")[0].splitlines() if log.exists() else []
        try:
            self._inputs = dict(map(json.loads, whole))
        except (ValueError, TypeError) as error:
            raise InvalidInput(f"{log} cannot be read: {error}") from None
        for name, digest in self._inputs.items():
            if digest_of_file(self._base / name) != digest:
                raise self._refusal(f"a different {name}")
        write_whole(log, b"".join(line + b"\n" for line in whole))
        for draft in self._folder.glob(".elbowroom-*.tmp"):
            draft.unlink()

    def _refusal(self, difference: str) -> InvalidInput:
        return InvalidInput(f"{self._folder} was begun with {difference}; use another folder, or delete it")

    def note_inputs(self, inputs: Mapping[Path, str | None]) -> None:
        """Records the files that a worker has read. They must be as they are here, and as before."""
        lines = []
        for path, digest in inputs.items():
            name = os.path.relpath(path.resolve(), self._base)
            if name not in self._inputs:
                self._inputs[name] = digest_of_file(path)
                lines.append(json.dumps([name, self._inputs[name]]) + "\n")
            if digest != self._inputs[name]:
                raise InvalidInput(f"{path} has changed during the run, or is not the same on a worker")
        if lines:
            with (self._folder / _INPUTS).open("a", encoding="utf-8") as log:
                log.writelines(lines)
                log.flush()
                os.fsync(log.fileno())

    def finish(self, shards: int) -> None:
        self._write_manifest(shards)

    def _write_manifest(self, shards: int | None) -> None:
        text = json.dumps({**self._settings, "shards": shards}, indent=2) + "\n"
        write_whole(self._folder / _MANIFEST, text.encode())

    @staticmethod
    def finished(folder: Path) -> tuple[str, int]:
        """The job and the number of shards of a run that has ended."""
        manifest = _read_manifest(folder)
        if manifest.get("shards") is None:
            raise InvalidInput(f"{folder} is not finished; call `run_shards` again")
        return manifest["job"], manifest["shards"]
