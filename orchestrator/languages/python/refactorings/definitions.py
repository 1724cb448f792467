"""Finds a definition's statements, and the modules that pass it on."""

import ast
from collections import defaultdict
from collections.abc import Iterable

from orchestrator.errors import ChangeError
from orchestrator.index import Location, Mention, Symbol
from orchestrator.languages.python.refactorings.file import PythonFile, PythonFileDraft
from orchestrator.languages.python.refactorings.syntax_tree import Definition, Function
from orchestrator.languages.python.refactorings.variables import Occurrence


def bindings_of(file: PythonFile, name: str) -> list[Occurrence]:
    """Every place that binds a qualified name: overloads, a property's setter, both branches of an `if`."""
    owner, _, short = name.rpartition(".")
    if not owner:
        return file.variables.bindings(short)
    classes = [each.node for each in bindings_of(file, owner)]
    return [each for each in file.variables.named(short) if each.binds and file.variables.nodes[each.home] in classes]


def functions_of(file: PythonFile, symbol: Symbol) -> list[Function]:
    """The `def` statements of a function or method, overloads included."""
    if "<" in symbol.name:  # Its class is inside a function.
        return [node for node in ast.walk(file.tree) if isinstance(node, Function) and node.lineno == symbol.line]
    return [each.node for each in bindings_of(file, symbol.name) if isinstance(each.node, Function)]


def statements_of(file: PythonFile, symbol: Symbol) -> list[ast.stmt]:
    """The statements that define the symbol and nothing else. Raises `ChangeError` if it is bound in another way."""
    statements = []
    for binding in bindings_of(file, symbol.name):
        statement = file.statement(binding.node)
        targets = getattr(statement, "targets", [getattr(statement, "target", None)])
        is_plain = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign) and targets == [binding.node]
        if binding.scope is not binding.home or not (is_plain or isinstance(binding.node, Definition)):
            raise ChangeError(f"{symbol.name} is bound at {file.place(binding.offset)} by more than a plain definition")
        statements.append(statement)
    if not statements:
        raise ChangeError(f"{symbol.name} has no statement of its own in {symbol.path}")
    return statements


def certain_by_file(draft: PythonFileDraft, mentions: Iterable[Mention], name: str) -> dict[PythonFile, set[int]]:
    """The offsets of the tokens that spell `name` and surely mean it."""
    offsets: dict[PythonFile, set[int]] = defaultdict(set)
    for mention in mentions:
        if mention.certainty == "certain" and mention.text == name and draft.is_wanted(mention.path):
            offsets[draft.file(mention.path)].add(draft.file(mention.path).at(mention))
    return dict(offsets)


def holders(draft: PythonFileDraft, symbol: Symbol) -> list[str]:
    """The modules that have the symbol at their top level under its own name, starting with the one that defines it."""
    found, seen = [symbol.path], {symbol.path}
    for path in found:
        for importer in sorted({each.path for each in draft.codebase.importers(path)} - seen):
            seen.add(importer)
            if draft.codebase.resolve(symbol.name, within=importer) == Location(symbol.path, symbol.name):
                found.append(importer)
    return found


def exporters(draft: PythonFileDraft, symbol: Symbol, mentions: Iterable[Mention]) -> list[str]:
    """The holders that others get the symbol from, inside the repository or outside it."""
    passed = reexporting_files(mentions) | {symbol.path}
    return [path for path in holders(draft, symbol) if path in passed or _offers(draft, path, symbol.name)]


def _offers(draft: PythonFileDraft, path: str, name: str) -> bool:
    """A module that star-imports a name and then uses it is a user, not a facade."""
    if name not in draft.codebase.exports(path):
        return False
    file = draft.file(path)
    is_star_user = not (file.is_package or file.variables.bindings(name)) and file.variables.named(name)
    return not is_star_user


def reexporting_files(mentions: Iterable[Mention]) -> set[str]:
    """The files through which a name reaches other files."""
    return {step.path for mention in mentions for step in mention.through if step.path != mention.path}


def export_entries(file: PythonFile, name: str | None = None) -> list[ast.Constant]:
    """The items of `__all__`, or those of one name."""
    statements = [file.statement(each.node) for each in file.variables.named("__all__", file.variables.module)]
    simple = [each for each in statements if isinstance(each, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr)]
    constants = (node for each in simple for node in ast.walk(each) if isinstance(node, ast.Constant))
    return [node for node in constants if isinstance(node.value, str) and name in (None, node.value)]


def drop_export(file: PythonFile, name: str) -> None:
    for entry in export_entries(file, name):
        if isinstance(file.parents[entry], ast.List | ast.Tuple):
            file.drop(entry)
        else:
            file.delete(file.statement(entry))


def add_export(file: PythonFile, beside: ast.Constant, name: str) -> None:
    quoted = file.source(beside).replace(str(beside.value), name)
    if isinstance(file.parents[beside], ast.List | ast.Tuple):
        file.add_item(beside, quoted)
    else:
        file.insert_after(file.statement(beside), f"__all__.append({quoted})")
