"""Compares two versions of a JavaScript or TypeScript file by their tokens, so that comments never count."""

from collections import defaultdict

from orchestrator.languages.typescript.syntax import Syntax, line_of
from orchestrator.testing.diff.code import ChangedCode, differences

# Formatters add and drop these, and what they separate shows in the tree's shape.
_LAYOUT = {"comment", ";", ",", '"', "'"}
_BRACKETS = {"(", ")", "{", "}", "[", "]"}


def changed_javascript(path: str, old: bytes, new: bytes) -> ChangedCode:
    before, after = Syntax(path, old), Syntax(path, new)
    if before.problem or after.problem:
        return ChangedCode(path, is_diffuse=True)
    (old_shape, old_lines), (new_shape, new_lines) = _tokens(before), _tokens(after)
    if old_shape[1:] == new_shape[1:]:
        return ChangedCode(path, is_inert=True)
    change, numbers = ChangedCode(path), list(new_lines)
    for _, added in differences([*map(tuple, old_lines.values())], [*map(tuple, new_lines.values())]):
        changed = [number for number in numbers[added] if not _BRACKETS.issuperset(new_lines[number])]
        change.lines |= {number: {number} for number in changed}
        # Where lines were only taken away, their neighbours stand in for them.
        change.witnesses.update(changed or numbers[max(added.start - 1, 0) : added.stop + 1])
    return change


def _tokens(syntax: Syntax) -> tuple[list[tuple[int, str]], dict[int, list[str]]]:
    """Every node with its depth, and the tokens of each line that has any."""
    shape: list[tuple[int, str]] = []
    lines: dict[int, list[str]] = defaultdict(list)
    waiting = [(syntax.root, 0)]
    while waiting:
        node, depth = waiting.pop()
        if node.type in _LAYOUT:
            continue
        shape.append((depth, node.type if node.children else syntax.of(node)))
        if not node.children:
            lines[line_of(node)].append(syntax.of(node))
        waiting += [(child, depth + 1) for child in reversed(node.children)]
    return shape, lines
