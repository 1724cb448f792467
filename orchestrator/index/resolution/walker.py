"""Visits a tree once, and notes its names in a record."""

from collections.abc import Callable

from tree_sitter import Node

from orchestrator.index.records import Call, UseKind
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.record import FileRecord
from orchestrator.index.resolution.scopes import Context, Scope
from orchestrator.index.resolution.syntax import Syntax, first_part

Visit = Callable[[Node, Context], Chain | None]
"""Gives the chain of an expression or a type."""


class Walker:
    """The parts of a pack add to `visits` the kinds of node that they know. Any other node is only searched."""

    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax
        self.record = FileRecord(syntax)
        self.visits: dict[str, Visit] = {}

    def walk_file(self) -> FileRecord:
        self.walk(self.syntax.root, Context(Scope()))
        return self.record

    def walk(self, node: Node | None, context: Context) -> Chain:
        if not node:
            return chains.UNKNOWN
        if visit := self.visits.get(node.type):
            return visit(node, context) or chains.UNKNOWN
        self.walk_parts(node, context)
        return chains.UNKNOWN

    def walk_parts(self, node: Node, context: Context, *but: Node | None) -> None:
        """Without recursion, since a long sum is a deep tree."""
        waiting = [child for child in reversed(node.named_children) if child not in but]
        while waiting:
            child = waiting.pop()
            if visit := self.visits.get(child.type):
                visit(child, context)
            else:
                waiting += reversed(child.named_children)

    def block(self, node: Node, context: Context) -> None:
        """A visit for a node that opens a scope."""
        self.walk_parts(node, context.block())

    def inner(self, node: Node, context: Context) -> Chain:
        """A visit for a node that means what its first part does, such as parentheses."""
        part = first_part(node)
        chain = self.walk(part, context)
        self.walk_parts(node, context, part)
        return chain

    def name(self, node: Node, context: Context, lookup: str, kind: UseKind, call: Call | None = None) -> Chain:
        """A bare name. It becomes a token unless it is a local's."""
        text = self.syntax.of(node)
        if local := context.scope.find(text, lookup):
            return self.record.use(node, kind, local.chain, context, call) if local.is_definition else local.chain
        return self.member(chains.scope(context.holder), node, context, lookup, kind, call)

    def member(
        self, holder: Chain, node: Node, context: Context, lookup: str, kind: UseKind, call: Call | None = None
    ) -> Chain:
        return self.record.use(node, kind, chains.extended(holder, lookup, self.syntax.of(node)), context, call)


def call_of(arguments: int, *, unpacks: bool = False) -> Call:
    """In a language without keyword arguments."""
    return Call(arguments, (), unpacks, unpacks_keywords=False, bound=True, awaited=False)
