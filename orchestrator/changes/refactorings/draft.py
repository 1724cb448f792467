"""The edits that one refactoring computes, in any language."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Generic, TypeVar

from orchestrator.changes.actions import file_reader
from orchestrator.changes.refactorings.text import Span, Text
from orchestrator.errors import Notice, NoticeKind
from orchestrator.impact.models import Refactoring
from orchestrator.index import Codebase, Mention
from orchestrator.index.languages import reader_of
from orchestrator.text import decode
from orchestrator.vcs.tree import File

_MAX_LISTED_FILES = 50

FileT = TypeVar("FileT", bound=Text)


class OldName(Enum):
    GOES = auto()
    STAYS = auto()
    """Silently, so that users that are not migrated yet pass their tests even where warnings are errors."""
    WARNS = auto()


@dataclass(frozen=True)
class Circumstances:
    old_name: OldName
    project: Path
    """The folder that holds the project's installed packages. The code may be a checkout elsewhere."""
    keeps_only_providers: bool = False
    """Whether the edits to all but this refactoring's own providers will be dropped."""


class Draft(ABC, Generic[FileT]):
    """A language subclasses this: it reads its files and makes the edits."""

    language: str

    def __init__(self, codebase: Codebase, circumstances: Circumstances) -> None:
        self.codebase = codebase
        self.old_name = circumstances.old_name
        self.project = circumstances.project
        self.keeps_only_providers = circumstances.keeps_only_providers
        self.notices: list[Notice] = []
        self.moves: dict[str, str] = {}
        """Files that get a new path, with their edits."""
        self.written: dict[str, bytes | None] = {}
        """Files that are written whole, or (None) deleted."""
        self.providers: set[str] = set()
        """Files that others need changed before they can use the new name, besides those moved or written."""
        self.renamed: set[tuple[str, str, str]] = set()
        """The path, old name and new short name of each definition that was renamed."""
        self.left: list[tuple[str, int]] = []
        """The lines of code that may use what has changed, and were not edited."""
        self.only: set[str] | None = None
        """If set, the edits to any other file will be dropped, so it need not be read."""
        self._sources: dict[str, FileT] = {}
        self._documents: dict[str, Text] = {}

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

    def is_wanted(self, path: str) -> bool:
        return self.only is None or path in self.only

    def file(self, path: str) -> FileT:
        if path not in self._sources:
            self._sources[path] = self._load(path)
        return self._sources[path]

    def document(self, path: str) -> Text:
        """A file that is not code."""
        if path not in self._documents:
            self._documents[path] = Text(path, decode(self.codebase.read(path)))
        return self._documents[path]

    def prose_of(self, path: str) -> list[Span]:
        return self._prose(self.file(path))

    def result(self) -> dict[str, File | bytes | None]:
        files: dict[str, File | bytes | None] = {
            path: self._encode(source) for path, source in self._sources.items() if source.changed
        }
        files |= {path: document.encoded() for path, document in self._documents.items() if document.changed}
        read = file_reader(self.codebase.origin)
        for old, new in self.moves.items():
            if original := read(old):
                edited, files[old] = files.get(old), None
                files[new] = File(edited, original.executable) if isinstance(edited, bytes) else original
        return files | self.written

    def restyled(self, edited: Mapping[str, bytes], origins: Mapping[str, str]) -> dict[str, bytes]:
        """Those of the files that the project's own tools would lay out differently."""
        return {}

    def report(self, code: str, what: str, places: Iterable[tuple[str, int]], kind: NoticeKind | None = None) -> None:
        if listed := listing(places):
            self.notices.append(Notice(code=code, message=f"{what}: {listed}", kind=kind))

    def report_left(self, what: str, places: Iterable[tuple[str, int]], kind: NoticeKind | None = None) -> None:
        """For code that will fail if it does mean what has changed."""
        places = list(places)
        self.left += places
        self.report("UNCERTAIN_USE", what, places, kind)

    def report_uncertain(self, name: str, mentions: Iterable[Mention]) -> None:
        """Call it after the edits, like `report_prose`."""
        left = [each for each in mentions if each.certainty == "possible" and not self._is_edited(each)]
        self.report_left(f"These may use {name}, and were left", ((m.path, m.line) for m in left))

    def report_prose(self, *words: str) -> None:
        """Lists where the words still stand: in comments and strings of the language, and anywhere in other files."""
        pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, words))})(?!\w)")
        places = []
        holding = {path for word in words for path in self.codebase.files_holding(word)}
        for path in filter(self.is_wanted, holding - self.written.keys()):
            if _language_of(path) == self.language:
                places += self.in_prose(self.file(path), pattern)
            else:
                text = self._sources.get(path) or self.document(path)
                offsets = (
                    found.start() for found in pattern.finditer(text.text) if not text.is_edited(found.end() - 1)
                )
                places += [(path, text.line_of(offset)) for offset in offsets]
        where = "docs, comments or strings"
        if any(_language_of(path) not in (None, self.language) for path, _ in places):
            where += ", or in another language's code"
        self.report("MENTION_LEFT", f"{words[0]} is still mentioned in {where}", places)

    def in_prose(self, source: FileT, pattern: re.Pattern[str]) -> list[tuple[str, int]]:
        matches = pattern.finditer(source.text)
        offsets = [found.start() for found in matches if not any(map(source.is_edited, range(*found.span())))]
        prose = self._prose(source) if offsets else []
        return [(source.path, source.line_of(at)) for at in offsets if any(span.holds(at) for span in prose)]

    def _is_edited(self, mention: Mention) -> bool:
        source = self._sources.get(mention.path)
        return source is not None and source.is_edited(source.line_start(mention.line) + mention.column)


def _language_of(path: str) -> str | None:
    """None for a file without code."""
    reader = reader_of(path)
    return reader.name if reader and reader.has_code(path) else None


def listing(places: Iterable[tuple[str, int]]) -> str:
    """Such as `a.py:3,9; b.py:1`."""
    lines: dict[str, list[str]] = defaultdict(list)
    for path, line in sorted(set(places)):
        lines[path].append(str(line))
    entries = [f"{path}:{','.join(numbers)}" for path, numbers in lines.items()]
    more = len(entries) - _MAX_LISTED_FILES
    return "; ".join(entries[:_MAX_LISTED_FILES]) + (f"; and {more} more files" if more > 0 else "")
