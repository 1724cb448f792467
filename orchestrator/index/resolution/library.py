"""As much of a language's libraries as is needed to follow the repository's own types through them.

A pack lists it in a text file, with a row for each type. A row goes on in the indented lines after it:

    List<E> ArrayList < Collection<E>: E first last(); List<R> map(Function<E,R>); List<A> of(A...)

A row starts with the type, other types that are just like it, and after ` < ` its bases. Then come groups of methods,
each after its result. Without parentheses, a method takes any arguments. A single letter is a type parameter, `Self` is
the receiver, `_` is some type of a library, and `?` may be any type. In a row that starts with `@`, the first group is
abstract. A line that starts with `#` is a comment.
"""

import re
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning, State, outside, substituted
from orchestrator.index.resolution.surfaces import Entry

VARIADIC = "variadic"
"""The modifier of a method whose last parameter is an `array` of any number of arguments."""


class LibraryType(NamedTuple):
    name: str = ""
    """The first of its row."""
    variables: tuple[str, ...] = ()
    bases: tuple[Chain, ...] = ()
    methods: dict[str, list[Entry]] = {}


_UNLISTED = LibraryType()


class Library:
    def __init__(self, table: Path) -> None:
        self._table = table

    @cached_property
    def types(self) -> dict[str, LibraryType]:
        text = re.sub(r"(?m)^#.*", "", self._table.read_text(encoding="utf-8"))
        return {name: listed for row in re.split(r"\n+(?=\S)", text.strip()) for name, listed in _row(row).items()}

    def type(self, name: str) -> LibraryType:
        return self.types.get(name, _UNLISTED)

    def bases(self, heir: Meaning) -> list[Meaning]:
        listed = self.type(heir.name)
        bindings = dict(zip(listed.variables, heir.arguments, strict=False))
        return [substituted(_meaning(base), bindings) for base in listed.bases]

    def overloads(self, holder: Meaning, name: str) -> list[Meaning]:
        """Each has an entry, like a method of the repository."""
        listed = self.type(holder.name)
        bindings = tuple(zip(listed.variables, holder.arguments, strict=False))
        return [Meaning("outside", entry=entry, name=name, bindings=bindings) for entry in listed.methods.get(name, ())]

    def method(self, type_name: str, name: str, receiver: Meaning) -> Meaning | None:
        """As a function type, for a language without overloads."""
        listed = self.type(type_name)
        if name not in listed.methods:
            return None
        entry = listed.methods[name][0]
        parameters = () if VARIADIC in entry.modifiers else entry.parameters
        signature = outside(chains.FUNCTION, *map(_meaning, (entry.gives, *parameters)))
        bindings = {variable: receiver.argument(position) for position, variable in enumerate(listed.variables)}
        return substituted(signature, bindings | {chains.SELF: receiver})


def variable_name(letter: str) -> str:
    """Such that it cannot be taken for a type parameter of the repository."""
    return f"${letter}"


def _row(row: str) -> dict[str, LibraryType]:
    header, _, groups = row.partition(":")
    types, _, bases = header.partition(" < ")
    names, variables = [chain[0][1] for chain in _chains(types)], _variables(types)
    methods: dict[str, list[Entry]] = {}
    for position, group in enumerate(groups.split(";") if groups else ()):
        head, has_parentheses, parameters = group.partition("(")
        result, *method_names = head.split()
        modifiers = ["abstract"] if position == 0 and row.startswith("@") else []
        modifiers += [VARIADIC] if "..." in parameters or not has_parentheses else []
        parameters = re.sub(r"(\w+)\.\.\.", r"array<\1>", parameters or "_...")
        own_variables = tuple(name for name in _variables(group) if name not in variables)
        entry = Entry("method", _chains(result)[0], (), _chains(parameters), own_variables, tuple(modifiers))
        for name in method_names:
            methods.setdefault(name, []).append(entry)
    return dict.fromkeys(names, LibraryType(names[0], variables, _chains(bases), methods))


def _variables(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(variable_name, re.findall(r"\b[A-Z]\b", text))))


def _chains(text: str) -> tuple[Chain, ...]:
    levels: list[list[Chain]] = [[]]
    for word in re.findall(r"[\w=]+|[<>?]", text):
        if word == "<":
            levels.append([])
        elif word == ">":
            arguments = tuple(levels.pop())
            [(root, name, _)] = levels[-1].pop()
            levels[-1].append(((root, name, arguments),))
        elif word == "?":
            levels[-1].append(chains.UNKNOWN)
        elif word == chains.SELF or _variables(word):
            levels[-1].append(chains.variable(word if word == chains.SELF else variable_name(word)))
        else:
            levels[-1].append(chains.outside(word.strip("_")))
    return tuple(levels[0])


def _meaning(chain: Chain) -> Meaning:
    [(root, name, arguments)] = chain
    if chain == chains.UNKNOWN:
        return UNKNOWN
    state: State = "variable" if root == chains.VARIABLE else "outside"
    return Meaning(state, name=name, arguments=tuple(map(_meaning, arguments)))
