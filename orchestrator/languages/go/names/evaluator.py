"""Go's rules for looking names up, and for the types of expressions."""

import re
from posixpath import dirname

from orchestrator.index.language import Sources, lookup_key
from orchestrator.index.records import Location
from orchestrator.index.resolution import chains
from orchestrator.index.resolution.chains import Step
from orchestrator.index.resolution.evaluator import Evaluator
from orchestrator.index.resolution.meanings import UNKNOWN, Meaning, one_of, outside
from orchestrator.index.resolution.surfaces import WILDCARD, Entry
from orchestrator.languages.go.names import steps
from orchestrator.languages.go.names.packages import Packages
from orchestrator.languages.go.standard import PREDECLARED

OPAQUE = outside()
"""A value from a library that cannot be, or hold, one of the repository's types."""
_SAME_TYPES = {"byte": "uint8", "rune": "int32"}
_COLLECTIONS = (steps.SLICE, steps.MAP, steps.CHANNEL)


class GoEvaluator(Evaluator):
    """A package of the repository is a module whose name is its folder, and whose location is its importer."""

    language = "go"
    has_extensions = True

    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        self.packages = Packages(sources)

    def module(self, importer: str, name: str) -> Meaning:
        folder = self.packages.folder(importer, name)
        if folder is None or not self.package_files(folder):
            return outside(name)
        return Meaning("module", Location(importer), name=folder)

    def package_name(self, path: str) -> str:
        return "".join(name for entry in self.surfaces.entries(path, steps.PACKAGE) for name in entry.modifiers)

    def package_files(self, folder: str) -> list[str]:
        """Those that an import loads."""
        return self.memo.recall(self._package_files, folder, "", [])

    def in_package(self, folder: str, package: str, name: str, *, sees_tests: bool) -> list[Meaning]:
        """Several, if files for different builds each define the name."""
        return [
            each
            for location in self.surfaces.defining(name)
            if location.symbol == name and dirname(location.path) == folder
            if (sees_tests or not _is_test(location.path)) and self.package_name(location.path) == package
            for each in self.definitions(location)
        ]

    def in_scope(self, scope: Location, step: Step) -> Meaning:
        path, name = scope.path, step[1]
        found = self.declared(Location(path), step) or [
            package for package in self._imports(path, steps.IMPORTS) if name in self._names_of(package)
        ]
        found = found or self.in_package(dirname(path), self.package_name(path), name, sees_tests=_is_test(path))
        if found or name in PREDECLARED:
            return one_of(found[:1] if found[0].state == "outside" else found) if found else _predeclared(name)
        brought_in = [self.step(path, package, step) for package in self._imports(path, WILDCARD)]
        known = [each for each in brought_in if each.state != "missing"]
        return min(known, key=lambda each: each.state == "outside", default=Meaning("missing", Location(path, name)))

    def in_module(self, module: Meaning, step: Step) -> Meaning:
        """An external test package also sees what the package's own test files export."""
        first, importer = self.package_files(module.name)[0], module.location.path
        sees_tests = dirname(importer) == module.name
        found = self.in_package(module.name, self.package_name(first), step[1], sees_tests=sees_tests)
        return one_of(found) if found else Meaning("missing", Location(first, step[1]))

    def accepts(self, step: Step, entry: Entry) -> bool:
        return True

    def outside_member(self, holder: Meaning, step: Step) -> Meaning:
        if holder.arguments and holder.name not in (*_COLLECTIONS, chains.FUNCTION):
            return outside(chains.FUNCTION, UNKNOWN)
        return holder if holder == OPAQUE else outside(f"{holder.name}.{step[1]}")

    def result(self, callee: Meaning, arguments: list[Meaning]) -> Meaning:
        is_type = callee.entry.kind == "class" or callee.state == "variable" or callee.name in _COLLECTIONS
        return self.type_of(callee) if is_type else self._invoked(callee, arguments)

    def special_step(self, path: str, meaning: Meaning, step: Step) -> Meaning:
        operation, name, arguments = step
        if operation == steps.INVOKE:
            return self._invoked(meaning, [self.type_at(path, each) for each in arguments])
        if operation == steps.RESULT:
            return meaning.argument(int(name)) if meaning.name == steps.TUPLE else meaning if name == "0" else OPAQUE
        underlying = self.underlying(meaning)
        if operation in (steps.KEYS, steps.FIELDS):
            if underlying.name not in _COLLECTIONS:
                return meaning
            return Meaning("scope", Location(path)) if operation == steps.KEYS else OPAQUE
        return self._element(underlying, is_key=operation == steps.KEY)

    def underlying(self, meaning: Meaning) -> Meaning:
        """The struct, interface or outside type that a value's type is declared from."""
        lineage = self.lineage(self.type_of(meaning))
        return next((it for it in lineage if it.state != "variable" and "type" not in it.entry.modifiers), UNKNOWN)

    def _element(self, collection: Meaning, *, is_key: bool) -> Meaning:
        if collection.entry.kind in ("function", "method") or collection.entry.variables:
            return collection  # The brackets held type arguments.
        if collection.state != "outside" or collection.name == chains.FUNCTION:
            return UNKNOWN
        if not collection.arguments or (is_key and collection.name == steps.SLICE):
            return OPAQUE
        return collection.argument(0 if is_key else -1) if collection.name in _COLLECTIONS else UNKNOWN

    def _invoked(self, callee: Meaning, arguments: list[Meaning]) -> Meaning:
        function = self.underlying(callee)
        if function.state == "outside" and function.name != chains.FUNCTION:
            # A generic function of a library may give back what it was given.
            return UNKNOWN if any(map(_may_be_own, (*function.arguments, *arguments))) else OPAQUE
        return super().result(function, arguments)

    def _imports(self, path: str, name: str) -> list[Meaning]:
        return [self.meaning(path, entry.gives) for entry in self.surfaces.entries(path, name)]

    def _names_of(self, package: Meaning) -> set[str]:
        """What an imported package may be called. That of a library can only be told from its path."""
        if package.state == "module":
            return {self.package_name(self.package_files(package.name)[0])}
        last = re.sub(r"/v\d+$", "", package.name).rpartition("/")[2]
        plain = re.sub(r"^go-|[-.]go$|\.v\d+$", "", last)
        return {re.sub(r"\W", "", plain), package.name.rpartition("/")[2]}

    def _package_files(self, folder: str, _: str) -> list[str]:
        self.memo.reads.add(lookup_key(folder, "/"))
        sources = [path for path in self.packages.files.get(folder, ()) if not _is_test(path)]
        return [path for path in sources if self.package_name(path) != "main"] or sources


def _is_test(path: str) -> bool:
    return path.endswith("_test.go")


def _predeclared(name: str) -> Meaning:
    return outside(_SAME_TYPES.get(name, name))


def _may_be_own(meaning: Meaning) -> bool:
    return meaning.state not in ("outside", "unknown") or any(map(_may_be_own, meaning.arguments))
