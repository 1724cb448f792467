"""Rust's definitions."""

import tree_sitter_rust
from tree_sitter import Node

from orchestrator.changes.merging.grammar import TabledGrammar, text_of


class RustGrammar(TabledGrammar):
    suffixes = (".rs",)
    language = tree_sitter_rust.language()
    decorators = ("attribute_item",)
    line_lists = ("declaration_list",)
    comma_lists = ("use_list", "enum_variant_list", "field_declaration_list")
    function_bodies = ("block", "token_tree")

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
