"""What a file, a block or a type holds: items with their attributes and comments, macro calls and statements."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.surfaces import qualified
from orchestrator.index.resolution.syntax import field, first_part, is_comment
from orchestrator.languages.rust.names import steps
from orchestrator.languages.rust.names.documentation import Documentation
from orchestrator.languages.rust.names.macros import Macros
from orchestrator.languages.rust.names.types import Types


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


class Lists:
    def __init__(self, types: Types) -> None:
        self.types, self.macros, self.documentation = types, Macros(types), Documentation(types, self.read)
        self.readers: dict[str, Callable[[Item, Context], None]] = {}
        """By the kind of item. Other parts add to it."""
        types.walker.visits |= {"block": self._block, "ERROR": self.read, "inner_attribute_item": lambda *_: None}

    def read(
        self, node: Node | None, context: Context, parent: Parent | None = None, *, has_statements: bool = False
    ) -> Chain:
        """Gives the value of the last statement."""
        if not node:
            return chains.UNKNOWN
        parent, result, leading = parent or Parent(context.holder), chains.UNKNOWN, list[Node]()
        inner_comments = [child for child in node.named_children if is_comment(child) and field(child, "inner")]
        self.documentation.read(inner_comments, context)
        for child in node.named_children:
            if child.type == "attribute_item" or is_comment(child):
                if not field(child, "inner"):
                    leading.append(child)
                continue
            call = first_part(child) if child.type == "expression_statement" else child
            if child.type in self.readers:
                self._item(child, leading, parent, context)
            elif call and call.type == "macro_invocation" and not (has_statements or self.documentation.is_in_example):
                self._macro_call(call, leading, parent, context)
            elif child.is_error:
                self.read(child, context, parent)
            elif node.is_error and child.type.endswith("identifier") and not child.children:
                self.types.segment(chains.UNKNOWN, child, context, chains.ANY, "reference")
            else:
                result = self.types.walker.walk(child, context)
            leading = []
        return result

    def _block(self, node: Node, context: Context) -> Chain:
        """One with items is a module without a name, which also sees what is around it."""
        inner, record = context.block(), self.types.record
        if any(child.type in self.readers for child in node.named_children):
            inner = inner._replace(holder=record.unnamed(context))
            record.alias(steps.OUTER, chains.scope(context.holder), inner)
        return self.read(node, inner, Parent(inner.holder, is_public=False), has_statements=True)

    def _item(self, node: Node, leading: list[Node], parent: Parent, context: Context) -> None:
        attributes = [each for each in leading if each.type == "attribute_item"]
        marks = [*map(first_part, attributes), *(it for it in node.named_children if it.type == "visibility_modifier")]
        short = self.types.written(field(node, "name"))
        name = qualified(parent.name, short) if short else parent.name
        inner = context.inside(name if field(node, "name") else context.owner)
        item = Item(node, name, leading, tuple(filter(None, map(self.types.written, marks))), parent)
        self.readers[node.type](item, inner)
        for attribute in attributes:
            own = chains.defined(name, chains.FIELD if node.type == "enum_variant" else chains.TYPE)
            self.macros.attribute(attribute, inner, chains.extended(own, steps.MATCH, "", (chains.UNKNOWN,)))
        self.documentation.read(leading, inner)

    def _macro_call(self, call: Node, leading: list[Node], parent: Parent, context: Context) -> None:
        self.documentation.read(leading, context)
        define = partial(self.read, parent=parent)
        self.macros.among_items(call, context, define)
        if parent.own_type:
            self.macros.expand(call, context, define)
