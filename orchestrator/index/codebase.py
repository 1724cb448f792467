"""One up-to-date snapshot of a repository."""

import copy
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import cast

from orchestrator.errors import InputError, Notice
from orchestrator.graph import Graph, open_graph
from orchestrator.graph.interface import GRACE_SECONDS, Link, split_places
from orchestrator.index.files import Files, files_at
from orchestrator.index.garbage import paused_gc
from orchestrator.index.language import Resolver, any_global, any_member, location, node, own_member
from orchestrator.index.languages import conventions_of, part_of, reader_of
from orchestrator.index.links import Links
from orchestrator.index.records import (
    IMPORT_KINDS,
    USE_KINDS,
    Demand,
    Edge,
    Import,
    ImportKind,
    Location,
    Mention,
    SourceFile,
    Symbol,
    Use,
    UseKind,
    certainty_of,
    visible_owner,
)
from orchestrator.index.scan import Scan
from orchestrator.index.sources import StoredSources
from orchestrator.index.update import FileChangedError, Progress, update
from orchestrator.text import decode_text, is_binary

_ATTEMPTS = 3
_MAX_SEARCHED_BYTES = 2_000_000


class Codebase:
    """Answers for the files as they were when it was opened. It is meant for one thread at a time."""

    def __init__(self, sources: StoredSources, repository: str, key: str, problems: Mapping[str, str]) -> None:
        self.root = sources.root
        self.origin = sources.origin
        """Where the files are read. They need not be under `root` on the disk."""
        self.files: Mapping[str, SourceFile] = sources.files
        """Every file that git does not ignore, sorted by path, without symbolic links."""
        self.aliases = sources.aliases
        self.graph = sources.graph
        self.repository = repository
        """The same for all work trees of one git repository."""
        self.id = key
        """Changes whenever a file does."""
        self.folder = ""
        """Where an intent's targets are looked for: a path that ends in a slash, or empty for everywhere."""
        self.links = Links(sources.graph, key)
        self.warnings = sources.scan.warnings + [_warning(path, problems[path]) for path in sorted(problems)]
        self.unparsed = frozenset(problems)
        """The files of which only a part could be read."""
        self._sources = sources
        self._opened = time.monotonic()
        self._symbols: dict[str, list[Symbol]] = {}
        self._holding: dict[str, list[str]] = {}
        self._mentions: dict[tuple[str, str | None], list[Mention]] = {}

    @classmethod
    def open(
        cls,
        root: Path | str | Files,
        graph: Graph | None = None,
        progress: Progress | None = None,
        repository: str | None = None,
    ) -> "Codebase":
        """Indexes whatever has changed since the last call. It neither runs the code nor writes to the folder.

        For a copy of another folder, pass that one's `repository`: then only the differences are linked.
        """
        origin = files_at(root)
        return cls._current(origin, origin.scan(), graph or open_graph(), repository or origin.repository, progress)

    @property
    def is_fresh(self) -> bool:
        """False once it was opened so long ago that the graph may have pruned its snapshot."""
        return time.monotonic() - self._opened < GRACE_SECONDS / 2

    def refreshed(self, progress: Progress | None = None) -> "Codebase":
        """The folder as it is now. If no file has changed, that is this very object, with all that it has loaded."""
        before = self._sources.scan
        now = self.origin.scan(before)
        if (now.files, now.aliases, now.warnings) == (before.files, before.aliases, before.warnings) and self.is_fresh:
            self._sources.scan = now
            return self
        return self._current(self.origin, now, self.graph, self.repository, progress)

    @classmethod
    def _current(
        cls, origin: Files, found: Scan, graph: Graph, repository: str, progress: Progress | None
    ) -> "Codebase":
        for _ in range(_ATTEMPTS):
            sources = StoredSources(origin, found, graph)
            try:
                with paused_gc():
                    key, problems = update(sources, repository, progress or (lambda *_: None))
                return cls(sources, repository, key, problems)
            except FileChangedError:
                found = origin.scan(found)
        raise InputError(f"the files in {origin.root} keep changing while they are indexed; try again")

    def within(self, folder: str) -> "Codebase":
        """The same files, with another `folder`."""
        narrowed = copy.copy(self)
        narrowed.folder = folder
        return narrowed

    def read(self, path: str) -> bytes:
        """From the disk, as the file is now; empty if it is not one of `files`."""
        return self._sources.read(path) if path in self.files else b""

    def prefetch(self, paths: Iterable[str]) -> None:
        """Saves a round trip to the graph for each of these files whose names will be looked up."""
        self._sources.prefetch(paths, ["symbols", "surface"])

    def files_holding(self, word: str) -> list[str]:
        """The text files in which the word is written, perhaps as a part of another."""
        if word not in self._holding:
            searched = (path for path, file in self.files.items() if file.digest and file.size <= _MAX_SEARCHED_BYTES)
            self._holding[word] = [path for path in searched if _holds(self.read(path), word)]
        return self._holding[word]

    def names(self) -> list[str]:
        """The last dotted part of every definition's name."""
        return self.graph.names(self.id)

    def read_text(self, path: str) -> str:
        """With LF line ends."""
        return decode_text(self.read(path))

    def definitions(self, path: str) -> list[Symbol]:
        """In the order of the file. A name may come twice: overloads, a property's setter, two branches of an `if`."""
        return [symbol for symbol in self._all_symbols(path) if "<" not in symbol.name]

    def definition(self, path: str, name: str) -> Symbol | None:
        """Of several, the last; of a property, its getter."""
        found = [symbol for symbol in self._all_symbols(path) if symbol.name == name]
        return (found[0] if found[0].kind == "property" else found[-1]) if found else None

    def named(self, name: str) -> list[Symbol]:
        """The definitions called `get_user`, or `UserService.get_user`, in any file."""
        paths = self.graph.files_defining(self.id, name.rpartition(".")[2])
        self._sources.prefetch(paths, ["symbols"])
        symbols = (symbol for path in paths for symbol in self.definitions(path))
        return self._defined(Location(s.path, s.name) for s in symbols if f".{s.name}".endswith(f".{name}"))

    def members_named(self, name: str) -> list[Symbol]:
        """The members of that short name, of every class. Unlike `named`, it includes classes inside functions."""
        paths = self.graph.files_defining(self.id, name)
        symbols = (symbol for path in paths for symbol in self._all_symbols(path))
        return self._defined(Location(s.path, s.name) for s in symbols if s.name.endswith(f".{name}"))

    def module_name(self, path: str) -> str:
        """The file need not exist yet. For a file that is no module, its path."""
        resolver = self._resolver(path)
        return resolver.module_name(path) if resolver else path

    def module_paths(self, name: str) -> list[str]:
        """The files that the name may import; several in a monorepo."""
        return [path for each in self._sources.languages for path in self._sources.resolver(each).module_paths(name)]

    def resolve(self, dotted: str, within: str | None = None) -> Location | None:
        """An absolute name, or one as seen from the top level of the file `within`. Follows re-exports and bases."""
        return next(self.resolve_all(dotted, within), None)

    def resolve_all(self, dotted: str, within: str | None = None) -> Iterator[Location]:
        """Each language may have its own meaning for an absolute name."""
        resolvers = [self._resolver(within)] if within else map(self._sources.resolver, self._sources.languages)
        return (found for each in resolvers if each and (found := each.resolve(dotted, within)))

    def exports(self, path: str) -> dict[str, Location | None]:
        """The names that the module offers, and where each is defined; None if outside the repository."""
        resolver = self._resolver(path)
        return resolver.exports(path) if resolver else {}

    def ancestors(self, path: str, name: str) -> list[Symbol]:
        """Those in the repository, in the order in which members are looked up."""
        resolver = self._resolver(path)
        return self._defined(resolver.ancestors(Location(path, name))) if resolver else []

    def members(self, path: str, name: str) -> dict[str, Symbol]:
        """A class's members by short name, inherited ones included."""
        members: dict[str, Symbol] = {}
        resolver, heir = self._resolver(path), Location(path, name)
        for holder in [heir, *resolver.ancestors(heir)] if resolver else ():
            own = (Location(s.path, s.name) for s in self._all_symbols(holder.path) if s.parent == holder.symbol)
            for member in self._defined(own):
                members.setdefault(member.short_name, member)
        return members

    def subclasses(self, path: str, name: str) -> list[Symbol]:
        """At any depth."""
        found: set[Location] = set()
        latest = {Location(path, name)}
        while latest:
            edges = self.edges_to([node(*holder) for holder in latest])
            latest = {Location(edge.path, edge.owner) for edge in edges if edge.kind == "inherit"} - found
            found |= latest
        return self._defined(sorted(found))

    def overrides(self, path: str, name: str) -> list[Symbol]:
        """The other definitions that must keep the same name: overridden, overriding, their relatives, and stubs."""
        family = latest = {node(path, name)}
        while latest:
            edges = self.edges_to(latest) + self.edges_from({location(member).path for member in latest}, ["override"])
            pairs = [{node(edge.path, edge.owner), edge.target} for edge in edges if edge.kind == "override"]
            latest = {member for pair in pairs if pair & latest for member in pair} - family
            family = family | latest
        return self._defined(map(location, sorted(family - {node(path, name)})))

    def imports(self, *paths: str) -> list[Import]:
        return _imports(self.edges_from(paths, IMPORT_KINDS))

    def importers(self, *paths: str) -> list[Import]:
        return _imports(self.edges_to(paths))

    def uses(self, path: str, name: str) -> list[Use]:
        """The lines that refer to a definition, or may. A name that a module has lost still has its users."""
        edges = self.edges_to([node(path, name)]) + self.loose_edges(path, name) + self.keyword_edges(path, name)
        return sorted(
            {_use(edge) for edge in edges if edge.kind in USE_KINDS},
            key=lambda use: (use.path, use.line, use.kind, use.certainty),
        )

    def uses_through_bases(self, path: str, name: str) -> list[Use]:
        """The uses of what a member overrides that may end up in the member."""
        edges = edges_of(link for _, link in self.links.dispatching_to([node(path, name)]))
        return sorted({_use(edge._replace(certain=False)) for edge in edges if edge.kind in USE_KINDS}, key=str)

    def mentions(self, path: str, name: str | None = None) -> list[Mention]:
        """The exact tokens, the definition's own included. `name` may be a re-export; None means the module.

        It parses the files concerned again, so it costs more than `uses`.
        """
        if (path, name) not in self._mentions:
            self._mentions[path, name] = self._find_mentions(path, name)
        return [*self._mentions[path, name]]

    def _find_mentions(self, path: str, name: str | None) -> list[Mention]:
        if name and self.definition(path, name):
            paths = {path, *(use.path for use in self.uses(path, name))}
        else:
            word = (name or self.module_name(path)).rpartition(".")[2]
            paths = {other for other in self._sources.indexed if word in self.read_text(other)}
            paths.update(found.path for found in self.importers(path))
        self._sources.prefetch(paths, ["surface"])
        found = {
            (mention.path, mention.line, mention.column): mention
            for other in paths
            if (resolver := self._resolver(other))
            for mention in resolver.mentions(other, Location(path, name))
        }
        return [found[place] for place in sorted(found)]

    def demands(self, path: str) -> list[Demand]:
        """What the file's imports and calls need of the repository. It parses the file again."""
        resolver = self._resolver(path)
        return resolver.demands(path) if resolver else []

    def edges_to(self, targets: Collection[str]) -> list[Edge]:
        return edges_of(self.links.to(targets))

    def edges_from(self, paths: Collection[str], kinds: Collection[str]) -> list[Edge]:
        return edges_of(self.links.out_of(paths, kinds))

    def loose_edges(self, path: str, name: str) -> list[Edge]:
        """The unresolved references that may mean this definition."""
        holder, _, short = name.rpartition(".")
        edges = self.edges_to([any_member(short), own_member(short)] if holder else [any_global(short)])
        reader = reader_of(path)
        edges = [edge for edge in edges if reader_of(edge.path) is reader]
        if all(edge.target != own_member(short) for edge in edges):
            return edges
        classes = [Location(path, holder), *(Location(s.path, s.name) for s in self.subclasses(path, holder))]
        related = {
            *classes,
            *(Location(s.path, s.name) for each in classes for s in self.ancestors(each.path, each.symbol or "")),
        }
        return [
            edge
            for edge in edges
            if edge.target != own_member(short) or Location(edge.path, edge.owner.rpartition(".")[0]) in related
        ]

    def keyword_edges(self, path: str, name: str) -> list[Edge]:
        """The calls that pass a field to a generated constructor by name. Not stored, so callers are parsed."""
        holder, _, short = name.rpartition(".")
        reader = reader_of(path)
        field = self.definition(path, name) if holder and reader and reader.constructs_by_keyword else None
        if not (field and field.kind == "attribute" and field.returns and (resolver := self._resolver(path))):
            return []
        classes = [Location(path, holder), *(Location(s.path, s.name) for s in self.subclasses(path, holder))]
        return [
            Edge(caller, call.owner or "", keyword.line, "reference", call.certainty == "certain", node(path, name))
            for made in classes
            if conventions_of(path).constructors[0] not in self.members(made.path, made.symbol or "")
            for caller in sorted({link.path for link in self.links.to([node(*made)]) if link.kind == "call"})
            if short in self.read_text(caller)
            for call in resolver.mentions(caller, made)
            for keyword in (call.call.keywords if call.call else ())
            if keyword.name == short
        ]

    def resolver(self, language: str) -> Resolver:
        return self._sources.resolver(part_of(language, "language"))

    def _all_symbols(self, path: str) -> list[Symbol]:
        if path not in self._symbols:
            self._symbols[path] = sorted(self._sources.symbols(path), key=lambda symbol: symbol.line)
        return self._symbols[path]

    def _defined(self, locations: Iterable[Location]) -> list[Symbol]:
        return [symbol for path, name in dict.fromkeys(locations) if (symbol := self.definition(path, name or ""))]

    def _resolver(self, path: str) -> Resolver | None:
        language = reader_of(path)
        return self._sources.resolver(language) if language else None


def _holds(data: bytes, word: str) -> bool:
    if word.isascii() and b"\0" not in data:
        return word.encode() in data
    return not is_binary(data) and word in decode_text(data)


def _warning(path: str, problem: str) -> Notice:
    if problem.startswith("was skipped"):
        return Notice(code="SKIPPED", message=f"{path} {problem}")
    return Notice(code="UNPARSED", message=f"{path} {problem}")


def edges_of(links: Iterable[Link]) -> list[Edge]:
    return [
        Edge(path, owner, line, kind, certain, target)
        for path, target, kind, certain, _, places in links
        for owner, line in split_places(places)
    ]


def _imports(edges: list[Edge]) -> list[Import]:
    return sorted(
        {
            Import(edge.path, edge.target, edge.line, cast(ImportKind, edge.kind), certainty_of(edge.certain))
            for edge in edges
            if edge.kind in IMPORT_KINDS
        }
    )


def _use(edge: Edge) -> Use:
    return Use(edge.path, edge.line, cast(UseKind, edge.kind), certainty_of(edge.certain), visible_owner(edge.owner))
