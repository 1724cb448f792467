"""Python's names in one snapshot."""

from collections.abc import Callable, Iterator, Sequence

from orchestrator.index.facts import References
from orchestrator.index.language import Sources
from orchestrator.index.records import Demand, LinkKind, Location
from orchestrator.index.resolution.linker import Linker
from orchestrator.index.resolution.mentions import MentionSearch
from orchestrator.index.resolution.referents import Referent
from orchestrator.index.resolution.resolver import ChainResolver
from orchestrator.languages.python.names import chains, imports
from orchestrator.languages.python.names.evaluator import Evaluator
from orchestrator.languages.python.names.implicit import ImplicitLinker
from orchestrator.languages.python.names.modules import is_package_file
from orchestrator.languages.python.names.overrides import PythonOverrides
from orchestrator.languages.python.names.surfaces import Key
from orchestrator.languages.python.names.values import Value
from orchestrator.languages.python.suffixes import is_python

_CALLED_THROUGH = {"class": "__init__", "instance": "__call__"}


class PythonResolver(ChainResolver[str, Value, Key]):
    files_are_modules = True

    def __init__(self, sources: Sources) -> None:
        self._evaluator = Evaluator(sources)
        self._modules = self._evaluator.modules
        super().__init__(sources, self._evaluator.memo, PythonOverrides(self._evaluator))

    def layout(self) -> str:
        return self._modules.layout()

    def referents(self, path: str) -> Callable[[str], Referent[Value]]:
        return self._evaluator.referents(path)

    def implied(self, callee: Referent[Value]) -> Sequence[Location]:
        found: tuple[Location, ...] = ()
        for value in callee.values:
            if value.kind in _CALLED_THROUGH:
                found += self._evaluator.classes.member(value, _CALLED_THROUGH[value.kind]).named
        return found

    def link_import(self, linker: Linker[str, Value], chain: str, kind: LinkKind, places: str) -> None:
        if chain[0] == chains.DOTTED:
            imports.link_string(linker, self._evaluator.dotted(linker.path, chain[1:]), places)
        else:
            imports.link_import(linker, chain, kind, places)

    def link_implicit(self, linker: Linker[str, Value], references: References[str]) -> None:
        ImplicitLinker(self._evaluator, linker).link(references)

    def search(self, search: MentionSearch[Value]) -> None:
        from orchestrator.languages.python.names.mentions import MentionFinder

        MentionFinder(self._evaluator, search).find()

    def demands(self, path: str) -> list[Demand]:
        from orchestrator.languages.python.names.demands import DemandFinder

        return [*DemandFinder(self._evaluator, path).find()] if is_python(path) else []

    def module_name(self, path: str) -> str:
        return self._modules.name_of(path) if is_python(path) else path

    def module_paths(self, name: str) -> list[str]:
        if not all(part.isidentifier() or part.isalnum() for part in name.split(".")):
            return []
        module = self._evaluator.namespaces.module("", name)
        return [named.path for named in module.named] or self._modules.paths_named(name)

    def readings(self, dotted: str, within: str | None) -> Iterator[Referent[Value]]:
        names = dotted.replace(":", ".").split(".")
        if not "_".join(names).isidentifier() or "" in names:
            return
        if within:
            yield self._evaluator.follow(within, dotted.replace(".", " "))
        for importer in [within or "", *self._modules.paths_named(names[0])]:
            yield from self._evaluator.dotted(importer, dotted)[-1:]

    def exports(self, path: str) -> dict[str, Location | None]:
        """Without `__all__`, an import is an export only in a package's `__init__` or as `x as x`."""
        surfaces = self._evaluator.surfaces
        referent_of = self.referents(path)
        listed = surfaces.note(path, chains.ALL)
        is_listed = surfaces.has(path, chains.ALL) and chains.UNKNOWN not in listed
        exports: dict[str, Location | None] = {}
        for name in self._evaluator.namespaces.star_exports(path, set()):
            referent = referent_of(name)
            named = referent.named[0] if referent.named else None
            is_import = surfaces.kind(path, name) == "import"
            is_meant = name in surfaces.note(path, chains.REEXPORTS) or name in listed
            is_offered = bool(named) and (is_package_file(path) or not is_import)
            if ((referent.values and is_offered) or is_meant) and (not is_listed or self._is_bound(path, referent)):
                exports[name] = named
        return exports

    def ancestors(self, of: Location) -> list[Location]:
        return [Location(*each) for each in self._evaluator.classes.lineage(of.path, of.symbol or "").classes][1:]

    def _is_bound(self, path: str, referent: Referent[Value]) -> bool:
        """`__all__` may still list a name that is gone."""
        surfaces = self._evaluator.surfaces
        is_there = bool(referent.values and (referent.named or referent.through))
        may_come_by_star = not referent.named and bool(surfaces.note(path, chains.STARS))
        return is_there or may_come_by_star or surfaces.has(path, "__getattr__")
