"""One file's text and its tree-sitter tree."""

import re
from collections.abc import Iterator

from tree_sitter import Language, Node, Parser

from orchestrator.text import decode

_LONE_RETURN = re.compile(rb"\r(?!\n)")
_EXCERPT_LENGTH = 80


class Syntax:
    def __init__(self, data: bytes, grammar: object) -> None:
        self.saved = decode(data)
        self.source = _LONE_RETURN.sub(b"\n", self.saved.text.encode())
        self.root = self.parse(grammar)

    def parse(self, grammar: object) -> Node:
        return Parser(Language(grammar)).parse(self.source).root_node

    @property
    def problem(self) -> str | None:
        """Completes a sentence that starts with the file's path."""
        node = self.root
        while not node.is_error and (inner := next((child for child in node.children if child.has_error), None)):
            node = inner
        # Otherwise the grammar only misses a token of its own, which no text could supply.
        if node.is_error or node.is_missing:
            return f"has a syntax error near line {line_of(node)}, so some of its uses may be missing"
        return None

    def of(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def excerpt(self, node: Node) -> str:
        """As much of a value as a symbol keeps."""
        return self.of(node)[:_EXCERPT_LENGTH]

    def offset(self, byte: int) -> int:
        """The index in the decoded text of one of the tree's positions."""
        return byte if len(self.source) == len(self.saved.text) else len(self.source[:byte].decode(errors="replace"))

    def column(self, byte: int) -> int:
        """In characters."""
        return len(self.source[self.source.rfind(b"\n", 0, byte) + 1 : byte].decode(errors="replace"))

    def summary(self, node: Node) -> str:
        """The first line of the comments that stand directly above a node."""
        first, text = node, ""
        while (above := first.prev_named_sibling) and _is_comment_above(above, first):
            first, text = above, self.of(above)
        return next(filter(None, (line.strip("/*! \t\r") for line in text.split("\n"))), "")[:200]


def _is_comment_above(comment: Node, node: Node) -> bool:
    before = comment.prev_named_sibling
    ends_a_line = before is not None and not is_comment(before) and before.end_point[0] == comment.start_point[0]
    return is_comment(comment) and comment.end_point[0] + 1 >= node.start_point[0] and not ends_a_line


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def is_comment(node: Node) -> bool:
    return node.type.endswith("comment")


def field(node: Node, *names: str) -> Node | None:
    """The first that is there."""
    for name in names:
        if child := node.child_by_field_name(name):
            return child
    return None


def fields(node: Node, name: str) -> list[Node]:
    return [child for child in node.children_by_field_name(name) if child.is_named]


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not (child.is_extra and is_comment(child))] if node else []


def first_part(node: Node | None) -> Node | None:
    for child in node.named_children if node else ():
        if not (child.is_extra and is_comment(child)):
            return child
    return None


def has_keyword(node: Node, keyword: str) -> bool:
    return any(child.type == keyword for child in node.children)


def descendants(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.named_children


def of_type(node: Node | None, kind: str) -> list[Node]:
    """Among its descendants, in the order of the text."""
    found = [each for each in descendants(node) if each.type == kind] if node else []
    return sorted(found, key=lambda each: each.start_byte)


def operands(node: Node) -> list[Node]:
    """All those of `a | b | c`. Without recursion, since many operands make a deep tree."""
    found, waiting = [], [node]
    while waiting:
        part = waiting.pop()
        if part.type == node.type:
            waiting += reversed(parts(part))
        else:
            found.append(part)
    return found
