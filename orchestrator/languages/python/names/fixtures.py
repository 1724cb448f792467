"""Finds pytest's fixtures: in a test's class, its module, the conftests above it, and plugins."""

from posixpath import join

from orchestrator.index.language import any_global, folders_above, node
from orchestrator.index.memo import Memo
from orchestrator.index.resolution.referents import Referent, union
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.classes import Classes
from orchestrator.languages.python.names.modules import Modules
from orchestrator.languages.python.names.namespaces import Namespaces
from orchestrator.languages.python.names.surfaces import Surfaces
from orchestrator.languages.python.names.values import UNKNOWN, Value, unresolved


class Fixtures:
    def __init__(self, modules: Modules, memo: Memo, namespaces: Namespaces, classes: Classes) -> None:
        self._modules, self._memo, self._namespaces, self._classes = modules, memo, namespaces, classes
        self._surfaces = Surfaces(memo)

    def passed(self, path: str, key: str) -> Referent[Value]:
        """What pytest passes for a parameter. `key` follows the mark `chains.FIXTURE`."""
        holder, _, name = key.removesuffix(chains.HIDDEN).rpartition(".")
        found = []
        if holder:
            renamed = self._surfaces.note(path, chains.RENAMED_FIXTURE + key)
            if renamed:
                member = self._namespaces.lookup(path, renamed[0])
            else:
                member = self._classes.member(Value("instance", path, holder), name)
            found = [member] if self._is_fixture(member) else []
        found = [*found, *self.visible(path, name)][key.endswith(chains.HIDDEN) :]
        if not found:
            return unresolved(any_global(name))
        values = union([self._classes.results(value) for value in found[0].values if value.kind == "function"])
        return found[0]._replace(values=values or (UNKNOWN,), virtual=True)

    def visible(self, path: str, name: str) -> list[Referent[Value]]:
        """The module-level fixtures of this name that the file can see, nearest first."""
        found = []
        for holder in (path, *self.serving_files(path)):
            renamed = self._surfaces.note(holder, chains.RENAMED_FIXTURE + name)
            referent = self._namespaces.lookup(holder, renamed[0] if renamed else name)
            if self._is_fixture(referent):
                found.append(referent)
        return found

    def serving_files(self, path: str) -> list[str]:
        """The conftests and plugins that serve a file, nearest first."""
        found: list[str] = self._memo.recall(self._serving_files, path.rpartition("/")[0], "", [])
        return [other for other in found if other != path]

    def automatic(self, path: str) -> list[str]:
        """The nodes that run for every test which this file serves: its top level, hooks and autouse fixtures."""
        return self._memo.recall(self._automatic, path, "", [])

    def _is_fixture(self, referent: Referent[Value]) -> bool:
        return any(
            self._surfaces.kind(each.path, each.name) == "fixture"
            for each in referent.values
            if each.kind == "function"
        )

    def _automatic(self, path: str, _: str) -> list[str]:
        names = [*self._surfaces.note(path, chains.NAMES), *self._namespaces.star_names(path)]
        functions = [
            value for name in names for value in self._namespaces.lookup(path, name).values if value.kind == "function"
        ]
        return [path] + [
            node(function.path, function.name)
            for function in functions
            if function.name in self._surfaces.note(function.path, chains.AUTOUSE)
        ]

    def _serving_files(self, folder: str, _: str) -> list[str]:
        candidates = [join(outer, "conftest.py") for outer in (folder, *folders_above(folder))]
        conftests = [path for path in candidates if self._surfaces.has(path, chains.NAMES)]
        plugins = [
            plugin.path
            for conftest in conftests
            for name in self._surfaces.note(conftest, chains.PLUGINS)
            for plugin in self._namespaces.module(conftest, name).named
        ]
        installed = [
            plugin.path
            for project, name in self._modules.manifests.plugins
            if f"{folder}/".startswith(f"{project}/".lstrip("/"))
            for plugin in self._namespaces.module(join(project, "conftest.py"), name).named
        ]
        return conftests + plugins + installed
