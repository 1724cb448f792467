"""Pairs what was removed with what was added, by the similarity of their text."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import pairwise
from typing import TypeVar

MIN_SIMILARITY = 0.7
FEWEST_TOKENS = 12
"""Shorter texts must be equal: `return 1` and `return 2` have much in common."""
MAX_COMPARISONS = 100_000
"""Beyond this many pairs, only equal texts are matched."""

_TOKEN = re.compile(r"\w+|\S")
_Old = TypeVar("_Old", bound=Hashable)
_New = TypeVar("_New", bound=Hashable)


def tokens(text: str, masked: Collection[str] = ()) -> tuple[str, ...]:
    """`masked` names count as equal, so that one rename does not hide another."""
    return tuple("" if token in masked else token for token in _TOKEN.findall(text))


def pair_up(old: Mapping[_Old, Sequence[str]], new: Mapping[_New, Sequence[str]]) -> dict[_Old, _New]:
    """The best pairs first, each item in at most one. Of equally good ones, the earliest go together."""
    pairs: dict[_Old, _New] = {}
    equal: dict[Sequence[str], list[_New]] = {}
    for item, text in new.items():
        equal.setdefault(text, []).append(item)
    for gone, text in old.items():
        if equal.get(text):
            pairs[gone] = equal[text].pop(0)
    old_left = {gone: _bigrams(text) for gone, text in old.items() if gone not in pairs and len(text) >= FEWEST_TOKENS}
    new_left = {item: _bigrams(text) for text, items in equal.items() for item in items if len(text) >= FEWEST_TOKENS}
    if len(old_left) * len(new_left) > MAX_COMPARISONS:
        return pairs
    scored = [(_overlap(a, b), gone, item) for gone, a in old_left.items() for item, b in new_left.items()]
    for score, gone, item in sorted(scored, key=lambda entry: -entry[0]):
        if score >= MIN_SIMILARITY and gone not in pairs and item not in pairs.values():
            pairs[gone] = item
    return pairs


def body(text: tuple[str, ...]) -> tuple[str, ...]:
    """What follows a definition's header."""
    depth = 0
    for at, token in enumerate(text):
        if not depth and token in (":", "=", "{"):
            return text[at + 1 :]
        depth += (token in ("(", "[")) - (token in (")", "]"))
    return text


def _bigrams(text: Sequence[str]) -> Counter[tuple[str, str]]:
    return Counter(pairwise(text))


def _overlap(a: Counter[tuple[str, str]], b: Counter[tuple[str, str]]) -> float:
    return 2 * (a & b).total() / (a.total() + b.total())
