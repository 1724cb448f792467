"""Links, mentions and exports, from the meanings of a file's chains."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from orchestrator.graph.interface import Definition, Link, first_line, place
from orchestrator.index.language import any_global, any_member, node
from orchestrator.index.records import Demand, Location, Mention, certainty_of
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.evaluator import Evaluator
from orchestrator.index.resolution.meanings import Meaning
from orchestrator.index.resolution.overrides import Overrides
from orchestrator.index.resolution.record import Record, References, Token
from orchestrator.index.resolution.surfaces import EXPORTED, WILDCARD, qualified


class ChainResolver(ABC):
    """A `Resolver`. A pack supplies how files are read, and how modules are named."""

    uses_without_imports = True
    """Whether a file can use a definition without importing its file. It then depends on that file all the same."""

    def __init__(self, evaluator: Evaluator, overrides: Overrides) -> None:
        self.evaluator, self.overrides = evaluator, overrides
        self.sources = evaluator.sources

    @abstractmethod
    def read(self, path: str, data: bytes) -> Record: ...

    @abstractmethod
    def layout(self) -> str: ...

    @abstractmethod
    def module_name(self, path: str) -> str: ...

    @abstractmethod
    def module_paths(self, name: str) -> list[str]: ...

    def loaded_files(self, module: Meaning) -> Sequence[str]:
        """Those that an import of it depends on."""
        return [module.location.path] if module.location.path else []

    def link(self, path: str, references: Any, definitions: Sequence[Definition]) -> tuple[list[Link], set[int]]:
        self.evaluator.memo.take_reads()
        links = merged(self.links(path, References(*references), definitions))
        return links, self.evaluator.memo.take_reads()

    def links(self, path: str, references: References, definitions: Sequence[Definition]) -> Iterator[Link]:
        imported = {path}
        for chain, kind, places in references.imports:
            for module in self.evaluator.meaning(path, chain).candidates:
                for target in self.loaded_files(module):
                    imported.add(target)
                    yield from [Link(path, target, kind, True, False, places)] if target != path else []
        for chain, use, places in references.uses:
            meaning = self.evaluator.meaning(path, chain)
            yield from self.use_links(path, chain, meaning, use, places)
            for target in self._files_behind(meaning) - imported:
                imported.add(target)
                yield Link(path, target, "deferred", True, False, place("", first_line(places)))
        for name, line in {name: line for name, _, line in definitions}.items():
            yield from self._override_links(Location(path, name), line)

    def use_links(self, path: str, chain: Chain, meaning: Meaning, kind: str, places: str) -> Iterator[Link]:
        if meaning.state == "unknown":
            yield from (Link(path, target, kind, False, True, places) for target in self.unresolved(chain))
        for candidate in meaning.candidates:
            if candidate.state in ("definition", "missing") and (symbol := candidate.location.symbol):
                yield Link(path, node(*candidate.location), kind, meaning.state != "ambiguous", "." in symbol, places)

    def unresolved(self, chain: Chain) -> list[str]:
        """The nodes for whatever an unknown name may be."""
        lookup, name, _ = chain[-1]
        if lookup not in chains.LOOKUPS:
            return []
        if not chains.is_bare(chain) and lookup in (chains.FIELD, chains.METHOD):
            return [any_member(name)]
        return [any_member(name), any_global(name)]

    def occurrences(self, path: str, record: Record, name: str) -> list[tuple[Token, Meaning]]:
        """The tokens that are spelled so."""
        return [(token, self.evaluator.meaning(path, token.chain)) for token in record.spelled(name)]

    def refers_to(self, path: str, token: Token, target: Location) -> Meaning | None:
        """The token's meaning, if that is or may be the target."""
        meaning = self.evaluator.meaning(path, token.chain)
        if meaning.state == "unknown":
            holder, _, name = (target.symbol or "").rpartition(".")
            wanted = any_member(name) if holder else any_global(name)
            return meaning if wanted in self.unresolved(token.chain) else None
        return meaning if any(target in (each.location, *each.through) for each in meaning.candidates) else None

    def mentions(self, path: str, target: Location) -> list[Mention]:
        record = self.read(path, self.sources.read(path))
        return [
            Mention(
                path=path,
                line=token.line,
                column=record.syntax.column(token.start),
                text=token.text,
                kind=token.kind,
                certainty=certainty_of(meaning.state not in ("unknown", "ambiguous")),
                owner=token.context.owner or None,
                through=meaning.through,
                call=token.call,
            )
            for token in record.tokens
            if (meaning := self.refers_to(path, token, target))
        ]

    def demands(self, path: str) -> list[Demand]:
        tokens = self.read(path, self.sources.read(path)).tokens
        return [
            Demand(token.line, token.context.owner or None, meaning.location, is_missing=True)
            for token in tokens
            if (meaning := self.evaluator.meaning(path, token.chain)).state == "missing"
        ]

    def resolve(self, dotted: str, within: str | None) -> Location | None:
        """Without `within`, the name starts with a module's."""
        names = dotted.split(".")
        for start in [0] if within else range(len(names) - 1, 0, -1):
            chain = (*chains.scope(), *((chains.ANY, name, ()) for name in names[start:]))
            for path in [within] if within else self.module_paths(".".join(names[:start])):
                meaning = self.evaluator.meaning(path, chain).candidates[0]
                if meaning.state == "definition":
                    return meaning.location
        return None

    def exports(self, path: str) -> dict[str, Location | None]:
        exports: dict[str, Location | None] = {}
        surfaces = self.evaluator.surfaces
        for name in surfaces.names(path):
            for entry in surfaces.entries(path, name) if name != WILDCARD and "<" not in name else ():
                if entry.kind != "import":
                    exports[name] = Location(path, name)
                elif EXPORTED in entry.modifiers:
                    meaning = self.evaluator.meaning(path, entry.gives).candidates[0]
                    exports.setdefault(name, meaning.location if meaning.location.path else None)
        return exports

    def ancestors(self, of: Location) -> list[Location]:
        lineage = self.evaluator.lineage(self.evaluator.meaning(of.path, chains.defined(of.symbol or "")))
        places = [part for ancestor in lineage for part in self.evaluator.parts(ancestor)]
        return [part for part in dict.fromkeys(places) if part != of]

    def _files_behind(self, meaning: Meaning) -> set[str]:
        if not self.uses_without_imports:
            return set()
        definitions = [each for each in meaning.candidates if each.state == "definition"]
        return {location.path for each in definitions for location in (each.location, *each.through)}

    def _override_links(self, location: Location, line: int) -> Iterator[Link]:
        def link(name: str, other: Meaning) -> Link:
            return Link(location.path, node(*other.location), "override", True, False, place(name, line))

        name = location.symbol or ""
        for definition in self.evaluator.definitions(location):
            yield from (link(name, other) for other in self.overrides.alternatives(definition))
            if "." in name:
                yield from (link(name, other) for other in self.overrides.overridden(definition))
            # The member that the type would have, if it were written out, ties the two together.
            for pair in self.overrides.inherited(definition) if definition.entry.kind == "class" else ():
                yield from (link(qualified(name, member.short_name), member) for member in pair)


def merged(links: Iterable[Link]) -> list[Link]:
    """One for each target and way of referring to it, in an order that is the same in every process."""
    places: dict[tuple[str, str, str, bool, bool], dict[str, None]] = defaultdict(dict)
    for link in links:
        places[link.path, link.target, link.kind, link.certain, link.virtual][link.places] = None
    return [Link(*key, "".join(found)) for key, found in sorted(places.items())]
