"""The many ways in which sites name and write the same few fields."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from orchestrator.changes.yaml.tree import WORDS

Fields = Mapping[str, Any]

ROLES = {
    "name": "name title project heading label",
    "description": "description desc descr summary shortdescription shortdesc tagline excerpt blurb details about"
    " subtitle intro text",
    "technologies": "technologies tech techstack stack technology tools builtwith languages skills tags tag language"
    " topics keywords techs used techused toolsused technologiesused frameworks langs",
    "category": "category categories type kind",
    "status": "status state",
    "url": "url link website site demo demourl liveurl live externalurl href homepage",
    "repository": "repository github repo repourl githuburl githublink source sourceurl code",
    "slug": "slug id",
}
"""For each role, the keys that can play it, likeliest first. Compared as `_bare` leaves them."""

_FOR_DISPLAY = re.compile(r"layout|icon|emoji|im(?:age|g)|logo|thumb|colou?r|class|style|lang$|index|order", re.I)
_ADDRESS = re.compile(r"\S*(?:/\S*|\.[a-z]{2,4})")
_SEPARATOR = re.compile(r" ?[,|;·•、] ?| / ")


def _bare(key: str) -> str:
    letters = re.sub(r"[\W_]", "", key.lower())
    return letters.removeprefix("project") or letters


def role_of(key: str) -> str | None:
    return next((role for role, keys in ROLES.items() if _bare(key) in keys.split()), None)


def key_for(field: str, entries: Iterable[Fields]) -> str | None:
    """The key that these entries use for a role or other field: the very word if they have it, else a synonym."""
    used = Counter(key for entry in entries for key in entry)
    keys = {_bare(key): key for key, _ in reversed(used.most_common())}
    synonyms = ROLES.get(role_of(field) or "", "").split()
    return next((keys[word] for word in (_bare(field), *synonyms) if word in keys), None)


def value_of(role: str, entry: Fields) -> Any:
    return entry.get(key_for(role, [entry]) or "")


def as_text(value: Any) -> str:
    """One line. Of a list, its first item; of a mapping, its name, or its first translation."""
    if isinstance(value, dict):
        return as_text(value_of("name", value) or list(value.values()))
    if isinstance(value, list):
        return as_text(value[0]) if value else ""
    return "" if value is None else " ".join(str(value).split())


def technologies_of(entry: Fields) -> list[str]:
    """From every key that lists some, since many sites have both `technologies` and `tags`."""
    return [name for key in technology_keys(entry) for name in as_list(key, entry[key])]


def custom_text_of(entry: Fields) -> dict[str, str]:
    """What the site's own fields, such as `client` or `platform`, say in words."""
    texts = {key: as_text(value) for key, value in entry.items() if isinstance(value, str)}
    return {
        key: text
        for key, text in texts.items()
        if text and not (role_of(key) or _FOR_DISPLAY.search(key) or _ADDRESS.fullmatch(text))
    }


def technology_keys(entry: Fields) -> list[str]:
    return [key for key in entry if role_of(key) == "technologies"]


def as_list(key: str, value: Any) -> list[str]:
    if isinstance(value, dict):
        return [name for group in value.values() for name in as_list(key, group)]
    text = as_text(value)
    items = value if isinstance(value, list) else text.split(_separator(key, [text]).strip() or " ")
    return [name for item in items if (name := as_text(item))]


def shaped(key: str, value: str | list[str], examples: Sequence[Any]) -> Any:
    """`value` in the form that other entries give this key: a list, separated text, a number, a date..."""
    examples = [example for example in examples if example not in (None, "", [], {})]
    example = examples[-1] if examples else None
    if isinstance(value, list) and isinstance(example, str):
        return _separator(key, [text for text in examples if isinstance(text, str)]).join(value)
    if isinstance(example, list):
        return [shaped(key, item, example) for item in (value if isinstance(value, list) else [value])]
    if isinstance(example, dict) and example:
        inner = key_for("name", [example]) or next(iter(example))
        return {inner: shaped(key, value, [example[inner]])}
    if isinstance(value, str) and role_of(key) not in ("name", "description", "technologies"):
        return _typed_like(value, example)
    return value


def _typed_like(text: str, example: object) -> object:
    if isinstance(example, bool | None) and isinstance(truth := WORDS.get(text.lower()), bool):
        return truth
    with suppress(ValueError):
        if isinstance(example, date):
            return date.fromisoformat(text)
        if isinstance(example, int):
            return int(text)
    return text


def _separator(key: str, texts: Sequence[str]) -> str:
    if found := next(filter(None, map(_SEPARATOR.search, texts)), None):
        return found[0]
    # Jekyll itself splits `tags` at spaces.
    return " " if key == "tags" and any(" " in text for text in texts) else ", "
