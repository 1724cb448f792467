"""Reads expressions. Each gives the chain of its type."""

from collections.abc import Callable

from tree_sitter import Node

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import UNKNOWN, Chain
from orchestrator.index.resolution.scopes import Context, Scope
from orchestrator.index.resolution.syntax import field, fields, first_part, has_keyword, operands, parts
from orchestrator.index.resolution.walker import Walker, call_of
from orchestrator.languages.java.names import steps
from orchestrator.languages.java.names.record import JavaRecord
from orchestrator.languages.java.names.types import Types

_LITERALS = {"string_literal": "String", "character_literal": "char", "null_literal": steps.NULL}
_LITERALS |= {"true": "boolean", "false": "boolean"}
_NUMBERS = [f"{base}_integer_literal" for base in ("decimal", "hex", "octal", "binary")]
_NUMBERS += ["decimal_floating_point_literal", "hex_floating_point_literal"]
_CONDITIONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})


class Expressions:
    """The scope also holds the types of `this`, `super` and `return`, as if they were variables."""

    def __init__(self, walker: Walker, record: JavaRecord, types: Types) -> None:
        self.walker, self.record, self.types, self.text = walker, record, types, walker.syntax.of
        self.anonymous_class: Callable[[Node, Chain, Context], Chain] = lambda *_: UNKNOWN
        self.class_scopes: dict[str, Scope] = {}
        self._returned = UNKNOWN
        self._takers: dict[str, Callable[..., Chain]] = {
            "lambda_expression": self._lambda,
            "method_invocation": self._invocation,
            "ternary_expression": self._ternary,
        }
        """The visits that can also be told which type is expected."""
        walker.visits |= {
            **self._takers,
            **dict.fromkeys(_NUMBERS, self._number),
            **dict.fromkeys(_LITERALS, lambda node, context: chains.outside(_LITERALS[node.type])),
            **dict.fromkeys(("parenthesized_expression", "update_expression", "unary_expression"), walker.inner),
            **dict.fromkeys(("this", "super"), self._keyword),
            "identifier": self._name,
            "field_access": self._field,
            "binary_expression": self._binary,
            "assignment_expression": self._assignment,
            "cast_expression": self._cast,
            "array_access": lambda node, context: chains.extended(walker.inner(node, context), steps.ELEMENT),
            "class_literal": lambda node, context: chains.outside("Class", walker.inner(node, context)),
            "array_creation_expression": self._array,
            "object_creation_expression": self._creation,
            "explicit_constructor_invocation": self._delegation,
            "method_reference": self._reference,
            "return_statement": self._return,
        }

    def value(self, node: Node | None, context: Context, expected: Chain) -> Chain:
        """A lambda takes the types of its parameters from the type that is expected of it."""
        if node and node.type in self._takers:
            return self._takers[node.type](node, context, expected)
        return self.walker.walk(node, context)

    def call(
        self, holder: Chain, name: str, at: Node, node: Node, context: Context, expected: Chain = UNKNOWN
    ) -> Chain:
        """`node` has the arguments, and `at` is the token that uses the method."""
        nodes = parts(field(node, "arguments"))
        by_count = steps.method(holder, name, (UNKNOWN,) * len(nodes))
        arguments = tuple(
            chains.outside(steps.LAMBDA, *(UNKNOWN for _ in _lambda_parameters(each)))
            if each.type == "lambda_expression"
            else steps.as_argument(self.value(each, context, _parameter(by_count, position)))
            for position, each in enumerate(nodes)
        )
        method = self.record.use(at, "call", steps.method(holder, name, arguments), context, call_of(len(nodes)))
        written = parts(field(node, "type_arguments"))
        method = chains.applied(method, *(self.types.type(each, context) for each in written))
        with_results = tuple(
            self._lambda(each, context, _parameter(method, position, expected, arguments))
            if each.type == "lambda_expression"
            else arguments[position]
            for position, each in enumerate(nodes)
        )
        return chains.extended(method, steps.INVOKE, "", with_results)

    def parameter(self, node: Node, context: Context) -> tuple[Node | None, Node | None, Chain]:
        """Its name, its type as written, and the chain of that type."""
        inner = self.types.without_annotations(node, context)
        if node.type == "spread_parameter":
            return field(inner[-1], "name"), inner[0], steps.array_of(self.types.type(inner[0], context))
        written = field(node, "type")
        chain = self.types.with_dimensions(self.types.type(written, context), node, context)
        return field(node, "name"), written, chain

    def _name(self, node: Node, context: Context, lookup: str = chains.FIELD) -> Chain:
        text = self.text(node)
        if component := context.scope.find(text, steps.COMPONENT):
            self.record.follow(node, component.chain, context)
            return component.chain
        if variable := context.scope.find(text, chains.FIELD):
            around = self.class_scopes.get(context.holder)
            if not around or around.find(text, chains.FIELD) is not variable:
                return variable.chain
            # It is captured by a local class, which may inherit a field that hides it.
            chain = chains.extended(chains.scope(context.holder), chains.FIELD, text, (variable.chain,))
            return self.record.use(node, "reference", chain, context)
        is_type = lookup == chains.ANY and context.scope.find(text, chains.TYPE)
        return self.walker.name(node, context, chains.TYPE if is_type else lookup, "reference")

    def _qualifier(self, node: Node | None, context: Context) -> Chain:
        """Before a dot, a name may be a variable, a type or a package."""
        if node and node.type in ("identifier", "field_access"):
            return (self._name if node.type == "identifier" else self._field)(node, context, chains.ANY)
        return self.walker.walk(node, context)

    def _receiver(self, node: Node, context: Context) -> Chain:
        receiver = field(node, "object")
        chain = self._qualifier(receiver, context)
        if any(child.type == "super" and child != receiver for child in node.children):
            return chains.extended(chain, steps.SUPER)
        return chain

    def _keyword(self, node: Node, context: Context) -> Chain:
        return context.scope.chain_of(node.type, chains.FIELD)

    def _field(self, node: Node, context: Context, lookup: str = chains.FIELD) -> Chain:
        holder, name = self._receiver(node, context), field(node, "field")
        if not name or name.type != "identifier":
            return holder
        return self.walker.member(holder, name, context, lookup, "reference")

    def _invocation(self, node: Node, context: Context, expected: Chain = UNKNOWN) -> Chain:
        """Without recursion, since a builder may make hundreds of calls in a row."""
        calls = [node]
        while (receiver := field(calls[-1], "object")) and receiver.type == node.type:
            calls.append(receiver)
        chain = self._receiver(calls[-1], context) if receiver else chains.scope(context.holder)
        for call in reversed(calls):
            name = field(call, "name") or call
            chain = self.call(chain, self.text(name), name, call, context, expected if call == node else UNKNOWN)
        return chain

    def _creation(self, node: Node, context: Context) -> Chain:
        written, inner = field(node, "type") or node, self.types.without_annotations(node, context)
        name = _last_name(written)
        if node.children[0].type == "new":
            created = self.types.type(written, context, "call")
        else:
            created = self.walker.member(self.walker.walk(inner[0], context), name, context, chains.TYPE, "call")
            self.walker.walk(parts(written)[-1] if written.type == "generic_type" else None, context)
        constructed = self.call(created, steps.CONSTRUCTOR, name, node, context)
        if written.type == "generic_type" and not parts(parts(written)[-1]):  # The type arguments are left to infer.
            created = constructed
        return self.anonymous_class(inner[-1], created, context) if inner[-1].type == "class_body" else created

    def _delegation(self, node: Node, context: Context) -> None:
        keyword = field(node, "constructor") or node
        self.walker.walk(field(node, "object"), context)
        self.call(self._keyword(keyword, context), steps.CONSTRUCTOR, keyword, node, context)

    def _reference(self, node: Node, context: Context) -> Chain:
        first, name = node.children[0], node.children[-1]
        holder = self._qualifier(first, context)
        method = self.record.use(name, "reference", steps.method(holder, self.text(name)), context)
        result = holder if has_keyword(node, "new") else chains.extended(method, steps.INVOKE)
        return chains.outside(steps.METHOD_REFERENCE, steps.as_argument(result))

    def _lambda(self, node: Node, context: Context, expected: Chain = UNKNOWN) -> Chain:
        context, method, parameters = context.block(), chains.extended(expected, steps.FUNCTIONAL), []
        for position, parameter in enumerate(_lambda_parameters(node)):
            name: Node | None = parameter
            chain = _parameter(method, position)
            if parameter.type != "identifier":
                name, written, declared = self.parameter(parameter, context)
                chain = chain if written and self.text(written) == "var" else declared
            context.scope.declare(self.text(name or parameter), chain, chains.FIELD)
            parameters.append(chain)
        body, gives = field(node, "body"), chains.extended(method, steps.INVOKE)
        context.scope.declare("return", gives, chains.FIELD)
        result = self.value(body, context, gives)
        if body and body.type == "block" and body.text and body.text.count(b"return") == 1:
            result = self._returned
        # Without the parameter's own chain, which would double the length at each stage of a stream.
        for position, chain in enumerate(parameters):
            if result[: len(chain)] == chain:
                return ((steps.LAMBDA, str(position), (steps.as_argument(result[len(chain) :]),)),)
        return ((steps.LAMBDA, "", (steps.as_argument(result),)),)

    def _return(self, node: Node, context: Context) -> None:
        self._returned = self.value(first_part(node), context, context.scope.chain_of("return", chains.FIELD))

    def _ternary(self, node: Node, context: Context, expected: Chain = UNKNOWN) -> Chain:
        self.walker.walk(field(node, "condition"), context)
        one, other = (self.value(field(node, name), context, expected) for name in ("consequence", "alternative"))
        return chains.extended(one, steps.EITHER, "", (steps.as_argument(other),))

    def _binary(self, node: Node, context: Context) -> Chain:
        """The type of a number is not worked out."""
        types = [self.walker.walk(each, context) for each in operands(node)]
        operator = self.text(field(node, "operator") or node)
        if operator in _CONDITIONS:
            return chains.outside("boolean")
        return chains.outside("String" if operator == "+" and chains.outside("String") in types else "")

    def _assignment(self, node: Node, context: Context) -> Chain:
        target = self.walker.walk(field(node, "left"), context)
        self.value(field(node, "right"), context, target)
        return target

    def _cast(self, node: Node, context: Context) -> Chain:
        types = [self.types.type(each, context) for each in fields(node, "type")]
        chain = types[0] if len(types) == 1 else chains.variable("&", *types)
        self.value(field(node, "value"), context, chain)
        return chain

    def _array(self, node: Node, context: Context) -> Chain:
        self.walker.walk(field(node, "value"), context)
        return self.types.with_dimensions(self.types.type(field(node, "type"), context), node, context)

    def _number(self, node: Node, context: Context) -> Chain:
        suffix = self.text(node)[-1:].lower()
        if "integer" in node.type:
            return chains.outside("long" if suffix == "l" else "int")
        return chains.outside("float" if suffix == "f" else "double")


def _parameter(method: Chain, position: int, expected: Chain = UNKNOWN, arguments: tuple[Chain, ...] = ()) -> Chain:
    return chains.extended(method, steps.PARAMETER, str(position), (expected, *arguments))


def _lambda_parameters(node: Node) -> list[Node]:
    written = field(node, "parameters")
    return [written] if written and written.type == "identifier" else parts(written)


def _last_name(written: Node) -> Node:
    while inner := parts(written):
        written = inner[0] if written.type == "generic_type" else inner[-1]
    return written
