"""The definitions of TypeScript and JavaScript. JSON is read as a JavaScript object."""

import re

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node

from orchestrator.changes.merging.grammar import Grammar, Members, parse_with, text_of
from orchestrator.languages.typescript.constants import SUFFIXES

_BODIES = ("class_body", "interface_body", "object_type")
_LISTS = ("named_imports", "export_clause", "array", "object", "enum_body", "object_pattern")
_VARIABLES = ("lexical_declaration", "variable_declaration")
_SUITE = re.compile(r"(describe|suite|context|test\.describe)\b")
_TEST = re.compile(r"(it|test|describe|suite|context)\b")


class TypeScriptGrammar(Grammar):
    suffixes = (*SUFFIXES, ".json")

    def parse(self, source: bytes) -> Node | None:
        languages = (
            tree_sitter_typescript.language_typescript,
            tree_sitter_typescript.language_tsx,
            tree_sitter_javascript.language,
        )
        return next(filter(None, (parse_with(language(), source) for language in languages)), None)

    def members(self, node: Node) -> tuple[Members, list[Node]] | None:
        if node.type == "program":
            return Members.LINES, node.children
        if node.type in _BODIES or (node.type == "statement_block" and _holds_definitions(node)):
            return Members.LINES, node.children[1:-1]
        return (Members.COMMAS, node.children[1:-1]) if node.type in _LISTS else None

    def is_function_body(self, node: Node) -> bool:
        return node.type == "statement_block" and not _holds_definitions(node)

    def names(self, node: Node) -> list[str]:
        if node.type == "export_statement":
            is_default = any(child.type == "default" for child in node.children)
            declaration = node.child_by_field_name("declaration")
            return ["export default"] if is_default else self.names(declaration) if declaration else []
        if node.type == "import_statement":
            return _imported_names(node)
        if node.type in _VARIABLES:
            declared = [each.child_by_field_name("name") for each in node.named_children]
            return [text_of(name) for name in declared if name and name.type == "identifier"]
        if node.type == "expression_statement":
            return _subject_of(node.named_children[0])
        name = node.child_by_field_name("key") or node.child_by_field_name("name")
        return [text_of(name).strip("'\"")] if name else []

    def imported_from(self, node: Node) -> str | None:
        if node.type in ("import_statement", "export_statement") and (source := node.child_by_field_name("source")):
            keywords = [child.type for child in node.children if child.type in ("import", "export", "type", "*")]
            return " ".join([text_of(source)[1:-1], *keywords])
        return text_of(node) if node.type in ("import_specifier", "export_specifier") else None


def _holds_definitions(block: Node) -> bool:
    """The body of a namespace, or of the function that is given to `describe`."""
    owner = block.parent
    if owner and owner.type in ("internal_module", "module"):
        return True
    call = owner.parent.parent if owner and owner.parent and owner.parent.type == "arguments" else None
    return bool(call and _SUITE.match(text_of(call.child_by_field_name("function"))))


def _subject_of(expression: Node) -> list[str]:
    """A test is known by its title, and an assignment by what it sets."""
    if expression.type == "assignment_expression":
        return [text_of(expression.child_by_field_name("left"))]
    arguments = expression.child_by_field_name("arguments")
    if arguments and arguments.named_children and _TEST.match(text_of(expression.child_by_field_name("function"))):
        return [f"the test {text_of(arguments.named_children[0])[1:-1]!r}"]
    return []


def _imported_names(node: Node) -> list[str]:
    if node.type == "identifier":
        return [text_of(node)]
    if node.type == "import_specifier":
        return [text_of(node.named_children[-1])]
    return [name for child in node.named_children for name in _imported_names(child)]


MERGING = TypeScriptGrammar()
