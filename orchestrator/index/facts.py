"""What an extractor reads from one content, and how that is stored."""

import json
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from orchestrator.index.records import Parameter, Symbol

FORMAT = 1
"""Part of every key. Raise it whenever an extractor or a resolver would give another answer."""

PARTS = ("symbols", "surface", "references")
"""Stored apart, because most questions need only one of them."""


class Facts(NamedTuple):
    symbols: Sequence[Symbol]
    surface: Mapping[str, Any]
    """What other files may look up in this one, as JSON. It holds no line numbers, so most edits leave it alone."""
    references: Any
    """What this file refers to, as JSON."""
    problem: str | None = None
    """Completes a sentence that starts with the file's path."""


def fact_key(part: str, path: str, digest: str) -> str:
    """The suffix is included because it chooses the grammar."""
    return f"{FORMAT}:{part}:{path.rpartition('/')[2].rpartition('.')[2]}:{digest}"


def encode_facts(facts: Facts) -> list[bytes]:
    """One value for each of `PARTS`."""
    return [
        pack([symbol[1:] for symbol in facts.symbols]),
        pack(facts.surface),
        pack([facts.references, facts.problem]),
    ]


def decode_symbols(path: str, data: bytes) -> list[Symbol]:
    return [
        Symbol._make(
            (path, *head, tuple(map(Parameter._make, taken)), returns, is_async, (*marks,), (*bases,), doc, value)
        )
        for *head, taken, returns, is_async, marks, bases, doc, value in unpack(data)
    ]


def pack(value: object) -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":"), check_circular=False).encode(), 1)


def unpack(data: bytes) -> Any:
    return json.loads(zlib.decompress(data))
