"""Where the tokens of a syntax tree stand in the text."""

import ast
import re

from orchestrator.index.records import Call, Keyword
from orchestrator.languages.python.syntax import Positioned

Position = tuple[int, int]
"""A line, and a column in characters."""


class Positions:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines

    def start(self, node: Positioned) -> Position:
        """Of an attribute access, where its last name starts."""
        line, offset = node.lineno, node.col_offset
        if isinstance(node, ast.Attribute):
            line, offset = node.end_lineno or line, (node.end_col_offset or 0) - len(node.attr.encode())
        text = self._lines[line - 1] if line <= len(self._lines) else ""
        return line, len(text.encode()[: max(offset, 0)].decode(errors="ignore"))

    def locate(self, name: str, start: Position, last_line: int) -> Position | None:
        """The first place from `start` on where `name` stands as a word."""
        word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        for line in range(start[0], min(last_line, len(self._lines)) + 1):
            if found := word.search(self._lines[line - 1], start[1] if line == start[0] else 0):
                return line, found.start()
        return None

    def shape(self, call: ast.Call, *, bound: bool = True, awaited: bool = False) -> Call:
        starred = sum(isinstance(argument, ast.Starred) for argument in call.args)
        keywords = [
            Keyword(keyword.arg, *position)
            for keyword in call.keywords
            if keyword.arg and (position := self.locate(keyword.arg, self.start(keyword), keyword.value.lineno))
        ]
        unpacks = any(keyword.arg is None for keyword in call.keywords)
        return Call(len(call.args) - starred, (*keywords,), bool(starred), unpacks, bound, awaited)
