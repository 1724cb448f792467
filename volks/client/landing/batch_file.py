"""Reads a batch: a Markdown list with one intent to an item, or JSON lines."""

import json
import re
import textwrap
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, ValidationError

from orchestrator.errors import InputError
from orchestrator.text import without_colours
from volks.protocol.lineage import MAX_RUNS

MAX_BYTES = 500_000
_DONE, _OPEN = ("[x] ", "[X] "), "[ ] "
# What a word processor makes of a list, and a dash that was typed without its space.
_OTHER_BULLET = re.compile(r"(?m)^(?:( *)[•–][ \t]*|-(?=[^\W\d]))")
_COMMENT_OR_FENCE = re.compile(r"(?m)^[ \t]*(?:#|//|```).*")


class BatchEntry(NamedTuple):
    """What one run of a batch is to do: an intent, or an issue to take it from."""

    intent: str = ""
    target: str | None = None
    issue: str | None = None


class _Line(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    intent: str = ""
    target: str | None = None
    issue: str | None = None


def read_batch(text: str, name: str) -> list[BatchEntry]:
    """`name` says where the text came from, for errors."""
    text = without_colours(text)
    entries = [] if text.lstrip().startswith("{") else [BatchEntry(item) for item in _list_items(text)]
    bare = _COMMENT_OR_FENCE.sub("", text)
    if not entries and bare.lstrip().startswith(("{", "[", '"')):
        entries = _json_entries(bare, name)
    if not entries:
        raise InputError(
            f'{name} has no intent to run: write a list with "- " before each, or a JSON object on each line'
        )
    if len(entries) > MAX_RUNS:
        raise InputError(f"{name} has {len(entries):,} intents, and a batch takes {MAX_RUNS}")
    return list(dict.fromkeys(entries))


def _list_items(text: str) -> list[str]:
    """The outermost items, each with all that is nested in it. A ticked one is done already."""
    from markdown_it import MarkdownIt  # Every run loads this module, and only a batch needs that.

    lines = _OTHER_BULLET.sub(r"\1- ", text.replace("\xa0", " ")).split("\n")
    items = []
    for token in MarkdownIt().parse("\n".join(lines)):
        if token.type == "list_item_open" and token.level == 1 and token.map:
            first, *rest = lines[token.map[0] : token.map[1]]
            item = "\n".join([first.partition(token.markup)[2].strip(), textwrap.dedent("\n".join(rest))]).strip()
            if not item.startswith(_DONE):
                items.append(item.removeprefix(_OPEN).strip())
    return [item for item in items if item not in ("", _OPEN.strip())]


def _json_entries(text: str, name: str) -> list[BatchEntry]:
    if text.lstrip().startswith("["):
        return [_entry(value, f"{name}, item {number}") for number, value in enumerate(_parsed(text, name), start=1)]
    places = ((f"{name}, line {number}", line) for number, line in enumerate(text.split("\n"), start=1) if line.strip())
    return [_entry(_parsed(line, place), place) for place, line in places]


def _parsed(text: str, place: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place} is not JSON: {getattr(error, 'msg', 'it is nested too deeply')}") from None


def _entry(value: Any, place: str) -> BatchEntry:
    fields = {"intent": value}
    if isinstance(value, dict):
        fields = {key.strip().lower(): item for key, item in value.items()}
    try:
        line = _Line.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        reason = "only intent, target and issue are known" if fault["type"] == "extra_forbidden" else fault["msg"]
        raise InputError(f"{place}, {fault['loc'][0] if fault['loc'] else 'intent'}: {reason}") from None
    if bool(line.intent.strip()) == bool(line.issue):
        raise InputError(f"{place} needs either an intent or an issue")
    # A spreadsheet exports 41 as 41.0.
    return BatchEntry(line.intent.strip(), line.target, line.issue and line.issue.removesuffix(".0"))
