"""The imports that a definition needs in another module."""

import ast
import builtins
import sys
from collections.abc import Iterator
from typing import NamedTuple

from orchestrator.errors import ChangeError
from orchestrator.languages.python.refactorings.file import PythonFile, PythonFileDraft, is_for_type_checkers
from orchestrator.languages.python.refactorings.imports import absolute, module_name, package_of, spelled
from orchestrator.languages.python.refactorings.syntax_tree import Function
from orchestrator.languages.python.refactorings.variables import Occurrence, parameter_nodes


class RequiredImport(NamedTuple):
    """One imported name. `module` is absolute, and None for a plain `import`."""

    variable: str
    module: str | None
    clause: str
    relative: bool = False
    for_type_checkers: bool = False

    @property
    def origin(self) -> tuple[str | None, str]:
        return self.module, self.clause

    def statement(self, package: str) -> str:
        if self.module is None:
            return f"import {self.clause}"
        return f"from {spelled(self.module, package, relative=self.relative)} import {self.clause}"


def required_imports(draft: PythonFileDraft, source: PythonFile, reads: list[Occurrence]) -> list[RequiredImport]:
    """What gives these globals of `source` the same meaning elsewhere, in the order in which `source` has them."""
    imported = list(_imports(draft, source))
    names = dict.fromkeys(each.name for each in reads)
    copied = [need for need in imported if need.variable in names or need.module == "__future__"]
    others = []
    for name in names:
        bindings = source.variables.bindings(name)
        if any(each.scope is not each.home for each in bindings):
            raise ChangeError(f"{name} is reassigned with `global` in {source.path}, so an import of it would go stale")
        is_defined_there = len(bindings) > sum(need.variable == name for need in copied)
        if is_defined_there or (not bindings and _comes_by_star(draft, source, name)):
            copied = [need for need in copied if need.variable != name]
            others.append(RequiredImport(name, module_name(draft, source.path), name, prefers_relative(source)))
    return copied + others


def add_imports(
    draft: PythonFileDraft, needs: list[RequiredImport], destination: PythonFile, like: str
) -> list[RequiredImport]:
    """Imports what the destination lacks, and returns that. Refuses a name that means something else there."""
    package = package_of(draft, destination.path, like)
    present = list(_imports(draft, destination)) if destination.tree.body else []
    lacking = [need for need in needs if not _is_met(draft, need, present, destination, like)]
    futures = [need for need in lacking if need.module == "__future__"]
    plain = [need for need in lacking if not need.for_type_checkers and need not in futures]
    typing_only = _statements([need for need in lacking if need.for_type_checkers], package)
    if typing_only and not destination.variables.bindings("TYPE_CHECKING"):
        plain.append(RequiredImport("TYPE_CHECKING", "typing", "TYPE_CHECKING"))
    head = destination.head()
    lines = _statements([need for need in plain if not destination.join_import(need.statement(package), head)], package)
    if typing_only:
        lines += ["", "if TYPE_CHECKING:", *(line and f"    {line}" for line in typing_only)]
    imports = [each for each in destination.head() if isinstance(each, ast.Import | ast.ImportFrom)]
    if futures and imports:
        destination.insert_lines(imports[0].lineno, "\n".join([*_statements(futures, package), ""]))
    elif futures:
        lines = [*_statements(futures, package), *([""] if lines else []), *lines]
    if lines:
        destination.insert_import("\n".join(lines))
    return lacking


def guarded(file: PythonFile, statement: str) -> str:
    """The import, for type checkers only."""
    prelude = "" if file.variables.bindings("TYPE_CHECKING") else "from typing import TYPE_CHECKING\n"
    return f"{prelude}\nif TYPE_CHECKING:\n    {statement}"


def only_annotates(file: PythonFile, reads: list[Occurrence]) -> bool:
    """Whether all are in annotations that nothing evaluates. Decorators, and classes with fields, often do."""
    is_lazy = any(
        ast.unparse(file.parents[each.node]).startswith("from __future__")
        for each in file.variables.bindings("annotations")
    )
    functions = [node for node in ast.walk(file.tree) if isinstance(node, Function) and not node.decorator_list]
    annotations = [
        part for node in functions for part in (node.returns, *(a.annotation for a in parameter_nodes(node)))
    ]
    spans = [file.span(each) for each in annotations if each]
    return all(
        (is_lazy or isinstance(read.node, ast.Constant)) and any(span.holds(read.offset) for span in spans)
        for read in reads
    )


def prefers_relative(file: PythonFile) -> bool:
    return any(isinstance(node, ast.ImportFrom) and node.level for node in file.tree.body)


def _imports(draft: PythonFileDraft, file: PythonFile) -> Iterator[RequiredImport]:
    """The unconditional imports, and those for type checkers."""
    package = package_of(draft, file.path)
    for top in file.tree.body:
        is_guard = isinstance(top, ast.If) and is_for_type_checkers(top) and not top.orelse
        for node in top.body if isinstance(top, ast.If) and is_guard else [top]:
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = absolute(node, package) if isinstance(node, ast.ImportFrom) else None
                for alias in node.names:
                    variable = alias.asname or alias.name.partition(".")[0]
                    yield RequiredImport(
                        variable, module, ast.unparse(alias), bool(getattr(node, "level", 0)), is_guard
                    )


def _comes_by_star(draft: PythonFileDraft, file: PythonFile, name: str) -> bool:
    if not any(need.clause == "*" for need in _imports(draft, file)):
        return False
    return not (hasattr(builtins, name) or name == "__file__") or bool(draft.codebase.resolve(name, within=file.path))


def _is_met(
    draft: PythonFileDraft, need: RequiredImport, present: list[RequiredImport], destination: PythonFile, like: str
) -> bool:
    if need.module == module_name(draft, destination.path, like) and need.clause == need.variable:
        return True
    meant = draft.codebase.resolve(f"{need.module}.{need.clause.split()[0]}") if need.module else None
    same = [each for each in present if each.variable == need.variable]
    means_the_same = meant and meant == draft.codebase.resolve(need.variable, within=destination.path)
    if means_the_same or (same and same[0].origin == need.origin):
        return need.for_type_checkers or not same or not all(each.for_type_checkers for each in same)
    # `import a.b` and `import a.c` bind the same `a`.
    if not same or not all(each.module is None and " " not in each.clause for each in [need, *same]):
        destination.require_free(need.variable)
    return any(each.origin == need.origin for each in same)


def _statements(needs: list[RequiredImport], package: str) -> list[str]:
    """Names from one module share a statement, and a blank line sets the standard library apart."""
    groups: dict[str, list[RequiredImport]] = {}
    for need in needs:
        groups.setdefault(need.module or f"import {need.clause}", []).append(need)
    standard: list[str] = []
    others: list[str] = []
    for first, *rest in groups.values():
        merged = first._replace(clause=", ".join(dict.fromkeys(each.clause for each in [first, *rest])))
        top = (first.module or first.clause).split()[0].partition(".")[0]
        (standard if top in sys.stdlib_module_names else others).append(merged.statement(package))
    return [*standard, "", *others] if standard and others else standard + others
