"""Functions, types, fields, constants, modules and macros."""

from typing import Any

from tree_sitter import Node

from orchestrator.index.records import Parameter, SymbolKind
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.scopes import Context, Scope
from orchestrator.index.resolution.surfaces import ALIAS, Entry
from orchestrator.index.resolution.syntax import field, fields, is_comment, line_of, parts
from orchestrator.languages.rust.names import steps
from orchestrator.languages.rust.names.imports import Imports
from orchestrator.languages.rust.names.lists import Item, Lists, Parent
from orchestrator.languages.rust.names.patterns import Patterns

_KEYWORDS = {"struct_item": "struct", "union_item": "struct", "enum_item": "enum", "trait_item": "interface"}


class Items:
    def __init__(self, lists: Lists, patterns: Patterns) -> None:
        self.lists, self.patterns, self.types, self.imports = lists, patterns, lists.types, Imports(lists.types)
        self.walker, self.record, self.text = self.types.walker, self.types.record, self.types.text
        self.walk = self.walker.walk
        lists.readers |= {
            **dict.fromkeys(_KEYWORDS, self._type),
            **dict.fromkeys(("function_item", "function_signature_item"), self._function),
            **dict.fromkeys(("const_item", "static_item", "field_declaration"), self._value),
            **dict.fromkeys(("type_item", "associated_type"), self._alias),
            **dict.fromkeys(("use_declaration", "extern_crate_declaration", "mod_item"), self._module_or_import),
            "enum_variant": self._variant,
            "macro_definition": self._macro,
        }

    def _define(self, item: Item, context: Context, entry: Entry, *keywords: str, **details: Any) -> None:
        node, name, parent = item.node, field(item.node, "name"), item.parent
        if not name or name.type == "metavariable" or self.text(name) == "_":
            return
        if parent.trait and self.lists.documentation.is_in_example:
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
            start_line=line_of(attributes[0] if attributes else node),
            public=item.is_public or "macro_export" in item.marks,
            decorators=(*item.marks, *keywords),
            summary=next(filter(None, summaries), "").partition("\n")[0].strip()[:200],
            returns=self.types.written(field(node, "return_type", "type")),
            bases=tuple(map(self.text, parts(field(node, "bounds")))),
            **details,
        )
        self.record.define(name, symbol, entry, context)

    def _function(self, item: Item, context: Context) -> None:
        node, parent = item.node, item.parent
        variables = self.types.generics(node, context)
        parameters, types = self._parameters(field(node, "parameters"), context)
        keywords = []
        if parent.own_type and len(types) == len(parameters):
            keywords.append("static")
        if parent.own_type and not field(node, "body"):
            keywords.append("abstract")
        kind: SymbolKind = "method" if parent.own_type else "function"
        entry = Entry(kind, self.walk(field(node, "return_type"), context), (), tuple(types), variables)
        if "proc_macro" in item.marks:
            entry = entry._replace(modifiers=(steps.MACRO, "macro_export"))
        is_async = any(it.type == "function_modifiers" and "async" in self.text(it) for it in node.named_children)
        self._define(item, context, entry, *keywords, parameters=tuple(parameters), is_async=is_async)
        self.walk(field(node, "body"), context)

    def _parameters(self, listed: Node | None, context: Context) -> tuple[list[Parameter], list[Chain]]:
        """Declares them. The types leave out that of `self`."""
        parameters, types = [], []
        for each in parts(listed):
            if each.type == "self_parameter":
                context.scope.declare("self", context.scope.chain_of(chains.SELF), chains.VALUE)
                parameters.append(Parameter("self", "positional_only", annotation=self.types.written(each)))
            elif each.type != "attribute_item":
                pattern, written = field(each, "pattern"), field(each, "type")
                name, chain = self.types.written(pattern) or "_", self.walk(written or each, context)
                self.patterns.bind(pattern, chain, context)
                parameters.append(Parameter(name, "positional_only", annotation=self.types.written(written)))
                if name != "self":
                    types.append(chain)
        return parameters, types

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
        parent = Parent(item.name, item.is_public, keyword != "struct", own, variables)
        parameters = self._members(item, context, parent)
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
            self.lists.read(body, context, parent)
            return ()
        types = tuple(self.walk(each, context) for each in fields(body, "type"))
        for position, chain in enumerate(types):
            self.record.entries[f"{item.name}.{position}"].append(Entry("attribute", chain, variables=parent.variables))
        return types

    def _module_or_import(self, item: Item, context: Context) -> None:
        if body := field(item.node, "body"):
            self._define(item, context, Entry("class"), steps.MODULE)
            self.lists.read(body, Context(Scope(), item.name, item.name), Parent(item.name, item.is_public))
        else:
            self.imports.read(item.node, context._replace(owner=item.parent.name), item.marks)

    def _macro(self, item: Item, context: Context) -> None:
        self._define(item, context, Entry("function"), steps.MACRO)
        self.lists.macros.definition(item.node, context)
