"""The names of TypeScript and JavaScript in one snapshot."""

import posixpath
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from orchestrator.graph.interface import Definition, Link, place
from orchestrator.index.language import Sources, any_member, node
from orchestrator.index.records import Demand, Location, Mention
from orchestrator.languages.typescript.language import CONSTRUCTOR, module_files
from orchestrator.languages.typescript.names import chains
from orchestrator.languages.typescript.names.chains import Chain
from orchestrator.languages.typescript.names.evaluator import Evaluator
from orchestrator.languages.typescript.names.modules import MOCKS, module_name


class TypeScriptResolver:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self._sources)

    def layout(self) -> str:
        return self._evaluator.modules.layout()

    def link(self, path: str, references: Any, definitions: Sequence[Definition]) -> tuple[list[Link], set[int]]:
        evaluator, (imports, patterns, uses) = self._evaluator, references
        evaluator.reads = set()
        links = [
            Link(path, target, kind, True, False, place(owner, line))
            for specifier, kind, owner, line in imports
            if (target := evaluator.file(path, specifier)) and target != path
        ]
        for pattern, places in patterns:
            targets, read = evaluator.modules.matching(path, pattern)
            evaluator.reads.add(read)
            for target in (it for it in targets if it != path):
                links += [Link(path, target, "dynamic", False, False, places), *self._any_export(path, target, places)]
        for (chain, kind), places in uses.items():
            links += self._use_links(path, chain, kind, places)
        links += self._override_links(path, definitions)
        links += self._runner_links(path, imports)
        links += self._mock_links(path, definitions)
        merged: dict[tuple[str, str, bool, bool], list[str]] = {}
        for link in links:
            merged.setdefault((link.target, link.kind, link.certain, link.virtual), []).append(link.places)
        return [Link(path, *key, "".join(places)) for key, places in merged.items()], set(evaluator.reads)

    def _use_links(self, path: str, chain: Chain, kind: str, places: str) -> Iterator[Link]:
        meaning = self._evaluator.meaning(path, chain)
        if meaning.is_module and kind == chains.ESCAPE:
            yield from self._any_export(path, meaning.location.path, places)
        kind = "reference" if kind == chains.ESCAPE else kind
        if meaning.state == "unknown" and chain[1:]:
            yield Link(path, any_member(chain[-1]), kind, False, True, places)
        elif symbol := meaning.location.symbol:
            yield Link(path, node(*meaning.location), kind, True, "." in symbol, places)
            if kind == "call" and (constructor := self._evaluator.constructor(meaning.location)):
                yield Link(path, node(*constructor), kind, True, False, places)

    def _any_export(self, path: str, module: str, places: str) -> list[Link]:
        exported = filter(None, self.exports(module).values())
        return [Link(path, node(*it), "reference", False, False, places) for it in exported if it.symbol]

    def _runner_links(self, path: str, imports: Sequence[tuple[str, str, str, int]]) -> Iterator[Link]:
        """To what Jest or Vitest loads for the file, although it does not name it."""
        evaluator, is_test = self._evaluator, self._sources.files[path].is_test
        for setup, reads in evaluator.modules.setup_files(path) if is_test else ():
            evaluator.reads |= reads
            if setup:
                yield Link(path, setup, "implicit", True, False, place("", 1))
        for specifier, kind, owner, line in imports:
            # A package's mock is used without being asked for.
            if (is_test and kind == "dynamic") or not evaluator.file(path, specifier):
                mock, reads = evaluator.modules.manual_mock(path, specifier)
                evaluator.reads |= reads
                if mock and mock != path:
                    yield Link(path, mock, "dynamic", False, False, place(owner, line))
                    yield from self._any_export(path, mock, place(owner, line))

    def _mock_links(self, path: str, definitions: Sequence[Definition]) -> Iterator[Link]:
        """A manual mock has to keep the names of the module that it stands in for."""
        folder, name = posixpath.split(path)
        is_mock = posixpath.basename(folder) == MOCKS
        original = self._evaluator.file(path, f"../{posixpath.splitext(name)[0]}") if is_mock else None
        for symbol, _, line in definitions if original else ():
            if "." not in symbol and self._evaluator.entry(Location(original or "", symbol)):
                yield Link(path, node(original or "", symbol), "override", True, False, place(symbol, line))

    def _override_links(self, path: str, definitions: Sequence[Definition]) -> Iterator[Link]:
        for name, _, line in definitions:
            holder, _, short = name.rpartition(".")
            for ancestor in self.ancestors(Location(path, holder)) if holder and short != CONSTRUCTOR else ():
                if overridden := self._evaluator.member([ancestor], short):
                    yield Link(path, node(*overridden), "override", True, False, place(name, line))

    def mentions(self, path: str, target: Location) -> list[Mention]:
        from orchestrator.languages.typescript.names.mentions import find_mentions

        return [*find_mentions(self._evaluator, path, self._sources.read(path), target)]

    def demands(self, path: str) -> list[Demand]:
        from orchestrator.languages.typescript.names.demands import find_demands

        return [*find_demands(self._evaluator, self._sources, path)]

    def module_name(self, path: str) -> str:
        return module_name(path)

    def module_paths(self, name: str) -> list[str]:
        return [path for path in module_files(name) if self._is_source(path)][:1]

    def resolve(self, dotted: str, within: str | None) -> Location | None:
        """Without `within`, the name starts with a module's, as in `src/cart.Cart.total`."""
        names = tuple(dotted.split("."))
        if not within:
            within, names = next(iter(self.module_paths(names[0])), None), names[1:]
        if not within or not self._is_source(within) or not all(names):
            return None
        for chain in (names, (*chains.OWN_MODULE, *names)):
            if chain and (meaning := self._evaluator.meaning(within, chain)).state == "found":
                return meaning.location
        return None

    def exports(self, path: str) -> dict[str, Location | None]:
        names = self._evaluator.export_names(path)
        meanings = {name: self._evaluator.meaning(path, (*chains.OWN_MODULE, name)) for name in names}
        return {
            name: it.location if it.state == "found" else None for name, it in meanings.items() if it.state != "missing"
        }

    def ancestors(self, of: Location) -> list[Location]:
        return self._evaluator.lineage(of)[1:]

    def _is_source(self, path: str) -> bool:
        return path in self._sources.files and self._sources.files[path].language is not None
