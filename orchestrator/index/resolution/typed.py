"""The resolver of a language that declares its types, and is read with tree-sitter."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from orchestrator.graph.interface import first_line, place
from orchestrator.index.language import any_global, any_member
from orchestrator.index.records import Demand, LinkKind, Location
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.evaluator import Evaluator
from orchestrator.index.resolution.linker import Linker
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning
from orchestrator.index.resolution.mentions import MentionSearch
from orchestrator.index.resolution.overrides import Overrides
from orchestrator.index.resolution.referents import Referent, merge
from orchestrator.index.resolution.resolver import ChainResolver
from orchestrator.index.resolution.surfaces import EXPORTED, WILDCARD

if TYPE_CHECKING:  # It loads tree-sitter, and most questions are answered from the index.
    from orchestrator.index.resolution.record import FileRecord, Token

TypedLinker = Linker[Chain, Meaning]


class TypedResolver(ChainResolver[Chain, Meaning, Meaning]):
    """A pack supplies how files are read, and how modules are named."""

    def __init__(self, evaluator: Evaluator, overrides: Overrides) -> None:
        super().__init__(evaluator.sources, evaluator.memo, overrides)
        self.evaluator, self.overrides = evaluator, overrides

    @abstractmethod
    def read(self, path: str, data: bytes) -> "FileRecord": ...

    def loaded_files(self, module: Meaning) -> Sequence[str]:
        """Those that an import of it depends on."""
        return [module.location.path] if module.location.path else []

    def unresolved(self, chain: Chain) -> tuple[str, ...]:
        """The nodes for whatever an unknown name may be."""
        lookup, name, _ = chain[-1]
        if lookup not in chains.LOOKUPS:
            return ()
        if not chains.is_bare(chain) and lookup in (chains.FIELD, chains.METHOD):
            return (any_member(name),)
        return any_member(name), any_global(name)

    def unknown(self, chain: Chain) -> Referent[Meaning]:
        return Referent((UNKNOWN,), (), (), self.unresolved(chain))

    def referent(self, path: str, chain: Chain) -> Referent[Meaning]:
        meaning = self.evaluator.meaning(path, chain)
        return self.unknown(chain) if meaning.state == "unknown" else referent_of(meaning)

    def referents(self, path: str) -> Callable[[Chain], Referent[Meaning]]:
        return partial(self.referent, path)

    def link_import(self, linker: TypedLinker, chain: Chain, kind: LinkKind, places: str) -> None:
        for module in self.evaluator.meaning(linker.path, chain).candidates:
            for target in self.loaded_files(module):
                linker.add_file(target, kind, places)

    def link_use(
        self, linker: TypedLinker, chain: Chain, referent: Referent[Meaning], kind: LinkKind, places: str
    ) -> None:
        """A file depends on another whose definition it uses, whether or not it imports it."""
        super().link_use(linker, chain, referent, kind, places)
        for meaning in () if self.files_are_modules else referent.values:
            for path, _ in (meaning.location, *meaning.through) if meaning.state == "definition" else ():
                if path not in linker.files:
                    linker.add_file(path, "deferred", place("", first_line(places)))

    def search(self, search: MentionSearch[Meaning]) -> None:
        record = self.read(search.path, self.sources.read(search.path))
        for token in record.tokens:
            referent = self.referent(search.path, token.chain)
            if search.matches(referent, token.kind):
                position = token.line, record.syntax.column(token.start)
                search.add(referent, token.kind, token.text, position, token.context.owner or None, token.call)

    def occurrences(self, path: str, record: "FileRecord", name: str) -> list[tuple["Token", Meaning]]:
        """The tokens that are spelled so."""
        return [(token, self.evaluator.meaning(path, token.chain)) for token in record.spelled(name)]

    def demands(self, path: str) -> list[Demand]:
        record = self.read(path, self.sources.read(path))
        return [
            Demand(token.line, token.context.owner or None, missing, is_missing=True)
            for token in record.tokens
            if (missing := self.lacked(path, record, token))
        ]

    def lacked(self, path: str, record: "FileRecord", token: "Token") -> Location | None:
        """Where the token needs a name that is surely not there."""
        meaning = self.evaluator.meaning(path, token.chain)
        return meaning.location if meaning.state == "missing" else None

    def readings(self, dotted: str, within: str | None) -> Iterator[Referent[Meaning]]:
        """Without `within`, the name starts with a module's."""
        names = dotted.split(".")
        for start in [0] if within else range(len(names) - 1, 0, -1):
            chain = (*chains.scope(), *((chains.ANY, name, ()) for name in names[start:]))
            for path in [within] if within else self.module_paths(".".join(names[:start])):
                yield referent_of(self.evaluator.meaning(path, chain).candidates[0])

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


def referent_of(meaning: Meaning) -> Referent[Meaning]:
    state, location = meaning.state, meaning.location
    if state == "ambiguous":
        return merge([*map(referent_of, meaning.arguments)])._replace(certain=False)
    is_named = state in ("definition", "missing") or (state == "module" and not location.symbol)
    values = () if state == "missing" else (meaning,)
    return Referent(values, (location,) if is_named else (), meaning.through, (), True, "." in (location.symbol or ""))
