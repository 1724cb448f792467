"""A TypeScript or JavaScript file that is being edited."""

import re
from functools import cached_property

from tree_sitter import Node

from orchestrator.changes.refactorings.text import Span, Text
from orchestrator.errors import ChangeError
from orchestrator.index import Mention
from orchestrator.languages.typescript.names.extractor import ParsedScript
from orchestrator.languages.typescript.names.record import Token
from orchestrator.languages.typescript.syntax import Syntax, descendants, line_of

_PROSE = ("comment", "string_fragment", "jsx_text")
_CLOSING_COMMENT = re.compile(r"[ \t]*(?://[^\r\n]*)?(?=[\r\n]|\Z)")


class ScriptFile(Text):
    def __init__(self, path: str, data: bytes) -> None:
        self.parsed = ParsedScript(path, data)
        self.syntax = self.parsed.syntax
        super().__init__(path, self.syntax.saved)

    def span(self, node: Node) -> Span:
        return Span(self.syntax.offset(node.start_byte), self.syntax.offset(node.end_byte))

    def offset(self, mention: Mention) -> int:
        return self.line_start(mention.line) + mention.column

    def token(self, mention: Mention) -> Token:
        same = self._tokens[mention.line, mention.column]
        return next(token for token in same if token.kind == mention.kind)

    def add_after(self, node: Node, statement: str) -> None:
        """On a line of its own after the top-level statement that holds `node`, in the file's style."""
        while node.parent and node.parent.parent:
            node = node.parent
        end = self.span(node).end
        closing = _CLOSING_COMMENT.match(self.text, end)
        ending = ";" if re.search(r";[ \t]*\r?$", self.text, re.MULTILINE) or not closing else ""
        self.insert(closing.end() if closing else end, f"\n{statement}{ending}")

    def prose(self) -> list[Span]:
        """All of a component, since its template is only partly understood."""
        if self.syntax.is_component:
            return [Span(0, len(self.text))]
        return [self.span(node) for node in descendants(self.syntax.root) if node.type in _PROSE]

    def checked(self) -> bytes:
        data = self.encoded()
        if not self.syntax.problem and (problem := Syntax(self.path, data).problem):
            raise ChangeError(f"After the change, {self.path} {problem}")
        return data

    @cached_property
    def _tokens(self) -> dict[tuple[int, int], list[Token]]:
        found: dict[tuple[int, int], list[Token]] = {}
        for token in self.parsed.record.tokens:
            found.setdefault((line_of(token.node), self.syntax.column(token.node)), []).append(token)
        return found
