"""Follows a chain through imports, re-exports and members to what it means."""

from typing import Any, Literal, NamedTuple

from orchestrator.index.language import Sources, lookup_key
from orchestrator.index.records import Location
from orchestrator.index.traversal import reachable
from orchestrator.languages.typescript.language import CONSTRUCTOR
from orchestrator.languages.typescript.names import chains
from orchestrator.languages.typescript.names.chains import Chain, SurfaceEntry
from orchestrator.languages.typescript.names.modules import Modules

_MAX_DEPTH = 100


class Meaning(NamedTuple):
    state: Literal["found", "missing", "outside", "unknown"]
    """An export that its module lacks is missing. Outside is what is of another project, or of the language."""
    location: Location = Location("")
    through: tuple[Location, ...] = ()
    """The exports that its name passes, nearest first."""

    @property
    def is_module(self) -> bool:
        return self.state == "found" and not self.location.symbol


_UNKNOWN, _OUTSIDE = Meaning("unknown"), Meaning("outside")


class Evaluator:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self.modules = Modules(sources)
        self.reads: set[int] = set()
        """A `lookup_key` for all that the answers so far depend on."""
        self._known: dict[tuple[str, Chain], tuple[Meaning, set[int]]] = {}
        self._open: set[tuple[str, Chain]] = set()
        self._circles = 0

    def meaning(self, path: str, chain: Chain) -> Meaning:
        """A module that exports one thing as a whole stands for that thing."""
        meaning = self._follow(path, chain)
        return (self._own_export(meaning.location.path, chains.WHOLE) if meaning.is_module else None) or meaning

    def file(self, importer: str, specifier: str) -> str | None:
        path, reads = self.modules.find(importer, specifier)
        self.reads |= reads
        return path

    def entry(self, location: Location) -> SurfaceEntry | None:
        found = self._read(location.path, location.symbol or "")
        return SurfaceEntry._make(found) if found else None

    def export_names(self, path: str) -> list[str]:
        names = []
        for module in self.star_closure(path):
            own = self._read(module, chains.EXPORTS) or ()
            names += [name for name in own if name != "default" or module == path]
        return [*dict.fromkeys("default" if name == chains.WHOLE else name for name in names)]

    def lineage(self, holder: Location) -> list[Location]:
        """Itself, then what it extends and implements."""

        def bases(heir: Location) -> list[Location]:
            entry = self.entry(heir)
            meanings = [self.meaning(heir.path, base) for base in (entry.bases if entry else ())]
            return [each.location for each in meanings if each.state == "found" and each.location.symbol]

        return reachable(holder, bases)

    def member(self, holders: list[Location], name: str) -> Location | None:
        members = (Location(holder.path, f"{holder.symbol}.{name}") for holder in holders)
        return next((member for member in members if self.entry(member)), None)

    def constructor(self, holder: Location) -> Location | None:
        return self.member(self.lineage(holder), CONSTRUCTOR) if holder.symbol else None

    def _follow(self, path: str, chain: Chain) -> Meaning:
        key = (path, chain)
        if key in self._known:
            self.reads |= self._known[key][1]
            return self._known[key][0]
        if key in self._open or len(self._open) > _MAX_DEPTH:
            self._circles += 1
            return _UNKNOWN
        outer, self.reads, circles = self.reads, set(), self._circles
        self._open.add(key)
        meaning = self._evaluate(path, chain)
        self._open.remove(key)
        # An answer that was cut short at a circle depends on where the question started.
        if circles == self._circles:
            self._known[key] = meaning, self.reads
        outer |= self.reads
        self.reads = outer
        return meaning

    def _evaluate(self, path: str, chain: Chain) -> Meaning:
        if chain[:-1] == chains.OWN_MODULE:
            return self._export(path, chain[-1])
        return self._step(self._follow(path, chain[:-1]), chain[-1]) if chain[1:] else self._root(path, chain)

    def _root(self, path: str, chain: Chain) -> Meaning:
        if chain == chains.UNKNOWN:
            return _UNKNOWN
        if (specifier := chains.specifier_of(chain)) is not None:
            module = self.file(path, specifier) if specifier else path
            is_source = module and self._sources.files[module].language
            return Meaning("found", Location(module)) if module and is_source else _OUTSIDE
        if not (entry := self.entry(Location(path, chain[0]))):
            return _OUTSIDE
        return self._follow(path, entry.gives) if entry.kind == "import" else Meaning("found", Location(path, chain[0]))

    def _step(self, start: Meaning, name: str, hops: int = 0) -> Meaning:
        if start.state != "found" or hops > chains.MAX_STEPS:
            # What an outside function returns may well be an object of this repository.
            return _OUTSIDE if start.state == "outside" and name != chains.CALL else _UNKNOWN
        if start.is_module:
            return self._follow(start.location.path, (*chains.OWN_MODULE, name))
        location, entry = start.location, self.entry(start.location)
        if not entry:
            return _UNKNOWN
        if name == chains.CALL:
            if entry.kind in ("function", "method"):
                return self._follow(location.path, entry.gives)
            return Meaning("found", location) if entry.kind == "class" else _UNKNOWN
        if member := self.member(self.lineage(location), name):
            return Meaning("found", member)
        if entry.kind in ("class", "function", "method"):
            return _UNKNOWN
        value = self._follow(location.path, entry.gives)
        return _UNKNOWN if value.state == "outside" else self._step(value, name, hops + 1)

    def _export(self, path: str, name: str) -> Meaning:
        if found := self._own_export(path, name):
            return found
        for module in self.star_closure(path)[1:] if name != "default" else ():
            if found := self._own_export(module, name):
                return found._replace(through=(Location(path, name), *found.through))
        whole = self._own_export(path, chains.WHOLE)
        if name == "default" and self._read(path, chains.COMMONJS):
            return whole or Meaning("found", Location(path))
        if whole:
            return self._step(whole, name)
        return _UNKNOWN if name == chains.CALL else Meaning("missing", Location(path, name))

    def _own_export(self, path: str, name: str) -> Meaning | None:
        if not (chain := self._read(path, chains.export_key(name))):
            return None
        meaning = self._follow(path, chain)
        return meaning._replace(through=(Location(path, name), *meaning.through))

    def star_closure(self, path: str) -> list[str]:
        def passed_on(barrel: str) -> list[str]:
            meanings = [self._follow(barrel, chain) for chain in self._read(barrel, chains.STARS) or ()]
            return [meaning.location.path for meaning in meanings if meaning.is_module]

        return reachable(path, passed_on)

    def _read(self, path: str, key: str) -> Any:
        self.reads.add(lookup_key(path, key))
        return self._sources.surface(path).get(key)
