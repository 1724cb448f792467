"""Python's names in one snapshot."""

from collections.abc import Sequence

from orchestrator.graph.interface import Definition, Link
from orchestrator.index.language import Sources
from orchestrator.index.records import Demand, Location, Mention
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.evaluator import Evaluator
from orchestrator.languages.python.names.implicit import ImplicitLinker
from orchestrator.languages.python.names.linker import Linker
from orchestrator.languages.python.names.modules import is_package_file
from orchestrator.languages.python.names.surfaces import References
from orchestrator.languages.python.suffixes import is_python


class PythonResolver:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._evaluator = Evaluator(sources)
        self._modules = self._evaluator.modules

    def layout(self) -> str:
        return self._modules.layout()

    def link(self, path: str, references: References, definitions: Sequence[Definition]) -> tuple[list[Link], set[int]]:
        links = Linker(self._evaluator, path).links(references)
        links += ImplicitLinker(self._evaluator, path, definitions).links(self._sources.files[path].is_test)
        return links, self._evaluator.memo.take_reads()

    def mentions(self, path: str, target: Location) -> list[Mention]:
        from orchestrator.languages.python.names.mentions import MentionFinder

        return [*MentionFinder(self._evaluator, path, target).find(self._sources.read(path))]

    def demands(self, path: str) -> list[Demand]:
        from orchestrator.languages.python.names.demands import DemandFinder

        return [*DemandFinder(self._evaluator, self._sources, path).find()] if is_python(path) else []

    def module_name(self, path: str) -> str:
        return self._modules.name_of(path) if is_python(path) else path

    def module_paths(self, name: str) -> list[str]:
        if not all(part.isidentifier() or part.isalnum() for part in name.split(".")):
            return []
        return [named.path for named in self._evaluator.namespaces.module("", name).named] or self._modules.paths_named(
            name
        )

    def resolve(self, dotted: str, within: str | None) -> Location | None:
        if not dotted.replace(":", ".").replace(".", "_").isidentifier() or "" in dotted.replace(":", ".").split("."):
            return None
        if within and (meaning := self._evaluator.follow(within, dotted.replace(".", " "))).values and meaning.named:
            return meaning.named[0]
        for importer in [within or "", *self._modules.paths_named(dotted.replace(":", ".").partition(".")[0])]:
            meanings = self._evaluator.dotted(importer, dotted)
            if meanings and meanings[-1].values and meanings[-1].named:
                return meanings[-1].named[0]
        return None

    def exports(self, path: str) -> dict[str, Location | None]:
        """Without `__all__`, an import is an export only in a package's `__init__` or as `x as x`."""
        surfaces = self._evaluator.surfaces
        linker = Linker(self._evaluator, path)
        listed = surfaces.note(path, chains.ALL)
        is_listed = surfaces.has(path, chains.ALL) and chains.UNKNOWN not in listed
        exports: dict[str, Location | None] = {}
        for name in self._evaluator.namespaces.star_exports(path, set()):
            meaning = linker.meaning(name)
            named = meaning.named[0] if meaning.named else None
            is_import = surfaces.kind(path, name) == "import"
            is_meant = name in surfaces.note(path, chains.REEXPORTS) or name in listed
            is_offered = bool(named) and (is_package_file(path) or not is_import)
            if (meaning.values and is_offered) or is_meant:
                exports[name] = named
        return {name: named for name, named in exports.items() if not is_listed or self._is_bound(linker, path, name)}

    def ancestors(self, of: Location) -> list[Location]:
        return self._evaluator.classes.ancestors(of)

    def _is_bound(self, linker: Linker, path: str, name: str) -> bool:
        """`__all__` may still list a name that is gone."""
        meaning, surfaces = linker.meaning(name), self._evaluator.surfaces
        is_there = bool(meaning.values and (meaning.named or meaning.through))
        may_come_by_star = not meaning.named and bool(surfaces.note(path, chains.STARS))
        return is_there or may_come_by_star or surfaces.has(path, "__getattr__")
