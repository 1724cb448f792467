"""Looks names up in modules: their own, imported and star-imported names, and their submodules."""

from functools import lru_cache
from posixpath import join
from typing import Protocol

from orchestrator.index.language import any_global, lookup_key
from orchestrator.index.memo import Memo
from orchestrator.index.records import Location
from orchestrator.index.resolution.referents import Referent, merge, union
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.modules import Modules, base_of
from orchestrator.languages.python.names.surfaces import Kind, Surfaces
from orchestrator.languages.python.names.values import (
    NO_REFERENT,
    UNKNOWN,
    UNKNOWN_REFERENT,
    Value,
    outside,
    unresolved,
)

_DEFINITIONS = frozenset({"class", "function", "method", "classmethod", "staticmethod", "property", "fixture"})
_MAX_STAR_DEPTH = 60
_MAX_REMEMBERED_IMPORTS = 60
"""Each result holds the whole chain of re-exports before it, so memory would grow with the square of its length."""


class Chains(Protocol):
    """A name is defined by chains, and a chain starts with a name, so the two kinds of lookup call each other."""

    def follow(self, path: str, chain: str) -> Referent[Value]: ...

    def values_of(self, path: str, stored: list[str]) -> tuple[Value, ...]: ...

    def held_by(self, path: str, variable: str, stored: list[str]) -> tuple[Value, ...]: ...


class Namespaces:
    def __init__(self, modules: Modules, memo: Memo, evaluator: Chains) -> None:
        self._modules, self._memo, self._evaluator = modules, memo, evaluator
        self._surfaces = Surfaces(memo)

    def module(self, path: str, name: str) -> Referent[Value]:
        """What `import name` finds from the file `path`."""
        self._memo.note_names(name.split("."))
        found = self._modules.find(path, name)
        if found.certain and len(found.bases) == 1:
            return self.module_at(found.bases[0], name)
        if not found.bases:
            return UNKNOWN_REFERENT if name.startswith(".") else outside(name)
        referent = merge([self.module_at(base, name) for base in found.bases])
        return referent._replace(certain=found.certain)

    def lookup(self, path: str, key: str) -> Referent[Value]:
        """A key of the file's surface, or a name that one of its star imports brings."""
        entry = self._surfaces.of(path).get(key)
        if entry and entry[0] in _DEFINITIONS and not entry[2]:
            read, definition = _definition(path, key, entry[0])  # Quicker than the memo.
            self._memo.reads.add(read)
            return definition
        found = self._memo.recall(self._lookup, path, key, NO_REFERENT)
        if len(found.through) > _MAX_REMEMBERED_IMPORTS:
            self._memo.forget(self._lookup, path, key)
        # A search that was cut short may have ended anywhere.
        return unresolved(any_global(key)) if found is NO_REFERENT and self._memo.is_full else found

    def module_attribute(self, module: Value, name: str) -> Referent[Value]:
        path = self._modules.files.get(module.path)
        if path and (found := self.lookup(path, name)).named:
            return found
        self._memo.note_name(name)
        dotted = f"{module.name}.{name}"
        if self._modules.exists(base := join(module.path, name)):
            return self.module_at(base, dotted)
        if path and (found.values or found.through):
            return found
        # A namespace package may go on under another root.
        is_relative = dotted.startswith(".")
        if module.path in self._modules.folders and not (path and is_relative):
            elsewhere = self.module(join(module.path, "__init__.py"), f".{name}" if is_relative else dotted)
            if elsewhere.values[0].kind == "module" or not path:
                return elsewhere
        if path and self._surfaces.has(path, "__getattr__"):
            return Referent((UNKNOWN,), (Location(path, name),), loose=(any_global(name),))
        # Named although it is missing, so that the users of a name that has been removed can be found.
        return Referent((), (Location(path, name),)) if path else NO_REFERENT

    def star_names(self, path: str) -> dict[str, str]:
        """Each name that the file's star imports bring -> the file that it is taken from."""
        return self._memo.recall(self._star_names, path, "", {})

    def star_exports(self, path: str, seen: set[str], depth: int = 0) -> list[str]:
        """What `from path import *` binds. `chains.UNKNOWN` stands for the names from too far down a chain."""
        if depth > _MAX_STAR_DEPTH:
            return [chains.UNKNOWN]
        seen.add(path)
        listed = self._surfaces.note(path, chains.ALL)
        if self._surfaces.has(path, chains.ALL) and chains.UNKNOWN not in listed:
            return listed
        names = [*self._surfaces.note(path, chains.NAMES)]
        for source in self._star_sources(path):
            if source not in seen:
                names += self.star_exports(source, seen, depth + 1)
        return [name for name in names if not name.startswith("_") or name in listed]

    def module_at(self, base: str, name: str) -> Referent[Value]:
        return _module(base, name, self._modules.files.get(base))

    def _lookup(self, path: str, key: str) -> Referent[Value]:
        here = (Location(path, key),)
        entry = self._surfaces.entry(path, key)
        if entry is None:
            sources = self.star_names(path)
            if not (source := sources.get(key)):
                return unresolved(any_global(key)) if chains.UNKNOWN in sources or self._memo.is_full else NO_REFERENT
            found = self.module_attribute(Value("module", base_of(source), "."), key)
            return found._replace(through=here + found.through)
        kind, stored, imports = entry
        if kind == "import":
            imported = merge([self._evaluator.follow(path, chain) for chain in imports])
            values = union([imported.values, self._evaluator.values_of(path, stored)]) if stored else imported.values
            through = here + imported.through if values or imported.named else ()
            return Referent(values, imported.named, through, imported.loose, imported.certain)
        if kind in _DEFINITIONS:
            _, own = _definition(path, key, kind)
        else:
            own = Referent(self._evaluator.held_by(path, key, stored), () if kind == "local" else here)
        if not imports:
            return own
        return merge([own, *(found for chain in imports if (found := self._evaluator.follow(path, chain)).named)])

    def _star_names(self, path: str, _: str) -> dict[str, str]:
        return {name: source for source in self._star_sources(path) for name in self.star_exports(source, {path})}

    def _star_sources(self, path: str) -> list[str]:
        stars = self._surfaces.note(path, chains.STARS)
        return [source.path for star in stars for source in self.module(path, star[1:]).named]


# Remembered, because making three named tuples takes ten times as long as looking them up.
@lru_cache(maxsize=4096)
def _module(base: str, name: str, path: str | None) -> Referent[Value]:
    return Referent((Value("module", base, name),), (Location(path),) if path else ())


@lru_cache(maxsize=4096)
def _definition(path: str, key: str, kind: Kind) -> tuple[int, Referent[Value]]:
    """With the key under which it is noted as read."""
    value = Value("class" if kind == "class" else "function", path, key)
    return lookup_key(path, key), Referent((value,), (Location(path, key),))
