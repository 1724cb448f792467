"""Reads types and annotations."""

from tree_sitter import Node

from orchestrator.index.records import UseKind
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.syntax import field, of_type, parts
from orchestrator.index.resolution.walker import Walker
from orchestrator.languages.java.names import steps
from orchestrator.languages.java.names.record import JavaRecord

ANNOTATIONS = ("annotation", "marker_annotation")
_PRIMITIVES = ("integral_type", "floating_point_type", "boolean_type", "void_type")
_NAMES = ("type_identifier", "identifier")
_QUALIFIED = ("scoped_type_identifier", "scoped_identifier")
_TYPES = ("type_identifier", *_QUALIFIED, "generic_type", "array_type", "annotated_type", "wildcard", *_PRIMITIVES)
_METHOD_NAMING_ANNOTATIONS = ("MethodSource", "EnabledIf", "DisabledIf")


class Types:
    def __init__(self, walker: Walker, record: JavaRecord) -> None:
        self.walker, self.record, self.text = walker, record, walker.syntax.of
        walker.visits |= dict.fromkeys(_TYPES, self.type) | dict.fromkeys(ANNOTATIONS, self._annotation)

    def type(self, node: Node | None, context: Context, kind: UseKind = "annotation") -> Chain:
        if not node:
            return chains.UNKNOWN
        if node.type in _NAMES:
            return self.walker.name(node, context, chains.TYPE, kind)
        if node.type in _PRIMITIVES:
            return chains.outside(self.text(node))
        inner = self.without_annotations(node, context)
        if node.type in _QUALIFIED:
            return self.walker.member(self.type(inner[0], context), inner[-1], context, chains.TYPE, kind)
        if node.type == "generic_type":
            arguments = (self.type(each, context) for each in parts(inner[-1]))
            return chains.applied(self.type(inner[0], context, kind), *arguments)
        if node.type == "array_type":
            return self.with_dimensions(self.type(inner[0], context), node, context)
        if node.type == "wildcard" and not inner:
            return chains.UNKNOWN
        return self.type(inner[-1], context, kind) if node.type in _TYPES else self.walker.walk(node, context)

    def without_annotations(self, node: Node | None, context: Context) -> list[Node]:
        """Its other parts. The annotations and modifiers are read."""
        others = []
        for part in parts(node):
            if part.type in ANNOTATIONS or part.type == "modifiers":
                self.walker.walk(part, context)
            else:
                others.append(part)
        return others

    def with_dimensions(self, chain: Chain, node: Node, context: Context) -> Chain:
        """Brackets may follow a type, or the name that has it."""
        for dimensions in node.children_by_field_name("dimensions"):
            self.walker.walk_parts(dimensions, context)
            chain = steps.array_of(chain, sum(child.type == "[" for child in dimensions.children))
        return chain

    def declare_variables(self, declaration: Node, context: Context) -> dict[str, Chain]:
        """Its type parameters."""
        variables = {}
        written = [self.without_annotations(each, context) for each in parts(field(declaration, "type_parameters"))]
        for name, *_ in filter(None, written):  # A bound may name any of them.
            context.scope.declare(self.text(name), chains.variable(self.text(name)), chains.TYPE)
        for name, *bounds in filter(None, written):
            types = [self.type(each, context) for bound in bounds for each in parts(bound)]
            variables[self.text(name)] = chains.variable(self.text(name), *types)
            context.scope.declare(self.text(name), variables[self.text(name)], chains.TYPE)
        return variables

    def _annotation(self, node: Node, context: Context) -> None:
        annotation, arguments = self.type(field(node, "name"), context, "reference"), field(node, "arguments")
        for argument in parts(arguments):
            if key := field(argument, "key"):
                self.walker.member(annotation, key, context, chains.METHOD, "reference")
            self.walker.walk(field(argument, "value") if key else argument, context)
            if annotation[-1][1] in _METHOD_NAMING_ANNOTATIONS and (not key or self.text(key) == "value"):
                for string in of_type(argument, "string_fragment"):
                    self.record.use_factory(string, context)
