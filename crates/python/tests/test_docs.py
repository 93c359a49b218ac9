"""The examples in the documents, and the types against what they describe."""

import doctest
import inspect
import re
import subprocess
import sys
from pathlib import Path

import elbowroom
import pytest
from elbowroom import _keys

PACKAGE = Path(__file__).parents[1]


@pytest.mark.parametrize(
    "page", [PACKAGE / "README.md", PACKAGE.parents[1] / "docs/python.md"], ids=lambda page: page.name
)
def test_the_examples_run(page: Path, tmp_path: Path) -> None:
    """A page's examples are one script. The one that starts a cluster runs only as a main module."""
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    assert blocks
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], cwd=tmp_path, check=True, timeout=600)


def test_the_packages_own_example() -> None:
    failed, attempted = doctest.testmod(elbowroom)
    assert attempted and not failed


def test_all_that_is_public_has_a_docstring() -> None:
    for name in elbowroom.__all__:
        value = getattr(elbowroom, name)
        members = inspect.getmembers(
            value, lambda member: inspect.isfunction(member) or isinstance(member, property)
        )
        assert inspect.getdoc(value), name
        assert [
            key for key, member in members if not key.startswith("_") and not inspect.getdoc(member)
        ] == []


def test_the_keywords_are_the_schemas() -> None:
    schema = elbowroom.task_schema()
    shared = set(_keys.TaskKeys.__annotations__)
    for keys, table, others in [
        (_keys.FollowKeys, "Follow", {"points", "tolerance"}),
        (_keys.ParetoKeys, "Pareto", set()),
        (_keys.AdaptKeys, "Adapt", set()),
        (_keys.ObjectKeys, "Object", {"name"}),
        (_keys.RobotKeys, "Robot", {"urdf", "model", "name"}),
    ]:
        assert set(keys.__annotations__) - shared | others == set(schema["definitions"][table]["properties"])
    assert {*_keys.PlanKeys.__annotations__, *_keys.IkKeys.__annotations__} < set(schema["properties"])
