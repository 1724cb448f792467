"""Java's definitions."""

import tree_sitter_java
from tree_sitter import Node

from orchestrator.changes.merging.grammar import Members, TabledGrammar, text_of


class JavaGrammar(TabledGrammar):
    suffixes = (".java",)
    language = tree_sitter_java.language()
    line_lists = ("class_body", "interface_body", "annotation_type_body")
    comma_lists = ("array_initializer",)
    function_bodies = ("block", "constructor_body")

    def members(self, node: Node) -> tuple[Members, list[Node]] | None:
        if node.type == "enum_body":
            return Members.COMMAS, [child for child in node.children[1:-1] if child.type != "enum_body_declarations"]
        return super().members(node)

    def names(self, node: Node) -> list[str]:
        """Overloads are told apart by the types of their parameters."""
        declared = [each.child_by_field_name("name") for each in [node, *node.children_by_field_name("declarator")]]
        names = [text_of(name) for name in declared if name]
        parameters = node.child_by_field_name("parameters")
        if parameters and node.type != "record_declaration":
            types = (text_of(each.child_by_field_name("type") or each) for each in parameters.named_children)
            return [f"{names[0]}({', '.join(types)})"]
        return names

    def imported_from(self, node: Node) -> str | None:
        return text_of(node).removesuffix(";") if node.type == "import_declaration" else None


MERGING = JavaGrammar()
