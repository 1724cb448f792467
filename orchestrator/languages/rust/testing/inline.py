"""Takes a file's tests apart from its code: the items under `#[cfg(test)]`, and the examples in its documentation."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_rust
from tree_sitter import Node

from orchestrator.index.resolution.syntax import is_comment
from orchestrator.testing.diff.tokens import parse
from orchestrator.text import decode_text

_MARKS_TESTS = re.compile(rb"#\[\s*(cfg\(\s*(all\(\s*)?test\b|(\w+::)*test\b)")
_DOCUMENTATION = re.compile(rb"///|//!|/\*[*!]")


class _Item(NamedTuple):
    name: tuple[bytes, ...]
    """With those of the blocks around it."""
    node: Node
    above: list[Node]
    """Its attributes and comments."""

    @property
    def start(self) -> int:
        return [*self.above, self.node][0].start_byte

    @property
    def is_test(self) -> bool:
        return any(_MARKS_TESTS.match(node.text or b"") for node in self.above)


class _File:
    def __init__(self, content: bytes) -> None:
        self.source = decode_text(content).encode()
        self.root = parse(tree_sitter_rust.language(), content)
        items = list(_items(self.root, ()))
        self.tests = [slice(it.start, it.node.end_byte) for it in items if it.is_test and len(it.name) == 1]
        self.comments = {it.name: _comment_of(it) for it in items if not it.is_test}

    @property
    def test_texts(self) -> list[bytes]:
        return [self.source[place] for place in self.tests]

    def example_on(self, name: tuple[bytes, ...]) -> bytes:
        """The item's whole documentation, if that has an example."""
        text = self.source[self.comments[name]]
        return text if b"```" in text else b""

    def replaced(self, edits: list[tuple[slice, bytes]]) -> bytes:
        source = bytearray(self.source)
        for place, text in sorted(edits, key=lambda edit: edit[0].start, reverse=True):
            source[place] = text
        return bytes(source)


def with_tests_from(code: bytes, tests: bytes) -> bytes:
    ours, theirs = _File(code), _File(tests)
    if ours.root.has_error or theirs.root.has_error:
        return code
    shared = ours.comments.keys() & theirs.comments.keys()
    differing = [name for name in shared if ours.example_on(name) != theirs.example_on(name)]
    edits = [(ours.comments[name], theirs.source[theirs.comments[name]]) for name in differing]
    if ours.test_texts == theirs.test_texts:
        return ours.replaced(edits) if edits else code
    rest = ours.replaced([*edits, *((place, b"") for place in ours.tests)])
    return b"\n".join([rest.rstrip(), *theirs.test_texts, b""])


def without_tests(content: bytes) -> bytes:
    """Every other line keeps its number."""
    file = _File(content)
    return file.replaced([(place, b"\n" * file.source[place].count(b"\n")) for place in file.tests])


def declares_tests_in(module: str, content: bytes) -> bool:
    """As `#[cfg(test)] mod module;` does."""
    declaration = re.compile(rb"\bmod\s+%b\s*;\Z" % re.escape(module.encode(errors="replace")))
    return any(map(declaration.search, _File(content).test_texts))


def _items(block: Node, scope: tuple[bytes, ...]) -> Iterator[_Item]:
    above: list[Node] = []
    inner = [node for node in block.named_children if node.child_by_field_name("inner")]
    if not scope and inner:
        yield _Item((b"//!", b""), inner[-1].next_sibling or inner[-1], inner)
    for node in block.named_children:
        if is_comment(node) or node.type == "attribute_item":
            if node not in inner:
                above.append(node)
            continue
        parts = filter(None, map(node.child_by_field_name, ("trait", "name" if node.type != "impl_item" else "type")))
        item = _Item((*scope, b" ".join([node.type.encode(), *(part.text or b"" for part in parts)])), node, above)
        yield item
        body, above = node.child_by_field_name("body"), []
        if body and body.type == "declaration_list" and not item.is_test:
            yield from _items(body, item.name)


def _comment_of(item: _Item) -> slice:
    """Empty, and before the item, if it has no documentation."""
    comments = [node for node in item.above if _DOCUMENTATION.match(node.text or b"")]
    return slice(comments[0].start_byte, comments[-1].end_byte) if comments else slice(item.start, item.start)
