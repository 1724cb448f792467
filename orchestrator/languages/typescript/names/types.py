"""Walks types."""

from tree_sitter import Node

from orchestrator.index.records import UseKind
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import TYPE, UNKNOWN, Chain
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.syntax import field, first_part, of_type, operands, parts
from orchestrator.languages.typescript.names import steps
from orchestrator.languages.typescript.names.expressions import Expressions
from orchestrator.languages.typescript.names.symbols import type_parameters
from orchestrator.languages.typescript.names.walker import ScriptWalker

_ANYTHING = ("any", "unknown", "object")
_NOTHING = ("null", "undefined", "void", "never")
_MAX_PARTS = 12


class Types:
    def __init__(self, walker: ScriptWalker, expressions: Expressions) -> None:
        self._walker, self._syntax, self._expressions = walker, walker.syntax, expressions
        walker.visits |= {
            **dict.fromkeys(("type_identifier", "nested_type_identifier", "generic_type"), self.named),
            **dict.fromkeys(("type_annotation", "parenthesized_type", "readonly_type", "constraint"), walker.inner),
            **dict.fromkeys(("union_type", "intersection_type"), self._combined),
            **dict.fromkeys(("mapped_type_clause", "infer_type"), self._variable),
            **dict.fromkeys(("index_signature", "required_parameter", "optional_parameter"), self._labelled),
            "conditional_type": walker.block,
            "type_query": lambda node, context: expressions.use(first_part(node), context),
            "this_type": lambda node, context: chains.variable(chains.SELF),
            "array_type": lambda node, context: chains.outside(steps.ARRAY, chains.brief(walker.inner(node, context))),
            "lookup_type": self._lookup,
        }

    def named(self, node: Node, context: Context, kind: UseKind = "annotation") -> Chain:
        if node.type != "generic_type":
            return self._expressions.use(node, context, kind, TYPE)
        name, written = field(node, "name"), parts(field(node, "type_arguments"))
        generic = self._expressions.use(name, context, kind, TYPE)
        arguments = [chains.brief(self._walker.walk(each, context)) for each in written]
        if self._syntax.brief(name) in ("Pick", "Omit") and len(written) == 2:
            self._keys(written[1], arguments[0], context)
        return chains.applied(generic, *arguments)

    def parameters(self, node: Node, context: Context) -> tuple[str, ...]:
        """Declares the type parameters of a function, class or type, and returns their names."""
        declared = type_parameters(self._syntax, node)
        for name in declared:
            context.scope.declare(name, chains.variable(name), TYPE)
        for name, each in declared.items():
            bound = self._walker.walk(field(each, "constraint"), context)
            self._walker.walk(field(each, "value"), context)
            # The bound's own arguments are dropped, or chains would grow exponentially.
            plain = bound[:-1] if bound[-1][0] == chains.APPLY else bound
            context.scope.declare(name, chains.variable(name, chains.brief(plain)), TYPE)
        return tuple(declared)

    def _combined(self, node: Node, context: Context) -> Chain:
        found = []
        for part in operands(node):
            if part.type not in ("predefined_type", "literal_type"):
                found.append(chains.brief(self._walker.walk(part, context)))
            elif (text := self._syntax.of(part)) not in _NOTHING:
                found.append(UNKNOWN if text in _ANYTHING else chains.outside(""))
        found = [*dict.fromkeys(found)]
        if len(found) > _MAX_PARTS or not found or found == [chains.outside("")]:
            return UNKNOWN
        name = steps.UNION if node.type == "union_type" else steps.INTERSECTION
        return chains.outside(name, *found) if found[1:] else found[0]

    def _lookup(self, node: Node, context: Context) -> Chain:
        holder, *_, index = parts(node)
        self._walker.walk(index, context)
        members = self._keys(index, self._walker.walk(holder, context), context)
        return members[0] if len(members) == 1 else UNKNOWN

    def _keys(self, keys: Node, holder: Chain, context: Context) -> list[Chain]:
        """The members that `Cart["total"]` or `Pick<Cart, "total" | "tax">` names."""
        is_listed = keys.type in ("literal_type", "union_type")
        strings = of_type(keys, "string") if is_listed else []
        found = (chains.extended(holder, chains.VALUE, self._syntax.name(each)) for each in strings)
        return [self._walker.record.note(each, "string", it, context) for each, it in zip(strings, found, strict=True)]

    def _variable(self, node: Node, context: Context) -> None:
        if name := field(node, "name") or first_part(node):
            context.scope.declare(self._syntax.of(name), UNKNOWN, TYPE)
        self._walker.walk_parts(node, context, name)

    def _labelled(self, node: Node, context: Context) -> None:
        """The `key` of `{[key: string]: T}` and of `[key: string]` refers to nothing."""
        self._walker.walk_parts(node, context.block(), field(node, "name"))
