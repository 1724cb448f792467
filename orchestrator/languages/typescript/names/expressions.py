"""From an expression or a type to its chain."""

from tree_sitter import Node

from orchestrator.languages.typescript.names import chains
from orchestrator.languages.typescript.names.chains import UNKNOWN, Chain, extended
from orchestrator.languages.typescript.names.scopes import Scope, Space
from orchestrator.languages.typescript.syntax import Syntax, field, first_part, parts

MEMBERS = frozenset({"member_expression", "nested_identifier", "nested_type_identifier"})
NAMES = frozenset(
    {"identifier", "type_identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"}
)
_TRANSPARENT = frozenset(
    {"parenthesized_expression", "await_expression", "non_null_expression", "satisfies_expression", "as_expression"}
    | {"type_annotation", "parenthesized_type", "type_query"}
)
_WRAPPER_TYPES = frozenset({"Promise", "Readonly", "Partial", "Required"})
_LOADERS = frozenset(
    {"import", "require", "jest.requireActual", "jest.requireMock", "vi.importActual", "vi.importMock"}
)
_MAX_DEPTH = 30


def unwrapped(node: Node | None) -> Node | None:
    """Without parentheses, `await` and type assertions."""
    while node and node.type in _TRANSPARENT:
        node = first_part(node)
    return node


def space_of(name: Node) -> Space:
    parent = name.parent.type if name.parent else ""
    if parent in ("export_specifier", "export_statement", "nested_identifier"):
        return "both"
    return "type" if name.type == "type_identifier" or parent == "nested_type_identifier" else "value"


class Expressions:
    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax

    def chain(self, node: Node | None, scope: Scope, depth: int = 0) -> Chain:
        node = unwrapped(node)
        if not node or depth > _MAX_DEPTH:
            return UNKNOWN
        kind, syntax = node.type, self._syntax
        if kind in NAMES or kind in ("this", "super"):
            return self._name(node, scope)
        if (specifier := self.loaded(node)) is not None:
            return chains.module(specifier)
        if kind in MEMBERS or kind == "subscript_expression":
            step = field(node, "property", "name")
            name = syntax.of(step) if step else syntax.literal(field(node, "index"))
            start = self.chain(field(node, "object", "module"), scope, depth + 1)
            if start == ("module",) and name == "exports":
                return chains.OWN_MODULE
            return extended(start, name) if name else UNKNOWN
        if kind in ("call_expression", "new_expression"):
            callee = self.chain(field(node, "function", "constructor"), scope, depth + 1)
            return UNKNOWN if callee[0] == UNKNOWN[0] else extended(callee, chains.CALL)
        return self.chain(self._main_type(node), scope, depth + 1)

    def loaded(self, node: Node) -> str | None:
        """The module that `require("x")` or `import("x")` gives."""
        if node.type == "identifier":  # The parser was shown `import("x")` as one name.
            text = self._syntax.of(node)
            return text[len('import("') : -2] if text.startswith("import(") else None
        callee = field(node, "function") if node.type == "call_expression" else None
        if callee and callee.end_byte - callee.start_byte < 20 and self._syntax.of(callee) in _LOADERS:
            return self._syntax.literal(first_part(field(node, "arguments"))) or None
        return None

    def _name(self, node: Node, scope: Scope) -> Chain:
        name = self._syntax.of(node)
        if binding := scope.find(name, space_of(node)):
            return binding.chain
        if specifier := self.loaded(node):
            return chains.module(specifier)
        return chains.OWN_MODULE if name == "exports" else UNKNOWN if name in ("this", "super") else (name,)

    def _main_type(self, node: Node) -> Node | None:
        """`Cart` of `Cart<Item>`, `Promise<Cart>` and `Cart | null`."""
        if node.type == "generic_type" and (name := field(node, "name")):
            return first_part(field(node, "type_arguments")) if self._syntax.of(name) in _WRAPPER_TYPES else name
        if node.type == "union_type":
            members = [part for part in parts(node) if self._syntax.of(part) not in ("null", "undefined")]
            return members[0] if len(members) == 1 else None
        return None
