"""The interface between the index and a programming language."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from orchestrator.graph.interface import SEPARATOR, Definition, Link
from orchestrator.index.facts import Facts, References, Stored, Surface
from orchestrator.index.records import Demand, Location, Mention, SourceFile


class Sources(Protocol):
    """What a resolver may see of a snapshot."""

    root: Path
    files: Mapping[str, SourceFile]
    aliases: Mapping[str, str]
    """A path that leads through a symbolic link -> the file's own path."""

    def surface(self, path: str) -> Surface:
        """Empty for a file that does not exist."""

    def read(self, path: str) -> bytes: ...

    def prefetch(self, paths: Iterable[str], parts: Iterable[str]) -> None:
        """Saves a round trip to the graph for each file."""


class Resolver(Protocol):
    """Resolves the names of one language in one snapshot."""

    def layout(self) -> str:
        """Whatever the resolution depends on that `link` does not report. When it changes, all is linked again."""

    def link(
        self, path: str, references: References[Stored], definitions: Sequence[Definition]
    ) -> tuple[list[Link], set[int]]:
        """The file's links, and a `lookup_key` for everything that they depend on."""

    def mentions(self, path: str, target: Location) -> list[Mention]:
        """The tokens of the file `path` that refer to `target`."""

    def demands(self, path: str) -> list[Demand]:
        """Only those that are certain, and whose failure the file does not expect."""

    def module_name(self, path: str) -> str: ...

    def module_paths(self, name: str) -> list[str]: ...

    def resolve(self, dotted: str, within: str | None) -> Location | None: ...

    def exports(self, path: str) -> dict[str, Location | None]: ...

    def ancestors(self, of: Location) -> list[Location]:
        """In the order in which members are looked up, with the places where other files add members to them."""


class Language(ABC):
    """Which files are a language's, and how they are read. The defaults suit a compiled language."""

    name: str
    constructs_by_keyword = False
    """Whether a call of a class may pass its fields by their names."""

    @abstractmethod
    def is_source(self, path: str) -> bool: ...

    def reads(self, path: str) -> bool:
        """True for its source files, and for other files that may refer to them."""
        return self.is_source(path)

    def has_code(self, path: str) -> bool:
        """True for its source files, and for files that hold its code among other things, such as notebooks."""
        return self.is_source(path)

    @abstractmethod
    def is_test(self, path: str) -> bool: ...

    def with_configured_tests(
        self, files: Mapping[str, SourceFile], read: Callable[[str], bytes]
    ) -> Mapping[str, SourceFile]:
        """Also marks the files that the project's settings make tests. This runs on every call, so it reads little."""
        return files

    def names_modules_after_root(self, files: Mapping[str, SourceFile]) -> bool:
        """Whether the name of the repository's own folder is a part of its modules' names."""
        return False

    def faulty_manifests(self, sources: Sources) -> dict[str, str]:
        """What is wrong with each, by its path. Without one, the names of other packages cannot be followed."""
        return {}

    @abstractmethod
    def is_hook(self, name: str) -> bool:
        """Whether the language or a test runner calls a member of this name without naming it."""

    @abstractmethod
    def is_duck_typed(self, name: str) -> bool:
        """Whether libraries commonly call a member of this name on whatever object they are given."""

    @abstractmethod
    def extract(self, path: str, data: bytes) -> Facts:
        """The result may depend on the path's suffix, but on nothing else of it."""

    @abstractmethod
    def resolver(self, sources: Sources) -> Resolver: ...


def node(path: str, symbol: str | None = None) -> str:
    """The graph's name for a file or a definition."""
    return f"{path}{SEPARATOR}{symbol}" if symbol else path


def location(name: str) -> Location:
    path, separator, symbol = name.rpartition(SEPARATOR)
    return Location(path, symbol) if separator else Location(name)


def every_member(path: str, holder: str) -> str:
    """The target of an implicit link from a class whose members may be called by code that cannot be seen."""
    return node(path, f"{holder}.*")


def any_member(name: str) -> str:
    """The node for `something.name`, where nothing is known of `something`."""
    return f"{SEPARATOR}{name}"


def own_member(name: str) -> str:
    """The node for `self.name` in a class that lacks it, so that only a subclass can supply it."""
    return f"{SEPARATOR}self.{name}"


def any_global(name: str) -> str:
    """The node for a top-level `name` of a module that is not known."""
    return f"{SEPARATOR}module.{name}"


def lookup_key(path: str, key: str) -> int:
    """Stands for one entry of a file's surface, present or not. A collision only costs some needless linking.

    With no path, it stands for every file, and every dotted key, whose own name is `key`. With a folder and the key
    `/`, it stands for the folder's listing, and with `**` for that of everything below it.
    """
    return zlib.crc32(f"{path}\0{key}".encode("utf-8", "replace"))


def folders_above(path: str) -> Iterator[str]:
    """The folders that hold `path`, innermost first, ending with the top, whose name is empty."""
    while path:
        path = path.rpartition("/")[0]
        yield path
