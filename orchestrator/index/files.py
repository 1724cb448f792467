"""Where the index reads: a folder, or a list of files that need not be on any disk."""

import errno
import os
import stat
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Protocol, Self

from orchestrator.errors import InputError
from orchestrator.index.listing import repository_name, without_installed
from orchestrator.index.scan import (
    MAX_FILE_BYTES,
    TOO_LARGE,
    Scan,
    add_aliases,
    add_file,
    content_digest,
    is_storable,
    read_file,
    real_path,
    scan,
)

_MAX_LINKS = 40


class Files(Protocol):
    """Paths start at `root`. A file that cannot be read raises `OSError`."""

    root: Path

    @property
    def repository(self) -> str:
        """Snapshots under one name are linked only where they differ."""

    def scan(self, previous: Scan | None = None) -> Scan: ...

    def read(self, path: str) -> bytes: ...

    def is_executable(self, path: str) -> bool: ...

    def real_path(self, path: str) -> str | None:
        """With its symbolic links followed; None if that leads outside. The file need not exist."""


class Folder:
    def __init__(self, root: Path | str) -> None:
        self.root = Path(root).resolve()

    @cached_property
    def repository(self) -> str:
        return repository_name(self.root)

    def scan(self, previous: Scan | None = None) -> Scan:
        if not previous and not self.root.is_dir():
            raise InputError(f"{self.root} is not a folder")
        return scan(self.root, previous)

    def read(self, path: str) -> bytes:
        return read_file(self.root, path)

    def is_executable(self, path: str) -> bool:
        return bool((self.root / path).stat().st_mode & stat.S_IXUSR)

    def real_path(self, path: str) -> str | None:
        return real_path(self.root, path)


class ListedFile(NamedTuple):
    digest: str
    size: int
    read: Callable[[], bytes]
    """For a symbolic link, where it leads."""
    is_executable: bool = False
    is_link: bool = False

    @classmethod
    def in_memory(cls, content: bytes, *, is_executable: bool = False) -> Self:
        return cls(content_digest(content), len(content), lambda: content, is_executable)


class ListedFiles:
    """Answers as a folder with these files would, and never changes. `root` only gives it a name."""

    def __init__(self, root: Path, repository: str, entries: Mapping[str, ListedFile]) -> None:
        self.root, self.repository, self.entries = root, repository, entries

    def changed(self, changes: Mapping[str, ListedFile | None]) -> "ListedFiles":
        """None removes a file."""
        entries = {path: entry for path, entry in {**self.entries, **changes}.items() if entry}
        return ListedFiles(self.root, self.repository, entries)

    def scan(self, previous: Scan | None = None) -> Scan:
        return self._scan

    def read(self, path: str) -> bytes:
        return self._entry(path).read()

    def is_executable(self, path: str) -> bool:
        return self._entry(path).is_executable

    def real_path(self, path: str) -> str | None:
        entry = self.entries.get(path)
        if entry and not entry.is_link:
            return path
        top = PurePosixPath(self.root.as_posix())
        place, waiting, links = top, [*reversed(PurePosixPath(path).parts)], 0
        while waiting and links <= _MAX_LINKS:
            part = waiting.pop()
            place = place.parent if part == ".." else place / part
            entry = self.entries.get(str(place.relative_to(top))) if place.is_relative_to(top) else None
            if entry and entry.is_link:
                place, links = place.parent, links + 1
                waiting += reversed(PurePosixPath(os.fsdecode(entry.read())).parts)
        return str(place.relative_to(top)) if place.is_relative_to(top) and links <= _MAX_LINKS else None

    @cached_property
    def _scan(self) -> Scan:
        found, links = Scan.empty(), []
        for path in without_installed(self.entries):
            entry = self.entries[path]
            if not is_storable(path, found):
                continue
            if entry.is_link:
                links.append(path)
            elif entry.size > MAX_FILE_BYTES:
                add_file(found, path, entry.size, problem=TOO_LARGE)
            else:
                add_file(found, path, entry.size, entry.digest)
        for link in links:
            add_aliases(found, link, self.real_path(link))
        return found

    @cached_property
    def _folders(self) -> set[str]:
        innermost = {path.rpartition("/")[0] for path in self.entries}
        return innermost | {str(parent) for folder in innermost for parent in PurePosixPath(folder).parents}

    def _entry(self, path: str) -> ListedFile:
        real = self.real_path(path)
        if real and real in self.entries:
            return self.entries[real]
        problem = errno.ENOENT
        if real in self._folders:
            problem = errno.EISDIR
        elif real and any(str(parent) in self.entries for parent in PurePosixPath(real).parents):
            problem = errno.ENOTDIR
        raise OSError(problem, os.strerror(problem), path)


def files_at(place: Path | str | Files) -> Files:
    return Folder(place) if isinstance(place, str | os.PathLike) else place
