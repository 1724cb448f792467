"""Removes a definition or a module that nothing uses any more."""

import ast

from orchestrator.changes.refactorings.draft import listing
from orchestrator.errors import ChangeError
from orchestrator.index import Location, Mention, Symbol
from orchestrator.languages.python.refactorings.definitions import drop_export, statements_of
from orchestrator.languages.python.refactorings.file import PythonFile, PythonFileDraft
from orchestrator.languages.python.refactorings.imports import prune_imports
from orchestrator.languages.python.refactorings.namesakes.leftovers import report_leftovers
from orchestrator.languages.python.refactorings.namesakes.tokens import Tokens
from orchestrator.languages.python.refactorings.variables import Occurrence


def remove_definition(draft: PythonFileDraft, symbol: Symbol) -> None:
    file = draft.file(symbol.path)
    statements = statements_of(file, symbol)
    mentions = draft.codebase.mentions(symbol.path, symbol.name)
    extents = [file.extent(statement) for statement in statements]
    outside = [
        each
        for each in mentions
        if each.certainty == "certain" and not (each.path == file.path and any(e.holds(file.at(each)) for e in extents))
    ]
    outside = [each for each in outside if each.path != f"{symbol.path}i"]
    if users := [each for each in outside if each.kind not in ("import", "export", "override")]:
        raise ChangeError(f"{symbol.name} is still used at {listing((each.path, each.line) for each in users)}")
    for mention in outside:
        _drop_mention(draft.file(mention.path), mention)
    prune_imports(draft, file, cut_out(file, statements))
    if stub := draft.codebase.definition(f"{symbol.path}i", symbol.name):
        cut_out(draft.file(stub.path), statements_of(draft.file(stub.path), stub))
    draft.report_uncertain(symbol.name, mentions)
    if not symbol.parent:
        report_leftovers(Tokens(draft, symbol.name), {Location(symbol.path, symbol.name)})
    draft.report_prose(symbol.short_name)


def remove_module(draft: PythonFileDraft, path: str) -> None:
    """A package goes with all that is in its folder."""
    codebase = draft.codebase
    folder = path.removesuffix("__init__.py") if draft.file(path).is_package else None
    paths = [each for each in codebase.files if each in (path, f"{path}i") or (folder and each.startswith(folder))]
    importers = [each for each in codebase.importers(*paths) if each.path not in paths]
    if users := listing((each.path, each.line) for each in importers if each.certainty == "certain"):
        raise ChangeError(f"{path} is still imported at {users}")
    draft.written |= dict.fromkeys(paths)
    for mention in codebase.mentions(path):
        if mention.kind == "export" and mention.path not in paths:
            drop_export(draft.file(mention.path), mention.text)
    draft.report_left(f"These may use {path}, and were left", ((e.path, e.line) for e in importers))
    report_leftovers(Tokens(draft, codebase.module_name(path).rpartition(".")[2]), {Location(path, None)})
    draft.report_prose(codebase.module_name(path), path)


def globals_read(file: PythonFile, statements: list[ast.stmt]) -> list[Occurrence]:
    extents = [file.extent(statement) for statement in statements]
    inside = (each for each in file.variables.all if any(extent.holds(each.offset) for extent in extents))
    return [each for each in inside if each.is_global and not each.binds]


def cut_out(file: PythonFile, statements: list[ast.stmt]) -> list[Occurrence]:
    """Deletes the statements, and returns the globals that they read."""
    for statement in statements:
        file.delete(statement)
    return globals_read(file, statements)


def _drop_mention(file: PythonFile, mention: Mention) -> None:
    node = file.node_at(file.at(mention))
    if isinstance(node, ast.alias) and file.span(node).start == file.at(mention):
        file.drop(node)
    elif mention.kind == "export":
        drop_export(file, mention.text)
