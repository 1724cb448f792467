"""Go's definitions."""

import tree_sitter_go
from tree_sitter import Node

from orchestrator.changes.merging.grammar import Members, TabledGrammar, text_of

_DECLARATIONS = ("const_declaration", "type_declaration", "var_declaration", "import_declaration")


class GoGrammar(TabledGrammar):
    suffixes = (".go",)
    language = tree_sitter_go.language()
    line_lists = ("import_spec_list", "var_spec_list", "field_declaration_list")
    comma_lists = ("literal_value",)
    function_bodies = ("block",)

    def members(self, node: Node) -> tuple[Members, list[Node]] | None:
        # A constant's value may be its place in the list.
        is_block = node.type in _DECLARATIONS and node.children[1].type == "(" and "iota" not in text_of(node)
        if node.type == "interface_type" or is_block:
            return Members.LINES, node.children[2:-1]
        return super().members(node)

    def names(self, node: Node) -> list[str]:
        if node.type in _DECLARATIONS or node.type == "var_spec_list":
            # A block is known by what it declares first.
            return [name for child in node.named_children for name in self.names(child)][:1]
        if node.type == "keyed_element":
            return [text_of(node.children[0])]
        names = [text_of(name) for name in node.children_by_field_name("name") if name.is_named]
        if receiver := node.child_by_field_name("receiver"):
            holder = text_of(receiver).strip("()").partition("[")[0].replace("*", " ").split()[-1:]
            return [".".join([*holder, *names])]
        return [name for name in names if name not in ("_", ".", "init")]

    def imported_from(self, node: Node) -> str | None:
        if node.type == "import_declaration":
            return self.imported_from(node.children[1]) or "the imports"
        return text_of(node.child_by_field_name("path")) if node.type == "import_spec" else None


MERGING = GoGrammar()
