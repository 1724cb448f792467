"""A Python file's syntax tree, and where the nodes stand in the text."""

import ast
import re
from functools import cached_property

from orchestrator.changes.refactorings.text import Span, Text
from orchestrator.errors import ChangeError
from orchestrator.index import Mention
from orchestrator.languages.python import notebooks
from orchestrator.languages.python.suffixes import has_code
from orchestrator.languages.python.syntax import Positioned, decode_source, parse, source_text
from orchestrator.text import Decoded, decode

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef

_PROSE = re.compile(
    r"""#[^\r\n]*|(\"\"\"|''')(?:\\.|(?!\1).)*+(?:\1|\Z)|(["'])(?:\\\r\n|\\.|(?!\2)[^\r\n])*+\2?""", re.DOTALL
)


class SyntaxTree(Text):
    def __init__(self, path: str, data: bytes) -> None:
        self._notebook = decode(data) if path.endswith(notebooks.SUFFIX) else None
        super().__init__(path, Decoded(source_text(path, data)) if self._notebook else decode_source(data))
        self._data = data

    @cached_property
    def _parsed(self) -> tuple[ast.Module, str | None]:
        return parse(self.text)

    @property
    def tree(self) -> ast.Module:
        return self._parsed[0]

    @property
    def problem(self) -> str | None:
        return self._parsed[1]

    @property
    def is_package(self) -> bool:
        return self.path.rpartition("/")[2] in ("__init__.py", "__init__.pyi")

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    @cached_property
    def indent_unit(self) -> str:
        bodies = (node.body[0] for node in self.tree.body if isinstance(node, Definition))
        return next((self.indent(first) for first in bodies if self.starts_its_line(first)), "    ")

    def span(self, node: Positioned) -> Span:
        end = self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return Span(self._offset(node.lineno, node.col_offset), end)

    def source(self, node: Positioned) -> str:
        return self.text[slice(*self.span(node))]

    def at(self, mention: Mention) -> int:
        return self.line_start(mention.line) + mention.column

    def node_at(self, offset: int) -> Positioned | None:
        """The innermost node around a token."""
        line = self.line_of(offset)
        on_line = (node for node in self._nodes if node.lineno <= line <= (node.end_lineno or 0))
        return next((node for node in on_line if self.span(node).holds(offset)), None)

    def statement(self, node: ast.AST) -> ast.stmt:
        while not isinstance(node, ast.stmt):
            node = self.parents[node]
        return node

    def block(self, statement: ast.stmt) -> list[ast.stmt]:
        fields = (value for _, value in ast.iter_fields(self.parents[statement]) if isinstance(value, list))
        return next(block for block in fields if statement in block)

    def first_line(self, statement: ast.stmt) -> int:
        """With its decorators."""
        return min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])

    def indent(self, node: Positioned) -> str:
        line = self.line(node.lineno)
        return line[: len(line) - len(line.lstrip(" \t"))]

    def starts_its_line(self, node: Positioned) -> bool:
        return not self.text[self.line_start(node.lineno) : self.span(node).start].strip()

    def rest_of_line(self, node: Positioned) -> str:
        """What follows the node on its last line, without a comment."""
        end = self.span(node).end
        return self.text[end : self.line_start(self.line_of(end) + 1)].partition("#")[0].strip()

    def prose(self) -> list[Span]:
        """Comments and strings; all of a file that does not parse, since uses in it may be unknown."""
        if self.problem:
            return [Span(0, len(self.text))]
        return [Span(*found.span()) for found in _PROSE.finditer(self.text)]

    def checked(self) -> bytes:
        """The edited file, unless editing would damage it."""
        if not self._notebook and self.saved.encode(self.text, self.path) != self._data:
            raise ChangeError(f"{self.path} is not valid {self.saved.encoding}, so it cannot be edited without loss")
        if has_code(self.path) and not self.problem and (problem := parse(self.edited())[1]):
            raise ChangeError(f"{self.path} cannot be edited safely: the result {problem.partition(';')[0]}")
        if self._notebook:
            return self._notebook.encode(notebooks.with_code(self._notebook.text, self.edited(), self.path), self.path)
        return self.encoded()

    @cached_property
    def _nodes(self) -> list[Positioned]:
        """Deepest first."""
        return [node for node in ast.walk(self.tree) if isinstance(node, Positioned)][::-1]

    def _offset(self, line: int, byte_column: int) -> int:
        before = self.line(line).encode(errors="surrogatepass")[:byte_column]
        return self.line_start(line) + len(before.decode(errors="ignore"))
