"""Walks functions, methods and their signatures."""

from tree_sitter import Node

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import UNKNOWN, VALUE, Chain
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.surfaces import Entry
from orchestrator.index.resolution.syntax import field, first_part, has_keyword, parts
from orchestrator.languages.typescript.names import steps
from orchestrator.languages.typescript.names.symbols import FUNCTION_VALUES, is_field
from orchestrator.languages.typescript.names.types import Types
from orchestrator.languages.typescript.names.variables import FUNCTIONS, Variables
from orchestrator.languages.typescript.names.walker import Body, ScriptWalker

_SIGNATURES = ("method_signature", "abstract_method_signature", "call_signature", "construct_signature")


class Functions:
    def __init__(self, walker: ScriptWalker, types: Types, variables: Variables) -> None:
        self._walker, self._syntax = walker, walker.syntax
        self._types, self._variables = types, variables
        walker.visits |= {
            **dict.fromkeys([*FUNCTION_VALUES, *_SIGNATURES, "method_definition", "constructor_type"], self.function),
            **dict.fromkeys(FUNCTIONS, self._declared),
            "return_statement": self._return,
        }

    def function(self, node: Node, context: Context, this: Chain = UNKNOWN) -> Chain:
        walker, inner, expected = self._walker, context.block(), self._walker.expected(node)
        name = field(node, "name")
        if node.type == "function_expression":
            this = steps.taken(expected, steps.THIS)
        if node.type != "arrow_function":
            inner.scope.declare("this", this, VALUE)
        if name and node.type in FUNCTION_VALUES:
            inner.scope.declare(self._syntax.of(name), UNKNOWN, VALUE)
        elif name and name.type == "computed_property_name":
            walker.walk(name, context)
        for decorator in node.children_by_field_name("decorator"):
            walker.walk(decorator, context)
        self._types.parameters(node, inner)
        parameters = self._parameters(node, expected, this, inner)
        if node.type == "function_type" and not steps.is_unknown(inner.scope.chain_of("this", VALUE)):
            parameters.append(chains.outside(steps.THIS, chains.brief(inner.scope.chain_of("this", VALUE))))
        result = chains.brief(walker.walk(field(node, "return_type", "type"), inner))
        if body := field(node, "body"):
            promised = next(iter(steps.signature(expected)), None) or steps.taken(expected, chains.CALL)
            returns = promised if steps.is_unknown(result) else result
            if has_keyword(node, "async") and not steps.is_module(returns):
                returns = steps.taken(returns, steps.AWAIT)
            walker.waiting.append(Body(body, inner, returns))
        return chains.outside(chains.FUNCTION, result, *parameters)

    def walk_bodies(self) -> None:
        walker = self._walker
        while walker.waiting:
            body, context, returns = walker.body = walker.waiting.popleft()
            if body.type == "statement_block":
                self._variables.hoist_vars(body, context)
                self._variables.hoist(body, context)
                walker.walk_parts(body, context)
            else:
                walker.expect(body, returns)
                walker.walk(body, context)

    def _parameters(self, function: Node, expected: Chain, this: Chain, context: Context) -> list[Chain]:
        """Declares them, and returns their written types up to the rest parameter."""
        lone = field(function, "parameter")
        written: list[Chain] = []
        for parameter in [lone] if lone else parts(field(function, "parameters")):
            pattern, annotation = field(parameter, "pattern") or parameter, field(parameter, "type")
            declared = self._walker.walk(annotation, context)
            if pattern != parameter:
                self._walker.expect(field(parameter, "value"), declared)
                self._walker.walk_parts(parameter, context, pattern, annotation)
            if pattern.type == "this":
                context.scope.declare("this", this if steps.is_unknown(declared) else declared, VALUE)
            elif pattern.type == "rest_pattern":
                self._variables.bind(first_part(pattern), parameter, declared, context)
            else:
                given = declared if annotation else steps.parameter(expected, len(written))
                self._variables.bind(
                    pattern, parameter, given, context, may_alias=steps.is_module(given) and not annotation
                )
                written.append(chains.brief(declared))
            if this != UNKNOWN and pattern != parameter and is_field(parameter):
                name = self._syntax.of(pattern)
                context.scope.declare(name, chains.extended(this, VALUE, name), VALUE, is_definition=True)
        return written

    def _declared(self, node: Node, context: Context) -> None:
        name = field(node, "name")
        defined = self._walker.definition_name(name, context)
        chain = self.function(node, context.inside(defined) if defined else context)
        if name and defined:
            self._walker.record.add(defined, name, node, "function", Entry("function", chain), context)
        elif name:
            context.scope.declare(self._syntax.of(name), chain, VALUE)

    def _return(self, node: Node, context: Context) -> None:
        self._walker.expect(first_part(node), self._walker.body.returns)
        self._walker.walk_parts(node, context)
