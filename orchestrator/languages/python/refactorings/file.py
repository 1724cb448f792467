"""A Python file that can be edited by statements and list items, in its own layout."""

import ast
import re
from collections.abc import Sequence
from functools import cached_property

from orchestrator.changes.refactorings.draft import Draft
from orchestrator.changes.refactorings.text import Span
from orchestrator.errors import ChangeError
from orchestrator.languages.python.names.scopes import Scope
from orchestrator.languages.python.refactorings.syntax_tree import Definition, SyntaxTree
from orchestrator.languages.python.refactorings.variables import Occurrence, Variables
from orchestrator.languages.python.syntax import Positioned

_LEVEL = re.compile(r"^(?:    )+", re.MULTILINE)


class PythonFile(SyntaxTree):
    """Code to insert is written unindented, with four spaces a level."""

    def __init__(self, path: str, data: bytes) -> None:
        super().__init__(path, data)
        self._dropped: set[ast.AST] = set()
        self._followed: set[ast.stmt] = set()
        self._joining: dict[ast.ImportFrom, list[str]] = {}

    @cached_property
    def variables(self) -> Variables:
        return Variables(self)

    def require_free(self, name: str, home: Scope | None = None, users: Sequence[Occurrence] = ()) -> None:
        if other := self.variables.clash(name, home or self.variables.module, list(users)):
            raise ChangeError(f"The name {name} is already in use at {self.place(other.offset)}")

    def require_unhidden(self, name: str, user: Occurrence) -> None:
        """Refuses if the global of that name is hidden where `user` stands."""
        home = user.scope.home_of(name)
        if home is not self.variables.module:
            place = self.place(self.variables.named(name, home)[0].offset)
            raise ChangeError(f"The name {name} is already in use at {place}")

    def insert_after(self, statement: ast.stmt, code: str) -> None:
        shares_a_line = not self.starts_its_line(statement) or self.rest_of_line(statement)
        if shares_a_line and "\n" not in code:
            self.insert(self.span(statement).end, f"; {code}")
        elif shares_a_line and not self.starts_its_line(self.block(statement)[0]):
            self.insert_after(self.statement(self.parents[statement]), code)
        else:
            last = self._docstring_after(statement) or statement
            self.insert_lines((last.end_lineno or 0) + 1, self.styled(code, self.indent(statement)))
        self._followed.add(statement)

    def define_after(self, statement: ast.stmt, code: str) -> None:
        """Like `insert_after`, with the blank lines that a definition has around it."""
        gap = "\n" if self.indent(statement) else "\n\n"
        last = self._docstring_after(statement) or statement
        self.insert_after(statement, gap + code + (gap if self.line((last.end_lineno or 0) + 1).strip() else ""))

    def insert_first(self, definition: Definition, code: str) -> None:
        """At the start of a body, after its docstring."""
        first = definition.body[0]
        if not self.starts_its_line(first):
            indent = self.indent(definition) + self.indent_unit
            start = self.span(first).start
            self.replace(Span(len(self.text[:start].rstrip()), start), f"\n{self.styled(code, indent)}\n{indent}")
        elif _is_docstring(first):
            self.insert_after(first, code)
        else:
            self.insert_lines(self.first_line(first), self.styled(code, self.indent(first)))

    def insert_import(self, code: str) -> None:
        """Below the imports at the top of the file."""
        head = self.head()
        if head:
            self.insert_after(head[-1], f"\n{code}" if _is_docstring(head[-1]) else code)
        elif self.tree.body:
            self.insert_lines(self.line_of(self.extent(self.tree.body[0]).start), f"{self.styled(code)}\n\n")
        else:
            self.insert_lines(self.line_of(len(self.text)) + 1, self.styled(code))

    def join_import(self, statement: str, block: list[ast.stmt]) -> bool:
        """Adds the names of a `from` import to one of the same module in the block, if there is one."""
        (wanted,) = ast.parse(statement).body
        for node in block:
            if not (isinstance(node, ast.ImportFrom) and isinstance(wanted, ast.ImportFrom)):
                continue
            if (node.level, node.module) == (wanted.level, wanted.module) and self._kept_names(node):
                self._joining.setdefault(node, []).extend(map(ast.unparse, wanted.names))
                return True
        return False

    def checked(self) -> bytes:
        """Names join an import only now, because a later edit may have taken that import away."""
        for node, clauses in self._joining.items():
            kept = self._kept_names(node)
            lacking = ", ".join(each for each in dict.fromkeys(clauses) if each not in map(ast.unparse, kept))
            if not kept:
                self.insert_after(node, f"from {'.' * node.level}{node.module or ''} import {lacking}")
            elif lacking:
                self.add_item(kept[-1], lacking)
        return super().checked()

    @property
    def changed(self) -> bool:
        return super().changed or bool(self._joining)

    def _kept_names(self, node: ast.ImportFrom) -> list[ast.alias]:
        kept = [alias for alias in node.names if alias not in self._dropped and alias.name != "*"]
        return [] if self.loses_import(node.lineno) else kept

    def append(self, code: str) -> None:
        """At the end of the module, but before what runs it as a script. The code is not restyled."""
        body = self.tree.body
        if body and is_main_block(body[-1]):
            self.insert_lines(self.line_of(self.extent(body[-1]).start), f"{code}\n\n")
        else:
            gap = "\n\n" if self.edited().strip() else ""
            self.insert_lines(self.line_of(len(self.text)) + 1, gap + code)

    def head(self) -> list[ast.stmt]:
        """The docstring and the imports that open the file."""
        body = self.tree.body
        opening = (isinstance(each, ast.Import | ast.ImportFrom) or _is_docstring(each) for each in body)
        return body[: next((index for index, fits in enumerate(opening) if not fits), len(body))]

    def is_dropped(self, node: ast.AST) -> bool:
        return node in self._dropped

    def loses_import(self, line: int) -> bool:
        """Whether the import statement on that line was deleted, or now imports from another module."""
        return self.changed and any(
            node in self._dropped or self.is_edited(self.span(node).start + len("from "))
            for node in ast.walk(self.tree)
            if isinstance(node, ast.Import | ast.ImportFrom) and node.lineno <= line <= (node.end_lineno or 0)
        )

    def styled(self, code: str, indent: str = "") -> str:
        code = _LEVEL.sub(lambda found: self.indent_unit * (len(found[0]) // 4), code)
        return "\n".join(indent + line if line else line for line in code.split("\n"))

    def extent(self, statement: ast.stmt) -> Span:
        """Its whole lines, with the comment above it and a variable's docstring below it."""
        block = self.block(statement)
        index = block.index(statement)
        first = self.first_line(statement)
        last = (self._docstring_after(statement) or statement).end_lineno or 0
        stands_alone = isinstance(statement, Definition) or not self.line(last + 1).strip()
        marker = "#" if stands_alone and not isinstance(statement, ast.Import | ast.ImportFrom) else "#:"
        floor = (block[index - 1].end_lineno or 0) if index else 0
        top = first
        while top - 1 > floor and self.line(top - 1).startswith(self.indent(statement) + marker):
            top -= 1
        # A comment that opens the file is about the file.
        return Span(self.line_start(top if top > 1 else first), self.line_start(last + 1))

    def delete(self, statement: ast.stmt) -> None:
        self._dropped.update(filter(None, [statement, self._docstring_after(statement)]))
        block, parent = self.block(statement), self.parents[statement]
        empties_block = self._dropped.issuperset(block) and self._followed.isdisjoint(block)
        if empties_block and isinstance(parent, ast.If) and is_for_type_checkers(parent) and not parent.orelse:
            self.delete(parent)
        elif not self.starts_its_line(statement) or self.rest_of_line(statement):
            self.replace(self.span(statement), "pass")
        elif empties_block and parent is not self.tree:
            self.replace(self.extent(statement), f"{self.indent(statement)}pass\n")
        else:
            self.replace(self.extent(statement), "")
            if statement not in self._followed:
                self._close_gap(self.extent(statement))

    def drop(self, item: ast.alias | ast.expr) -> None:
        """Takes a name out of an import statement, or an item out of a list."""
        parent = self.parents[item]
        items: list[Positioned] = getattr(parent, "names", None) or getattr(parent, "elts", [])
        self._dropped.add(item)
        kept = [each for each in items if each not in self._dropped]
        if not kept and isinstance(parent, ast.stmt):
            self.delete(parent)
        elif self._has_own_line(item):
            self.replace(Span(self.line_start(item.lineno), self.line_start((item.end_lineno or 0) + 1)), "")
        elif len(items) == 1 and isinstance(parent, ast.expr):
            self.replace(self.span(parent), "()" if isinstance(parent, ast.Tuple) else "[]")
        else:
            self._drop_inline(items, kept)

    def add_item(self, after: ast.expr | ast.alias, item: str) -> None:
        if self._has_own_line(after) and self.rest_of_line(after):
            self.insert_lines((after.end_lineno or 0) + 1, f"{self.indent(after)}{item},")
        else:
            self.insert(self.span(after).end, f", {item}")

    def _drop_inline(self, items: list[Positioned], kept: list[Positioned]) -> None:
        for index, item in enumerate(items):
            if item in kept or self._has_own_line(item):
                continue
            start, end = self.span(item)
            neighbours = [each for each in kept if each.lineno == item.lineno or not self._is_bracketed(item)]
            if any(self.span(each).start > start for each in neighbours) or not neighbours:
                comma = re.compile(r"[ \t]*,?[ \t]*(?:\\\s*)?").match(self.text, end)
                self.replace(Span(start, comma.end() if comma else end), "")
            else:
                is_pair = isinstance(self.parents[item], ast.Tuple) and len(kept) == 1 and index == len(items) - 1
                self.replace(Span(self.span(neighbours[-1]).end, end), "," if is_pair and not self._comma(end) else "")

    def _comma(self, offset: int) -> bool:
        return self.text[offset : offset + 80].lstrip().startswith(",")

    def _has_own_line(self, item: Positioned) -> bool:
        return self.starts_its_line(item) and self.rest_of_line(item) in ("", ",") and self._is_bracketed(item)

    def _is_bracketed(self, item: Positioned) -> bool:
        parent = self.parents[item]
        return isinstance(parent, Positioned) and self.source(parent).endswith((")", "]"))

    def _close_gap(self, extent: Span) -> None:
        """Deletes the smaller of the gaps around deleted lines; at an end of the file, both."""
        above, is_top = self._blank_lines(range(self.line_of(extent.start) - 1, 0, -1))
        below, is_bottom = self._blank_lines(range(self.line_of(extent.end - 1) + 1, self.line_of(len(self.text)) + 1))
        for line in above + below if is_top or is_bottom else min(above, below, key=len):
            self.replace(Span(self.line_start(line), self.line_start(line + 1)), "")

    def _blank_lines(self, lines: range) -> tuple[list[int], bool]:
        """Those before the next line that stays, and whether the file ends first."""
        blank: list[int] = []
        for line in lines:
            if not self.is_deleted(Span(self.line_start(line), self.line_start(line + 1))):
                if self.line(line).strip():
                    return blank, False
                blank.append(line)
        return blank, True

    def _docstring_after(self, statement: ast.stmt) -> ast.stmt | None:
        block = self.block(statement)
        following = block[block.index(statement) + 1 :][:1]
        is_variable = isinstance(statement, ast.Assign | ast.AnnAssign)
        return following[0] if is_variable and following and _is_docstring(following[0]) else None


PythonFileDraft = Draft[PythonFile]


def is_for_type_checkers(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test).rpartition(".")[2] == "TYPE_CHECKING"


def is_main_block(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and "__main__" in ast.unparse(node.test)


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
