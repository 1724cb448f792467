"""The names of TypeScript and JavaScript in one snapshot."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, cast

from orchestrator.graph.interface import split_places
from orchestrator.index.facts import References
from orchestrator.index.language import Sources, any_member
from orchestrator.index.records import LinkKind, Location, Mention
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning
from orchestrator.index.resolution.overrides import Overrides
from orchestrator.index.resolution.referents import Referent
from orchestrator.index.resolution.typed import TypedLinker, TypedResolver, referent_of
from orchestrator.languages.typescript.constants import COMPONENT_SUFFIXES, CONSTRUCTOR, module_files
from orchestrator.languages.typescript.names import steps
from orchestrator.languages.typescript.names.evaluator import ScriptEvaluator
from orchestrator.languages.typescript.names.modules import MOCKS, module_name

if TYPE_CHECKING:  # They load tree-sitter, which a question about another language does not need.
    from orchestrator.index.resolution.record import FileRecord, Token
    from orchestrator.languages.typescript.names.walker import ScriptRecord

# CommonJS, declarations and what passes on a package have exports that cannot be listed.
_EXPORTS_UNSEEN = re.compile(rb"""\bexports\b|\bdeclare\b|export\s*=|export\s+(?:type\s+)?\*\s+from\s+["'][^.]""")


class ScriptOverrides(Overrides):
    evaluator: ScriptEvaluator

    def matches(self, member: Meaning, other: Meaning) -> bool:
        """A field may implement a method, and parameters may be left out."""
        return member.short_name != CONSTRUCTOR and not member.short_name.startswith("#")

    def joins_types(self, holder: Meaning) -> bool:
        """Only a class implements anything."""
        return not holder.entry.modifiers and super().joins_types(holder)

    def alternatives(self, definition: Meaning) -> list[Meaning]:
        """A manual mock has to keep the names of the module that it stands in for."""
        path, symbol = definition.location
        folder, _, name = path.rpartition("/")
        if not f"/{folder}".endswith(f"/{MOCKS}") or not symbol:
            return []
        original = self.evaluator.modules.find(path, f"../{posixpath.splitext(name)[0]}")
        is_there = original and self.evaluator.surfaces.entries(original, symbol)
        return [definition._replace(location=Location(original, symbol))] if original and is_there else []


class ScriptResolver(TypedResolver):
    evaluator: ScriptEvaluator
    files_are_modules = True

    def __init__(self, sources: Sources) -> None:
        evaluator = ScriptEvaluator(sources)
        super().__init__(evaluator, ScriptOverrides(evaluator))
        self.modules = evaluator.modules

    def read(self, path: str, data: bytes) -> "ScriptRecord":
        # Imported on use: most questions are answered from the index.
        from orchestrator.languages.typescript.names.extractor import read_script

        return read_script(path, data)

    def layout(self) -> str:
        return self.modules.layout()

    def module_name(self, path: str) -> str:
        return module_name(path)

    def module_paths(self, name: str) -> list[str]:
        return [path for path in module_files(name) if self._is_source(path)][:1]

    def link_import(self, linker: TypedLinker, chain: Chain, kind: LinkKind, places: str) -> None:
        [(root, specifier, _)], path = chain, linker.path
        if root == steps.PATTERN:
            self._may_load(linker, self.modules.matching(path, specifier), places)
            return
        if target := self.modules.find(path, specifier):
            linker.add_file(target, kind, places)
        # A package's mock is used without being asked for.
        may_be_mocked = not target or (kind == "dynamic" and self.sources.files[path].is_test)
        if may_be_mocked and (mock := self.modules.manual_mock(path, specifier)):
            self._may_load(linker, [mock], places)

    def link_implicit(self, linker: TypedLinker, references: References[Chain]) -> None:
        """What Jest or Vitest loads for a test."""
        for setup in self.modules.setup_files(linker.path) if self.sources.files[linker.path].is_test else ():
            linker.add_from("", "implicit", setup)

    def link_use(
        self, linker: TypedLinker, chain: Chain, referent: Referent[Meaning], kind: LinkKind, places: str
    ) -> None:
        super().link_use(linker, chain, referent, kind, places)
        # A variable that is declared as a `Map` may hold a subclass of this repository.
        is_built_in = len(referent.values) == 1 and referent.values[0].name == chains.FUNCTION
        if is_built_in and self.evaluator.meaning(linker.path, chain[:-1] or chain).state == "definition":
            linker.add_use(self.unknown(chain), kind, places)

    def implied(self, callee: Referent[Meaning]) -> Sequence[Location]:
        constructor = self.evaluator.constructor(callee.values[0]) if callee.certain and callee.values else UNKNOWN
        return [constructor.location] if constructor.location.symbol else []

    def unresolved(self, chain: Chain) -> tuple[str, ...]:
        return (any_member(chain[-1][1]),) if chain[-1][0] in chains.LOOKUPS else ()

    def mentions(self, path: str, target: Location) -> list[Mention]:
        """A module is mentioned by the statements that import it."""
        if target.symbol:
            return super().mentions(path, target)
        return [
            Mention(path, line, 0, specifier, "import", "certain", owner or None)
            for [(root, specifier, _)], _, places in self.read(path, self.sources.read(path)).imports
            if root != steps.PATTERN and self.modules.find(path, specifier) == target.path
            for owner, line in split_places(places)
        ]

    def lacked(self, path: str, record: "FileRecord", token: "Token") -> Location | None:
        """Only the names that the file lists in an import or export, and that a module of the repository lacks."""
        missing = super().lacked(path, record, token) if token.kind in ("import", "export") else None
        if not missing or not self._lists_exports(missing.path):
            return None
        parent = cast("ScriptRecord", record).syntax.node_at(token.start).parent
        return missing if parent and parent.type in ("import_specifier", "export_specifier") else None

    def readings(self, dotted: str, within: str | None) -> Iterator[Referent[Meaning]]:
        """Without `within`, the name starts with a module's, as in `src/cart.Cart.total`."""
        names = dotted.split(".")
        if not within:
            within, names = next(iter(self.module_paths(names[0])), None), names[1:]
        if within and self._is_source(within) and all(names):
            for root in (chains.scope(), steps.OWN_MODULE):
                referent = self.referent(within, (*root, *((chains.ANY, name, ()) for name in names)))
                if referent.certain:
                    yield referent

    def exports(self, path: str) -> dict[str, Location | None]:
        return {name: it.location if it.location.path else None for name, it in self.evaluator.exports(path).items()}

    def _may_load(self, linker: TypedLinker, modules: list[str], places: str) -> None:
        for module in modules:
            if module != linker.path:
                linker.add_file(module, "dynamic", places, certain=False)
                linker.add_use(referent_of(self.evaluator.every_export(module)), "reference", places)

    def _lists_exports(self, path: str) -> bool:
        is_unseen = any(_EXPORTS_UNSEEN.search(self.sources.read(each)) for each in self.evaluator.star_closure(path))
        return not is_unseen and not path.endswith((".d.ts", *COMPONENT_SUFFIXES))

    def _is_source(self, path: str) -> bool:
        return path in self.sources.files and self.sources.files[path].language is not None
