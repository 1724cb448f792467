"""Python's definitions."""

import tree_sitter_python
from tree_sitter import Node

from orchestrator.changes.merging.grammar import Grammar, Members, is_multiline, parse_with, text_of

_FROM_IMPORTS = ("import_from_statement", "future_import_statement")


class PythonGrammar(Grammar):
    suffixes = (".py", ".pyi")

    def parse(self, source: bytes) -> Node | None:
        return parse_with(tree_sitter_python.language(), source)

    def members(self, node: Node) -> tuple[Members, list[Node]] | None:
        if node.type == "module" or (node.type == "block" and _holds_definitions(node)):
            return Members.LINES, node.children
        # A tuple on one line is more often a record than a collection.
        if node.type in ("list", "set", "dictionary") or (node.type == "tuple" and is_multiline(node)):
            return Members.COMMAS, node.children[1:-1]
        if node.type in _FROM_IMPORTS:
            keyword = next(place for place, child in enumerate(node.children) if child.type == "import")
            return Members.COMMAS, [child for child in node.children[keyword + 1 :] if child.type not in ("(", ")")]
        return None

    def is_function_body(self, node: Node) -> bool:
        return node.type == "lambda" or (node.type == "block" and not _holds_definitions(node))

    def names(self, node: Node) -> list[str]:
        if node.type == "decorated_definition":
            node = node.children[-1]
        if node.type == "expression_statement":
            node = node.children[0]
        if node.type in _FROM_IMPORTS or node.type == "import_statement":
            imported = node.children_by_field_name("name")
            return [text_of(each.child_by_field_name("alias") or each) for each in imported]
        fields = {"function_definition": "name", "class_definition": "name", "assignment": "left", "pair": "key"}
        name = text_of(node.child_by_field_name(fields[node.type])).strip("'\"") if node.type in fields else ""
        return [name] if name not in ("", "_") else []

    def imported_from(self, node: Node) -> str | None:
        if node.type in _FROM_IMPORTS:
            return f"from {text_of(node.child_by_field_name('module_name')) or '__future__'}"
        if node.type == "import_statement":
            # Sorts before the imports with `from`, as isort has it.
            return f" {text_of(node)}"
        return text_of(node) if node.parent and node.parent.type in _FROM_IMPORTS else None


def _holds_definitions(block: Node) -> bool:
    owner = block.parent
    if not owner:
        return False
    return owner.type == "class_definition" or text_of(owner.child_by_field_name("condition")).endswith("TYPE_CHECKING")


MERGING = PythonGrammar()
