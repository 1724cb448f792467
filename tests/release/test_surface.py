"""A program written against the release keeps working. surface.json is the release's record: never edit it."""

import json
import re
from pathlib import Path

import pytest

from tests.release import python_names, surface
from tests.release.shapes import breaks, of_json, of_schema

RELEASED = json.loads(Path(__file__).with_name("surface.json").read_text())


@pytest.mark.parametrize("module", RELEASED["python"])
def test_released_names_are_imported_and_called_as_before(module):
    released = RELEASED["python"][module]
    assert breaks(released, python_names.of_module(module, released)) == []


@pytest.mark.parametrize("section", surface.SECTIONS, ids=lambda section: section.__name__)
def test_the_released_surface_is_still_offered(section, tmp_path):
    assert breaks(RELEASED[section.__name__], section(tmp_path)) == []


def test_the_reference_lists_the_public_names_and_no_others():
    page = (python_names.ROOT / "docs/reference/python.md").read_text("utf-8")
    rows = re.findall(r"^\| `([\w.]+)` \|(.*)\|$", page, re.MULTILINE)
    listed = {f"{module}.{name}" for module, names in rows for name in re.findall(r"\w+", names)}
    modules = [*python_names.exported_names().items(), *RELEASED["python"].items()]
    assert listed == {f"{module}.{name}" for module, names in modules for name in names}


@pytest.mark.parametrize(
    ("current", "expected"),
    [
        ({"a": "position-0 required", "b": "=x position-1"}, []),
        ({"a": "position-0", "b": "=x =y position-1", "c": "position-2"}, []),
        ({"a": "position-0 required", "b": "=x position-1", "c": {"d": "required"}}, []),
        ({"a": "position-0 required", "c": "=x position-1"}, ["b is gone"]),
        ({"a": "position-0 required", "b": "=y position-1"}, ["b is no longer =x"]),
        ({"a": "position-0 required", "b": "=x position-2", "c": "position-1"}, ["b is no longer position-1"]),
        ({"a": "position-0 required", "b": "=x position-1 required"}, ["b is now required"]),
        ({"a": "position-0 required", "b": "=x position-1", "c": "required"}, ["c is new and required"]),
    ],
)
def test_additions_pass_and_other_changes_do_not(current, expected):
    assert breaks({"a": "position-0 required", "b": "=x position-1"}, current) == expected


def test_a_key_that_is_lost_or_retyped_is_found_at_any_depth():
    released = of_json({"runs": [{"id": "a", "tokens": 1, "hold": None}]})
    assert breaks(released, of_json({"runs": [{"tokens": "1"}]})) == [
        "runs > [] > id is gone",
        "runs > [] > tokens is no longer number",
        "runs > [] > hold is gone",
    ]


def test_only_an_input_is_broken_by_a_new_required_field():
    before, after = {"type": "object"}, {"type": "object", "properties": {"a": {}}, "required": ["a"]}
    assert breaks(of_schema(before), of_schema(after)) == ["a is new and required"]
    assert breaks(of_schema(before, is_input=False), of_schema(after, is_input=False)) == []
