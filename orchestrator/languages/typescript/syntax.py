"""One file's text and its tree."""

import re
from collections.abc import Iterable

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser, Tree

from orchestrator.index.resolution import syntax
from orchestrator.index.resolution.syntax import first_part
from orchestrator.languages.typescript.components import code_in
from orchestrator.languages.typescript.constants import COMPONENT_SUFFIXES, PLAIN_SUFFIXES

STRINGS = ("string", "template_string")

_MINIFIED_LINE_LENGTH = 500
_MINIFIED_SIZE = 20_000
_BRIEF_LENGTH = 30
_TRANSPARENT = frozenset(
    {"parenthesized_expression", "await_expression", "non_null_expression", "satisfies_expression", "as_expression"}
    | {"type_annotation", "parenthesized_type", "type_query"}
)
# Valid code that the grammar does not know. The first group is overwritten, so that every position stays.
_GAPS = (
    (re.compile(rb"\bexport (type) \*"), b" "),
    (re.compile(rb"\((any|boolean|number|object|string|symbol)\) =>"), b"_"),
    (re.compile(rb"[<,/]\s{0,80}(in out|in|out) [A-Z_]\w*(?=\s{0,80}(?:[,>=]|extends\b))"), b" "),
    (re.compile(rb"""\b(import\(["'][^"'\n]{1,200}["']\))(?:\.\w+){1,9}[<\[]"""), b"_"),
    (re.compile(rb"""\bfrom ["'][^"'\n]{1,200}["'] ((?:with|assert) \{[^}\n]{0,200}\})"""), b" "),
)
# A generic call signature on a new line, in a type that is written without semicolons.
_OVERLOAD = re.compile(
    rb"""(?m)^[ \t]*+(?![/*])[^\n]*+(?<![,<(=:{|&?;\n])(?<![,<(=:{|&?;]\r)(?<!=>)(?<!=>\r)\n"""
    rb"(?=(?:\s{0,80}+(?:/\*|\*|//)[^\n]*+\n){0,200}+[ \t]{0,80}([ \t])<\s{0,80}\w)"
)


class Syntax(syntax.Syntax):
    def __init__(self, path: str, data: bytes) -> None:
        self._path = path
        self.is_typed = not path.endswith(PLAIN_SUFFIXES)
        self.is_component = path.endswith(COMPONENT_SUFFIXES)
        super().__init__(data, grammar=None)

    def parse(self, grammar: object) -> Node:
        """The path and the text choose the grammar."""
        code = code_in(self._path, self.source) if self.is_component else self.source
        return _parse(self._path, b"" if self._is_skipped() else code).root_node

    @property
    def problem(self) -> str | None:
        if self._is_skipped():
            return "was skipped, so its uses are unknown: it is minified"
        # A server-side template is not meant to parse.
        return None if b"{% " in self.source and b" %}" in self.source else super().problem

    def name(self, node: Node) -> str:
        """An identifier, or what stands between the quotes of a string."""
        return self.of(node)[1:-1] if node.type in STRINGS else self.of(node)

    def literal(self, node: Node | None) -> str | None:
        """A string's text, unless it is computed."""
        if node and node.type in STRINGS and all(part.type == "string_fragment" for part in node.named_children):
            return self.name(node)
        return None

    def brief(self, node: Node | None) -> str:
        """To compare with a known name, without decoding a long expression."""
        return self.of(node) if node and node.end_byte - node.start_byte < _BRIEF_LENGTH else ""

    def specifier(self, node: Node) -> tuple[int, str]:
        """The first byte and the text of a module's name, also where the parser saw `import("x")` as one word."""
        before, after = (1, 1) if node.type in STRINGS else (len('import("'), len('")'))
        return node.start_byte + before, self.of(node)[before:-after]

    def node_at(self, byte: int) -> Node:
        return self.root.descendant_for_byte_range(byte, byte + 1) or self.root

    def _is_skipped(self) -> bool:
        limit = max(_MINIFIED_SIZE, _MINIFIED_LINE_LENGTH * self.source.count(b"\n"))
        return not self.is_typed and len(self.source) > limit


def unwrapped(node: Node | None) -> Node | None:
    """Without parentheses, `await` and type assertions."""
    while node and node.type in _TRANSPARENT:
        node = first_part(node)
    return node


def _parse(path: str, source: bytes) -> Tree:
    is_plain = path.endswith(PLAIN_SUFFIXES)
    if is_plain and not (tree := _tree(tree_sitter_javascript.language(), source)).root_node.has_error:
        return tree
    # JavaScript may hold Flow's annotations, most of which read as TypeScript.
    has_jsx = is_plain or path.endswith(".tsx")
    grammar = tree_sitter_typescript.language_tsx() if has_jsx else tree_sitter_typescript.language_typescript()
    tree = _tree(grammar, source)
    for gaps in (_GAPS, [(_OVERLOAD, b";")]):
        if tree.root_node.has_error and (masked := _masked(source, gaps)) != source:
            source, tree = masked, _tree(grammar, masked)
    return tree


def _tree(grammar: object, source: bytes) -> Tree:
    return Parser(Language(grammar)).parse(source)


def _masked(source: bytes, gaps: Iterable[tuple[re.Pattern[bytes], bytes]]) -> bytes:
    masked = bytearray(source)
    for pattern, filler in gaps:
        for found in pattern.finditer(source):
            masked[found.start(1) : found.end(1)] = filler * len(found[1])
    return bytes(masked)
