"""What the scripts that time other libraries share."""

import importlib
import json
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

NOT_INSTALLED = 3
"""The exit status that tells a benchmark to go on without this peer."""

RUNS = 5
"""Each time is the least of this many runs."""


def require(module: str, package: str) -> ModuleType:
    """Import `module`, or exit with a line that says which package to install."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError:
        print(f"{package} is not installed: pip install {package}", file=sys.stderr)
        sys.exit(NOT_INSTALLED)


def read_lines(path: Path) -> list[dict[str, Any]]:
    """Read a JSON Lines file, which must not be empty."""
    try:
        records = [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]
    except (OSError, ValueError) as error:
        sys.exit(f"{path}: {error}")
    if not records:
        sys.exit(f"{path}: there are no lines")
    return records


def print_line(**fields: object) -> None:
    """Print one JSON line."""
    print(json.dumps(fields), flush=True)
