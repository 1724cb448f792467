"""One file's text and its tree."""

import re
from collections.abc import Iterable, Iterator

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser, Tree

from orchestrator.languages.typescript.components import code_in
from orchestrator.languages.typescript.language import COMPONENT_SUFFIXES, PLAIN_SUFFIXES
from orchestrator.text import decode

_MINIFIED_LINE_LENGTH = 500
_MINIFIED_SIZE = 20_000
_LONE_RETURN = re.compile(rb"\r(?!\n)")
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


class Syntax:
    def __init__(self, path: str, data: bytes) -> None:
        self.saved = decode(data)
        self.text = self.saved.text
        self._source = _LONE_RETURN.sub(b"\n", self.text.encode())
        is_minified = len(data) > max(_MINIFIED_SIZE, _MINIFIED_LINE_LENGTH * self._source.count(b"\n"))
        self.is_typed = not path.endswith(PLAIN_SUFFIXES)
        is_skipped = is_minified and not self.is_typed
        self.is_component = path.endswith(COMPONENT_SUFFIXES)
        code = code_in(path, self._source) if self.is_component else self._source
        self.root = _parse(path, b"" if is_skipped else code).root_node
        self.problem = "was skipped, so its uses are unknown: it is minified" if is_skipped else self._fault()

    def of(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")

    def name(self, node: Node) -> str:
        """An identifier, or what stands between the quotes of a string."""
        return self.of(node)[1:-1] if node.type in ("string", "template_string") else self.of(node)

    def literal(self, node: Node | None) -> str | None:
        """A string's text, unless it is computed."""
        is_string = node and node.type in ("string", "template_string")
        if node and is_string and all(part.type == "string_fragment" for part in node.named_children):
            return self.name(node)
        return None

    def column(self, node: Node) -> int:
        """In characters. That of a string is the one inside its quote."""
        before = self._source[node.start_byte - node.start_point[1] : node.start_byte]
        return len(before.decode(errors="replace")) + (node.type in ("string", "template_string"))

    def offset(self, byte: int) -> int:
        """The index in `text` of one of the tree's positions."""
        return len(self._source[:byte].decode(errors="replace"))

    def _fault(self) -> str | None:
        # A server-side template is not meant to parse.
        if not self.root.has_error or (b"{% " in self._source and b" %}" in self._source):
            return None
        node = self.root
        while not node.is_error and (inner := next((child for child in node.children if child.has_error), None)):
            node = inner
        return f"has a syntax error near line {line_of(node)}, so some of its uses may be missing"


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def field(node: Node, *names: str) -> Node | None:
    """The first that is there: the two grammars name some fields differently."""
    return next((child for name in names if (child := node.child_by_field_name(name))), None)


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if child.type != "comment"] if node else []


def first_part(node: Node | None) -> Node | None:
    return next(iter(parts(node)), None)


def has_keyword(node: Node, keyword: str) -> bool:
    return any(child.type == keyword for child in node.children)


def descendants(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.named_children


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
