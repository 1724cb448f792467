"""What a name refers to, in any language."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from orchestrator.index.records import Location

T = TypeVar("T")
V = TypeVar("V")
"""A value, as a language describes it."""


class Referent(NamedTuple, Generic[V]):
    """The result of following a chain."""

    values: tuple[V, ...] = ()
    """What it may stand for. There are none for a name that its holder lacks."""
    named: tuple[Location, ...] = ()
    """The definitions or modules that the last name stands for, or where it is missing."""
    through: tuple[Location, ...] = ()
    """The imports and re-exports that the last name passed, nearest first."""
    loose: tuple[str, ...] = ()
    """Nodes for what else the last name may mean."""
    certain: bool = True
    """False when `named` is only one of several things that the name may mean."""
    virtual: bool = False
    """An override may run in its place."""


def merge(referents: Sequence[Referent[V]]) -> Referent[V]:
    """Any one of them. The result is certain only if they all name the same."""
    if len(referents) < 2:
        return referents[0] if referents else Referent()
    values, named, through, loose, certain, virtual = zip(*referents, strict=True)
    return Referent(
        union(values), union(named), union(through), union(loose), all(certain) and len(set(named)) == 1, any(virtual)
    )


def union(groups: Sequence[Sequence[T]]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))
