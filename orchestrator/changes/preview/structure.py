"""The changes to a YAML document, by path."""

import json
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from pydantic_core import to_jsonable_python

from orchestrator.changes.preview.models import YamlChange
from orchestrator.changes.yaml import read_yaml
from orchestrator.changes.yaml.file import is_page
from orchestrator.errors import ChangeError
from orchestrator.vcs.tree import File

_ABSENT = object()


def yaml_changes(path: str, old: File | None, new: File | None) -> list[YamlChange]:
    """For a YAML file or a page's front matter. Empty for other files, and where a side does not parse."""
    if not (is_page(path) or path.lower().endswith((".yml", ".yaml"))):
        return []
    try:
        before, after = (to_jsonable_python(read_yaml(path, file and file.content)) for file in (old, new))
    except (ChangeError, ValueError):  # Aliases can nest values too deep for JSON.
        return []
    empty = type(after if before is None else before)() if isinstance(before or after, dict | list) else None
    return list(_differences(empty if before is None else before, empty if after is None else after, []))


def _differences(old: Any, new: Any, path: list[str | int]) -> Iterator[YamlChange]:
    if old is _ABSENT:
        yield YamlChange(operation="add", path=path, new_value=new)
    elif new is _ABSENT:
        yield YamlChange(operation="remove", path=path, old_value=old)
    elif isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(old.get(key, _ABSENT), new.get(key, _ABSENT), [*path, key])
    elif isinstance(old, list) and isinstance(new, list):
        yield from _list_differences(old, new, path)
    elif _canonical(old) != _canonical(new):
        yield YamlChange(operation="update", path=path, old_value=old, new_value=new)


def _list_differences(old: list[Any], new: list[Any], path: list[str | int]) -> Iterator[YamlChange]:
    """Aligns the items first, so that removing one does not show as a change to all that follow it."""
    matcher = SequenceMatcher(None, [*map(_canonical, old)], [*map(_canonical, new)])
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        for was, now in zip_longest(range(old_start, old_end), range(new_start, new_end)):
            before, after = _ABSENT if was is None else old[was], _ABSENT if now is None else new[now]
            yield from _differences(before, after, [*path, was if now is None else now])


def _canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True)
