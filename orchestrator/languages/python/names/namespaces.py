"""Looks names up in modules: their own, imported and star-imported names, and their submodules."""

from abc import ABC, abstractmethod
from posixpath import join

from orchestrator.index.language import Sources, any_global, folders_above, node
from orchestrator.index.memo import Memo
from orchestrator.index.records import Location
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.modules import Modules, base_of
from orchestrator.languages.python.names.values import NO_MEANING, NONE, UNKNOWN, Meaning, Value, merge, union

_DEFINITIONS = frozenset({"class", "function", "method", "classmethod", "staticmethod", "property", "fixture"})
_MAX_STAR_DEPTH = 60
_MAX_REMEMBERED_IMPORTS = 60
"""Each result holds the whole chain of re-exports before it, so memory would grow with the square of its length."""


class Namespaces(ABC):
    def __init__(self, sources: Sources) -> None:
        self.modules = Modules(sources)
        self.memo = Memo(sources)

    @abstractmethod
    def follow(self, path: str, chain: str) -> Meaning: ...

    def module(self, path: str, name: str) -> Meaning:
        """What `import name` finds from the file `path`."""
        for part in name.split("."):
            self.memo.note_name(part)
        found = self.modules.find(path, name)
        if found.certain and len(found.bases) == 1:
            return self._module_at(found.bases[0], name)
        if not found.bases:
            return Meaning((UNKNOWN if name.startswith(".") else Value("outside", name=name),))
        meaning = merge([self._module_at(base, name) for base in found.bases])
        return meaning._replace(certain=found.certain)

    def lookup(self, path: str, key: str) -> Meaning:
        """A key of the file's surface, or a name that one of its star imports brings."""
        entry = self.memo.surface(path).get(key)
        if entry and not entry[chains.IMPORTS] and entry[chains.KIND] in _DEFINITIONS:
            return self._lookup(path, key)  # Quicker than remembering it.
        found = self.memo.recall(self._lookup, path, key, self._not_found(key))
        if len(found.through) > _MAX_REMEMBERED_IMPORTS:
            self.memo.forget(self._lookup, path, key)
        return found

    def module_attribute(self, module: Value, name: str) -> Meaning:
        path = self.modules.files.get(module.path)
        if path and (found := self.lookup(path, name)).named:
            return found
        self.memo.note_name(name)
        dotted = f"{module.name}.{name}"
        if self.modules.exists(base := join(module.path, name)):
            return self._module_at(base, dotted)
        if path and (found.values or found.through):
            return found
        # A namespace package may go on under another root.
        is_relative = dotted.startswith(".")
        if module.path in self.modules.folders and not (path and is_relative):
            elsewhere = self.module(join(module.path, "__init__.py"), f".{name}" if is_relative else dotted)
            if elsewhere.values[0].kind == "module" or not path:
                return elsewhere
        if path and self.memo.entry(path, "__getattr__"):
            return Meaning((UNKNOWN,), (Location(path, name),), loose=(any_global(name),))
        # Named although it is missing, so that the users of a name that has been removed can be found.
        return Meaning((), (Location(path, name),)) if path else NO_MEANING

    def values_of(self, path: str, stored: list[str]) -> tuple[Value, ...]:
        """Leaves out None, which has no members worth following."""
        values: dict[Value, None] = {}
        for chain in stored:
            values |= dict.fromkeys(self.follow(path, chain).values)
        values.pop(NONE, None)
        return (*values,)

    def star_names(self, path: str) -> dict[str, str]:
        """Each name that the file's star imports bring -> the file that it is taken from."""
        return self.memo.recall(self._star_names, path, "", {})

    def star_exports(self, path: str, seen: set[str], depth: int = 0) -> list[str]:
        """What `from path import *` binds. `chains.UNKNOWN` stands for the names from too far down a chain."""
        if depth > _MAX_STAR_DEPTH:
            return [chains.UNKNOWN]
        seen.add(path)
        listed: list[str] | None = self.memo.entry(path, chains.ALL)
        if listed is not None and chains.UNKNOWN not in listed:
            return listed
        names = [*(self.memo.entry(path, chains.NAMES) or ())]
        for source in self._star_sources(path):
            if source not in seen:
                names += self.star_exports(source, seen, depth + 1)
        return [name for name in names if not name.startswith("_") or name in (listed or ())]

    def fixtures(self, path: str, name: str) -> list[Meaning]:
        """The module-level fixtures of this name that the file can see, nearest first."""
        found = []
        for holder in (path, *self.fixture_files(path)):
            renamed = self.memo.entry(holder, chains.RENAMED_FIXTURE + name)
            meaning = self.lookup(holder, renamed[0] if renamed else name)
            if any(self.kind_of(value) == "fixture" for value in meaning.values):
                found.append(meaning)
        return found

    def fixture_files(self, path: str) -> list[str]:
        """The conftests and plugins that serve a file, nearest first."""
        found: list[str] = self.memo.recall(self._fixture_files, path.rpartition("/")[0], "", [])
        return [other for other in found if other != path]

    def automatic(self, path: str) -> list[str]:
        """The nodes that run for every test which this file serves: its top level, hooks and autouse fixtures."""
        return self.memo.recall(self._automatic, path, "", [])

    def _automatic(self, path: str, _: str) -> list[str]:
        names = [*self.memo.entry(path, chains.NAMES), *self.star_names(path)]
        functions = [value for name in names for value in self.lookup(path, name).values if value.kind == "function"]
        return [path] + [
            node(function.path, function.name)
            for function in functions
            if function.name in (self.memo.entry(function.path, chains.AUTOUSE) or ())
        ]

    def kind_of(self, value: Value) -> str:
        return str(self.memo.entry(value.path, value.name)[chains.KIND]) if value.kind == "function" else ""

    def _fixture_files(self, folder: str, _: str) -> list[str]:
        candidates = [join(outer, "conftest.py") for outer in (folder, *folders_above(folder))]
        conftests = [path for path in candidates if self.memo.entry(path, chains.NAMES) is not None]
        plugins = [
            plugin.path
            for conftest in conftests
            for name in self.memo.entry(conftest, chains.PLUGINS) or ()
            for plugin in self.module(conftest, name).named
        ]
        installed = [
            plugin.path
            for project, name in self.modules.manifests.plugins
            if f"{folder}/".startswith(f"{project}/".lstrip("/"))
            for plugin in self.module(join(project, "conftest.py"), name).named
        ]
        return conftests + plugins + installed

    def _module_at(self, base: str, name: str) -> Meaning:
        path = self.modules.files.get(base)
        return Meaning((Value("module", base, name),), (Location(path),) if path else ())

    def _lookup(self, path: str, key: str) -> Meaning:
        here = (Location(path, key),)
        entry = self.memo.entry(path, key)
        if entry is None:
            sources = self.star_names(path)
            if not (source := sources.get(key)):
                return _anything_called(key) if chains.UNKNOWN in sources else self._not_found(key)
            found = self.module_attribute(Value("module", base_of(source), "."), key)
            return found._replace(through=here + found.through)
        kind, stored, imports = entry
        if kind == "import":
            imported = merge([self.follow(path, chain) for chain in imports])
            values = union([imported.values, self.values_of(path, stored)]) if stored else imported.values
            through = here + imported.through if values or imported.named else ()
            return Meaning(values, imported.named, through, imported.loose, imported.certain)
        if kind in _DEFINITIONS:
            own = Meaning((Value("class" if kind == "class" else "function", path, key),), here)
        else:
            own = Meaning(self.values_of(path, stored) or (UNKNOWN,), () if kind == "local" else here)
        if not imports:
            return own
        return merge([own, *(found for chain in imports if (found := self.follow(path, chain)).named)])

    def _not_found(self, key: str) -> Meaning:
        return _anything_called(key) if self.memo.is_full else NO_MEANING

    def _star_names(self, path: str, _: str) -> dict[str, str]:
        return {name: source for source in self._star_sources(path) for name in self.star_exports(source, {path})}

    def _star_sources(self, path: str) -> list[str]:
        stars = self.memo.entry(path, chains.STARS) or ()
        return [source.path for star in stars for source in self.module(path, star[1:]).named]


def _anything_called(name: str) -> Meaning:
    """For a search that was cut short."""
    return Meaning((UNKNOWN,), loose=(any_global(name),))
