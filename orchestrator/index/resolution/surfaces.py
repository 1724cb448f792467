"""What a file offers to others, and how that is looked up."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from orchestrator.index.facts import Stored, Surface
from orchestrator.index.language import Sources, lookup_key
from orchestrator.index.memo import Memo
from orchestrator.index.records import Location, SymbolKind
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain

EXTENSIONS = "+"
"""The holder of a file's extensions, each under the short name of the type that it extends."""
WILDCARD = "*"
"""The name of an import that brings in all the names of something."""
ALIAS = "alias"
"""The modifier of a type that is only another name for what it gives."""
EXPORTED = "exported"
"""The modifier of an import that other files may import in turn."""


class Entry(NamedTuple):
    """One declaration. A name may have several: overloads, or a field and a method."""

    kind: SymbolKind | Literal["import", "extension"]
    """An extension gives members or bases to a type that may be defined in another file."""
    gives: Chain = chains.UNKNOWN
    """A variable's type, a function's result, or what is aliased, imported or extended."""
    bases: tuple[Chain, ...] = ()
    """What a type inherits members from. For a member, the interface that it says it implements."""
    parameters: tuple[Chain, ...] = ()
    """Their types, without the receiver."""
    variables: tuple[str, ...] = ()
    """The names of its type parameters."""
    modifiers: tuple[str, ...] = ()
    holder: str = ""
    """For an extension, what the names of its members start with."""


def to_surface(entries: Mapping[str, Sequence[Entry]]) -> Surface:
    """Every entry's key has a dot, so that the index reports a change in who defines a name."""
    names: dict[str, list[str]] = defaultdict(list)
    surface: dict[str, Sequence[Stored]] = {}
    for name, declarations in entries.items():
        holder, _, short = name.rpartition(".")
        names[holder].append(short)
        surface[f".{name}"] = tuple(map(tuple, declarations))
    return surface | {f"#{holder}/": tuple(members) for holder, members in names.items()}


class Surfaces:
    """Each answer notes in the memo what it depends on, so that a file is linked again only when that changes."""

    def __init__(self, sources: Sources, language: str, memo: Memo) -> None:
        self._sources, self._language, self._memo = sources, language, memo
        self._entries: dict[tuple[str, str], tuple[int, Sequence[Entry]]] = {}

    def entries(self, path: str, name: str) -> Sequence[Entry]:
        if not (known := self._entries.get((path, name))):
            rows = self._sources.surface(path).get(f".{name}", ())
            known = self._entries[path, name] = lookup_key(path, f".{name}"), [*map(Entry._make, rows)]
        self._memo.reads.add(known[0])
        return known[1]

    def names(self, path: str, holder: str = "") -> tuple[str, ...]:
        """The short names that the file declares in a type, or at its top level."""
        return self._memo.entry(path, f"#{holder}/") or ()

    def defining(self, short_name: str) -> Sequence[Location]:
        """Everything of that name in the language's files, imports included. The first call loads all surfaces."""
        self._memo.note_name(short_name)
        return self._by_short_name.get(short_name, ())

    @cached_property
    def _by_short_name(self) -> dict[str, list[Location]]:
        paths = [path for path, file in self._sources.files.items() if file.language == self._language]
        self._sources.prefetch(paths, ["surface"])
        found: dict[str, list[Location]] = defaultdict(list)
        for path in paths:
            for key in self._sources.surface(path):
                if key.startswith("."):
                    found[key.rpartition(".")[2]].append(Location(path, key[1:]))
        return found


def qualified(holder: str | None, name: str) -> str:
    return f"{holder}.{name}" if holder else name
