"""Finds a top-level class by its package, whichever source root it is in."""

import posixpath

from orchestrator.index.memo import Memo
from orchestrator.index.records import Location
from orchestrator.index.resolution.meanings import Meaning, outside
from orchestrator.index.resolution.surfaces import Surfaces
from orchestrator.languages.java.folders import is_in_test_folder
from orchestrator.languages.java.names import jdk, steps


class Packages:
    def __init__(self, surfaces: Surfaces, memo: Memo) -> None:
        self._surfaces, self._memo = surfaces, memo

    def package_of(self, path: str) -> str:
        declared = self._surfaces.entries(path, steps.PACKAGE)
        return declared[0].gives[0][1] if declared else ""

    def files(self, package: str) -> list[str]:
        """For the first part of a name, also those of the packages below it."""
        return [location.path for location in self._surfaces.defining(steps.package_key(package))]

    def classes(self, package: str, name: str) -> list[Meaning]:
        """Several modules may each have one."""
        return self._memo.recall(self._classes, package, name, [])

    def visible(self, user: str, package: str, name: str) -> list[Meaning]:
        """Those of the user's own file, source root or module, if it has one."""
        found = self.classes(package, name)
        if len(found) < 2:
            return found

        def distance(path: str) -> tuple[bool, ...]:
            is_elsewhere = self._root(path) != self._root(user)
            return path != user, is_elsewhere, self.module_of(path) != self.module_of(user), is_in_test_folder(path)

        nearest = min(distance(each.location.path) for each in found)
        return [each for each in found if distance(each.location.path) == nearest]

    def absent(self, user: str, package: str, name: str) -> Meaning:
        """A class that no file defines is a library's, unless the package is the repository's own."""
        if package == self.package_of(user):
            neighbours = [user]
        else:
            neighbours = sorted(path for path in self.files(package) if self.package_of(path) == package)
        if not neighbours:
            return outside(name if f"{package}.".startswith(jdk.TABLE_PACKAGES) else f"{package}.{name}")
        folder = posixpath.dirname(min(neighbours, key=is_in_test_folder))
        return Meaning("missing", Location(posixpath.join(folder, f"{name}.java"), name))

    def module_of(self, path: str) -> str:
        """The folder that holds its `src`, or else its source root."""
        root = f"/{self._root(path)}/"
        return root.rpartition("/src/")[0] if "/src/" in root else root

    def _root(self, path: str) -> str:
        return posixpath.dirname(path).removesuffix(self.package_of(path).replace(".", "/")).rstrip("/")

    def _classes(self, package: str, name: str) -> list[Meaning]:
        return [
            Meaning("definition", location, entry)
            for location in sorted(self._surfaces.defining(name))
            if location.symbol == name and self.package_of(location.path) == package
            for entry in self._surfaces.entries(location.path, name)
            if entry.kind == "class"
        ]
