"""Reads a file's package and imports, and what a module says of services."""

from tree_sitter import Node

from orchestrator.index.resolution import chains
from orchestrator.index.resolution.scopes import Context
from orchestrator.index.resolution.surfaces import WILDCARD
from orchestrator.index.resolution.syntax import field, has_keyword, of_type, parts
from orchestrator.languages.java.names import steps
from orchestrator.languages.java.names.types import Types


class Imports:
    def __init__(self, types: Types) -> None:
        self.types, self.walker, self.record, self.text = types, types.walker, types.record, types.text
        self.walker.visits |= {
            "package_declaration": self._package,
            "import_declaration": self._import,
            "module_declaration": self._module,
        }

    def _package(self, node: Node, context: Context) -> None:
        written = self.types.without_annotations(node, context)
        names = [self.text(name) for part in written for name in of_type(part, "identifier")]
        package = ".".join(names)
        for key in dict.fromkeys([steps.PACKAGE, steps.package_key(package), steps.package_key("".join(names[:1]))]):
            self.record.alias(key, chains.module(package), context)

    def _import(self, node: Node, context: Context) -> None:
        names, is_static = of_type(node, "identifier"), has_keyword(node, "static")
        if not names:
            return
        is_wildcard, chain = has_keyword(node, "asterisk"), chains.module("")
        for name in names:
            is_member = is_static and not is_wildcard and name == names[-1]
            chain = self.walker.member(chain, name, context, chains.ANY if is_member else chains.TYPE, "import")
        key = WILDCARD if is_wildcard else steps.import_key(self.text(names[-1]))
        self.record.alias(key, chain if is_wildcard else chain[:-1], context, ("static",) if is_static else ())
        self.record.imports_lombok |= self.text(names[0]) == "lombok"

    def _module(self, node: Node, context: Context) -> None:
        for directive in parts(field(node, "body")):
            if directive.type.startswith(("uses", "provides")):
                for name in parts(directive):
                    self.types.type(name, context)
