"""The statements that open a scope or declare locals."""

from tree_sitter import Node

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.syntax import field, fields, has_keyword, parts
from orchestrator.index.resolution.walker import Walker
from orchestrator.languages.go.names import steps

_BLOCKS = ("block", "if_statement", "for_statement", "expression_switch_statement")
_CASES = ("expression_case", "default_case", "communication_case")


class Statements:
    def __init__(self, walker: Walker) -> None:
        self._walker, self._text = walker, walker.syntax.of
        walker.visits |= {
            **dict.fromkeys(_BLOCKS + _CASES, walker.block),
            **dict.fromkeys(("short_var_declaration", "receive_statement", "range_clause"), self._assignment),
            "type_switch_statement": self._type_switch,
        }

    def _assignment(self, node: Node, context: Context) -> None:
        left, right = field(node, "left"), field(node, "right")
        names = parts(left)
        given = parts(right) if right and right.type == "expression_list" else [right]
        values = [self._walker.walk(each, context) for each in given] or [chains.UNKNOWN]
        if not has_keyword(node, ":="):
            self._walker.walk(left, context)
            return
        if node.type == "range_clause":
            values = [chains.extended(values[0], step) for step in (steps.KEY, steps.ELEMENT)][: len(names)]
        for name, value in zip(map(self._text, names), unpacked(values, len(names)), strict=False):
            # A name that the same block has declared is only assigned to, and keeps its type.
            if not context.scope.has_own(name):
                context.scope.declare(name, value)

    def _type_switch(self, node: Node, context: Context) -> None:
        context = context.block()
        self._walker.walk(field(node, "initializer"), context)
        value = self._walker.walk(field(node, "value"), context)
        for case in (part for part in parts(node) if part.type.endswith("_case")):
            written, inside = fields(case, "type"), context.block()
            types = [self._walker.walk(each, context) for each in written]
            for alias in parts(field(node, "alias")):
                inside.scope.declare(self._text(alias), types[0] if len(types) == 1 else value)
            self._walker.walk_parts(case, inside, *written)


def unpacked(values: list[Chain], count: int) -> list[Chain]:
    """One for each of so many names."""
    if len(values) == 1 < count:
        return [chains.extended(values[0], steps.RESULT, str(position)) for position in range(count)]
    return (values + [chains.UNKNOWN] * count)[:count]
