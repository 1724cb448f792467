"""Java's definitions."""

import tree_sitter_java
from tree_sitter import Node

from orchestrator.changes.merging.grammar import Grammar, Members, parse_with, text_of

_BODIES = ("class_body", "interface_body", "annotation_type_body")


class JavaGrammar(Grammar):
    suffixes = (".java",)

    def parse(self, source: bytes) -> Node | None:
        return parse_with(tree_sitter_java.language(), source)

    def members(self, node: Node) -> tuple[Members, list[Node]] | None:
        if node.type == "program":
            return Members.LINES, node.children
        if node.type in _BODIES:
            return Members.LINES, node.children[1:-1]
        if node.type == "enum_body":
            return Members.COMMAS, [child for child in node.children[1:-1] if child.type != "enum_body_declarations"]
        return (Members.COMMAS, node.children[1:-1]) if node.type == "array_initializer" else None

    def is_function_body(self, node: Node) -> bool:
        return node.type in ("block", "constructor_body")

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
