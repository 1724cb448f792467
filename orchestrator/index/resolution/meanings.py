"""What a chain leads to."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from orchestrator.index.records import Location
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.surfaces import Entry

State = Literal["definition", "module", "scope", "own", "outside", "variable", "missing", "ambiguous", "unknown"]
"""Outside is what belongs to the language or a library, and a variable is a type parameter. Missing is a name that
its holder surely lacks. Scope and own are the roots of that name in `chains`."""


class Meaning(NamedTuple):
    state: State
    location: Location = Location("")
    """For a module that is a file, or a part of one, too."""
    entry: Entry = Entry("variable")
    name: str = ""
    """Of a module, an outside type or a type parameter."""
    arguments: tuple["Meaning", ...] = ()
    """Its type arguments; the bounds of a type parameter; the candidates of what is ambiguous."""
    bindings: tuple[tuple[str, "Meaning"], ...] = ()
    """For a member, the types that its holder's type parameters stand for."""
    through: tuple[Location, ...] = ()
    """The imports and re-exports that its name passes, nearest first."""

    @property
    def short_name(self) -> str:
        return (self.location.symbol or self.name).rpartition(".")[2]

    @property
    def candidates(self) -> tuple["Meaning", ...]:
        return self.arguments if self.state == "ambiguous" else (self,)

    @property
    def identity(self) -> tuple[State, Location, str]:
        """The same for two meanings that differ only in their type arguments, or in how they were reached."""
        return self.state, self.location, self.name

    @property
    def type_arguments(self) -> dict[str, "Meaning"]:
        """By the names of the type parameters that a definition's own text may use."""
        return dict(self.bindings) | dict(zip(self.entry.variables, self.arguments, strict=False))

    def passing(self, location: Location) -> "Meaning":
        """As seen through one more import or re-export."""
        return self._replace(through=(location, *self.through))

    def argument(self, position: int) -> "Meaning":
        return self.arguments[position] if -len(self.arguments) <= position < len(self.arguments) else UNKNOWN


UNKNOWN = Meaning("unknown")


def outside(name: str = "", *arguments: Meaning) -> Meaning:
    return Meaning("outside", name=name, arguments=arguments)


def function(result: Meaning = UNKNOWN) -> Meaning:
    """One of the language or a library."""
    return outside(chains.FUNCTION, result)


def one_of(meanings: Iterable[Meaning]) -> Meaning:
    """Of overloads that give different types, the definition is known, and its result is not."""
    distinct: dict[object, Meaning] = {}
    for meaning in meanings:
        for candidate in meaning.candidates:
            first = distinct.setdefault(candidate.identity, candidate)
            if first.entry.gives != candidate.entry.gives:
                distinct[candidate.identity] = first._replace(entry=first.entry._replace(gives=chains.UNKNOWN))
    if len(distinct) > 1 and UNKNOWN.identity not in distinct:
        return Meaning("ambiguous", arguments=tuple(distinct.values()))
    return next(iter(distinct.values())) if len(distinct) == 1 else UNKNOWN


def substituted(meaning: Meaning, bindings: Mapping[str, Meaning]) -> Meaning:
    if meaning.state == "variable":
        return bindings.get(meaning.name, meaning)
    if not meaning.arguments or not bindings:
        return meaning
    return meaning._replace(arguments=tuple(substituted(each, bindings) for each in meaning.arguments))


def inferred(declared: Meaning, actual: Meaning) -> dict[str, Meaning]:
    """What the type parameters in `declared` must stand for, if it is to be `actual`."""
    if declared.state == "variable":
        return {} if actual.state == "unknown" else {declared.name: actual}
    found: dict[str, Meaning] = {}
    if declared.identity == actual.identity:
        for one, other in zip(declared.arguments, actual.arguments, strict=False):
            found |= inferred(one, other)
    return found
