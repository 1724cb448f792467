"""The edits that one refactoring computes, in any language."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from typing import Generic, TypeVar

from orchestrator.changes.actions import folder_reader
from orchestrator.changes.refactorings.text import Span, Text
from orchestrator.errors import Notice
from orchestrator.impact.models import Refactoring
from orchestrator.index import Codebase, Mention
from orchestrator.text import decode_text
from orchestrator.vcs.tree import File

_MAX_LISTED_FILES = 50
_MAX_SEARCHED_BYTES = 2_000_000

FileT = TypeVar("FileT", bound=Text)


class OldName(Enum):
    GOES = auto()
    STAYS = auto()
    """Silently, so that users that are not migrated yet pass their tests even where warnings are errors."""
    WARNS = auto()


class Draft(ABC, Generic[FileT]):
    """A language subclasses this: it reads its files and makes the edits."""

    def __init__(self, codebase: Codebase, old_name: OldName) -> None:
        self.codebase = codebase
        self.old_name = old_name
        self.notices: list[Notice] = []
        self.moves: dict[str, str] = {}
        """Files that get a new path, with their edits."""
        self.written: dict[str, bytes | None] = {}
        """Files that are written whole, or (None) deleted."""
        self.providers: set[str] = set()
        """Files that others need changed before they can use the new name, besides those moved or written."""
        self._sources: dict[str, FileT] = {}

    @abstractmethod
    def apply(self, refactoring: Refactoring) -> None:
        """Raises `ChangeError` if it cannot be done safely."""

    @abstractmethod
    def _load(self, path: str) -> FileT: ...

    @abstractmethod
    def _encode(self, source: FileT) -> bytes:
        """The edited file. Raises `ChangeError` if it is no longer valid."""

    @abstractmethod
    def _prose(self, source: FileT) -> list[Span]:
        """Comments and strings."""

    def file(self, path: str) -> FileT:
        if path not in self._sources:
            self._sources[path] = self._load(path)
        return self._sources[path]

    def result(self) -> dict[str, File | bytes | None]:
        files: dict[str, File | bytes | None] = {
            path: self._encode(source) for path, source in self._sources.items() if source.changed
        }
        read = folder_reader(self.codebase.root)
        for old, new in self.moves.items():
            if original := read(old):
                edited, files[old] = files.get(old), None
                files[new] = File(edited, original.executable) if isinstance(edited, bytes) else original
        return files | self.written

    def report(self, code: str, what: str, places: Iterable[tuple[str, int]]) -> None:
        if listed := listing(places):
            self.notices.append(Notice(code=code, message=f"{what}: {listed}"))

    def report_uncertain(self, name: str, mentions: Iterable[Mention]) -> None:
        """Call it after the edits, like `report_prose`."""
        left = [each for each in mentions if each.certainty == "possible" and not self._is_edited(each)]
        self.report("UNCERTAIN_USE", f"These may use {name}, and were left", ((m.path, m.line) for m in left))

    def report_prose(self, language: str, *words: str) -> None:
        """Lists where the words still stand: in comments and strings of `language`, and anywhere in other files."""
        pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, words))})(?!\w)")
        places = []
        for path, file in self.codebase.files.items():
            if not file.digest or file.size > _MAX_SEARCHED_BYTES or path in self.written:
                continue
            text = decode_text(self.codebase.read(path))
            if "\0" in text or not any(word in text for word in words):
                continue
            if file.language == language:
                places += self.in_prose(self.file(path), pattern)
            else:
                places += [(path, number) for number, line in enumerate(text.split("\n"), 1) if pattern.search(line)]
        self.report("MENTION_LEFT", f"{words[0]} is still mentioned in docs, comments or strings", places)

    def in_prose(self, source: FileT, pattern: re.Pattern[str]) -> list[tuple[str, int]]:
        matches = pattern.finditer(source.text)
        offsets = [found.start() for found in matches if not any(map(source.is_edited, range(*found.span())))]
        prose = self._prose(source) if offsets else []
        return [(source.path, source.line_of(at)) for at in offsets if any(span.holds(at) for span in prose)]

    def _is_edited(self, mention: Mention) -> bool:
        source = self._sources.get(mention.path)
        return source is not None and source.is_edited(source.line_start(mention.line) + mention.column)


def listing(places: Iterable[tuple[str, int]]) -> str:
    """Such as `a.py:3,9; b.py:1`."""
    lines: dict[str, list[str]] = defaultdict(list)
    for path, line in sorted(set(places)):
        lines[path].append(str(line))
    entries = [f"{path}:{','.join(numbers)}" for path, numbers in lines.items()]
    more = len(entries) - _MAX_LISTED_FILES
    return "; ".join(entries[:_MAX_LISTED_FILES]) + (f"; and {more} more files" if more > 0 else "")
