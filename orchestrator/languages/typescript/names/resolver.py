"""The names of TypeScript and JavaScript in one snapshot."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from orchestrator.graph.interface import Definition, Link, place, split_places
from orchestrator.index.language import Sources, any_member, node
from orchestrator.index.records import Demand, Location, Mention
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Chain
from orchestrator.index.resolution.meanings import Meaning
from orchestrator.index.resolution.overrides import Overrides
from orchestrator.index.resolution.record import References, Token
from orchestrator.index.resolution.resolver import ChainResolver
from orchestrator.languages.typescript.constants import COMPONENT_SUFFIXES, CONSTRUCTOR, module_files
from orchestrator.languages.typescript.names import steps
from orchestrator.languages.typescript.names.evaluator import ScriptEvaluator
from orchestrator.languages.typescript.names.modules import MOCKS, module_name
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


class ScriptResolver(ChainResolver):
    evaluator: ScriptEvaluator
    uses_without_imports = False

    def __init__(self, sources: Sources) -> None:
        evaluator = ScriptEvaluator(sources)
        super().__init__(evaluator, ScriptOverrides(evaluator))
        self.modules = evaluator.modules

    def read(self, path: str, data: bytes) -> ScriptRecord:
        # Imported on use: most questions are answered from the index.
        from orchestrator.languages.typescript.names.extractor import read_script

        return read_script(path, data)

    def layout(self) -> str:
        return self.modules.layout()

    def module_name(self, path: str) -> str:
        return module_name(path)

    def module_paths(self, name: str) -> list[str]:
        return [path for path in module_files(name) if self._is_source(path)][:1]

    def links(self, path: str, references: References, definitions: Sequence[Definition]) -> Iterator[Link]:
        """Also to what Jest or Vitest loads for the file, although it does not name it."""
        is_test = self.sources.files[path].is_test
        for [(root, specifier, _)], kind, places in references.imports:
            if root == steps.PATTERN:
                yield from self._may_load(path, self.modules.matching(path, specifier), places)
                continue
            target = self.modules.find(path, specifier)
            if target and target != path:
                yield Link(path, target, kind, True, False, places)
            # A package's mock is used without being asked for.
            if ((is_test and kind == "dynamic") or not target) and (mock := self.modules.manual_mock(path, specifier)):
                yield from self._may_load(path, [mock], places)
        for setup in self.modules.setup_files(path) if is_test else ():
            yield Link(path, setup, "implicit", True, False, place("", 1))
        yield from super().links(path, references._replace(imports=[]), definitions)

    def use_links(self, path: str, chain: Chain, meaning: Meaning, kind: str, places: str) -> Iterator[Link]:
        yield from super().use_links(path, chain, meaning, kind, places)
        if kind == "call" and (constructor := self.evaluator.constructor(meaning)).location.symbol:
            yield Link(path, node(*constructor.location), kind, True, False, places)
        # A variable that is declared as a `Map` may hold a subclass of this repository.
        if meaning.name == chains.FUNCTION and self.evaluator.meaning(path, chain[:-1] or chain).state == "definition":
            yield from (Link(path, target, kind, False, True, places) for target in self.unresolved(chain))

    def unresolved(self, chain: Chain) -> list[str]:
        return [any_member(chain[-1][1])] if chain[-1][0] in chains.LOOKUPS else []

    def refers_to(self, path: str, token: Token, target: Location) -> Meaning | None:
        meaning = self.evaluator.meaning(path, token.chain)
        is_constructed = token.call is not None and self.evaluator.constructor(meaning).location == target
        return meaning if is_constructed else super().refers_to(path, token, target)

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

    def demands(self, path: str) -> list[Demand]:
        """The names that the file lists in an import or export, and that a module of the repository lacks."""
        record, found = self.read(path, self.sources.read(path)), []
        for token in (token for token in record.tokens if token.kind in ("import", "export")):
            meaning = self.evaluator.meaning(path, token.chain)
            if meaning.state == "missing" and self._lists_exports(meaning.location.path):
                parent = record.syntax.node_at(token.start).parent
                if parent and parent.type in ("import_specifier", "export_specifier"):
                    found.append(Demand(token.line, token.context.owner or None, meaning.location, is_missing=True))
        return found

    def resolve(self, dotted: str, within: str | None) -> Location | None:
        """Without `within`, the name starts with a module's, as in `src/cart.Cart.total`."""
        names = dotted.split(".")
        if not within:
            within, names = next(iter(self.module_paths(names[0])), None), names[1:]
        if not within or not self._is_source(within) or not all(names):
            return None
        for root in (chains.scope(), steps.OWN_MODULE):
            meaning = self.evaluator.meaning(within, (*root, *((chains.ANY, name, ()) for name in names)))
            if meaning.state in ("definition", "module"):
                return meaning.location
        return None

    def exports(self, path: str) -> dict[str, Location | None]:
        return {name: it.location if it.location.path else None for name, it in self.evaluator.exports(path).items()}

    def _may_load(self, path: str, modules: list[str], places: str) -> Iterator[Link]:
        for module in (module for module in modules if module != path):
            yield Link(path, module, "dynamic", False, False, places)
            yield from super().use_links(path, chains.UNKNOWN, self.evaluator.every_export(module), "reference", places)

    def _lists_exports(self, path: str) -> bool:
        is_unseen = any(_EXPORTS_UNSEEN.search(self.sources.read(each)) for each in self.evaluator.star_closure(path))
        return not is_unseen and not path.endswith((".d.ts", *COMPONENT_SUFFIXES))

    def _is_source(self, path: str) -> bool:
        return path in self.sources.files and self.sources.files[path].language is not None
