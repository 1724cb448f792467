"""Types, signatures, and the members of structs and interfaces."""

from tree_sitter import Node

from orchestrator.index.records import Parameter, Symbol
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.surfaces import Entry, qualified
from orchestrator.index.resolution.syntax import field, fields, first_part, parts
from orchestrator.index.resolution.walker import Walker
from orchestrator.languages.go.names import steps

_COLLECTIONS = {
    "slice_type": (steps.SLICE, "element"),
    "array_type": (steps.SLICE, "element"),
    "implicit_length_array_type": (steps.SLICE, "element"),
    "map_type": (steps.MAP, "key", "value"),
    "channel_type": (steps.CHANNEL, "value"),
}
COMPOSITES = {"struct_type": "struct", "interface_type": "interface"}


class Types:
    def __init__(self, walker: Walker) -> None:
        self._walker, self._record, self._text = walker, walker.record, walker.syntax.of
        walker.visits |= {
            **dict.fromkeys(("pointer_type", "parenthesized_type", "negated_type"), walker.inner),
            **dict.fromkeys(("type_elem", "type_constraint"), self._union),
            **dict.fromkeys(_COLLECTIONS, self._collection),
            **dict.fromkeys(COMPOSITES, self._anonymous),
            "type_identifier": lambda node, context: walker.name(node, context, chains.ANY, "annotation"),
            "qualified_type": self._qualified,
            "generic_type": self._generic,
            "function_type": lambda node, context: self.function(node, context.block()),
        }

    def variables(self, node: Node, context: Context) -> tuple[str, ...]:
        """Declares the type parameters of a function or a type."""
        declarations = parts(field(node, "type_parameters"))
        names = tuple(self._text(name) for each in declarations for name in fields(each, "name"))
        for name in names:
            context.scope.declare(name, chains.variable(name))
        for declaration in declarations:
            bound = self._walker.walk(field(declaration, "type"), context)
            for name in map(self._text, fields(declaration, "name")):
                context.scope.declare(name, chains.variable(name, bound))
        return names

    def signature(self, node: Node, context: Context) -> tuple[Chain, tuple[Chain, ...]]:
        """Its result and its parameters. They are declared last, since one may be named like a type of the next."""
        parameters, result = self._parameters(field(node, "parameters"), context), field(node, "result")
        is_list = result is None or result.type == "parameter_list"
        results = self._parameters(result, context) if is_list else [(None, self._walker.walk(result, context))]
        for name, chain in parameters + results:
            if name:
                context.scope.declare(self._text(name), chain)
        types = [chain for _, chain in results]
        gives = types[0] if len(types) == 1 else chains.outside(steps.TUPLE, *types)
        return gives, tuple(chain for _, chain in parameters)

    def function(self, node: Node, context: Context) -> Chain:
        result, parameters = self.signature(node, context)
        return chains.outside(chains.FUNCTION, result, *parameters)

    def members(self, node: Node, holder: str, context: Context) -> tuple[Chain, ...]:
        """Defines those of a struct or an interface, and gives the types that it embeds."""
        embedded = []
        for member in members_of(node):
            if member.type == "method_elem":
                self._method(member, holder, context)
            elif names := fields(member, "name"):
                self._fields(member, names, holder, context)
            else:
                embedded.append(self._embedded(member, holder, context))
        return tuple(embedded)

    def symbol(self, name: str, entry: Entry, at: Node, whole: Node, receiver: Node | None = None) -> Symbol:
        parameters = [*self._spelled(field(whole, "parameters"))]
        if entry.kind == "method":
            parameters[:0] = self._spelled(receiver) or [Parameter("_", "positional_only")]
        returns = field(whole, "result") if entry.kind in ("function", "method") else field(whole, "type")
        if returns and returns.type in COMPOSITES and (members_of(returns) or entry.kind == "class"):
            returns = None  # Its members are definitions of their own.
        return self._record.symbol(name, entry, at, whole)._replace(
            public=self._text(at)[:1].isupper(),
            parameters=tuple(parameters),
            returns=self._text(returns) if returns else None,
        )

    def _spelled(self, parameters: Node | None) -> list[Parameter]:
        return [
            Parameter(name, "var_positional" if _is_variadic(each) else "positional_only", None, self._text(written))
            for each in parts(parameters)
            if (written := field(each, "type"))
            for name in [*map(self._text, fields(each, "name"))] or ["_"]
        ]

    def _parameters(self, parameters: Node | None, context: Context) -> list[tuple[Node | None, Chain]]:
        found: list[tuple[Node | None, Chain]] = []
        for declaration in parts(parameters):
            chain = self._walker.walk(field(declaration, "type"), context)
            chain = chains.outside(steps.SLICE, chain) if _is_variadic(declaration) else chain
            found += [(name, chain) for name in fields(declaration, "name")] or [(None, chain)]
        return found

    def _method(self, node: Node, holder: str, context: Context) -> None:
        if at := field(node, "name"):
            name = qualified(holder, self._text(at))
            result, parameters = self.signature(node, context.inside(name))
            entry = Entry("method", result, parameters=parameters, modifiers=("abstract",))
            self._record.define(at, self.symbol(name, entry, at, node), entry, context)
            self._record.entries[steps.requirement(self._text(at))].append(Entry("extension", holder=holder))

    def _fields(self, node: Node, names: list[Node], holder: str, context: Context) -> None:
        entry = Entry("attribute", self._walker.walk(field(node, "type"), context))
        for at in names:
            self._record.define(at, self.symbol(qualified(holder, self._text(at)), entry, at, node), entry, context)

    def _embedded(self, node: Node, holder: str, context: Context) -> Chain:
        """A struct also gets a field that is named after the type, and is renamed with it."""
        chain = self._walker.walk(field(node, "type") or node, context)
        name = next((name for lookup, name, _ in reversed(chain) if lookup == chains.ANY), None)
        if name and node.type == "field_declaration":
            self._record.alias(name, chain, context._replace(holder=holder))
        self._record.mark(chain, "inherit")
        return chain

    def _anonymous(self, node: Node, context: Context) -> Chain:
        if not members_of(node):
            return chains.outside("any" if node.type == "interface_type" else "struct")
        name = self._record.unnamed(context)
        embedded = self.members(node, name, context)
        self._record.entries[name].append(Entry("class", bases=embedded, modifiers=(COMPOSITES[node.type],)))
        return chains.defined(name)

    def _union(self, node: Node, context: Context) -> Chain:
        options = [self._walker.walk(part, context) for part in parts(node)]
        return options[0] if len(options) == 1 else chains.outside("any")

    def _collection(self, node: Node, context: Context) -> Chain:
        name, *arguments = _COLLECTIONS[node.type]
        self._walker.walk(field(node, "length"), context)
        return chains.outside(name, *(self._walker.walk(field(node, each), context) for each in arguments))

    def _qualified(self, node: Node, context: Context) -> Chain:
        package, name = parts(node)[0], parts(node)[-1]
        holder = chains.extended(chains.scope(), chains.ANY, self._text(package))
        return self._walker.member(holder, name, context, chains.ANY, "annotation")

    def _generic(self, node: Node, context: Context) -> Chain:
        generic = self._walker.walk(field(node, "type"), context)
        arguments = [self._walker.walk(each, context) for each in parts(field(node, "type_arguments"))]
        return chains.applied(generic, *arguments)


def members_of(composite: Node) -> list[Node]:
    return parts(first_part(composite) if composite.type == "struct_type" else composite)


def _is_variadic(parameter: Node) -> bool:
    return parameter.type == "variadic_parameter_declaration"
