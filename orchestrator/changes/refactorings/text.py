"""A source file and the edits to it. Whatever no edit touches stays byte for byte."""

from bisect import bisect_right
from typing import NamedTuple

from orchestrator.errors import ChangeError
from orchestrator.text import LINE_END, Decoded


class Span(NamedTuple):
    start: int
    end: int

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end


class Text:
    """Offsets count characters of the original text, so edits can be made in any order."""

    def __init__(self, path: str, saved: Decoded) -> None:
        self.path = path
        self.saved = saved
        self.text = saved.text
        ends = list(LINE_END.finditer(self.text))
        self._newline = ends[0][0] if ends else "\n"
        self._starts = [0, *(end.end() for end in ends)]
        self._edits: list[tuple[Span, str]] = []

    @property
    def changed(self) -> bool:
        return bool(self._edits)

    def line_start(self, line: int) -> int:
        """Lines count from 1; past the last one is the end of the text."""
        return self._starts[line - 1] if line <= len(self._starts) else len(self.text)

    def line(self, line: int) -> str:
        return self.text[self.line_start(line) : self.line_start(line + 1)]

    def line_of(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def place(self, offset: int) -> str:
        return f"{self.path}:{self.line_of(offset)}"

    def replace(self, span: Span, new: str) -> None:
        """Line ends in `new` become the file's own. Making the same edit twice makes it once."""
        edit = (span, LINE_END.sub(self._newline, new))
        if edit not in self._edits:
            self._edits.append(edit)

    def replace_word(self, offset: int, old: str, new: str) -> None:
        if not self.text.startswith(old, offset):
            raise ChangeError(f"Cannot edit {self.place(offset)}: {old} is not spelled there as expected")
        self.replace(Span(offset, offset + len(old)), new)

    def insert(self, offset: int, new: str) -> None:
        self.replace(Span(offset, offset), new)

    def insert_lines(self, line: int, lines: str) -> None:
        """Puts whole lines before `line`. A file without a final line end stays without one."""
        offset = self.line_start(line)
        is_open_end = self.text and offset == len(self.text) and not self.text.endswith(("\n", "\r"))
        self.insert(offset, f"\n{lines}" if is_open_end else f"{lines}\n")

    def is_edited(self, offset: int) -> bool:
        return any(span.holds(offset) for span, _ in self._edits)

    def is_deleted(self, part: Span) -> bool:
        """Whether it goes, and nothing comes in its place or next to it."""
        near = [(span, new) for span, new in self._edits if span.start <= part.end and part.start <= span.end]
        is_cut = any(span.start <= part.start and part.end <= span.end and not new for span, new in near)
        return is_cut and not any(new and span.start == span.end for span, new in near)

    def edited(self, within: Span | None = None) -> str:
        """The text, or a part of it, with the edits made. A replacement inside a larger one is void."""
        cursor, limit = within or (0, len(self.text))
        inside = [edit for edit in self._edits if cursor <= edit[0].start and edit[0].end <= limit]
        pieces = []
        for (start, end), new in sorted(inside, key=lambda edit: _order(edit[0])):
            if start >= cursor or start == end:
                pieces += [self.text[cursor:start], new]
            elif new and end > cursor:
                raise ChangeError(f"Two edits collide at {self.place(start)}")
            cursor = max(cursor, end)
        return "".join(pieces) + self.text[cursor:limit]

    def encoded(self) -> bytes:
        return self.saved.encode(self.edited(), self.path)


def _order(span: Span) -> tuple[int, bool, int]:
    """At one offset, insertions come first, then the longest edit."""
    return span.start, span.end > span.start, -span.end
