"""Expressions, as chains."""

import re

from tree_sitter import Node

from orchestrator.index.records import Call, UseKind
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.syntax import field, first_part, parts
from orchestrator.index.resolution.walker import Walker, call_of
from orchestrator.languages.go.names import steps
from orchestrator.languages.go.names.types import Types

_GIVE_THEIR_FIRST_ARGUMENT = frozenset({"new", "make", "append", "min", "max"})
_TEMPLATE_ACTION = re.compile(rb"\{\{[^{}]*\}\}")
_TEMPLATE_MEMBER = re.compile(rb"(?<=\.)[A-Z]\w*")


class Expressions:
    def __init__(self, walker: Walker, types: Types) -> None:
        self._walker, self._types, self._text = walker, types, walker.syntax.of
        walker.visits |= {
            **dict.fromkeys(("parenthesized_expression", "slice_expression", "literal_element"), walker.inner),
            **dict.fromkeys(("identifier", "selector_expression"), self._name),
            **dict.fromkeys(("type_assertion_expression", "type_conversion_expression"), self._converted),
            **dict.fromkeys(("raw_string_literal", "interpreted_string_literal"), self._string),
            "type_instantiation_expression": walker.inner,
            "call_expression": self._call,
            "index_expression": lambda node, context: chains.extended(walker.inner(node, context), steps.ELEMENT),
            "unary_expression": self._unary,
            "composite_literal": self._composite,
            "func_literal": self._function,
        }

    def _name(self, node: Node, context: Context, kind: UseKind = "reference", call: Call | None = None) -> Chain:
        if node.type == "identifier":
            return self._walker.name(node, context, chains.ANY, kind, call)
        holder = self._walker.walk(field(node, "operand"), context)
        return self._walker.member(holder, parts(node)[-1], context, chains.ANY, kind, call)

    def _call(self, node: Node, context: Context) -> Chain:
        callee, given = parts(node)[0], parts(field(node, "arguments"))
        arguments = [self._walker.walk(each, context) for each in given]
        is_bare = callee.type == "identifier"
        local = context.scope.find(self._text(callee)) if is_bare else None
        if is_bare or callee.type == "selector_expression":
            unpacks = any(each.type == "variadic_argument" for each in given)
            chain = self._name(callee, context, "call", call_of(len(given) - unpacks, unpacks=unpacks))
        else:
            chain = self._walker.walk(callee, context)
        if is_bare and not local and arguments and self._text(callee) in _GIVE_THEIR_FIRST_ARGUMENT:
            return arguments[0]
        types = [self._walker.walk(each, context) for each in parts(field(node, "type_arguments"))]
        is_value = (local and not local.is_definition) or callee.type == "call_expression"
        operation = steps.INVOKE if is_value else chains.CALL
        return chains.extended(chains.applied(chain, *types), operation, "", tuple(map(chains.brief, arguments)))

    def _converted(self, node: Node, context: Context) -> Chain:
        """The grammar also takes `F[T](x)` for a conversion, so what stands before the brackets is called."""
        self._walker.walk(field(node, "operand"), context)
        written = field(node, "type")
        chain = self._walker.walk(written, context)
        if node.type == "type_conversion_expression" and written and written.type == "generic_type":
            self._walker.record.mark(chain, "call")
            return chains.called(chain)
        return chain

    def _unary(self, node: Node, context: Context) -> Chain:
        chain = self._walker.inner(node, context)
        return chains.extended(chain, steps.ELEMENT) if node.children[0].type == "<-" else chain

    def _function(self, node: Node, context: Context) -> Chain:
        inside = context.block()
        chain = self._types.function(node, inside)
        self._walker.walk(field(node, "body"), inside)
        return chain

    def _composite(self, node: Node, context: Context) -> Chain:
        chain = self._walker.walk(field(node, "type"), context)
        self._walker.record.mark(chain, "call")
        self._elements(field(node, "body"), chain, context)
        return chain

    def _elements(self, body: Node | None, literal: Chain, context: Context) -> None:
        for element in parts(body):
            if element.type == "keyed_element":
                self._key(first_part(field(element, "key")), literal, context)
            self._part(first_part(field(element, "value") or element), literal, steps.ELEMENT, context)

    def _key(self, key: Node | None, literal: Chain, context: Context) -> None:
        if key and key.type == "identifier":
            among = steps.FIELDS if context.scope.find(self._text(key)) else steps.KEYS
            self._walker.member(chains.extended(literal, among), key, context, chains.ANY, "reference")
        else:
            self._part(key, literal, steps.KEY, context)

    def _part(self, node: Node | None, literal: Chain, step: str, context: Context) -> None:
        """A literal inside another may leave its type out."""
        if node and node.type == "literal_value":
            self._elements(node, chains.extended(literal, step), context)
        else:
            self._walker.walk(node, context)

    def _string(self, node: Node, context: Context) -> Chain:
        """Templates name fields and methods of values that are not known here."""
        source = self._walker.syntax.source
        for action in _TEMPLATE_ACTION.finditer(source, node.start_byte, node.end_byte):
            for found in _TEMPLATE_MEMBER.finditer(source, *action.span()):
                chain = chains.extended(chains.UNKNOWN, chains.ANY, found[0].decode())
                self._walker.record.use_in(node, found.start(), "string", chain, context)
        return chains.outside("string")
