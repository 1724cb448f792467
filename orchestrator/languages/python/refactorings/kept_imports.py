"""Keeps a module imported for its effects, where a move has taken away the import that ran it."""

import ast
from pathlib import PurePosixPath

from orchestrator.errors import NoticeKind
from orchestrator.languages.python.refactorings.cycles import ImportGraph
from orchestrator.languages.python.refactorings.file import PythonFile, PythonFileDraft, is_for_type_checkers
from orchestrator.languages.python.refactorings.imports import package_of
from orchestrator.languages.python.refactorings.required_imports import RequiredImport, prefers_relative

_NOT_UNUSED = "  # noqa: F401"


class KeptImports:
    def __init__(self, draft: PythonFileDraft, graph: ImportGraph, path: str, module: str, effect: str) -> None:
        """`effect` is the place of a statement that runs when `module`, at `path`, is imported."""
        self._draft, self._graph = draft, graph
        self._path, self._module, self._effect = path, module, effect
        self._kept: list[tuple[str, int]] = []
        self._lost: list[tuple[str, int]] = []

    def replace(self, file: PythonFile, lost: list[ast.stmt]) -> None:
        """`lost` are the statements of the file that have imported the module until now."""
        if file.path.endswith(".pyi") or self._still_imports(file, lost):
            return
        for statement in lost:
            if is_for_type_checkers(file.parents[statement]) or not self._admit(file, statement):
                continue
            # It goes first, since what the definition imports may count on the effect.
            if file.starts_its_line(statement):
                file.insert_lines(statement.lineno, file.indent(statement) + self._code(file) + _NOT_UNUSED)
            else:
                file.insert(file.span(statement).start, f"{self._code(file)}; ")

    def add(self, file: PythonFile, gone: ast.stmt, may_go: list[ast.stmt]) -> None:
        """For a file whose statement has moved to the module, and may take the imports `may_go` along."""
        if not self._still_imports(file, may_go) and self._admit(file, gone):
            shares_a_line = any(map(file.rest_of_line, file.head()[-1:]))
            file.insert_import(self._code(file) + ("" if shares_a_line else _NOT_UNUSED))

    def comes_with(self, file: PythonFile) -> bool:
        """Whether importing the file runs the module too."""
        return self._is_package_of(file) or bool(self._graph.chain(file.path, self._path))

    def report(self) -> None:
        effect = f"{self._effect} may have an effect on import"
        self._draft.report("IMPORT_KEPT", f"{effect}, so these import {self._module} for that alone", self._kept)
        what = f"{effect}. These no longer run it, since importing {self._module} would make a cycle"
        self._draft.report("EFFECT_LOST", what, self._lost, NoticeKind.EFFECT_LOST)

    def _admit(self, file: PythonFile, statement: ast.stmt) -> bool:
        """Notes the import that takes the statement's place. False if it would make a cycle."""
        if statement in file.tree.body:
            if self._graph.chain(self._path, file.path):
                self._lost.append((file.path, statement.lineno))
                return False
            self._graph.add(file.path, self._path, f"{file.path} must still run {self._effect}")
        self._kept.append((file.path, statement.lineno))
        return True

    def _code(self, file: PythonFile) -> str:
        """Under a private name, it hides no variable, and no `import *` passes it on."""
        parent, _, last = self._module.rpartition(".")
        name = f"_{last}"
        while file.variables.named(name):
            name += "_"
        need = RequiredImport(name, parent or None, f"{last} as {name}", prefers_relative(file))
        return need.statement(package_of(self._draft, file.path))

    def _is_package_of(self, file: PythonFile) -> bool:
        path = PurePosixPath(self._path)
        return path.stem == "__init__" and PurePosixPath(file.path).is_relative_to(path.parent)

    def _still_imports(self, file: PythonFile, lost: list[ast.stmt]) -> bool:
        if self._is_package_of(file):
            return True
        lines = {line for each in lost for line in range(each.lineno, (each.end_lineno or 0) + 1)}
        others = (each for each in self._draft.codebase.imports(file.path) if each.line not in lines)
        return any((each.target, each.kind, each.certainty) == (self._path, "eager", "certain") for each in others)
