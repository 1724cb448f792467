"""Lists the tokens of a top-level name that a refactoring did not edit, and that are not known to mean another."""

import ast
import builtins
import sys
from collections.abc import Collection
from pathlib import PurePosixPath

from orchestrator.index import Location
from orchestrator.languages.python.refactorings.file import PythonFile
from orchestrator.languages.python.refactorings.namesakes.tokens import Tokens

_Lines = list[tuple[str, int]]


def report_leftovers(tokens: Tokens, meant: Collection[Location]) -> None:
    """`meant` are definitions, or a module. Call it after the edits."""
    draft, name = tokens.draft, tokens.name
    accesses = tokens.loose_accesses
    probable = tokens.unedited(each for each in accesses if not each.reached.isdisjoint(meant))
    unlikely = tokens.unedited(each for each in accesses if each.is_open and not each.reached)
    homes = {part for each in meant for part in PurePosixPath(each.path).with_suffix("").parts}
    is_module = not any(each.symbol for each in meant)
    for path in tokens.code_files(r"(?:from|import)[ \t]+{}\b" if is_module else r"(?<![\w.]){}\b"):
        if draft.codebase.resolve(name, within=path):
            continue
        file = draft.file(path)
        for module, line in _unresolved_imports(tokens, file, is_module=is_module):
            # A script that extends `sys.path` imports a module by the end of its name.
            (probable if homes.issuperset(module.split(".")) else unlikely).append((path, line))
        if not is_module:
            (unlikely if "import *" in file.text else probable).extend(_unbound(file, name))
    if not (probable or unlikely):  # Finding the mentions reads every user again.
        return
    known = {(each.path, each.line) for place in meant for each in draft.codebase.mentions(*place)}
    draft.report_left(f"These may use {name}, and were left", set(probable) - known)
    draft.report("NAMESAKE", f"These are taken to mean something else that is called {name}", set(unlikely) - known)


def _unresolved_imports(tokens: Tokens, file: PythonFile, *, is_module: bool) -> list[tuple[str, int]]:
    """The modules and lines of the imports of the name that lead neither into the repository nor to a library."""
    resolved = {each.line for each in tokens.draft.codebase.imports(file.path)}
    found = []
    for node in ast.walk(file.tree):
        if not isinstance(node, ast.Import | ast.ImportFrom) or node.lineno in resolved:
            continue
        for alias in node.names:
            module = (node.module or "") if isinstance(node, ast.ImportFrom) else alias.name
            top = module.partition(".")[0]
            is_named = (top if is_module else alias.name) == tokens.name
            if is_named and top not in sys.stdlib_module_names and not tokens.libraries.is_installed(top):
                found.append((module, node.lineno))
    return found


def _unbound(file: PythonFile, name: str) -> _Lines:
    if file.variables.bindings(name) or hasattr(builtins, name):
        return []
    reads = file.variables.named(name, file.variables.module)
    return [(file.path, file.line_of(each.offset)) for each in reads if not file.is_edited(each.offset)]
