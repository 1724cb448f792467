"""Whether a library has a member of some name."""

import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from orchestrator.impact.interfaces.signatures import Signature
from orchestrator.index import Codebase, Symbol
from orchestrator.index.traversal import reachable
from orchestrator.languages.python.installed import EVERYWHERE, Installed, LibraryMember
from orchestrator.languages.python.names.classes import PLAIN_BASES
from orchestrator.languages.python.names.flow.accesses import Access
from orchestrator.languages.python.names.flow.evaluator import FlowEvaluator
from orchestrator.languages.python.subtyping import standard_class

# What follows the name tells a statement from a line of prose that starts with "from the".
_IMPORT = re.compile(
    rb"^[ \t]*(?:from(?=[ \t]+[\w.]+[ \t]+(?:import\b|\\))|import(?=[ \t]+[\w.]+[ \t]*(?:[,;#\r\\]|as\b|$)))"
    rb"[ \t]+([A-Za-z_]\w*)([\w., \t]*)",
    re.MULTILINE,
)
# Most objects of the standard library stay in the file that makes them. Values, and objects of frameworks, travel.
_STAYING = sys.stdlib_module_names - {"pathlib", "datetime", "decimal"}
# A test gets their objects from fixtures and calls that are easy to follow. The first two have no objects.
_KNOWN_BY_ORIGIN = frozenset({"__future__", "_typeshed", "pytest", "unittest"})


class Libraries:
    def __init__(self, codebase: Codebase, project: Path) -> None:
        self._codebase = codebase
        self._installed = Installed(project)
        self._imported_by = cache(self._read_imports)
        self._is_own = cache(self._is_in_repository)
        self._imported_files = cache(lambda path: [each.target for each in codebase.imports(path)])
        self._within_reach = cache(self._find_within_reach)

    def owner(self, access: Access, name: str, *, is_data: bool) -> str | None:
        """A class of a library that the access could mean too, or a library that could not be read."""
        modules = self._within_reach(access.path)
        # An exception is known by the `except` that catches it.
        members = (each for each in self._members(modules, name) if not each.is_exception)
        return self._first(modules, (each for each in members if _fits(each, access, is_data=is_data)))

    def arriving(self, access: Access, name: str) -> str | None:
        """The same, among the libraries whose objects were seen to get there."""
        modules = sorted({"collections" if module == "typing" else module for module in access.libraries})
        return self._first(
            modules, (each for each in self._members(modules, name) if _fits(each, access, is_data=False))
        )

    def is_of_module(self, access: Access) -> bool:
        """Whether it takes a name from a library's module, as `json.loads` does."""
        return bool(access.imported) and all(map(self._installed.is_module, access.imported))

    def _members(self, modules: list[str], name: str) -> Iterator[LibraryMember]:
        return (member for module in modules for member in self._installed.members(module, name))

    def _first(self, modules: list[str], members: Iterator[LibraryMember]) -> str | None:
        if member := next(members, None):
            return member.holder
        unread = next(filter(self._installed.is_unreadable, modules), None)
        return f"{unread}, which is not installed," if unread else None

    def is_installed(self, module: str) -> bool:
        """A copy of one of the repository's own packages does not count."""
        return not self._is_own(module) and self._installed.has(module)

    def has(self, path: str, name: str) -> bool:
        modules = self._within_reach(path)
        return any(self._installed.is_unreadable(each) or self._installed.members(each, name) for each in modules)

    def overridden_by(self, member: Symbol, evaluator: FlowEvaluator) -> tuple[list[str], list[str]]:
        """The bases from outside that may have the member: those whose library has its name, and those not read."""
        known, unread = [], []
        for base in _outside_bases(member, evaluator):
            module, holder = base.partition(".")[0], standard_class(base.rpartition(".")[2])
            if holder and module in ("builtins", "collections", "typing"):
                known += [base] * hasattr(holder, member.short_name)
            elif self._installed.is_unreadable(module):
                unread.append(base)
            elif self._installed.members(module, member.short_name):
                known.append(base)
        return known, unread

    def _find_within_reach(self, path: str) -> list[str]:
        own = self._imported_by(path)
        further = {module for each in reachable(path, self._imported_files) for module in self._imported_by(each)}
        return [*sorted(EVERYWHERE), *sorted((own | (further - _STAYING)) - EVERYWHERE)]

    def _read_imports(self, path: str) -> set[str]:
        names = {name.decode() for name in _imported_names(self._codebase.read(path))} - _KNOWN_BY_ORIGIN
        return {name for name in names if not self._is_own(name)}

    def _is_in_repository(self, module: str) -> bool:
        return module not in sys.stdlib_module_names and bool(
            self._codebase.module_paths(module) or any(path.startswith(f"{module}/") for path in self._codebase.files)
        )


def _imported_names(source: bytes) -> Iterator[bytes]:
    for found in _IMPORT.finditer(source):
        yield found[1]
        if found[0].lstrip().startswith(b"import"):
            yield from re.findall(rb",[ \t]*(\w+)", found[2])


def _fits(member: LibraryMember, access: Access, *, is_data: bool) -> bool:
    if not access.call:
        return not (is_data and member.is_method)
    if member.parameters is None:
        return member.is_method
    return Signature(member.parameters).accepts(access.call, access.call.positional)


def _outside_bases(member: Symbol, evaluator: FlowEvaluator) -> Iterator[str]:
    for path, key in evaluator.classes.lineage(member.path, member.parent or "").classes:
        for base in evaluator.classes.bases(path, key):
            if base.kind in ("outside", "foreign") and base.name.rpartition(".")[2] not in PLAIN_BASES:
                yield base.name
