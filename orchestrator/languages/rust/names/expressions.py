"""Expressions and statements."""

from tree_sitter import Node

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.record import VALUE_ONLY
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.syntax import field, first_part, parts
from orchestrator.index.resolution.walker import call_of
from orchestrator.languages.rust.names import steps
from orchestrator.languages.rust.names.patterns import Patterns
from orchestrator.languages.rust.names.types import Types

_PATHS = ("identifier", "self", "scoped_identifier", "generic_function", "field_expression")
_WRAPPERS = (
    "parenthesized_expression",
    "await_expression",
    "else_clause",
    "unsafe_block",
    "async_block",
    "const_block",
)
_LITERALS = ("integer_literal", "float_literal", "boolean_literal", "char_literal")


class Expressions:
    def __init__(self, types: Types, patterns: Patterns) -> None:
        self.types, self.patterns, self.walker = types, patterns, types.walker
        self.walk = self.walker.walk
        visits = self.walker.visits
        visits |= dict.fromkeys(_PATHS, lambda node, context: types.path(node, context, chains.VALUE, "reference"))
        visits |= dict.fromkeys(_WRAPPERS, self.walker.inner)
        visits |= dict.fromkeys(_LITERALS, lambda node, context: chains.outside(steps.FOREIGN))
        visits |= dict.fromkeys(("string_literal", "raw_string_literal"), lambda node, context: chains.outside("str"))
        visits |= {
            "reference_expression": lambda node, context: self.walk(field(node, "value"), context),
            "try_expression": lambda node, context: chains.argument(self.walker.inner(node, context), 0),
            "array_expression": lambda node, context: chains.outside(steps.SLICE, self._first(node, context)),
            "range_expression": lambda node, context: chains.outside("Range", self._first(node, context)),
            "expression_statement": self._statement,
            "tuple_expression": self._tuple,
            "type_cast_expression": self._cast,
            "unary_expression": self._unary,
            "index_expression": self._index,
            "call_expression": self._call,
            "closure_expression": self._closure,
            "struct_expression": self._struct,
            "let_declaration": self._let,
            "let_condition": self._let,
            "for_expression": self._for,
            "while_expression": self.walker.block,
            "if_expression": self._if,
            "match_expression": self._match,
        }

    def _first(self, node: Node, context: Context) -> Chain:
        return chains.bounded(self.walker.inner(node, context))

    def _statement(self, node: Node, context: Context) -> Chain:
        chain = self.walker.inner(node, context)
        return chains.UNKNOWN if node.children[-1].type == ";" else chain

    def _tuple(self, node: Node, context: Context) -> Chain:
        return chains.outside(steps.TUPLE, *(chains.bounded(self.walk(part, context)) for part in parts(node)))

    def _cast(self, node: Node, context: Context) -> Chain:
        self.walk(field(node, "value"), context)
        return self.walk(field(node, "type"), context)

    def _unary(self, node: Node, context: Context) -> Chain:
        operand = self.walker.inner(node, context)
        if node.children[0].type != "*":
            return chains.UNKNOWN
        return operand if node.children[-1].type == "self" else chains.extended(operand, steps.DEREFERENCE)

    def _index(self, node: Node, context: Context) -> Chain:
        collection, *indexes = (self.walk(part, context) for part in parts(node))
        return chains.extended(collection, steps.INDEX, "", tuple(map(chains.bounded, indexes)))

    def _call(self, node: Node, context: Context) -> Chain:
        nodes = [part for part in parts(field(node, "arguments")) if part.type != "attribute_item"]
        function = field(node, "function")
        is_method = function is not None and (field(function, "function") or function).type == "field_expression"
        call = call_of(len(nodes))._replace(bound=is_method)
        callee = self.types.path(function, context, chains.VALUE, "call", call)
        closures = [position for position, part in enumerate(nodes) if part.type == "closure_expression"]
        others = [None if position in closures else part for position, part in enumerate(nodes)]
        arguments = [chains.bounded(self.walk(part, context)) for part in others]
        for position in closures:
            signature = chains.extended(callee, steps.PARAMETER, str(position), tuple(arguments))
            arguments[position] = self._closure(nodes[position], context, signature)
        return chains.called(callee, tuple(arguments))

    def _closure(self, node: Node, context: Context, signature: Chain = chains.UNKNOWN) -> Chain:
        inner, listed = context.block(), field(node, "parameters")
        parameters = [each for each in listed.children if each.type not in "|," and not each.is_extra] if listed else []
        for position, parameter in enumerate(parameters, 1):
            if parameter.type == "parameter":
                self.patterns.bind(field(parameter, "pattern"), self.walk(field(parameter, "type"), inner), inner)
            else:
                self.patterns.bind(parameter, chains.argument(signature, position), inner)
        result = steps.either(self.walk(field(node, "return_type"), inner), self.walk(field(node, "body"), inner))
        return chains.outside(chains.FUNCTION, result)

    def _struct(self, node: Node, context: Context) -> Chain:
        name = self.types.path(field(node, "name"), context, chains.TYPE, "call")
        holder, tokens = chains.extended(name, steps.MATCH, "", (chains.UNKNOWN,)), self.walker.record.tokens
        for part in parts(field(node, "body")):
            if part.type == "shorthand_field_initializer":
                self.patterns.named_field(holder, parts(part)[-1], context, is_shorthand=True)
                count = len(tokens)
                self.walk(parts(part)[-1], context)
                if len(tokens) > count:
                    self.patterns.spell_last(VALUE_ONLY)
                continue
            if key := field(part, "field"):
                self.patterns.named_field(holder, key, context, is_shorthand=False)
            self.walk(field(part, "value") or part, context)
        return name

    def _let(self, node: Node, context: Context) -> None:
        value, written = self.walk(field(node, "value"), context), field(node, "type")
        self.walk(field(node, "alternative"), context)
        self.patterns.bind(field(node, "pattern"), self.walk(written, context) if written else value, context)

    def _for(self, node: Node, context: Context) -> None:
        element, inner = chains.extended(self.walk(field(node, "value"), context), steps.ELEMENT), context.block()
        self.patterns.bind(field(node, "pattern"), element, inner)
        self.walk(field(node, "body"), inner)

    def _if(self, node: Node, context: Context) -> Chain:
        results: list[Chain] = []
        branch: Node | None = node
        while branch and branch.type == "if_expression":
            inner = context.block()
            self.walk(field(branch, "condition"), inner)
            results.append(self.walk(field(branch, "consequence"), inner))
            branch = first_part(field(branch, "alternative"))
        return steps.either(*results, self.walk(branch, context))

    def _match(self, node: Node, context: Context) -> Chain:
        value, results = self.walk(field(node, "value"), context), []
        for arm in parts(field(node, "body")):
            inner = context.block()
            if head := field(arm, "pattern"):
                guard = field(head, "condition")
                self.patterns.bind(next((part for part in parts(head) if part != guard), None), value, inner)
                self.walk(guard, inner)
            results.append(self.walk(field(arm, "value") or arm, inner))
        return steps.either(*results)
