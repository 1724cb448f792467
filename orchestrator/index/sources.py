"""The files of one snapshot, and their facts."""

from collections.abc import Iterable, Mapping
from functools import cached_property, partial

from orchestrator.graph import Graph
from orchestrator.graph.interface import Definition
from orchestrator.graph.packing import unpack
from orchestrator.index.facts import PARTS, References, Stored, Surface, decode_symbols, fact_key
from orchestrator.index.files import Files
from orchestrator.index.language import Language, Resolver
from orchestrator.index.languages import all_languages
from orchestrator.index.records import SourceFile, Symbol
from orchestrator.index.scan import Scan


class StoredSources:
    def __init__(self, origin: Files, scan: Scan, graph: Graph) -> None:
        self.origin = origin
        self.root = origin.root
        self.scan = scan
        self.files: Mapping[str, SourceFile] = scan.files
        for language in all_languages():
            self.files = language.with_configured_tests(self.files, self.read)
        self.aliases: Mapping[str, str] = scan.aliases
        self.graph = graph
        self._surfaces: dict[str, Surface] = {}
        self._fetched: dict[str, bytes] = {}
        self._resolvers: dict[str, Resolver] = {}

    @cached_property
    def indexed(self) -> dict[str, str]:
        """Path -> digest, for the files that some language reads."""
        referring = self.scan.referring
        return {
            path: file.digest
            for path, file in self.files.items()
            if file.digest and (file.language or path in referring)
        }

    @cached_property
    def languages(self) -> list[Language]:
        """Those of which there are source files."""
        names = {file.language for file in self.files.values()}
        return [language for language in all_languages() if language.name in names]

    def resolver(self, language: Language) -> Resolver:
        if language.name not in self._resolvers:
            self._resolvers[language.name] = language.resolver(self)
        return self._resolvers[language.name]

    def read(self, path: str) -> bytes:
        """Empty if the file has gone since the snapshot was taken."""
        try:
            return self.origin.read(path)
        except OSError:
            return b""

    def surface(self, path: str) -> Surface:
        if (surface := self._surfaces.get(path)) is None:
            surface = self._surfaces[path] = unpack(self._part("surface", path)) if path in self.indexed else {}
        return surface

    def symbols(self, path: str) -> list[Symbol]:
        return decode_symbols(path, self._part("symbols", path)) if path in self.indexed else []

    def references(self, path: str) -> tuple[References[Stored], list[Definition], str | None]:
        """With the file's definitions, and what was wrong with it."""
        references, outline, problem = unpack(self._part("references", path))
        return references, [*map(partial(tuple.__new__, Definition), outline)], problem

    def put_facts(self, facts: Mapping[str, bytes]) -> None:
        """Also keeps them, because linking comes next."""
        self.graph.put_facts(facts)
        self._fetched |= facts

    def prefetch(self, paths: Iterable[str], parts: Iterable[str] = PARTS) -> None:
        """Saves a round trip to the graph for each file."""
        keys = {fact_key(part, path, self.indexed[path]) for path in paths if path in self.indexed for part in parts}
        self._fetched |= self.graph.facts(keys.difference(self._fetched))

    def forget(self) -> None:
        """Frees what linking has loaded and resolved. The keyword index will want the symbols next."""
        self._surfaces.clear()
        self._fetched = {key: data for key, data in self._fetched.items() if ":symbols:" in key}
        self._resolvers.clear()

    def _part(self, part: str, path: str) -> bytes:
        key = fact_key(part, path, self.indexed[path])
        if key not in self._fetched:
            self.prefetch([path], [part])
        if key not in self._fetched:  # Pruned since: this snapshot has been held for hours.
            from orchestrator.index.extraction import extract

            self._fetched[key] = extract(path, self.read(path)).parts[PARTS.index(part)]
        return self._fetched[key]
