"""A Markdown spec that grows by whole lines."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_FENCE = re.compile(r"[ \t]*(`{3,}|~{3,})")
_ENTRY = re.compile(
    r"(?P<lead>#{1,6} |(?:[-*+] )?(?:\[[ xX]\] )?|\| ?)(?P<marks>\*\*|`|)"
    r"(?P<series>(?P<family>[A-Z]{1,8})-(?:[A-Z0-9]{1,12}-){0,3})(?P<digits>[0-9]{1,6})(?![\w-])"
    r"(?P<gap>(?:[:.]?(?P=marks)[:.]?| [-–—])(?: [-–—])?(?= |$))?"
)


@dataclass
class Series:
    """Ids that differ in their last number, and the way the document writes an entry."""

    prefix: str
    last: int = 0
    width: int = 3
    lead: str = "- **"
    gap: str = "**:"
    columns: int = 0
    """Of the table that holds the entries, if one does."""

    def next_id(self) -> str:
        self.last += 1
        return f"{self.prefix}{self.last:0{self.width}}"

    def line(self, entry_id: str, text: str) -> str:
        if self.columns:
            cell = text.replace("|", "\\|")
            return f"{self.lead}{entry_id}{self.gap} | {cell} |{' |' * (self.columns - 2)}"
        return f"{self.lead}{entry_id}{self.gap} {text}"


class Document:
    def __init__(self, text: str) -> None:
        self._lines = text.removesuffix("\n").split("\n") if text else []

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line in self._lines)

    def says(self, text: str) -> bool:
        """Whether an entry consists of this text already."""
        wanted = _gist(text)
        return any(wanted in map(_gist, found.string[found.end() :].split(" | ")) for _, found in self._entries())

    def series(self, *families: str) -> Series | None:
        """The most used series of these families, such as REQ and FR, in the style of its last entry."""
        entries = [found for _, found in self._entries() if found["family"] in families]
        if not entries:
            return None
        prefix = Counter(found["series"] for found in reversed(entries)).most_common(1)[0][0]
        model = next(found for found in reversed(entries) if found["series"] == prefix)
        # A mention counts too, so that a withdrawn number is not given out again.
        numbers = re.findall(rf"(?<![\w-]){prefix}([0-9]{{1,6}})(?![\w-])", self.text)
        series = Series(prefix, max(map(int, numbers), default=0), len(model["digits"]))
        if model["gap"] is not None:
            series.lead, series.gap = re.sub(r"\[[xX]\]", "[ ]", model["lead"]) + model["marks"], model["gap"]
        if model["lead"].startswith("|"):
            series.columns = len(re.findall(r"(?<!\\)\|", model.string)) - 1
        return series

    def add(self, title: str, heading: str, families: tuple[str, ...], lines: list[str]) -> None:
        """After the families' last entry, else in the section that `heading` matches, else in a new one."""
        if not lines:
            return
        entries = [at for at, found in self._entries() if found["family"] in families]
        sections = [at for at, _, name in self._headings() if re.search(heading, name, re.IGNORECASE)]
        if entries:
            # An index or a table of coverage further down may list the ids again.
            start = max((at for at in sections if at < entries[-1]), default=None)
            end = len(self._lines) if start is None else self._section_end(start)
            self._insert(self._entry_end(max((at for at in entries if at < end), default=entries[-1])), lines)
        elif sections:
            self._insert(self._section_end(sections[-1]), lines)
        else:
            self._insert(len(self._lines), [f"## {title}", "", *lines])

    def _insert(self, at: int, lines: list[str]) -> None:
        while at and not self._lines[at - 1].strip():
            at -= 1
        marker = lines[0][:2]
        continues = at and marker in ("- ", "* ", "+ ", "| ") and self._lines[at - 1].startswith((marker[0], " "))
        before = [""] if at and not continues else []
        after = [""] if at < len(self._lines) and self._lines[at].strip() else []
        self._lines[at:at] = [*before, *lines, *after]

    def _entry_end(self, start: int) -> int:
        first = self._lines[start]
        if first.startswith("#"):
            return self._section_end(start)
        for at in range(start + 1, len(self._lines)):
            line = self._lines[at]
            after_gap = not self._lines[at - 1].strip()
            if line.startswith("#") or (after_gap and line[:1].strip()):
                return at
        return len(self._lines)

    def _section_end(self, start: int) -> int:
        headings = [(at, level) for at, level, _ in self._headings() if at >= start]
        return next((at for at, level in headings[1:] if level <= headings[0][1]), len(self._lines))

    def _headings(self) -> Iterator[tuple[int, int, str]]:
        return ((at, len(found[1]), found[2]) for at, line in self._prose() if (found := _HEADING.match(line)))

    def _entries(self) -> Iterator[tuple[int, re.Match[str]]]:
        return ((at, found) for at, line in self._prose() if (found := _ENTRY.match(line)))

    def _prose(self) -> Iterator[tuple[int, str]]:
        opening = None
        for at, line in enumerate(self._lines):
            fence = _FENCE.match(line)
            if opening:
                opening = None if fence and fence[1].startswith(opening) else opening
            elif fence:
                opening = fence[1]
            else:
                yield at, line


def _gist(text: str) -> list[str]:
    return re.findall(r"[\w<>=]+", text.casefold())
