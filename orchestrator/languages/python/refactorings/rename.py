"""Renames a function, class or constant."""

import ast

from orchestrator.changes.refactorings.draft import OldName
from orchestrator.errors import ChangeError
from orchestrator.index import Location, Mention, Symbol
from orchestrator.languages.python.refactorings.aliases import alias_global, alias_plainly
from orchestrator.languages.python.refactorings.definitions import (
    certain_by_file,
    export_entries,
    exporters,
    holders,
    reexporting_files,
)
from orchestrator.languages.python.refactorings.file import PythonFile, PythonFileDraft
from orchestrator.languages.python.refactorings.namesakes.modules import rename_unresolved
from orchestrator.languages.python.refactorings.strings import naming_parameter


def rename_global(draft: PythonFileDraft, symbol: Symbol, new: str) -> list[Symbol]:
    """Returns all that was renamed."""
    old = symbol.name
    family = [symbol, *draft.codebase.overrides(symbol.path, old)]
    mentions = [mention for member in family for mention in draft.codebase.mentions(member.path, old)]
    defining = {member.path for member in family}
    if draft.keeps_only_providers and draft.old_name is OldName.STAYS:
        passing_on = {*exporters(draft, symbol, mentions), *reexporting_files(mentions)}
        draft.only = defining | passing_on | files_patching(mentions)
    tokens = certain_by_file(draft, mentions, old)
    shared = {file.path for file in tokens if file.path not in defining and _is_rebound(file, tokens[file], old)}
    direct = [each for each in mentions if not any(Location(path, old) in each.through for path in shared)]
    _require_free_globally(draft, symbol, new, shared)
    for file, offsets in certain_by_file(draft, direct, old).items():
        if file.path in shared:
            _rename_sources_only(file, offsets, old, new)
        else:
            rename_tokens(file, offsets, old, new)
    rename_unresolved(draft, family, new)
    draft.providers.update(files_patching(direct))
    if draft.old_name is not OldName.GOES:
        alias_global(draft, symbol, new, [path for path in exporters(draft, symbol, direct) if path not in shared])
        for stub in family[1:]:
            alias_plainly(draft, stub, new)
    draft.report_uncertain(old, mentions)
    return family


def rename_tokens(file: PythonFile, offsets: set[int], old: str, new: str) -> None:
    """Renames these tokens, and with each variable among them all its other occurrences, such as `global old`."""
    occurrences = file.variables.named(old)
    renamed = [each for each in occurrences if each.offset in offsets or _imports_as_itself(file, each.node, offsets)]
    for home in dict.fromkeys(each.home for each in renamed):
        same = [each for each in occurrences if each.home is home]
        file.require_free(new, home, same)
        for offset in naming_parameter(file, file.variables.nodes[home], old):
            file.replace_word(offset, old, new)
        for each in same:
            is_foreign_import = isinstance(each.node, ast.alias) and not each.node.asname and each not in renamed
            file.replace_word(each.offset, old, f"{old} as {new}" if is_foreign_import else new)
    for offset in offsets:
        file.replace_word(offset, old, new)


def files_patching(mentions: list[Mention]) -> set[str]:
    """Files that name it in a string. Patching an alias would miss the code that already uses the new name."""
    return {each.path for each in mentions if each.kind == "string" and each.certainty == "certain"}


def _imports_as_itself(file: PythonFile, node: ast.AST, offsets: set[int]) -> bool:
    return isinstance(node, ast.alias) and node.name == node.asname and file.span(node).start in offsets


def _is_rebound(file: PythonFile, offsets: set[int], old: str) -> bool:
    """Whether the file's global of that name can also be something else, such as a fallback for a failed import."""
    bindings = file.variables.bindings(old)
    return any(not (isinstance(each.node, ast.alias) and file.span(each.node).start in offsets) for each in bindings)


def _rename_sources_only(file: PythonFile, offsets: set[int], old: str, new: str) -> None:
    """The file's own variable keeps its name, and so do those who get it from there."""
    kept = {each.offset for each in file.variables.named(old, file.variables.module)}
    for offset in offsets:
        node = file.node_at(offset)
        if isinstance(node, ast.alias) and not node.asname and offset in kept:
            file.replace_word(offset, old, f"{new} as {old}")
        elif offset not in kept and node not in export_entries(file, old):
            rename_tokens(file, {offset} if not isinstance(node, ast.alias) or not node.asname else set(), old, new)
            file.replace_word(offset, old, new)


def _require_free_globally(draft: PythonFileDraft, symbol: Symbol, new: str, shared: set[str]) -> None:
    """Covers what the renamed tokens do not show: names that `import *` carries from module to module."""
    is_listed = bool(export_entries(draft.file(symbol.path), symbol.name))
    paths = [path for path in holders(draft, symbol) if path not in shared and draft.is_wanted(path)]
    for file in map(draft.file, paths):
        file.require_free(new)
        other = draft.codebase.resolve(new, within=file.path)
        if other and (other.symbol or file.is_package):
            raise ChangeError(f"The name {new} is already in use in {file.path}, for {other.path}")
        if new.startswith("_") and not is_listed and not file.variables.bindings(symbol.name):
            raise ChangeError(f"{file.path} gets {symbol.name} by `import *`, which would leave out {new}")
