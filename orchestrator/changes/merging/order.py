"""Merges the order of members, which are known here by their keys alone."""

from collections.abc import Callable
from typing import NamedTuple

from orchestrator.changes.merging.sides import ConflictError


class Key(NamedTuple):
    """What makes a member the same one in each version."""

    name: str
    is_named: bool
    """Otherwise `name` is only what the member looks like."""
    occurrence: int = 0


def merge_order(
    base: list[Key], ours: list[Key], theirs: list[Key], goes_before: Callable[[Key, Key], bool]
) -> list[Key]:
    """Where both added at one place, ours come first, unless one of theirs `goes_before` one of ours."""
    _check_replacements(base, ours, theirs)
    old, in_ours, in_theirs = set(base), set(ours), set(theirs)
    kept = old & in_ours & in_theirs
    was, our_order, their_order = ([key for key in keys if key in kept] for keys in (base, ours, theirs))
    if their_order not in (was, our_order):
        if our_order != was:
            raise ConflictError("both put the same definitions in another order")
        ours, theirs, in_ours, in_theirs = theirs, ours, in_theirs, in_ours
    merged = [key for key in ours if key in in_theirs or key not in old]
    place = 0
    for key in theirs:
        if key in in_ours:
            place = merged.index(key) + 1
        elif key not in old:
            while place < len(merged) and merged[place] not in in_theirs and not goes_before(key, merged[place]):
                place += 1
            merged.insert(place, key)
            place += 1
    return merged


def _check_replacements(base: list[Key], ours: list[Key], theirs: list[Key]) -> None:
    """Changing `[1]` to `[2]` and to `[3]` does not give `[2, 3]`."""
    our_slots, their_slots = _replacements(base, ours), _replacements(base, theirs)
    for key in base:
        if key in our_slots and key in their_slots and our_slots[key] != their_slots[key]:
            raise ConflictError(f"both replaced {key.name if key.is_named else 'the same code'}")
    old, our_places, their_places = set(base), _predecessors(ours), _predecessors(theirs)
    for key in ours:
        if not key.is_named and key not in old and their_places.get(key, our_places[key]) != our_places[key]:
            raise ConflictError("both added the same code, at different places")


def _predecessors(keys: list[Key]) -> dict[Key, Key | None]:
    return dict(zip(keys, [None, *keys], strict=False))


def _replacements(base: list[Key], side: list[Key]) -> dict[Key, list[Key]]:
    """For each key that the side removed, the keys that it added there."""
    old, present = set(base), set(side)
    added_after: dict[Key | None, list[Key]] = {}
    anchor = None
    for key in side:
        if key in old:
            anchor = key
        else:
            added_after.setdefault(anchor, []).append(key)
    replacements = {}
    anchor = None
    for key in base:
        if key in present:
            anchor = key
        else:
            replacements[key] = added_after.get(anchor, [])
    return replacements
