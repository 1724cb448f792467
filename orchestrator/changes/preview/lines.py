"""The line diff of one file."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

from orchestrator.changes.preview.models import DiffLine, FileDiff, Hunk
from orchestrator.text import decode
from orchestrator.vcs.tree import File

MAX_COMPARED_BYTES = 2_000_000
# difflib is quadratic at worst. Past this many lines, the differing middle is shown as replaced whole.
_MAX_MATCHED_LINES = 20_000
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def diff_file(path: str, old: File | None, new: File | None, context_lines: int) -> FileDiff:
    before, after = (file.content if file else b"" for file in (old, new))
    notes, hunks = [], []
    if new and new.executable != bool(old and old.executable):
        notes.append("now executable" if new.executable else "no longer executable")
    saved = [decode(content) for content in (before, after) if len(content) <= MAX_COMPARED_BYTES]
    if len(saved) < 2 or any("\0" in each.text for each in saved):
        notes.append(f"binary or very large: {len(before):,} bytes before, {len(after):,} after")
    else:
        old_text, new_text = (each.text for each in saved)
        old_encoding, new_encoding = (each.encoding + " with a byte-order mark" * bool(each.mark) for each in saved)
        hunks = list(_hunks(_LINE.findall(old_text), _LINE.findall(new_text), context_lines))
        if before and after and old_encoding != new_encoding:
            notes.append(f"encoding was {old_encoding}, is now {new_encoding}")
        if before and after and ("\r\n" in old_text) != ("\r\n" in new_text):
            notes.append(f"line ends are now {'LF' if chr(13) in old_text else 'CRLF'}")
    kind: Literal["create", "delete", "modify"] = "create" if old is None else "delete" if new is None else "modify"
    return FileDiff(filepath=path, change_type=kind, hunks=hunks, notes=notes)


class _Matcher(SequenceMatcher[str]):
    """Matches only between the common start and end, which is exact for a single edit and quick for most."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_opcodes(self) -> list[tuple[Literal["replace", "delete", "insert", "equal"], int, int, int, int]]:
        old, new = self._old, self._new
        start = _common_length(old, new)
        tail = _common_length(old[start:][::-1], new[start:][::-1])
        old_end, new_end = len(old) - tail, len(new) - tail
        middle = SequenceMatcher(None, old[start:old_end], new[start:new_end])
        too_long = max(old_end, new_end) - start > _MAX_MATCHED_LINES
        codes = [("replace", 0, old_end - start, 0, new_end - start)] if too_long else middle.get_opcodes()
        shifted = [(tag, a + start, b + start, c + start, d + start) for tag, a, b, c, d in codes]
        return [("equal", 0, start, 0, start), *shifted, ("equal", old_end, len(old), new_end, len(new))]  # type: ignore[list-item]


def _common_length(left: list[str], right: list[str]) -> int:
    return next((n for n, (a, b) in enumerate(zip(left, right, strict=False)) if a != b), min(len(left), len(right)))


def _hunks(old: list[str], new: list[str], context_lines: int) -> Iterator[Hunk]:
    if old == new:
        return
    for group in _Matcher(old, new).get_grouped_opcodes(context_lines):
        lines = []
        for tag, old_start, old_end, new_start, new_end in group:
            if tag != "equal":
                lines += [_line("-", old, index) for index in range(old_start, old_end)]
            lines += [_line(" " if tag == "equal" else "+", new, index) for index in range(new_start, new_end)]
        first, last = group[0], group[-1]
        yield Hunk(header=f"@@ -{_range(first[1], last[2])} +{_range(first[3], last[4])} @@", lines=lines)


def _line(kind: Literal["+", "-", " "], lines: list[str], index: int) -> DiffLine:
    text = lines[index]
    ending = "\r\n" if text.endswith("\r\n") else "\n" if text.endswith("\n") else ""
    return DiffLine(type=kind, line_number=index + 1, content=text.removesuffix(ending), ending=ending)


def _range(start: int, end: int) -> str:
    return f"{start + 1 if end > start else start},{end - start}"
