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

REPOSITORY = Path(__file__).parents[3]


def examples(page: Path) -> list[str]:
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


PAGES = [
    str(page.relative_to(REPOSITORY))
    for pattern in ["*.md", "docs/*.md", "crates/*/README.md"]
    for page in sorted(REPOSITORY.glob(pattern))
    if examples(page)
]
assert PAGES


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page: str, tmp_path: Path) -> None:
    """A page's examples are one script, which may read the result of an earlier command."""
    elbowroom.Cell("panda").plan("ready", {"position": [0.5, 0.1, 0.3]}).save(tmp_path / "result.json")
    script = "\n".join(examples(REPOSITORY / page))
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=600)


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
