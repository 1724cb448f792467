"""The parameters of a definition and the arguments of a call, as lists that can be rewritten in their own layout."""

import ast
import re
from difflib import SequenceMatcher

from orchestrator.changes.refactorings.text import Span
from orchestrator.languages.python.refactorings.file import PythonFile
from orchestrator.languages.python.refactorings.syntax_tree import Function
from orchestrator.languages.python.refactorings.variables import parameter_nodes
from orchestrator.languages.python.syntax import Positioned

_COMMENT = re.compile(r"#[^\r\n]*|\\(?=[\r\n])")
_ITEM = re.compile(r"[^,\s](?:[^,]*[^,\s])?")


class ItemList:
    """Only replacements are made, never insertions, so an edit of an outer call can take in those of an inner one."""

    def __init__(self, file: PythonFile, node: Function | ast.Call) -> None:
        self._file = file
        start = file.span(node.func).end if isinstance(node, ast.Call) else file.span(node).start
        end = file.span(node).end if isinstance(node, ast.Call) else file.span(node.body[0]).start
        parts = [file.span(part) for part in _parts(node)]
        # A generator that is the only argument shares the call's parentheses.
        self._is_bare_generator = isinstance(node, ast.Call) and bool(parts) and parts[-1].end == end
        if self._is_bare_generator:
            parts = [Span(parts[0].start + 1, end - 1)]
        masked = _masked(file.text, Span(start, end), parts)
        opening = masked.index("(")
        closing = _closing(masked, opening)
        self._closing = start + closing
        self._spans = [
            Span(start + each.start(), start + each.end()) for each in _ITEM.finditer(masked, opening + 1, closing)
        ]

    def items(self) -> list[str]:
        """With the edits made so far."""
        texts = [self._file.edited(span) for span in self._spans]
        return [f"({text})" for text in texts] if self._is_bare_generator else texts

    def rewrite(self, new: list[str]) -> None:
        old, spans = self.items(), self._spans
        if new == old:
            return
        if not spans:
            self._file.replace(Span(self._closing, self._closing + 1), ", ".join(new) + ")")
            return
        if self._is_bare_generator or not new:
            self._file.replace(Span(spans[0].start, self._closing), ", ".join(new))
            return
        texts = [[text] for text in old]
        for _, first, last, new_first, new_last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            added = new[new_first:new_last]
            for index in range(first, last):
                texts[index] = texts[index][:-1] + added[:1]
                added = added[1:]
            if added and last < len(old):
                texts[last] = added + texts[last]
            elif added:
                texts[-1] = texts[-1] + added
        for index, text in enumerate(texts):
            if not text:
                self._delete(index, is_last=not any(texts[index:]))
            elif text != [old[index]]:
                self._file.replace(spans[index], self._separator(index).join(text))

    def _delete(self, index: int, *, is_last: bool) -> None:
        file, span = self._file, self._spans[index]
        first, last = file.line_of(span.start), file.line_of(span.end)
        rest = _COMMENT.sub("", file.text[span.end : file.line_start(last + 1)]).strip()
        if self._starts_a_line(index) and rest in ("", ","):
            file.replace(Span(file.line_start(first), file.line_start(last + 1)), "")
        elif is_last:
            file.replace(Span(self._spans[index - 1].end, span.end), "")
        else:
            file.replace(Span(span.start, self._spans[index + 1].start), "")

    def _starts_a_line(self, index: int) -> bool:
        return not self._margin(index).strip()

    def _margin(self, index: int) -> str:
        start = self._spans[index].start
        return self._file.text[self._file.line_start(self._file.line_of(start)) : start]

    def _separator(self, index: int) -> str:
        is_one_a_line = len(self._spans) > 1 and all(map(self._starts_a_line, range(len(self._spans))))
        return f",\n{self._margin(index)}" if is_one_a_line else ", "


def _parts(node: Function | ast.Call) -> list[Positioned]:
    """All that may hold commas, brackets or strings of its own."""
    if isinstance(node, ast.Call):
        return [*node.args, *node.keywords]
    defaults = [each for each in [*node.args.defaults, *node.args.kw_defaults] if each]
    return [*parameter_nodes(node), *defaults, *getattr(node, "type_params", [])]


def _masked(text: str, within: Span, parts: list[Span]) -> str:
    letters = list(text[within.start : within.end])
    for start, end in parts:
        letters[start - within.start : end - within.start] = "x" * (end - start)
    return _COMMENT.sub(lambda found: " " * len(found[0]), "".join(letters))


def _closing(masked: str, opening: int) -> int:
    depth = 0
    for index in range(opening, len(masked)):
        depth += (masked[index] == "(") - (masked[index] == ")")
        if not depth:
            return index
    return len(masked) - 1
