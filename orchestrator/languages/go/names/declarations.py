"""Reads a Go file: its package, imports, functions, types, variables and constants."""

import tree_sitter_go
from tree_sitter import Node

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.record import FileRecord
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.surfaces import ALIAS, WILDCARD, Entry, qualified
from orchestrator.index.resolution.syntax import Syntax, field, fields, first_part, of_type, parts
from orchestrator.index.resolution.walker import Walker
from orchestrator.languages.go.names import steps
from orchestrator.languages.go.names.expressions import Expressions
from orchestrator.languages.go.names.statements import Statements, unpacked
from orchestrator.languages.go.names.types import COMPOSITES, Types, members_of


def read(data: bytes) -> FileRecord:
    walker = Walker(Syntax(data, tree_sitter_go.language()))
    types = Types(walker)
    Expressions(walker, types)
    Statements(walker)
    Declarations(walker, types)
    return walker.walk_file()


class Declarations:
    def __init__(self, walker: Walker, types: Types) -> None:
        self._walker, self._types, self._record, self._text = walker, types, walker.record, walker.syntax.of
        walker.visits |= {
            **dict.fromkeys(("function_declaration", "method_declaration"), self._function),
            **dict.fromkeys(("type_spec", "type_alias"), self._type),
            "package_clause": self._package,
            "import_spec": self._import,
            "var_spec": lambda node, context: self._variables(node, context, chains.UNKNOWN, ()),
            "const_declaration": self._constants,
        }

    def _package(self, node: Node, context: Context) -> None:
        self._record.alias(steps.PACKAGE, chains.UNKNOWN, context, tuple(map(self._text, parts(node))))

    def _import(self, node: Node, context: Context) -> None:
        alias, module = field(node, "name"), chains.module(self._text(parts(node)[-1]).strip('"`'))
        self._record.load(module, "eager", node, context)
        name = self._text(alias) if alias else steps.IMPORTS
        if name != "_":
            self._record.alias(WILDCARD if name == "." else name, module, context)

    def _function(self, node: Node, context: Context) -> None:
        if not (at := field(node, "name")):
            return
        receiver = field(node, "receiver")
        holder, *variables = [self._text(each) for each in of_type(receiver, "type_identifier")] or [""]
        name = qualified(holder, self._text(at))
        inside = context.inside(name)
        for variable in variables:
            inside.scope.declare(variable, chains.variable(variable))
        own = first_part(receiver)
        own_type = self._walker.walk(field(own, "type"), inside) if own else chains.UNKNOWN
        type_parameters = self._types.variables(node, inside)
        result, parameters = self._types.signature(node, inside)
        if own:
            self._record.extend(holder, own_type)
            for each in fields(own, "name"):
                inside.scope.declare(self._text(each), own_type)
        entry = Entry("method" if holder else "function", result, (), parameters, type_parameters)
        self._record.define(at, self._types.symbol(name, entry, at, node, receiver), entry, context)
        if body := field(node, "body"):
            self._walker.walk_parts(body, inside)

    def _type(self, node: Node, context: Context) -> None:
        at, written = field(node, "name"), field(node, "type")
        if not at or not written:
            return
        name = self._text(at)
        if context.owner:
            name = qualified(self._record.unnamed(context), name)
            context.scope.declare(self._text(at), chains.defined(name), is_definition=True)
        inside, spelled = context.inside(name), list[str]()
        entry = Entry("class", variables=self._types.variables(node, inside))
        if keyword := COMPOSITES.get(written.type):
            entry = entry._replace(bases=self._types.members(written, name, inside), modifiers=(keyword,))
            spelled = [self._text(field(it, "type") or it) for it in members_of(written) if not field(it, "name")]
        elif node.type == "type_alias":
            entry = entry._replace(gives=self._walker.walk(written, inside), modifiers=("type", ALIAS))
        else:
            entry = entry._replace(bases=(self._walker.walk(written, inside),), modifiers=("type",))
        symbol = self._types.symbol(name, entry, at, node)
        self._record.define(at, symbol._replace(bases=tuple(spelled)), entry, context)

    def _constants(self, node: Node, context: Context) -> None:
        """One without a value repeats the type of the one before."""
        repeated = chains.UNKNOWN
        for spec in parts(node):
            repeated = self._variables(spec, context, repeated, ("const",))

    def _variables(self, node: Node, context: Context, repeated: Chain, modifiers: tuple[str, ...]) -> Chain:
        names, written, given = fields(node, "name"), field(node, "type"), parts(field(node, "value"))
        inside = context if context.owner or not names else context.inside(self._text(names[0]))
        declared = self._walker.walk(written, inside)
        values = unpacked([self._walker.walk(each, inside) for each in given] or [repeated], len(names))
        for position, (at, value) in enumerate(zip(names, values, strict=True)):
            entry = Entry("variable", declared if written else value, modifiers=modifiers)
            if context.owner:
                context.scope.declare(self._text(at), entry.gives)
            elif self._text(at) != "_":
                spelled = self._record.syntax.excerpt(given[position]) if position < len(given) else None
                symbol = self._types.symbol(self._text(at), entry, at, node)._replace(value=spelled)
                self._record.define(at, symbol, entry, context)
        return declared if written or not values else values[0]
