"""Compares two versions of a file by the tokens of their syntax trees, so that comments and layout never count."""

from collections import defaultdict
from collections.abc import Callable

from tree_sitter import Language, Node, Parser

from orchestrator.index.resolution.syntax import is_comment, line_of
from orchestrator.testing.diff.code import ChangedCode, differences
from orchestrator.text import decode_text

_BRACKETS = {b"(", b")", b"{", b"}", b"[", b"]"}


def parse(grammar: object, content: bytes) -> Node:
    """`grammar` is what the function `language` of a tree-sitter package gives."""
    return Parser(Language(grammar)).parse(decode_text(content).encode()).root_node


def changed_tokens(path: str, old: Node, new: Node, is_layout: Callable[[Node], bool] = is_comment) -> ChangedCode:
    if old.has_error or new.has_error:
        return ChangedCode(path, is_diffuse=True)
    (old_shape, old_lines), (new_shape, new_lines) = _tokens(old, is_layout), _tokens(new, is_layout)
    if old_shape == new_shape:
        return ChangedCode(path, is_inert=True)
    change, numbers = ChangedCode(path), list(new_lines)
    for _, added in differences([*map(tuple, old_lines.values())], [*map(tuple, new_lines.values())]):
        changed = [number for number in numbers[added] if not _BRACKETS.issuperset(new_lines[number])]
        change.lines |= {number: {number} for number in changed}
        # Where lines were only taken away, their neighbours stand in for them.
        change.witnesses.update(changed or numbers[max(added.start - 1, 0) : added.stop + 1])
    return change


def _tokens(root: Node, is_layout: Callable[[Node], bool]) -> tuple[list[tuple[int, bytes]], dict[int, list[bytes]]]:
    """Every node with its depth, and the tokens of each line that has any."""
    shape: list[tuple[int, bytes]] = []
    lines: dict[int, list[bytes]] = defaultdict(list)
    waiting = [(child, 0) for child in reversed(root.children)]
    while waiting:
        node, depth = waiting.pop()
        if is_layout(node):
            continue
        if node.children:
            shape.append((depth, node.type.encode()))
            waiting += [(child, depth + 1) for child in reversed(node.children)]
        else:
            shape.append((depth, node.text or b""))
            lines[line_of(node)].append(node.text or b"")
    return shape, lines
