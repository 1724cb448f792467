"""What goes along with a definition that moves."""

import ast
import re
from typing import NamedTuple

from orchestrator.errors import ChangeError
from orchestrator.index import Symbol
from orchestrator.languages.python.refactorings.definitions import export_entries, statements_of
from orchestrator.languages.python.refactorings.file import PythonFile, PythonFileDraft
from orchestrator.languages.python.refactorings.removal import globals_read

_EVERY_MODULE_HAS_ITS_OWN = re.compile(
    r"[\w.]*\b(?:(?:TypeVar|ParamSpec|TypeVarTuple)\(|get_?[lL]ogger\((?:__name__)?\))"
)


class Helpers(NamedTuple):
    moved: dict[str, list[ast.stmt]]
    """Those that nothing else needs."""
    copied: dict[str, list[ast.stmt]]
    """Type variables and loggers that the old module needs too."""


def helpers_of(draft: PythonFileDraft, symbol: Symbol, to: str, *, public_too: bool) -> Helpers:
    source = draft.file(symbol.path)
    own = statements_of(source, symbol)
    needed = _needed(draft, source, own, symbol.name)
    copyable = {name for name, (helper, _) in needed.items() if _EVERY_MODULE_HAS_ITS_OWN.match(helper.value or "")}
    moved = {
        name: statements
        for name, (helper, statements) in needed.items()
        if (public_too or not helper.public or name in copyable) and _is_used_only_by(draft, helper, {source.path, to})
    }
    while staying := _still_needed(source, own, moved):
        del moved[staying]
    leaving = own + [statement for statements in moved.values() for statement in statements]
    read = {each.name for each in globals_read(source, leaving)}
    return Helpers(moved, {name: needed[name][1] for name in sorted(copyable & read - moved.keys())})


def _needed(
    draft: PythonFileDraft, source: PythonFile, statements: list[ast.stmt], own_name: str
) -> dict[str, tuple[Symbol, list[ast.stmt]]]:
    """The plain top-level definitions that the statements read, however indirectly."""
    found: dict[str, tuple[Symbol, list[ast.stmt]]] = {}
    waiting = [each.name for each in globals_read(source, statements)]
    for name in waiting:
        helper = None if name in found or name == own_name else draft.codebase.definition(source.path, name)
        try:
            defining = statements_of(source, helper) if helper else []
        except ChangeError:
            continue
        if helper and all(each in source.tree.body for each in defining):
            found[name] = helper, defining
            waiting += [each.name for each in globals_read(source, defining)]
    return found


def _is_used_only_by(draft: PythonFileDraft, helper: Symbol, paths: set[str]) -> bool:
    is_listed = bool(export_entries(draft.file(helper.path), helper.name))
    return not is_listed and all(use.path in paths for use in draft.codebase.uses(helper.path, helper.name))


def _still_needed(source: PythonFile, own: list[ast.stmt], moved: dict[str, list[ast.stmt]]) -> str | None:
    """One of `moved` that code which stays reads, or that no code which leaves does."""
    leaving = [source.extent(each) for each in own + [each for statements in moved.values() for each in statements]]
    for name in moved:
        reads = [each.offset for each in source.variables.named(name, source.variables.module) if not each.binds]
        if not reads or not all(any(extent.holds(offset) for extent in leaving) for offset in reads):
            return name
    return None
