"""`use`, `extern crate` and `mod name;`."""

import re

from tree_sitter import Node

from orchestrator.index.records import UseKind
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.surfaces import EXPORTED, WILDCARD, Entry, qualified
from orchestrator.index.resolution.syntax import field, first_part, parts
from orchestrator.languages.rust.names import steps
from orchestrator.languages.rust.names.types import Types

_PATH_ATTRIBUTE = re.compile(r'(?:^|^cfg_attr\(.*,\s*)path\s*=\s*"([^"]*)"')


class Imports:
    def __init__(self, types: Types) -> None:
        self.types, self.record, self.text = types, types.record, types.text

    def read(self, node: Node, context: Context, marks: tuple[str, ...]) -> None:
        modifiers = tuple(mark for mark in marks if mark.startswith(("pub", "cfg(", "macro_use")))
        if "pub" in marks:
            modifiers += (EXPORTED,)
        if tree := field(node, "argument"):
            self._use(tree, None, context, modifiers)
        elif (name := field(node, "name")) and node.type == "mod_item":
            self._module(name, context, marks, modifiers)
        elif name:
            crate = chains.extended(chains.module(steps.EXTERN), chains.TYPE, self.text(name))
            self.record.alias(self.text(field(node, "alias") or name), crate, context, (*modifiers, steps.EXTERN))

    def _module(self, name: Node, context: Context, marks: tuple[str, ...], modifiers: tuple[str, ...]) -> None:
        full_name = qualified(context.holder, self.text(name))
        paths = tuple(found[1] for mark in marks if (found := _PATH_ATTRIBUTE.search(mark)))
        is_conventional = not any(mark.startswith("path") for mark in marks)
        entry = Entry("import", modifiers=(*paths, "") if is_conventional else paths, holder=full_name)
        self.record.entries[steps.MODULE_FILES].append(entry)
        self.record.alias(self.text(name), chains.module(full_name), context, modifiers)
        self.record.load(chains.module(full_name), "deferred", name, context)

    def _use(self, node: Node, prefix: Chain | None, context: Context, modifiers: tuple[str, ...]) -> None:
        if node.type in ("use_list", "scoped_use_list"):
            if start := field(node, "path"):
                prefix = self._path(start, prefix, context, chains.TYPE, "import")
            for part in parts(field(node, "list") or node):
                self._use(part, prefix, context, modifiers)
            return
        if node.type == "use_wildcard":
            start = first_part(node)
            chain = self._path(start, prefix, context, chains.TYPE, "import") if start else prefix or chains.UNKNOWN
            name = WILDCARD
        else:
            kind: UseKind = "export" if EXPORTED in modifiers else "import"
            chain = self._path(field(node, "path") if field(node, "alias") else node, prefix, context, chains.ANY, kind)
            name = self.text(alias) if (alias := field(node, "alias")) else chain[-1][1]
        self.record.alias(name, chain, context, modifiers)
        self.record.load(chain, "deferred", node, context)

    def _path(self, node: Node | None, prefix: Chain | None, context: Context, lookup: str, kind: UseKind) -> Chain:
        if not node:
            return chains.module(steps.GLOBAL)
        if node.type == "scoped_identifier" and (name := field(node, "name")):
            prefix, node = self._path(field(node, "path"), prefix, context, chains.TYPE, "import"), name
        if prefix and self.text(node) == "self":
            return prefix
        if prefix:
            return self.types.segment(prefix, node, context, lookup, kind)
        return self.types.path(node, context, lookup, kind)
