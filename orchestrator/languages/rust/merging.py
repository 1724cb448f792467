"""Rust's definitions."""

import tree_sitter_rust
from tree_sitter import Node

from orchestrator.changes.merging.grammar import Grammar, Members, parse_with, text_of

_LISTS = ("use_list", "enum_variant_list", "field_declaration_list")


class RustGrammar(Grammar):
    suffixes = (".rs",)
    decorators = ("attribute_item",)

    def parse(self, source: bytes) -> Node | None:
        return parse_with(tree_sitter_rust.language(), source)

    def members(self, node: Node) -> tuple[Members, list[Node]] | None:
        if node.type == "source_file":
            return Members.LINES, node.children
        if node.type == "declaration_list":
            return Members.LINES, node.children[1:-1]
        return (Members.COMMAS, node.children[1:-1]) if node.type in _LISTS else None

    def is_function_body(self, node: Node) -> bool:
        return node.type in ("block", "token_tree")

    def names(self, node: Node) -> list[str]:
        if node.type == "impl_item":
            trait, holder = (text_of(node.child_by_field_name(field)) for field in ("trait", "type"))
            return [f"impl {trait} for {holder}" if trait else f"impl {holder}"]
        name = text_of(node.child_by_field_name("name"))
        return [name] if name not in ("", "_") and self.imported_from(node) is None else []

    def imported_from(self, node: Node) -> str | None:
        """A `use` with a list is known by the path before it, so that both sides may add to the list."""
        if node.type == "use_declaration":
            return text_of(node).partition("{")[0].removesuffix(";")
        return text_of(node) if node.parent and node.parent.type == "use_list" else None


MERGING = RustGrammar()
