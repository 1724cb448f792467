"""`impl` blocks, which add members and traits to a type of any file."""

import re

from tree_sitter import Node

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.surfaces import EXTENSIONS, Entry, qualified
from orchestrator.index.resolution.syntax import field, parts
from orchestrator.languages.rust.names import steps
from orchestrator.languages.rust.names.lists import Item, Lists, Parent
from orchestrator.languages.rust.names.types import last_name


class Impls:
    def __init__(self, lists: Lists) -> None:
        self.lists, self.types, self.record, self.walk = lists, lists.types, lists.types.record, lists.types.walker.walk
        lists.readers |= dict.fromkeys(("impl_item", "foreign_mod_item"), self._impl)

    def extend_aliased(self) -> None:
        """An `impl` is found by the name of its type, which this file may know by another."""
        entries = self.record.entries
        for name in [name for name in entries if name.startswith(f"{EXTENSIONS}.")]:
            for extension in [*entries[name]]:
                for alias in entries.get(extension.holder, ()):
                    original = [last for operation, last, _ in alias.gives if operation != chains.APPLY][-1]
                    if original and extension not in entries[qualified(EXTENSIONS, original)]:
                        entries[qualified(EXTENSIONS, original)].append(extension)

    def _impl(self, item: Item, context: Context) -> None:
        node, written, body = item.node, field(item.node, "type"), field(item.node, "body")
        if not written:
            self.lists.read(body, context, item.parent)
            return
        name = last_name(written)
        unnamed = {"array_type": steps.SLICE, "tuple_type": steps.TUPLE}.get((field(written, "type") or written).type)
        short = self.types.text(name) if name else unnamed
        holder = qualified(item.parent.name, short) if short else self.record.unnamed(context)
        context = context._replace(owner=holder)
        variables = self.types.generics(node, context)
        own = self.walk(written, context)
        context.scope.declare(chains.SELF, own)
        trait = self.types.path(field(node, "trait"), context, chains.TYPE, "inherit") if field(node, "trait") else None
        self.record.extend(holder, own, (self._with_types(trait, body, context),) if trait else ())
        trait_name = self.types.written(last_name(field(node, "trait")))
        # `impl<T: Trait> Trait for &T` gives the trait to no further type.
        in_bounds = re.findall(r"\w+", self.types.written(field(node, "type_parameters")) or "")
        if trait_name and trait_name not in in_bounds:
            self.record.entries[qualified(steps.IMPLEMENTORS, trait_name)].append(Entry("extension", own))
        self.lists.read(body, context, Parent(holder, item.parent.is_public, bool(trait), own, variables, True, trait))

    def _with_types(self, trait: Chain, body: Node | None, context: Context) -> Chain:
        """The trait, with the `impl`'s associated types as further arguments. `Self::Item` is then the trait's."""
        generic, arguments = (trait[:-1], trait[-1][2]) if trait[-1][0] == chains.APPLY else (trait, ())
        first_token, types = len(self.record.tokens), []
        for each in parts(body):
            if each.type == "type_item" and (name := self.types.written(field(each, "name"))):
                types.append(chains.outside(steps.BINDING + name, self.walk(field(each, "type"), context)))
                holder = chains.variable(chains.SELF, chains.applied(generic, *arguments, types[-1]))
                context.scope.declare(f"Self::{name}", holder)
        del self.record.tokens[first_token:]  # They are read again, as members.
        return chains.applied(generic, *arguments, *types)
