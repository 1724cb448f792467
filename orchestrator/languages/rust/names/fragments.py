"""Parses the code that the grammar leaves as tokens or comments, so that its nodes keep their places in the file."""

import re

import tree_sitter_rust
from tree_sitter import Language, Node, Parser, Range

GRAMMAR = tree_sitter_rust.language()
_LANGUAGE = Language(GRAMMAR)


def parsed(start: int, row: int, text: bytes, before: bytes = b"", after: bytes = b"") -> Node:
    """`text` stands at the byte `start`, in the row `row`. It is read as if the other two stood around it."""
    first = max(start - len(before), 0)
    source = bytes(first) + before[: start - first] + text + after
    only = Range((row, 0), (row + text.count(b"\n") + 1, 0), first, len(source))
    return Parser(_LANGUAGE, included_ranges=[only]).parse(source).root_node


def blanked(text: bytes) -> bytes:
    return bytes(byte if byte in b"\r\n" else ord(" ") for byte in text)


def blanked_match(found: re.Match[bytes]) -> bytes:
    return blanked(found[0])
