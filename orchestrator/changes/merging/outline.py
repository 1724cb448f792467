"""Cuts a source file into its members, so that putting them together again gives the same bytes."""

from collections import Counter
from dataclasses import dataclass, field

from tree_sitter import Node

from orchestrator.changes.merging.grammar import Grammar, Members
from orchestrator.index.resolution.syntax import is_comment


@dataclass
class Member:
    """A definition, a statement or an item of a list, with the comments that belong to it."""

    node: Node
    start: int
    end: int
    gap: bytes | None
    """The white space before it. The first of a group has none."""
    remark: bytes = b""
    """In a list, the comment after its comma."""


@dataclass
class Group:
    """Members to which both sides may add."""

    kind: Members
    start: int
    end: int
    members: list[Member] = field(default_factory=list)
    ends_in_comma: bool = False


class Outline:
    def __init__(self, source: bytes, root: Node, grammar: Grammar) -> None:
        self.source, self.root, self.grammar = source, root, grammar

    def text(self, part: Member | Group) -> bytes:
        return self.source[part.start : part.end]

    def groups(self, node: Node) -> list[Group]:
        """The outermost groups in `node`, itself included."""
        found = self.grammar.members(node)
        if found and found[1]:
            return [self._group(*found)]
        if self.grammar.is_function_body(node):
            return []
        return [group for child in node.children for group in self.groups(child)]

    def definitions(self, node: Node, scope: str = "") -> Counter[str]:
        """How often each name is defined, as `Class.method`."""
        counts: Counter[str] = Counter()
        for group in self.groups(node):
            for member in group.members:
                names = self.grammar.names(member.node)
                counts.update(scope + name for name in names)
                is_whole_file = len(group.members) == 1 and node == self.root
                if self.grammar.imported_from(member.node) is None and (names or is_whole_file):
                    counts += self.definitions(member.node, f"{scope}{names[0]}." if names else scope)
        return counts

    def _group(self, kind: Members, children: list[Node]) -> Group:
        group = Group(kind, children[0].start_byte, _end_of(children[-1]))
        position = group.start
        for child in children:
            gap, last = self.source[position : child.start_byte], group.members[-1] if group.members else None
            if last and kind is Members.COMMAS and child.type == ",":
                group.ends_in_comma = True
            elif last and kind is Members.COMMAS and is_comment(child) and b"\n" not in gap:
                last.remark += gap + self.source[child.start_byte : _end_of(child)]
            elif last and self._continues(last, child, gap, kind):
                last.end = _end_of(child)
                if (is_comment(last.node) or last.node.type in self.grammar.decorators) and child.is_named:
                    last.node, group.ends_in_comma = child, False
            else:
                group.members.append(Member(child, child.start_byte, _end_of(child), gap if last else None))
                group.ends_in_comma = False
            position = _end_of(child)
        return group

    def _continues(self, last: Member, child: Node, gap: bytes, kind: Members) -> bool:
        if kind is Members.LINES and b"\n" not in gap:
            return True
        # The comment at the top is about the file, and not about what happens to come first.
        is_header = last.start == 0 and not is_comment(child)
        is_above = kind is Members.COMMAS or (gap.count(b"\n") == 1 and not is_header)
        return last.node.type in self.grammar.decorators or (is_comment(last.node) and is_above)


def _end_of(node: Node) -> int:
    """Some grammars count the line's end as a part of a comment."""
    return node.end_byte - (is_comment(node) and node.end_point.column == 0)
