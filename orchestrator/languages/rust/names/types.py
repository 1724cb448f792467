"""Paths, types and type parameters."""

from tree_sitter import Node

from orchestrator.index.records import Call, UseKind
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.syntax import field, first_part, has_keyword, parts
from orchestrator.index.resolution.walker import Walker
from orchestrator.languages.rust.names import steps

_GENERIC = ("generic_type", "generic_type_with_turbofish", "generic_function")
_SCOPED = ("scoped_identifier", "scoped_type_identifier")
_BOUNDS = ("bounded_type", "trait_bounds", "dynamic_type", "abstract_type", "higher_ranked_trait_bound")
_NOT_TYPES = ("lifetime", "type_parameters", "removed_trait_bound", "use_bounds")
PATH_KEYWORDS = ("crate", "self", "super")


class Types:
    def __init__(self, walker: Walker) -> None:
        self.walker, self.record, self.text = walker, walker.record, walker.syntax.of
        walker.visits |= dict.fromkeys(("type_identifier", "scoped_type_identifier", "generic_type"), self._named)
        walker.visits |= dict.fromkeys(_BOUNDS, lambda node, context: chains.variable("", *self.bounds(node, context)))
        walker.visits |= dict.fromkeys(("lifetime", "label", "visibility_modifier"), lambda node, context: None)
        walker.visits |= {
            "primitive_type": lambda node, context: chains.outside(self.text(node)),
            "reference_type": self._pointer,
            "pointer_type": self._pointer,
            "bracketed_type": walker.inner,
            "qualified_type": self._qualified,
            "array_type": lambda node, context: chains.outside(steps.SLICE, walker.inner(node, context)),
            "tuple_type": self._tuple,
            "function_type": self._function,
        }

    def written(self, node: Node | None) -> str | None:
        """On one line."""
        return " ".join(self.text(node).split()) if node else None

    def path(self, node: Node | None, context: Context, lookup: str, kind: UseKind, call: Call | None = None) -> Chain:
        """`lookup`, `kind` and `call` are for its last name."""
        if not node:
            return chains.UNKNOWN
        if node.type in _GENERIC:
            generic = self.path(field(node, "type", "function"), context, lookup, kind, call)
            return chains.applied(generic, *self._arguments(generic, field(node, "type_arguments"), context))
        if node.type in _SCOPED and (name := field(node, "name")):
            start = field(node, "path")
            holder = self.path(start, context, chains.TYPE, "reference") if start else chains.module(steps.GLOBAL)
            associated = context.scope.find(self.text(node))
            return self.segment(associated.chain if associated else holder, name, context, lookup, kind, call)
        if node.type == "field_expression" and (name := field(node, "field")):
            receiver = self.walker.walk(field(node, "value"), context)
            return self.segment(receiver, name, context, chains.METHOD if call else chains.FIELD, kind, call)
        text = self.text(node)
        if text == "Self" or (text == "self" and lookup == chains.VALUE):
            return context.scope.chain_of(text, lookup)
        if node.type in PATH_KEYWORDS or text == "$crate":
            return chains.extended(chains.scope(context.holder), chains.TYPE, text.lstrip("$"))
        if node.type in ("identifier", "type_identifier"):
            return self.walker.name(node, context, lookup, kind, call)
        return self.walker.walk(node, context)

    def segment(
        self, holder: Chain, name: Node, context: Context, lookup: str, kind: UseKind, call: Call | None = None
    ) -> Chain:
        """A name after `::` or a dot. A keyword, or the number of a field, is no token."""
        if name.type.endswith("identifier"):
            return self.walker.member(holder, name, context, lookup, kind, call)
        return chains.extended(holder, lookup, self.text(name))

    def bounds(self, node: Node | None, context: Context, kind: UseKind = "annotation") -> list[Chain]:
        if not node or node.type in _NOT_TYPES:
            return []
        if node.type in _BOUNDS:
            return [bound for part in parts(node) for bound in self.bounds(part, context, kind)]
        return [self.path(node, context, chains.TYPE, kind)]

    def generics(self, item: Node, context: Context) -> tuple[str, ...]:
        """Declares an item's type parameters in the context's scope, and gives their names."""
        parameters = [each for each in parts(field(item, "type_parameters")) if each.type.startswith(("type", "const"))]
        names = tuple(self.text(field(each, "name") or each) for each in parameters)
        clause = next((child for child in item.named_children if child.type == "where_clause"), None)
        constrained = [*parameters, *parts(clause)]
        for name in names:
            context.scope.declare(name, chains.variable(name))
        # A bound may use a parameter whose own bounds come later, so all are read twice.
        first_token = len(self.record.tokens)
        subjects = [self._subject(each)[0] for each in constrained]
        own = {name: local.chain for name in subjects if (local := context.scope.find(name))}
        for _ in range(2):
            del self.record.tokens[first_token:]
            self._constrain(constrained, dict(own), context)
        return names

    def _constrain(self, nodes: list[Node], variables: dict[str, Chain], context: Context) -> None:
        for node in nodes:
            self.walker.walk_parts(node, context, field(node, "name"), field(node, "bounds"))
            bounds = [chains.bounded(bound) for bound in self.bounds(field(node, "bounds"), context)]
            name, *associated = self._subject(node)
            if associated:
                projection = chains.variable(steps.PROJECTION.join([name, *associated]), *bounds)
                bounds = [chains.outside("where", chains.outside(steps.BINDING + associated[0], projection))]
            root, _, earlier = variables.get(name, chains.UNKNOWN)[0]
            if root == chains.VARIABLE and len(associated) < 2:
                variables[name] = chains.variable(name, *earlier, *bounds)
        for name, chain in variables.items():
            context.scope.declare(name, chain)

    def _subject(self, node: Node) -> list[str]:
        return self.text(field(node, "name", "left") or node).split("::")

    def _arguments(self, generic: Chain, node: Node | None, context: Context) -> list[Chain]:
        arguments = []
        for part in parts(node):
            if part.type == "type_binding" and (name := field(part, "name")):
                self.walker.member(generic, name, context, chains.TYPE, "annotation")
                bound = self.walker.walk(field(part, "type"), context)
                arguments.append(chains.outside(steps.BINDING + self.text(name), bound))
            elif part.type != "lifetime":
                arguments.append(self.walker.walk(part, context))
        return arguments

    def _named(self, node: Node, context: Context) -> Chain:
        return chains.UNKNOWN if self.text(node) == "_" else self.path(node, context, chains.TYPE, "annotation")

    def _pointer(self, node: Node, context: Context) -> Chain:
        target = self.walker.walk(field(node, "type"), context)
        return target if node.type == "reference_type" else chains.outside("pointer", target)

    def _qualified(self, node: Node, context: Context) -> Chain:
        implementor = self.walker.walk(field(node, "type"), context)
        trait = self.walker.walk(field(node, "alias"), context)
        return chains.extended(trait, steps.IMPLEMENTED_BY, "", (implementor,))

    def _tuple(self, node: Node, context: Context) -> Chain:
        types = [self.walker.walk(part, context) for part in parts(node)]
        is_parenthesized = len(types) == 1 and not has_keyword(node, ",")
        return types[0] if is_parenthesized else chains.outside(steps.TUPLE, *types)

    def _function(self, node: Node, context: Context) -> Chain:
        listed = [field(it, "type") if it.type == "parameter" else it for it in parts(field(node, "parameters"))]
        signature = [self.walker.walk(each, context) for each in (field(node, "return_type"), *listed)]
        return chains.outside(chains.FUNCTION, *signature)


def last_name(node: Node | None) -> Node | None:
    """Of a type such as `&mut a::Name<T>`."""
    while node and node.type not in ("type_identifier", "primitive_type"):
        node = field(node, "name", "type", "trait") or (first_part(node) if node.type == "bounded_type" else None)
    return node
