"""What an extractor reads from one content, and how that is stored."""

import marshal
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from orchestrator.errors import GraphUnavailableError
from orchestrator.index.records import Parameter, Symbol

FORMAT = 8
"""Part of every key. Raise it whenever an extractor or a resolver would give another answer."""

PARTS = ("symbols", "surface", "references")
"""Stored apart, because most questions need only one of them."""

# As `_make`, without a Python call for each of a hundred thousand rows.
_symbol = partial(tuple.__new__, Symbol)
_parameter = partial(tuple.__new__, Parameter)


class Facts(NamedTuple):
    """`surface` and `references` are the language's own affair, made of plain lists, tuples, dicts and scalars."""

    symbols: Sequence[Symbol]
    surface: Mapping[str, Any]
    """What other files may look up in this one. It holds no line numbers, so most edits leave it alone."""
    references: Any
    """What this file refers to."""
    problem: str | None = None
    """Completes a sentence that starts with the file's path: with "was skipped" if nothing could be read."""


def fact_key(part: str, path: str, digest: str) -> str:
    """The suffix is included because it chooses the grammar."""
    return f"{FORMAT}:{part}:{path.rpartition('/')[2].rpartition('.')[2]}:{digest}"


def encode_facts(facts: Facts) -> list[bytes]:
    """One value for each of `PARTS`."""
    rows = [(*symbol[1:7], [*map(tuple, symbol.parameters)], *symbol[8:]) for symbol in facts.symbols]
    outline = [symbol[1:4] for symbol in facts.symbols]
    return [pack(rows), pack(facts.surface), pack((facts.references, outline, facts.problem))]


def decode_symbols(path: str, data: bytes) -> list[Symbol]:
    return [_symbol((path, *row[:6], (*map(_parameter, row[6]),), *row[7:])) for row in unpack(data)]


def pack(value: Any) -> bytes:
    """Several times quicker than JSON. Every supported Python reads version 4, and reading it runs no code."""
    return marshal.dumps(value, 4)


def unpack(data: bytes) -> Any:
    try:
        return marshal.loads(data)
    except (ValueError, EOFError, TypeError):
        message = "Knowledge graph unavailable: its index is damaged; delete graph.sqlite, or empty the Neo4j database"
        raise GraphUnavailableError(message, "ERR-004") from None
