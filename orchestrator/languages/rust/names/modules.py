"""What a name means in a module or a block."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from orchestrator.index.records import Location
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Step
from orchestrator.index.resolution.evaluator import Evaluator
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning, one_of, outside
from orchestrator.index.resolution.surfaces import WILDCARD, Entry, qualified
from orchestrator.languages.rust import standard
from orchestrator.languages.rust.names import steps
from orchestrator.languages.rust.names.crates import Crates


class Modules:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, self.surfaces = evaluator, evaluator.surfaces

    @cached_property
    def crates(self) -> Crates:
        return Crates(self.evaluator.sources)

    def declared_as(self, path: str, name: str) -> Meaning:
        if name in (steps.GLOBAL, steps.EXTERN):
            return Meaning("module", Location(path), name=name)
        return one_of(_module(Location(child)) for child in self.crates.files.get(Location(path, name), ()))

    def in_scope(self, scope: Location, step: Step) -> Meaning:
        lookup, name, _ = step
        scopes = [*self._scopes(scope)]
        if name in ("self", "super", "crate"):
            return self.in_module(_module(scopes[-1]), step)
        # Crates come before globs, or the path of every glob would depend on all the others.
        crate = self._crate(scope.path, name) if lookup in (chains.TYPE, chains.ANY) else None
        doubts: list[Meaning] = []
        for each in scopes:
            found = self._declared(each, step)
            if not crate and (not found or self._is_conditional(each, name)):
                globbed, more = self._through_globs(each, step)
                found, doubts = found + globbed, doubts + more
            if found:
                return one_of(found)
        if crate:
            return crate
        if name in standard.PRELUDE:
            return outside(name)
        if found := self._macros(scope.path, step) or self._in_roots(scope.path, step):
            return one_of(found)
        is_library = lookup == chains.METHOD or (doubts and UNKNOWN not in doubts)
        return outside(name) if is_library else UNKNOWN

    def in_module(self, module: Meaning, step: Step) -> Meaning:
        location, name = module.location, step[1]
        if name == "crate" or (name == "self" and module.name == steps.EXTERN):
            return one_of(_module(Location(root)) for root in self.crates.roots.get(location.path, ()))
        if module.name == steps.EXTERN:
            return self._crate(location.path, name) or outside(name)
        if module.name == steps.GLOBAL:
            return self._crate(location.path, name) or one_of(self._in_roots(location.path, step))
        if name in ("self", "super"):
            return module if name == "self" else one_of(map(_module, self._parents(location)))
        found, doubts = self._declared(location, step), list[Meaning]()
        if not found:
            found, doubts = self._through_globs(location, step)
        if not found and not location.symbol:
            found = [macro for macro in self._macros(location.path, step) if "macro_export" in macro.entry.modifiers]
        if found or doubts:
            return one_of(found) if found or UNKNOWN in doubts else outside(name)
        if self.surfaces.entries(location.path, qualified(location.symbol, name)):
            return UNKNOWN
        return Meaning("missing", Location(location.path, qualified(location.symbol, name)))

    def globbed(self, module: Location) -> Iterator[tuple[Entry, Meaning]]:
        for entry in self.surfaces.entries(module.path, qualified(module.symbol, WILDCARD)):
            yield from ((entry, each) for each in self.evaluator.type_at(module.path, entry.gives).candidates)

    def is_inside(self, inner: Location, module: Location) -> bool:
        """So that it sees the module's private items."""
        around = [*self._scopes(inner)]
        for each in around:
            around += [parent for parent in self._parents(each) if parent not in around]
        return module in around

    def _declared(self, module: Location, step: Step) -> list[Meaning]:
        lookup, name, _ = step
        location = Location(module.path, qualified(module.symbol, name))
        found, foreign = list[Meaning](), list[Meaning]()
        for entry in self.surfaces.entries(module.path, location.symbol or ""):
            if entry.kind != "import":
                if self.evaluator.accepts(step, entry):
                    found.append(Meaning("definition", location, entry))
            elif not _needs_itself(entry, step):
                for each in self._imported(location, entry, step):
                    if _has_cfg(entry) or each.state in ("definition", "module"):
                        found.append(each)
                    else:
                        foreign.append(each)
            elif len(entry.gives) == 2 and lookup in (chains.TYPE, chains.ANY):
                foreign += filter(None, [self._crate(module.path, name)])
        # What a library exports under the same name must be in another namespace.
        found = found or foreign
        items = [each for each in found if each.state != "module" and steps.MODULE not in each.entry.modifiers]
        if lookup == chains.ANY:
            return items or found
        return found if lookup == chains.TYPE else items

    def _imported(self, location: Location, entry: Entry, step: Step) -> list[Meaning]:
        """One `use` brings in a type, a value and a macro of one name, so its last step is made for this lookup."""
        chain, lookup = entry.gives, step[0]
        if chain[-1][0] != chains.ANY and lookup not in (chains.TYPE, chains.ANY):
            return []
        meaning = self.evaluator.meaning(location.path, chain)
        if chain[-1][0] == chains.ANY and any(each.state in ("definition", "module") for each in meaning.candidates):
            meaning = self.evaluator.meaning(location.path, chains.narrowed(chain, lookup))
            found = [each for each in meaning.candidates if each.state not in ("missing", "unknown")]
        else:
            found = [*meaning.candidates]
        return [each.passing(location) for each in found]

    def _through_globs(self, start: Location, step: Step) -> tuple[list[Meaning], list[Meaning]]:
        """What they bring in; and those of libraries and macros, which may bring in anything."""
        found, doubts, importers = [], [], [start]
        for importer in importers:
            for entry, source in self.globbed(importer):
                if not self._is_visible([entry], importer, start):
                    continue
                if source.state == "definition":
                    members = self.evaluator.declared(source.location, step)
                    found += [variant for variant in members if variant.entry.kind == "attribute"]
                elif source.state != "module":
                    doubts.append(source if source.state == "outside" else UNKNOWN)
                elif source.location not in importers:
                    entries = self.surfaces.entries(source.location.path, qualified(source.location.symbol, step[1]))
                    is_visible = self._is_visible(entries, source.location, start)
                    own = self._declared(source.location, step) if is_visible else []
                    found += own
                    if not own:
                        importers.append(source.location)
        return found, doubts

    def _is_conditional(self, module: Location, name: str) -> bool:
        """Whether the one `use` of the name has a `cfg`, so that a glob may supply the name in other builds."""
        first, *others = self.surfaces.entries(module.path, qualified(module.symbol, name))
        return not others and first.kind == "import" and _has_cfg(first)

    def _is_visible(self, entries: Sequence[Entry], module: Location, viewer: Location) -> bool:
        is_public = any(modifier.startswith(("pub", "exported")) for entry in entries for modifier in entry.modifiers)
        return is_public or (bool(entries) and self.is_inside(viewer, module))

    def _scopes(self, scope: Location) -> Iterator[Location]:
        """The blocks around a place, and last its module."""
        yield scope
        name = scope.symbol or ""
        while name.endswith(">") and (outer := self.surfaces.entries(scope.path, qualified(name, steps.OUTER))):
            name = outer[0].gives[0][1]
            yield Location(scope.path, name or None)

    def _parents(self, module: Location) -> list[Location]:
        declarations = [module] if module.symbol else self.crates.parents.get(module.path, [])
        holders = (Location(path, (name or "").rpartition(".")[0] or None) for path, name in declarations)
        return [[*self._scopes(holder)][-1] for holder in holders]

    def _crate(self, path: str, name: str) -> Meaning | None:
        dependencies = self.crates.package_of(path).dependencies
        if root := dependencies.get(name):
            return _module(Location(root))
        return outside(name) if name in dependencies or name in standard.CRATES else None

    def _in_roots(self, path: str, step: Step) -> list[Meaning]:
        """An `extern crate` there is seen everywhere. In the edition of 2015, every `use` starts there."""
        found = []
        for root in self.crates.roots.get(path, ()):
            is_extern = any(steps.EXTERN in entry.modifiers for entry in self.surfaces.entries(root, step[1]))
            if is_extern or self.crates.package_of(path).is_2015:
                found += self._declared(Location(root), step)
        return found

    def _macros(self, path: str, step: Step) -> list[Meaning]:
        """They are seen without a `use`: those of the file, or else of its crate, or else those that others export."""
        if step[0] not in (chains.METHOD, chains.ANY):
            return []
        macros = [
            each
            for location in self.surfaces.defining(step[1])
            for each in self.evaluator.definitions(location)
            if steps.MACRO in each.entry.modifiers and "<" not in (location.symbol or "")
        ]

        def within(roots: set[str | None]) -> list[Meaning]:
            return [macro for macro in macros if not roots.isdisjoint(self.crates.roots[macro.location.path])]

        exported = within({*self.crates.package_of(path).dependencies.values()})
        return (
            [macro for macro in macros if macro.location.path == path]
            or [macro for macro in within({*self.crates.roots.get(path, ())}) if self._reaches(macro, path)]
            or [macro for macro in exported if "macro_export" in macro.entry.modifiers]
        )

    def _reaches(self, macro: Meaning, path: str) -> bool:
        """Whether a macro is seen in another file of its crate."""
        home = macro.location.path
        declarations = [self.surfaces.entries(file, name or "") for file, name in self.crates.parents.get(home, ())]
        entries = [macro.entry, *(entry for entries in declarations for entry in entries)]
        is_lifted = any(modifier.startswith("macro_") for entry in entries for modifier in entry.modifiers)
        return is_lifted or self.is_inside(Location(path), Location(home))


def _module(location: Location) -> Meaning:
    return Meaning("module", location)


def _has_cfg(entry: Entry) -> bool:
    return any(modifier.startswith("cfg(") for modifier in entry.modifiers)


def _needs_itself(entry: Entry, step: Step) -> bool:
    """As `use parse::parse` would, to find the module, or `use name` to find the crate or the macro."""
    *start, last = entry.gives
    if len(start) == 1 and start[0][0] == chains.SCOPE and last[1] == step[1]:
        return True
    return step[0] == chains.TYPE and last[0] == chains.ANY and start[-1][:2] == step[:2] and not step[1][0].isupper()
