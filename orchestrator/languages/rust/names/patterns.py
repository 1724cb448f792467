"""Patterns, and the locals that they declare."""

from tree_sitter import Node

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.record import KEY_ONLY
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.syntax import field, has_keyword, operands, parts
from orchestrator.languages.rust.names import steps
from orchestrator.languages.rust.names.types import Types

_TRANSPARENT = ("or_pattern", "captured_pattern", "reference_pattern", "ref_pattern", "mut_pattern", "range_pattern")


class Patterns:
    def __init__(self, types: Types) -> None:
        self.types, self.walker, self.text = types, types.walker, types.text

    def bind(self, node: Node | None, value: Chain, context: Context) -> None:
        if not node:
            return
        # Only its case tells a constant or a variant from a new local, without looking at other files.
        if node.type == "self" or (node.type == "identifier" and not self.text(node)[:1].isupper()):
            context.scope.declare(self.text(node), value, chains.VALUE)
        elif node.type in _TRANSPARENT:
            for part in reversed(operands(node)):
                self.bind(part, value, context)
        elif node.type == "slice_pattern":
            for part in parts(node):
                is_rest = self.text(part).endswith("..")
                self.bind(part, value if is_rest else chains.extended(value, steps.ELEMENT), context)
        elif node.type == "tuple_pattern":
            is_parenthesized = len(parts(node)) == 1 and not has_keyword(node, ",")
            if is_parenthesized:
                self.bind(parts(node)[0], value, context)
            else:
                self._by_position(node, value, context)
        elif node.type == "tuple_struct_pattern":
            self._by_position(node, self._fields(node, chains.VALUE, value, context), context)
        elif node.type == "struct_pattern":
            self._by_name(node, self._fields(node, chains.TYPE, value, context), context)
        else:
            self.walker.walk(node, context)

    def named_field(self, holder: Chain, name: Node, context: Context, *, is_shorthand: bool) -> Chain:
        chain = self.types.segment(holder, name, context, chains.FIELD, "reference")
        if is_shorthand:
            self.spell_last(KEY_ONLY)
        return chain

    def spell_last(self, spelling: str) -> None:
        tokens = self.walker.record.tokens
        tokens[-1] = tokens[-1]._replace(spelling=spelling)

    def _fields(self, node: Node, lookup: str, value: Chain, context: Context) -> Chain:
        name = self.types.path(field(node, "type"), context, lookup, "reference")
        return chains.extended(name, steps.MATCH, "", (chains.bounded(value),))

    def _by_position(self, node: Node, holder: Chain, context: Context) -> None:
        patterns = [it for it in node.children if (it.is_named and not it.is_extra) or it.type == "_"]
        for position, part in enumerate(each for each in patterns if each != field(node, "type")):
            holder = chains.UNKNOWN if part.type == "remaining_field_pattern" else holder
            self.bind(part, chains.extended(holder, chains.FIELD, str(position)), context)

    def _by_name(self, node: Node, holder: Chain, context: Context) -> None:
        for part in parts(node):
            if part.type == "field_pattern" and (name := field(part, "name")):
                pattern = field(part, "pattern")
                value = self.named_field(holder, name, context, is_shorthand=not pattern)
                if pattern:
                    self.bind(pattern, value, context)
                else:
                    context.scope.declare(self.text(name), value, chains.VALUE)
