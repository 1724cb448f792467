"""New entries and front matter, shaped like their neighbours."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from orchestrator.site.content.fields import Fields, as_text, key_for, role_of, shaped

_COUNTERS = ("id", "order", "importance", "weight", "position", "index", "priority", "number", "nav_order")
_PRESENTATION = ("layout", "collection", "published", "comments", "author_profile", "toc", "lang", "visible", "show")
_DATES = ("date", "last_updated", "updated", "last_modified_at")
_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d.*")


def new_entry(
    values: Mapping[str, str | list[str]], neighbours: Sequence[tuple[str, Fields]], slug: str, today: date
) -> dict[str, Any]:
    """`values` are by role; `neighbours` are other entries with their slugs, the nearest last.

    Keys come in the neighbours' order. Of theirs that have no value, only those that need no guess are filled in.
    """
    entries = [fields for _, fields in neighbours]
    given = {}
    for role, value in values.items():
        key = key_for(role, entries) or role
        given[key] = shaped(key, value, [entry.get(key) for entry in entries])
    entry = {}
    fullest_first = sorted(entries, key=len)[::-1]
    for key in dict.fromkeys(key for fields in fullest_first for key in fields):
        examples = [(other, fields[key]) for other, fields in neighbours if fields.get(key) is not None]
        if key in given:
            entry[key] = given[key]
        elif 2 * len(examples) > len(neighbours) and (derived := _derived(key, examples, slug, today)) is not None:
            entry[key] = derived
    return entry | given


def missing_keys(entry: Fields, neighbours: Sequence[Fields]) -> list[str]:
    """Those that every neighbour fills in, so the site's templates probably count on them."""
    shared = [key for key in neighbours[-1] if all(other.get(key) for other in neighbours)] if neighbours else []
    return [key for key in shared if key not in entry]


def _derived(key: str, examples: list[tuple[str, Any]], slug: str, today: date) -> object:
    other, example = examples[-1]
    values = [value for _, value in examples]
    if key in _COUNTERS and all(type(value) is int for value in values):
        return max(values) + 1
    if key in _COUNTERS and all(re.fullmatch("[0-9]{1,9}", str(value)) for value in values):
        return str(max(map(int, values)) + 1).zfill(len(str(example)))
    if key in _PRESENTATION and isinstance(example, str | bool):
        return Counter(value for value in values if isinstance(value, str | bool)).most_common(1)[0][0]
    if key in _DATES and (isinstance(example, date) or _TIME.fullmatch(as_text(example))):
        return today
    if key == "year" and str(example).isdecimal():
        return today.year if isinstance(example, int) else str(today.year)
    if role_of(key) == "status":
        return next((value for value in values if as_text(value).lower().partition(" ")[0] == "active"), None)
    if role_of(key) == "slug" and isinstance(example, str):
        return slug
    is_address = key == "permalink" or role_of(key) == "url"
    own_address = isinstance(example, str) and re.fullmatch(
        rf"((?:/?[\w-]+/)*|/){re.escape(other)}(/|\.html|)", example
    )
    return f"{own_address[1]}{slug}{own_address[2]}" if is_address and own_address else None
