"""Walks what declares names: variables, functions, classes, types and namespaces."""

from tree_sitter import Node

from orchestrator.languages.typescript.names import chains
from orchestrator.languages.typescript.names.chains import UNKNOWN, Chain
from orchestrator.languages.typescript.names.expressions import MEMBERS, unwrapped
from orchestrator.languages.typescript.names.record import Record, Token
from orchestrator.languages.typescript.names.references import ReferenceWalker
from orchestrator.languages.typescript.names.scopes import Binding, Context, Scope
from orchestrator.languages.typescript.names.symbols import FUNCTION_VALUES
from orchestrator.languages.typescript.syntax import field, first_part, parts

_DECLARED_FUNCTIONS = ("function_declaration", "generator_function_declaration", "function_signature")
_SIGNATURES = ("method_signature", "abstract_method_signature", "call_signature", "construct_signature")
_BLOCKS = ("statement_block", "for_statement", "switch_body", "conditional_type")
_BOUND_NAMES = ("identifier", "shorthand_property_identifier_pattern")


class DeclarationWalker(ReferenceWalker):
    def __init__(self, record: Record) -> None:
        super().__init__(record)
        self.visits |= {
            **dict.fromkeys([*FUNCTION_VALUES, *_SIGNATURES, "method_definition", "constructor_type"], self.function),
            **dict.fromkeys(_DECLARED_FUNCTIONS, self._declared_function),
            **dict.fromkeys(_BLOCKS, self._block),
            **dict.fromkeys(("for_in_statement", "catch_clause"), self._binding_block),
            **dict.fromkeys(("type_parameter", "mapped_type_clause", "infer_type"), self._type_variable),
            **dict.fromkeys(("index_signature", "required_parameter", "optional_parameter"), self._labelled),
            "variable_declarator": self._variable,
        }

    def function(self, node: Node, context: Context, *, is_member: bool = False) -> None:
        inner = Context(Scope(context.scope), context.owner, is_deferred=True)
        name, body, parameters = field(node, "name"), field(node, "body"), field(node, "parameters", "parameter")
        if not is_member and node.type != "arrow_function":
            inner.scope.declare("this", "value", Binding())
        if name and node.type in FUNCTION_VALUES:
            inner.scope.declare(self.syntax.of(name), "value", Binding())
        elif name and name.type == "computed_property_name":
            self.walk(name, context)
        self.walk_parts(node, inner, name, body, parameters)
        for parameter in [parameters] if parameters and parameters.type == "identifier" else parts(parameters):
            pattern, annotation = field(parameter, "pattern"), field(parameter, "type")
            if pattern:
                self.walk_parts(parameter, inner, pattern)
            given = self.record.chain(annotation, inner) if annotation else self._promised_module(node, context)
            self._bind(pattern or parameter, parameter, given, inner, may_alias=not annotation)
        if body:
            self.bodies.append((body, inner))

    def _promised_module(self, function: Node, context: Context) -> Chain:
        """What `m` is in `import("x").then(m => ...)`."""
        call = function.parent.parent if function.parent and function.parent.type == "arguments" else None
        callee = field(call, "function") if call else None
        if callee and callee.type == "member_expression" and self.syntax.of(callee.children[-1]) == "then":
            chain = self.record.chain(field(callee, "object"), context)
            return chain if len(chain) == 1 and chains.specifier_of(chain) else UNKNOWN
        return UNKNOWN

    def _declared_function(self, node: Node, context: Context) -> None:
        name = field(node, "name")
        owner = self.record.declare(name, node, "function", "value", context) if name else None
        self.function(node, context.inside(owner))

    def _block(self, node: Node, context: Context) -> None:
        self.walk_parts(node, context.block())

    def _binding_block(self, node: Node, context: Context) -> None:
        inner = context.block()
        pattern = field(node, "parameter") or (field(node, "left") if field(node, "kind") else None)
        if pattern:
            self._bind(pattern, node, UNKNOWN, inner)
        self.walk_parts(node, inner, pattern)

    def _type_variable(self, node: Node, context: Context) -> None:
        if name := field(node, "name") or first_part(node):
            context.scope.declare(self.syntax.of(name), "type", Binding())
        self.walk_parts(node, context, name)

    def _labelled(self, node: Node, context: Context) -> None:
        """The `key` of `{[key: string]: T}` and of `[key: string]` refers to nothing."""
        self.walk_parts(node, context.block(), field(node, "name"))

    def _variable(self, node: Node, context: Context) -> None:
        pattern, annotation, value = field(node, "name"), field(node, "type"), unwrapped(field(node, "value"))
        if not pattern:
            return
        is_var = node.parent is not None and node.parent.type == "variable_declaration"
        target = context._replace(scope=context.scope.function) if is_var else context
        given = self.record.chain(annotation or value, context)
        takes_apart = pattern.type != "identifier" or bool(value and value.type in {*MEMBERS, "call_expression"})
        owner = self._bind(pattern, node, given, target, may_alias=takes_apart and not annotation)
        self.walk_parts(node, context.inside(owner), pattern)

    def _bind(self, pattern: Node, node: Node, given: Chain, context: Context, may_alias: bool = False) -> str | None:
        """Declares the names of a pattern that takes `given` apart. Returns the first that is a definition."""
        if pattern.type in _BOUND_NAMES:
            is_import = chains.specifier_of(given) and len(given) <= 2 and chains.CALL not in given
            if is_import and may_alias and not context.is_exported:
                self.record.alias(pattern, given, context)
                return None
            if pattern.type != "identifier":
                self.record.tokens.append(Token(pattern, "string", context, given))
            return self.record.declare(pattern, node, "variable", "value", context, given)
        if pattern.type.endswith("assignment_pattern") and (left := field(pattern, "left")):
            owner = self._bind(left, node, given, context, may_alias)
            self.walk(field(pattern, "right"), context.inside(owner))
            return owner
        owners = []
        for part in parts(pattern):
            inner, chain = self._taken(part, given, context) if pattern.type == "object_pattern" else (part, UNKNOWN)
            owners.append(self._bind(inner, node, chain, context, may_alias))
        return next(filter(None, owners), None)

    def _taken(self, part: Node, given: Chain, context: Context) -> tuple[Node, Chain]:
        """For one part of an object pattern: the pattern inside it, and the member that this is given."""
        key, inner = field(part, "key"), field(part, "value") or part
        if part.type == "rest_pattern" or (key and key.type == "computed_property_name"):
            self.walk(key, context)
            return inner, UNKNOWN
        chain = chains.extended(given, self.syntax.name(key or field(part, "left") or part))
        if key:
            self.record.tokens.append(Token(key, "reference", context, chain))
        return inner, chain
