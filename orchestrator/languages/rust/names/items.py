"""Reads a file: its items, and through the other parts all that is in them."""

import re
from functools import partial
from typing import Any, NamedTuple

from tree_sitter import Node

from orchestrator.index.records import Parameter, SymbolKind
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.record import Record
from orchestrator.index.resolution.scopes import Context, Scope
from orchestrator.index.resolution.surfaces import ALIAS, EXTENSIONS, Entry, qualified
from orchestrator.index.resolution.syntax import Syntax, field, fields, first_part, is_comment, parts
from orchestrator.index.resolution.walker import Walker
from orchestrator.languages.rust.names import steps
from orchestrator.languages.rust.names.documentation import Documentation
from orchestrator.languages.rust.names.expressions import Expressions
from orchestrator.languages.rust.names.fragments import GRAMMAR
from orchestrator.languages.rust.names.imports import Imports
from orchestrator.languages.rust.names.macros import Macros
from orchestrator.languages.rust.names.patterns import Patterns
from orchestrator.languages.rust.names.types import Types, last_name

_KEYWORDS = {"struct_item": "struct", "union_item": "struct", "enum_item": "enum", "trait_item": "interface"}


def read(data: bytes) -> Record:
    items = Items(data)
    items.read_file()
    return items.record


def read_markdown(data: bytes) -> Record:
    """The examples of a page that a crate includes as documentation."""
    items = Items(data)
    items.documentation.read_examples(items.record.syntax.source)
    return items.record


class Parent(NamedTuple):
    """The module, type, trait or `impl` that an item is in."""

    name: str = ""
    is_public: bool = True
    members_are_public: bool = False
    own_type: Chain | None = None
    variables: tuple[str, ...] = ()
    is_impl: bool = False
    trait: Chain | None = None


class Item(NamedTuple):
    node: Node
    name: str
    """Qualified."""
    leading: list[Node]
    """Its attributes and comments."""
    marks: tuple[str, ...]
    """Its attributes and its visibility."""
    parent: Parent

    @property
    def is_public(self) -> bool:
        return self.parent.is_public and (self.parent.members_are_public or "pub" in self.marks)


class Items:
    def __init__(self, data: bytes) -> None:
        self.walker = Walker(Syntax(data, GRAMMAR))
        self.record, self.walk, self.text = self.walker.record, self.walker.walk, self.walker.syntax.of
        self.types = Types(self.walker)
        self.patterns, self.imports = Patterns(self.types), Imports(self.types)
        self.macros, self.documentation = Macros(self.types), Documentation(self.types, self._list)
        Expressions(self.types, self.patterns)
        self._readers = {
            **dict.fromkeys(_KEYWORDS, self._type),
            **dict.fromkeys(("function_item", "function_signature_item"), self._function),
            **dict.fromkeys(("const_item", "static_item", "field_declaration"), self._value),
            **dict.fromkeys(("type_item", "associated_type"), self._alias),
            **dict.fromkeys(("use_declaration", "extern_crate_declaration", "mod_item"), self._module_or_import),
            **dict.fromkeys(("impl_item", "foreign_mod_item"), self._impl),
            "enum_variant": self._variant,
            "macro_definition": self._macro,
        }
        self.walker.visits |= {
            "block": self._block,
            "ERROR": self._list,
            "inner_attribute_item": lambda node, context: None,
        }

    def read_file(self) -> None:
        self._list(self.walker.syntax.root, Context(Scope()))
        self._extend_aliased()

    def _extend_aliased(self) -> None:
        """An `impl` is found by the name of its type, which this file may know by another."""
        entries = self.record.entries
        for name in [name for name in entries if name.startswith(f"{EXTENSIONS}.")]:
            for extension in [*entries[name]]:
                for alias in entries.get(extension.holder, ()):
                    *_, (_, original, _) = (step for step in alias.gives if step[0] != chains.APPLY)
                    if original and extension not in entries[qualified(EXTENSIONS, original)]:
                        entries[qualified(EXTENSIONS, original)].append(extension)

    def _block(self, node: Node, context: Context) -> Chain:
        """One with items is a module without a name, which also sees what is around it."""
        inner = context.block()
        if any(child.type in self._readers for child in node.named_children):
            inner = inner._replace(holder=self.record.unnamed(context))
            self.record.alias(steps.OUTER, chains.scope(context.holder), inner)
        return self._list(node, inner, Parent(inner.holder, is_public=False), has_statements=True)

    def _list(
        self, node: Node | None, context: Context, parent: Parent | None = None, *, has_statements: bool = False
    ) -> Chain:
        """Gives the value of the last statement."""
        parent, result = parent or Parent(context.holder), chains.UNKNOWN
        leading: list[Node] = []
        children = node.named_children if node else []
        self.documentation.read([child for child in children if is_comment(child) and field(child, "inner")], context)
        for child in children:
            if child.type == "attribute_item" or is_comment(child):
                leading += [] if field(child, "inner") else [child]
                continue
            call = first_part(child) if child.type == "expression_statement" else child
            if reader := self._readers.get(child.type):
                item = self._item(child, leading, parent)
                inner = context.inside(item.name if field(child, "name") else context.owner)
                reader(item, inner)
                self._annotations(item, inner)
            elif call and call.type == "macro_invocation" and not (has_statements or self.documentation.is_in_example):
                self.documentation.read(leading, context)
                define = partial(self._list, parent=parent)
                self.macros.among_items(call, context, define)
                if parent.own_type:
                    self.macros.expand(call, context, define)
            elif child.is_error:
                self._list(child, context, parent)
            elif node and node.is_error and child.type.endswith("identifier") and not child.children:
                self.types.segment(chains.UNKNOWN, child, context, chains.ANY, "reference")
            else:
                result = self.walk(child, context)
            leading = []
        return result

    def _item(self, node: Node, leading: list[Node], parent: Parent) -> Item:
        marks = [first_part(each) for each in leading if each.type == "attribute_item"]
        marks += [child for child in node.named_children if child.type == "visibility_modifier"]
        short = self._written(field(node, "name"))
        name = qualified(parent.name, short) if short else parent.name
        return Item(node, name, leading, tuple(" ".join(self.text(mark).split()) for mark in marks if mark), parent)

    def _annotations(self, item: Item, context: Context) -> None:
        if item.leading:
            own = chains.defined(item.name, chains.FIELD if item.node.type == "enum_variant" else chains.TYPE)
            holder = chains.extended(own, steps.MATCH, "", (chains.UNKNOWN,))
            for node in item.leading:
                if node.type == "attribute_item":
                    self.macros.attribute(node, context, holder)
            self.documentation.read(item.leading, context)

    def _define(self, item: Item, context: Context, entry: Entry, *keywords: str, **details: Any) -> None:
        node, name, parent = item.node, field(item.node, "name"), item.parent
        if not name or name.type == "metavariable" or self.text(name) == "_":
            return
        if parent.trait and self.documentation.is_in_example:
            # The index does not know this definition, so it must be renamed as a use of the trait's.
            self.walker.member(parent.trait, name, context, chains.ANY, "reference")
            return
        if details.get("parameters") and details["parameters"][0].name == "self" and not parent.own_type:
            # A macro writes this method into some `impl`.
            self.walker.member(chains.UNKNOWN, name, context, chains.METHOD, "reference")
            return
        visible = [mark for mark in item.marks if mark.startswith(("pub", "cfg(", "macro_"))]
        entry = entry._replace(modifiers=(*entry.modifiers, *keywords, *visible))
        if parent.is_impl and parent.own_type:
            entry = entry._replace(
                bases=(parent.trait,) if parent.trait else (),
                parameters=(parent.own_type, *entry.parameters),
                modifiers=(*entry.modifiers, steps.IN_IMPL),
            )
        if parent.is_impl or entry.kind == "attribute":
            entry = entry._replace(variables=(*entry.variables, *parent.variables))
        attributes = [each for each in item.leading if each.type == "attribute_item"]
        summaries = (self.text(each).strip("/*! \t\r\n") for each in item.leading if is_comment(each))
        symbol = self.record.symbol(item.name, entry, name, node)._replace(
            start_line=(attributes[0] if attributes else node).start_point[0] + 1,
            public=item.is_public or "macro_export" in item.marks,
            decorators=(*item.marks, *keywords),
            summary=next(filter(None, summaries), "").partition("\n")[0].strip()[:200],
            returns=self._written(field(node, "return_type", "type")),
            bases=tuple(map(self.text, parts(field(node, "bounds")))),
            **details,
        )
        self.record.define(name, symbol, entry, context)

    def _written(self, node: Node | None) -> str | None:
        return " ".join(self.text(node).split()) if node else None

    def _function(self, item: Item, context: Context) -> None:
        node, parent = item.node, item.parent
        variables = self.types.generics(node, context)
        parameters, types = [], []
        for each in parts(field(node, "parameters")):
            pattern, written = field(each, "pattern"), field(each, "type")
            if each.type == "self_parameter":
                context.scope.declare("self", context.scope.chain_of(chains.SELF), chains.VALUE)
                parameters.append(Parameter("self", "positional_only", annotation=self._written(each)))
            elif each.type != "attribute_item":
                chain = self.walk(written or each, context)
                self.patterns.bind(pattern, chain, context)
                parameters.append(
                    Parameter(self._written(pattern) or "_", "positional_only", None, self._written(written))
                )
                types += [] if parameters[-1].name == "self" else [chain]
        kind: SymbolKind = "method" if parent.own_type else "function"
        keywords = ["static"] if parent.own_type and len(types) == len(parameters) else []
        keywords += ["abstract"] if parent.own_type and not field(node, "body") else []
        entry = Entry(kind, self.walk(field(node, "return_type"), context), (), tuple(types), variables)
        is_async = any(it.type == "function_modifiers" and "async" in self.text(it) for it in node.named_children)
        self._define(item, context, entry, *keywords, parameters=tuple(parameters), is_async=is_async)
        self.walk(field(node, "body"), context)

    def _value(self, item: Item, context: Context) -> None:
        is_field, value = item.node.type == "field_declaration", field(item.node, "value")
        entry = Entry("attribute" if is_field else "variable", self.walk(field(item.node, "type"), context))
        keywords = ["abstract"] if item.parent.own_type and not (is_field or value) else []
        self._define(item, context, entry, *keywords, value=self.record.syntax.excerpt(value) if value else None)
        self.walk(value, context)

    def _alias(self, item: Item, context: Context) -> None:
        variables, written = self.types.generics(item.node, context), field(item.node, "type")
        bounds = tuple(self.types.bounds(field(item.node, "bounds"), context))
        modifiers = (ALIAS,) if written else (steps.ASSOCIATED,)
        entry = Entry("class", self.walk(written, context), bounds, variables=variables, modifiers=modifiers)
        self._define(item, context, entry, "type", *([] if written else ["abstract"]))

    def _type(self, item: Item, context: Context) -> None:
        node, keyword, body = item.node, _KEYWORDS[item.node.type], field(item.node, "body")
        names = [field(each, "name") for each in parts(field(node, "type_parameters"))]
        generics = [chains.variable(self.text(name)) for name in names if name and name.type != "lifetime"]
        own = chains.applied(chains.defined(item.name), *generics)
        context.scope.declare(chains.SELF, chains.variable(chains.SELF, own) if keyword == "interface" else own)
        variables = self.types.generics(node, context)
        bases = tuple(self.types.bounds(field(node, "bounds"), context, "inherit"))
        is_callable = not body or body.type == "ordered_field_declaration_list"
        parameters = self._members(
            item, context, Parent(item.name, item.is_public, keyword != "struct", own, variables)
        )
        entry = Entry("class", own, bases, parameters, variables, (steps.CONSTRUCTOR,) if is_callable else ())
        self._define(item, context, entry, keyword)

    def _variant(self, item: Item, context: Context) -> None:
        parameters = self._members(item, context, item.parent._replace(name=item.name))
        entry = Entry("attribute", item.parent.own_type or chains.UNKNOWN, (), parameters, (), (steps.VARIANT,))
        self._define(item, context, entry)
        self.walk(field(item.node, "value"), context)

    def _members(self, item: Item, context: Context, parent: Parent) -> tuple[Chain, ...]:
        """Gives the types of the fields that have only a number."""
        body = field(item.node, "body")
        if not body or body.type != "ordered_field_declaration_list":
            self._list(body, context, parent)
            return ()
        types = tuple(self.walk(each, context) for each in fields(body, "type"))
        for position, chain in enumerate(types):
            self.record.entries[f"{item.name}.{position}"].append(Entry("attribute", chain, variables=parent.variables))
        return types

    def _impl(self, item: Item, context: Context) -> None:
        node, written, body = item.node, field(item.node, "type"), field(item.node, "body")
        if not written:
            self._list(body, context, item.parent)
            return
        name = last_name(written)
        unnamed = {"array_type": steps.SLICE, "tuple_type": steps.TUPLE}.get((field(written, "type") or written).type)
        short = self.text(name) if name else unnamed
        holder = qualified(item.parent.name, short) if short else self.record.unnamed(context)
        context = context._replace(owner=holder)
        variables = self.types.generics(node, context)
        own = self.walk(written, context)
        context.scope.declare(chains.SELF, own)
        trait = self.types.path(field(node, "trait"), context, chains.TYPE, "inherit") if field(node, "trait") else None
        self.record.extend(holder, own, (self._with_types(trait, body, context),) if trait else ())
        trait_name = self._written(last_name(field(node, "trait")))
        # `impl<T: Trait> Trait for &T` gives the trait to no further type.
        if trait_name and trait_name not in re.findall(r"\w+", self._written(field(node, "type_parameters")) or ""):
            self.record.entries[qualified(steps.IMPLEMENTORS, trait_name)].append(Entry("extension", own))
        self._list(body, context, Parent(holder, item.parent.is_public, bool(trait), own, variables, True, trait))

    def _with_types(self, trait: Chain, body: Node | None, context: Context) -> Chain:
        """The trait, with the `impl`'s associated types as further arguments. `Self::Item` is then the trait's."""
        generic, arguments = (trait[:-1], trait[-1][2]) if trait[-1][0] == chains.APPLY else (trait, ())
        first_token, types = len(self.record.tokens), []
        for each in parts(body):
            if each.type == "type_item" and (name := self._written(field(each, "name"))):
                types.append(chains.outside(steps.BINDING + name, self.walk(field(each, "type"), context)))
                holder = chains.variable(chains.SELF, chains.applied(generic, *arguments, types[-1]))
                context.scope.declare(f"Self::{name}", holder)
        del self.record.tokens[first_token:]  # They are read again, as members.
        return chains.applied(generic, *arguments, *types)

    def _module_or_import(self, item: Item, context: Context) -> None:
        if body := field(item.node, "body"):
            self._define(item, context, Entry("class"), steps.MODULE)
            self._list(body, Context(Scope(), item.name, item.name), Parent(item.name, item.is_public))
        else:
            self.imports.read(item.node, context._replace(owner=item.parent.name), item.marks)

    def _macro(self, item: Item, context: Context) -> None:
        self._define(item, context, Entry("function"), steps.MACRO)
        self.macros.definition(item.node, context)
