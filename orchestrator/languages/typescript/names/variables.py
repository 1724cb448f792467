"""Walks blocks, and the variables and patterns in them."""

from collections.abc import Iterator

from tree_sitter import Node

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import TYPE, UNKNOWN, VALUE, Chain
from orchestrator.index.resolution.record import KEY_ONLY
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.surfaces import Entry
from orchestrator.index.resolution.syntax import field, first_part, parts
from orchestrator.languages.typescript.names import steps
from orchestrator.languages.typescript.names.expressions import Expressions
from orchestrator.languages.typescript.names.loading import Loading
from orchestrator.languages.typescript.names.walker import ScriptWalker, bound_names
from orchestrator.languages.typescript.syntax import unwrapped

FUNCTIONS = ("function_declaration", "generator_function_declaration", "function_signature")
CLASSES = ("class_declaration", "abstract_class_declaration", "enum_declaration")
TYPES = ("interface_declaration", "type_alias_declaration")
NAMESPACES = ("internal_module", "module")
_LOOKUPS = {
    **dict.fromkeys(FUNCTIONS, (VALUE,)),
    **dict.fromkeys(TYPES, (TYPE,)),
    **dict.fromkeys((*CLASSES, *NAMESPACES, "import_alias"), (VALUE, TYPE)),
}
_VARIABLES = ("lexical_declaration", "variable_declaration")
_WRAPPERS = ("export_statement", "ambient_declaration", "expression_statement")
_HOISTED = frozenset({*_LOOKUPS, "lexical_declaration", "export_statement", "ambient_declaration"})
_HOLDS_STATEMENTS = ("statement", "_block", "_clause", "switch_body", "switch_case", "switch_default")


def declared_names(statement: Node | None) -> Iterator[tuple[Node, tuple[str, ...]]]:
    """Each with the lookups that find it."""
    while statement and statement.type in _WRAPPERS:
        statement = field(statement, "declaration") or first_part(statement)
    if statement and statement.type in _VARIABLES:
        yield from ((name, (VALUE,)) for each in parts(statement) for name in bound_names(field(each, "name")))
    elif statement and statement.type in _LOOKUPS and (name := field(statement, "name") or first_part(statement)):
        while name.type in ("nested_identifier", "member_expression"):
            name = name.children[0]
        if name.type != "string":
            yield name, _LOOKUPS[statement.type]


class Variables:
    def __init__(self, walker: ScriptWalker, expressions: Expressions, loading: Loading) -> None:
        self._walker, self._record, self._syntax = walker, walker.record, walker.syntax
        self._expressions, self._loading = expressions, loading
        walker.visits |= {
            **dict.fromkeys(("statement_block", "for_statement", "switch_body"), self._block),
            **dict.fromkeys(("for_in_statement", "catch_clause"), self._binding_block),
            **dict.fromkeys(_VARIABLES, self.declaration),
            "object_pattern": self._assigned_pattern,
        }

    def hoist(self, block: Node, context: Context) -> None:
        """Declares the names of a block or a namespace, since they may be used above their declarations."""
        is_defining = context.scope in self._walker.defining
        statements = block.named_children
        if block.type == "switch_body":
            statements = [statement for case in statements for statement in case.named_children]
        for statement in (each for each in statements if is_defining or each.type in _HOISTED):
            for name, lookups in declared_names(statement):
                text = self._syntax.of(name)
                for lookup in lookups:
                    chain = chains.extended(chains.scope(context.holder), lookup, text) if is_defining else UNKNOWN
                    context.scope.declare(text, chain, lookup, is_definition=is_defining)

    def hoist_vars(self, body: Node, context: Context) -> None:
        """A `var` belongs to its whole function."""
        waiting = [body] if self._syntax.source.find(b"var", body.start_byte, body.end_byte) >= 0 else []
        while waiting:
            node = waiting.pop()
            if node.type.endswith(_HOLDS_STATEMENTS):
                waiting += node.named_children
            elif node.type == "variable_declaration":
                for name, _ in declared_names(node):
                    if not context.scope.has_own(self._syntax.of(name), VALUE):
                        context.scope.declare(self._syntax.of(name), UNKNOWN, VALUE)

    def declaration(self, node: Node, context: Context, *, is_exported: bool = False) -> None:
        is_nested_var = node.type == "variable_declaration" and context.scope not in self._walker.defining
        for declarator in parts(node):
            pattern, annotation, value = (field(declarator, name) for name in ("name", "type", "value"))
            names = [*bound_names(pattern)]
            imported = None if is_exported or annotation else self._loading.imported(value, context)
            is_copy = names == [pattern] and (unwrapped(value) or node).type == "identifier"
            is_alias = imported is not None and not is_copy and (names == [pattern] or steps.is_module(imported))
            owner = None if is_alias else self._walker.definition_name(next(iter(names), None), context)
            inner = context.inside(owner) if owner else context
            declared = self._walker.walk(annotation, inner)
            self._walker.expect(value, declared)
            given = self._expressions.use(value, inner)
            self.bind(pattern, declarator, declared if annotation else given, context, is_alias)
            if is_nested_var:
                self._lift_to_function(names, context)

    def _lift_to_function(self, names: list[Node], context: Context) -> None:
        for text in map(self._syntax.of, names):
            if local := context.scope.find(text, VALUE):
                self._walker.body.context.scope.declare(text, local.chain, VALUE, is_definition=local.is_definition)

    def bind(self, pattern: Node | None, node: Node, given: Chain, context: Context, may_alias: bool = False) -> None:
        """Declares the names of a pattern that takes `given` apart."""
        if not pattern:
            return
        value = steps.value_of(given)
        if pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
            self._bind_name(pattern, node, given, context, may_alias)
        elif pattern.type.endswith("assignment_pattern"):
            self.bind(field(pattern, "left"), node, given, context, may_alias)
            owner = self._walker.definition_name(next(bound_names(pattern), None), context)
            self._walker.expect(field(pattern, "right"), given)
            self._walker.walk(field(pattern, "right"), context.inside(owner) if owner and not may_alias else context)
        elif pattern.type == "object_pattern":
            for part in parts(pattern):
                self.bind(field(part, "value") or part, node, self._taken(part, value, context), context, may_alias)
        else:
            element = steps.taken(value, steps.INDEX) if pattern.type == "array_pattern" else given
            for part in parts(pattern):
                self.bind(part, node, UNKNOWN if part.type == "rest_pattern" else element, context)

    def _bind_name(self, name: Node, node: Node, given: Chain, context: Context, may_alias: bool) -> None:
        if may_alias and steps.is_import(given):
            self._walker.alias(name, steps.widened(given), context)
            return
        if name.type != "identifier":
            self._record.note(name, "string", given, context, None, KEY_ONLY)
        if defined := self._walker.definition_name(name, context):
            self._record.add(defined, name, node, "variable", Entry("variable", given), context)
        else:
            context.scope.declare(self._syntax.of(name), steps.value_of(given), VALUE)

    def _taken(self, part: Node, given: Chain, context: Context) -> Chain:
        """The member that one part of an object pattern is given."""
        key = field(part, "key")
        if part.type == "rest_pattern" or (key and key.type == "computed_property_name"):
            self._walker.walk(key, context)
            return UNKNOWN
        chain = chains.extended(given, VALUE, self._syntax.name(key or field(part, "left") or part))
        return self._record.note(key, "reference", chain, context) if key else chain

    def _assigned_pattern(self, node: Node, context: Context) -> None:
        """`({ total } = cart)` declares nothing."""
        given = self._walker.expected(node)
        for part in parts(node):
            chain, name = self._taken(part, given, context), field(part, "left") or part
            if name.type == "shorthand_property_identifier_pattern":
                self._record.note(name, "string", chain, context, None, KEY_ONLY)
            self._walker.walk(field(part, "value") or part, context)

    def _block(self, node: Node, context: Context) -> None:
        inner = context.block()
        self.hoist(node, inner)
        self._walker.walk_parts(node, inner)

    def _binding_block(self, node: Node, context: Context) -> None:
        inner, collection, operator = context.block(), field(node, "right"), field(node, "operator")
        pattern = field(node, "parameter") or (field(node, "left") if field(node, "kind") else None)
        element = steps.taken(self._walker.walk(collection, context), steps.ELEMENT)
        self.bind(pattern, node, element if operator and operator.type == "of" else UNKNOWN, inner)
        self._walker.walk_parts(node, inner, pattern, collection)
