"""What an extractor reads from one content, and how that is stored."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from orchestrator.graph.packing import pack, unpack
from orchestrator.index.records import LinkKind, Parameter, Symbol

FORMAT = 20
"""Part of every key. Raise it whenever an extractor or a resolver would give another answer."""

PARTS = ("symbols", "surface", "references")
"""Stored apart, because most questions need only one of them."""

# As `_make`, without a Python call for each of a hundred thousand rows.
_symbol = partial(tuple.__new__, Symbol)
_parameter = partial(tuple.__new__, Parameter)
_PARAMETERS = Symbol._fields.index("parameters")


Stored = str | Sequence["Stored"]
"""Strings in plain tuples and lists, which load quickest."""
Surface = Mapping[str, Sequence[Stored]]
"""What other files may look up in one, by name. It holds no line numbers, so most edits leave it alone."""
C = TypeVar("C", bound=Stored)
"""A chain: a root and the steps from it, in a notation that the language chooses."""
References = Sequence[tuple[C, LinkKind, str]]
"""Each chain that a file refers to, with the way in which it does so, and the places."""


class Facts(NamedTuple):
    symbols: Sequence[Symbol]
    surface: Surface
    references: References[Stored]
    problem: str | None = None
    """Completes a sentence that starts with the file's path: with "was skipped" if nothing could be read."""


def fact_key(part: str, path: str, digest: str) -> str:
    """The suffix is included because it chooses the grammar."""
    return f"{FORMAT}:{part}:{path.rpartition('/')[2].rpartition('.')[2]}:{digest}"


def encode_facts(facts: Facts) -> list[bytes]:
    """One value for each of `PARTS`."""
    rows = [_symbol_to_row(symbol) for symbol in facts.symbols]
    outline = [(symbol.name, symbol.kind, symbol.line) for symbol in facts.symbols]
    return [pack(rows), pack(facts.surface), pack((facts.references, outline, facts.problem))]


def decode_symbols(path: str, data: bytes) -> list[Symbol]:
    return [_symbol_from_row(path, row) for row in unpack(data)]


def _symbol_to_row(symbol: Symbol) -> tuple[Any, ...]:
    """Its fields as plain values, without the path: facts belong to a content, wherever that is."""
    if not symbol.parameters:
        return symbol[1:]
    fields: list[Any] = [*symbol]
    fields[_PARAMETERS] = [*map(tuple, symbol.parameters)]
    return tuple(fields[1:])


def _symbol_from_row(path: str, row: tuple[Any, ...]) -> Symbol:
    fields = [path, *row]
    fields[_PARAMETERS] = tuple(map(_parameter, fields[_PARAMETERS]))
    return _symbol(fields)
