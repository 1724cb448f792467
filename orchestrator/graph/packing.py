"""How facts and links become the bytes that the graph stores."""

import marshal
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from orchestrator.errors import GraphUnavailableError
from orchestrator.graph.interface import Link, make_link

_Row = tuple[int, str, str, bool, bool, str]
"""A link, with its unit's number in place of its path."""


def pack(value: Any) -> bytes:
    """Several times quicker than JSON. Every supported Python reads version 4, and reading it runs no code."""
    return marshal.dumps(value, 4)


def unpack(data: bytes) -> Any:
    try:
        return marshal.loads(data)
    except (ValueError, EOFError, TypeError):
        message = "Knowledge graph unavailable: its index is damaged; delete graph.sqlite, or empty the Neo4j database"
        raise GraphUnavailableError(message, "ERR-004") from None


def pack_links(units: Mapping[int, Sequence[Link]]) -> tuple[list[tuple[str, bytes]], list[tuple[int, str, bytes]]]:
    """The links of the numbered units, twice: by target, and by unit and kind."""
    by_target: dict[str, list[_Row]] = defaultdict(list)
    outgoing = []
    for unit, links in units.items():
        by_kind: dict[str, list[_Row]] = defaultdict(list)
        for _, target, kind, certain, virtual, places in links:
            row = (unit, target, kind, certain, virtual, places)
            by_target[target].append(row)
            by_kind[kind].append(row)
        outgoing += [(unit, kind, pack(rows)) for kind, rows in by_kind.items()]
    return [(target, pack(by_target[target])) for target in sorted(by_target)], outgoing


def unpack_links(values: Iterable[tuple[bytes]], paths: Mapping[int, str]) -> list[Link]:
    """Only those of the units in `paths`."""
    return [
        make_link((paths[unit], target, kind, certain, virtual, places))
        for (value,) in values
        for unit, target, kind, certain, virtual, places in unpack(value)
        if unit in paths
    ]
