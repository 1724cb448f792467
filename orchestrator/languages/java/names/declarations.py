"""Reads classes and their members."""

from typing import Any

from tree_sitter import Node

from orchestrator.index.records import Parameter, ParameterKind
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.library import VARIADIC
from orchestrator.index.resolution.scopes import Context, Scope
from orchestrator.index.resolution.surfaces import Entry, qualified
from orchestrator.index.resolution.syntax import field, fields, is_comment, parts
from orchestrator.index.resolution.walker import Walker
from orchestrator.languages.java.names import steps
from orchestrator.languages.java.names.expressions import Expressions
from orchestrator.languages.java.names.record import JavaRecord
from orchestrator.languages.java.names.types import ANNOTATIONS, Types

_CLASSES = {
    "class_declaration": (),
    "interface_declaration": ("interface",),
    "annotation_type_declaration": ("interface", "annotation"),
    "enum_declaration": ("enum",),
    "record_declaration": ("record",),
}
_CONSTRUCTORS = ("constructor_declaration", "compact_constructor_declaration")
_METHODS = ("method_declaration", "annotation_type_element_declaration", *_CONSTRUCTORS)
_BASES = ("superclass", "super_interfaces", "extends_interfaces")
_INTERNAL_MODIFIERS = (VARIADIC, steps.GENERATED, steps.COMPONENT, "constructor")
_STATEMENT_LISTS = ("block", "constructor_body", "switch_block_statement_group")


class Declarations:
    def __init__(self, walker: Walker, record: JavaRecord, types: Types, expressions: Expressions) -> None:
        self.walker, self.record, self.types, self.expressions = walker, record, types, expressions
        self.text = walker.syntax.of
        self._public: set[str] = {""}
        self._variables: dict[str, dict[str, Chain]] = {}
        """The type parameters of each class."""
        self._components: dict[str, list[tuple[str, Chain]]] = {}
        expressions.anonymous_class = self._anonymous_class
        walker.visits |= dict.fromkeys(_CLASSES, self._class) | dict.fromkeys(_METHODS, self._method)
        walker.visits |= dict.fromkeys(("field_declaration", "constant_declaration"), self._fields)
        walker.visits |= dict.fromkeys(("block_comment", "line_comment"), self._comment)
        walker.visits["enum_constant"] = self._constant

    def _comment(self, node: Node, context: Context) -> None:
        """That of a class names its members as if it stood inside."""
        after = node.next_named_sibling
        name = field(after, "name") if after and after.type in _CLASSES else None
        holder = qualified(context.holder, self.text(name)) if name else context.holder
        self.record.comments.append((node, context._replace(holder=holder)))

    def _class(self, node: Node, outer: Context) -> None:
        at = field(node, "name") or node
        is_local = node.parent is not None and node.parent.type in _STATEMENT_LISTS
        name = qualified(self.record.unnamed(outer) if is_local else outer.holder, self.text(at))
        if is_local:
            outer.scope.declare(self.text(at), chains.defined(name), chains.TYPE, is_definition=True)
        header = outer.inside(name)
        variables = self._variables[name] = self.types.declare_variables(node, header)
        modifiers = self._modifiers(node, header, outer.holder) + _CLASSES[node.type]
        clauses = [part for part in parts(node) if part.type in _BASES]
        written = [base for it in clauses for base in parts(it if it.type == "superclass" else parts(it)[-1])]
        bases = [self.types.type(base, header, "inherit") for base in written]
        parent = bases[0] if field(node, "superclass") else chains.outside("Object")
        if "enum" in modifiers:
            parent = chains.outside("Enum", chains.defined(name))
            bases.append(parent)
        self.walker.walk(field(node, "permits"), header)
        if self.record.imports_lombok:
            modifiers += (steps.GENERATED,)
        entry = Entry("class", parent, tuple(bases), (), tuple(variables), modifiers)
        self._define(name, entry, at, node, header, bases=tuple(map(self.text, written)))
        context = Context(header.scope, name, name)
        for component in parts(field(node, "parameters")):
            self._component(component, context)
        self._body(field(node, "body"), parent, context)

    def _anonymous_class(self, body: Node, base: Chain, outer: Context) -> Chain:
        name, entry = self.record.unnamed(outer), Entry("class", base, (base,))
        self.record.entries[name].append(entry)
        self.record.symbols.append(self.record.symbol(name, entry, body, body)._replace(public=False))
        self._body(body, base, Context(Scope(outer.scope), name, name))
        return chains.defined(name)

    def _body(self, body: Node | None, parent: Chain, context: Context) -> None:
        this = chains.applied(chains.defined(context.holder), *self._variables.get(context.holder, {}).values())
        context.scope.declare("this", this, chains.FIELD)
        context.scope.declare("super", parent, chains.FIELD)
        self.expressions.class_scopes[context.holder] = context.scope
        self.walker.walk(body, context)

    def _component(self, node: Node, context: Context) -> None:
        at, written, chain = self.expressions.parameter(node, context)
        if at and written:
            name, modifiers = qualified(context.holder, self.text(at)), ("public", "final", steps.COMPONENT)
            entry = Entry("attribute", chain, modifiers=modifiers)
            self._define(name, entry, at, node, context, returns=self.text(written))
            self.record.entries[name].append(entry._replace(kind="method"))
            self._components.setdefault(context.holder, []).append((self.text(at), chain))

    def _constant(self, node: Node, outer: Context) -> None:
        at, enum = field(node, "name") or node, chains.defined(outer.holder)
        context = outer.inside(qualified(outer.holder, self.text(at)))
        modifiers = (*self._modifiers(node, context, outer.holder), "public", "static", "final")
        self._define(context.owner, Entry("attribute", enum, modifiers=modifiers), at, node, context)
        self.expressions.call(enum, steps.CONSTRUCTOR, at, node, context)
        if body := field(node, "body"):
            self._anonymous_class(body, enum, context)

    def _fields(self, node: Node, outer: Context) -> None:
        written = field(node, "type") or node
        for declarator in fields(node, "declarator"):
            at, value = field(declarator, "name") or declarator, field(declarator, "value")
            context = outer.inside(qualified(outer.holder, self.text(at)))
            chain = self.types.with_dimensions(self.types.type(field(node, "type"), context), declarator, context)
            modifiers = self._modifiers(node, context, outer.holder)
            if node.type == "constant_declaration":
                modifiers += ("static", "final")
            entry = Entry("attribute", chain, modifiers=modifiers)
            start = self.record.syntax.excerpt(value) if value else None
            self._define(context.owner, entry, at, node, context, returns=self.text(written), value=start)
            self.expressions.value(value, context, chain)

    def _method(self, node: Node, outer: Context) -> None:
        at, written, is_constructor = field(node, "name") or node, field(node, "type"), node.type in _CONSTRUCTORS
        context = outer.inside(qualified(outer.holder, steps.CONSTRUCTOR if is_constructor else self.text(at)))
        variables = self.types.declare_variables(node, context)
        modifiers = self._modifiers(node, context, outer.holder)
        if not field(node, "body") and "native" not in modifiers:
            modifiers += ("abstract",)
        gives = self.types.with_dimensions(self.types.type(written, context), node, context)
        parameters = self._parameters(node, context)
        if is_constructor:
            of_class = self._variables.get(outer.holder, {})
            gives, variables = chains.applied(chains.defined(outer.holder), *of_class.values()), variables | of_class
            modifiers += ("constructor",)
            self.record.follow(at, chains.defined(outer.holder), context)
        if any(it.kind == "var_positional" for it in parameters):
            modifiers += (VARIADIC,)
        entry = Entry("method", gives, (), tuple(parameters.values()), tuple(variables), modifiers)
        receiver = [] if "static" in modifiers else [Parameter("this", "positional_only")]
        returns = self.text(written) if written else None
        self._define(context.owner, entry, at, node, context, parameters=(*receiver, *parameters), returns=returns)
        context.scope.declare("return", gives, chains.FIELD)
        for part in [*(it for it in parts(node) if it.type == "throws"), field(node, "body", "value")]:
            self.walker.walk(part, context)

    def _parameters(self, method: Node, context: Context) -> dict[Parameter, Chain]:
        is_compact = method.type == "compact_constructor_declaration"
        header = method.parent.parent if is_compact and method.parent else method
        parameters, names = {}, []
        for node in parts(field(header or method, "parameters")):
            at, written, chain = self.expressions.parameter(node, context)
            if at and written:
                brackets = "".join(map(self.text, node.children_by_field_name("dimensions")))
                kind: ParameterKind = "var_positional" if node.type == "spread_parameter" else "positional_only"
                parameters[Parameter(self.text(at), kind, annotation=self.text(written) + brackets)] = chain
                context.scope.declare(self.text(at), chain, chains.FIELD)
                names.append(at)
        # The parameters of a record's canonical constructor must be named like its components.
        signature = [(parameter.name, chain) for parameter, chain in parameters.items()]
        if method.type in _CONSTRUCTORS and signature == self._components.get(context.holder):
            for at in names:
                component = chains.defined(qualified(context.holder, self.text(at)), chains.FIELD)
                context.scope.declare(self.text(at), component, steps.COMPONENT)
                self.record.follow(at, component, context)
        return parameters

    def _modifiers(self, node: Node, context: Context, holder: str) -> tuple[str, ...]:
        """Keywords and the names of annotations, which are read on the way."""
        found = []
        for written in (child for child in node.children if child.type == "modifiers"):
            self.walker.walk(written, context)
            for child in (it for it in written.children if not is_comment(it)):
                name = field(child, "name") if child.type in ANNOTATIONS else None
                found.append(self.text(name or child).rpartition(".")[2])
        is_in_interface = any("interface" in entry.modifiers for entry in self.record.entries.get(holder, ()))
        return (*found, "public") if is_in_interface and "private" not in found else tuple(found)

    def _define(self, name: str, entry: Entry, at: Node, whole: Node, context: Context, **details: Any) -> None:
        is_public = name.rpartition(".")[0] in self._public and not {"public", "protected"}.isdisjoint(entry.modifiers)
        if is_public and entry.kind == "class":
            self._public.add(name)
        decorators = tuple(it for it in dict.fromkeys(entry.modifiers) if it not in _INTERNAL_MODIFIERS)
        symbol = self.record.symbol(name, entry, at, whole)._replace(public=is_public, decorators=decorators, **details)
        self.record.define(at, symbol, entry, context)
