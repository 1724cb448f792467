"""Renames or moves a module, or a package with all that is in it."""

import ast
from pathlib import PurePosixPath

from orchestrator.changes.refactorings.documents import replace_in_documents
from orchestrator.changes.refactorings.draft import OldName
from orchestrator.changes.refactorings.text import Span
from orchestrator.errors import ChangeError
from orchestrator.index import Location
from orchestrator.languages.python.refactorings import imports
from orchestrator.languages.python.refactorings.aliases import alias_lazily
from orchestrator.languages.python.refactorings.cycles import ImportGraph
from orchestrator.languages.python.refactorings.definitions import (
    certain_by_file,
    drop_export,
    export_entries,
    reexporting_files,
)
from orchestrator.languages.python.refactorings.file import PythonFile, PythonFileDraft
from orchestrator.languages.python.refactorings.namesakes.leftovers import report_leftovers
from orchestrator.languages.python.refactorings.namesakes.tokens import Tokens
from orchestrator.languages.python.refactorings.rename import rename_tokens
from orchestrator.languages.python.refactorings.shims import shim


def rename_module(draft: PythonFileDraft, path: str, to: str, *, docs: bool) -> None:
    if draft.file(path).is_package and not to.endswith("/__init__.py"):
        to = f"{to.removesuffix('.py').rstrip('/')}/__init__.py"
    old, new = imports.module_name(draft, path), imports.module_name(draft, to, path)
    draft.moves |= _moves(draft, path, to)
    ImportGraph(draft).refuse_new_cycle(f"Moving {old}")
    imports.create_packages(draft, to, path)
    mentions = draft.codebase.mentions(path)
    tokens = certain_by_file(draft, mentions, old.rpartition(".")[2])
    sources = [draft.file(each) for each in draft.moves if draft.codebase.files[each].language == "python"]
    for file in dict.fromkeys([*tokens, *sources]):
        _User(draft, file, tokens.get(file, set()), old, new).follow()
    draft.providers.update(reexporting_files(mentions))
    if draft.old_name is not OldName.GOES:
        _keep_old_modules(draft, sources, old, new)
    if docs:
        replace_in_documents(draft, path.removesuffix("/__init__.py"), to.removesuffix("/__init__.py"))
        replace_in_documents(draft, old, new)
    draft.report_uncertain(old, mentions)
    report_leftovers(Tokens(draft, old.rpartition(".")[2]), {Location(path, None)})
    draft.report_prose(old, path.removesuffix("/__init__.py"))


def _moves(draft: PythonFileDraft, path: str, to: str) -> dict[str, str]:
    known = draft.codebase.files
    stem = to.removesuffix(".py").removesuffix("/__init__")
    if draft.file(path).is_package:
        folder = path.removesuffix("__init__.py")
        if to.startswith(folder):
            raise ChangeError(f"The package {folder or '.'} cannot move into itself")
        moves = {each: f"{stem}/{each.removeprefix(folder)}" for each in known if each.startswith(folder)}
    else:
        moves = {old: new for old, new in ((path, to), (f"{path}i", f"{to}i")) if old in known}
    # Two names that differ only in letter case are one file on macOS and Windows.
    rivals = (f"{stem}.py".lower(), f"{stem}/".lower())
    if taken := [each for each in known if each == to or (each not in moves and each.lower().startswith(rivals))]:
        raise ChangeError(f"{taken[0]} exists already")
    parent = str(PurePosixPath(stem).with_name("__init__.py"))
    name = PurePosixPath(stem).name
    if parent in known and (others := draft.file(parent).variables.bindings(name)):
        raise ChangeError(f"The name {name} is already in use at {draft.file(parent).place(others[0].offset)}")
    return moves


def _keep_old_modules(draft: PythonFileDraft, sources: list[PythonFile], old: str, new: str) -> None:
    for file in sources:
        name = imports.module_name(draft, file.path)
        if file.path.endswith(".py") and not draft.codebase.files[file.path].is_test and _is_within(name, old):
            warns = draft.old_name is OldName.WARNS and name == old
            draft.written[file.path] = shim(file, name, new + name.removeprefix(old), warns=warns)
    # `import a` followed by `a.b.f()` worked because the package imported b, and now it imports another module.
    parent, _, last = old.rpartition(".")
    for file in map(draft.file, draft.codebase.module_paths(parent) if parent else []):
        if file.is_package and file.changed and all(file.is_edited(it.offset) for it in file.variables.bindings(last)):
            draft.providers.add(file.path)
            alias_lazily(file, last, f'import importlib\n\nreturn importlib.import_module("{old}")')


def _is_within(name: str, package: str) -> bool:
    return f"{name}.".startswith(f"{package}.")


class _User:
    """A file that names the module, or moves with it."""

    def __init__(self, draft: PythonFileDraft, file: PythonFile, tokens: set[int], old: str, new: str) -> None:
        self.draft, self.file, self.tokens, self.old, self.new = draft, file, tokens, old, new
        self.old_parent, _, self.old_last = old.rpartition(".")
        self.new_parent, _, self.new_last = new.rpartition(".")
        self.package = imports.package_of(draft, file.path)
        moved_to = draft.moves.get(file.path)
        is_inside = _is_within(self.package, old)
        self.new_package = self._renamed(self.package) if is_inside or not moved_to else self._package_at(moved_to)

    def follow(self) -> None:
        if self.old_parent == self.new_parent:
            rename_tokens(self.file, self.tokens, self.old_last, self.new_last)
        else:
            self._follow_to_another_package()
        for node in ast.walk(self.file.tree):
            if isinstance(node, ast.ImportFrom):
                self._respell(node)

    def _follow_to_another_package(self) -> None:
        file, variables = self.file, set()
        nodes = {offset: file.node_at(offset) for offset in sorted(self.tokens)}
        plain = [each for each in nodes.values() if isinstance(each, ast.alias) and self._is_plain(each)]
        heads = []
        for offset, node in nodes.items():
            if isinstance(node, ast.alias) and not self._is_plain(node):
                variables |= self._follow_from_import(node, offset)
            elif isinstance(node, ast.Attribute) or (isinstance(node, ast.Name) and plain):
                heads.append(imports.head_of(file, node))
                self._follow_expression(node, plain)
            elif node in export_entries(file, self.old_last):
                variables |= self._follow_export(offset)
            elif isinstance(node, ast.alias | ast.Constant):
                self._replace_dotted(offset)
        if self.old_last != self.new_last:
            rename_tokens(file, variables, self.old_last, self.new_last)
        for alias in plain:
            self._keep_top_package(alias)
        if not plain and not any(head.name == self.new.partition(".")[0] for head in heads):
            imports.prune_imports(self.draft, file, heads)

    def _follow_from_import(self, alias: ast.alias, offset: int) -> set[int]:
        statement = self.file.statement(alias)
        if isinstance(statement, ast.ImportFrom) and self.file.span(alias).start == offset:
            relative = statement.level > 0
            parent = self.new_parent and imports.spelled(self.new_parent, self.new_package, relative=relative)
            imports.redirect(self.file, alias, parent, self.new_last)
        return {offset}

    def _follow_expression(self, node: ast.expr, plain: list[ast.alias]) -> None:
        head = imports.head_of(self.file, node)
        bindings = self.file.variables.bindings(head.name, head.home)
        if any(each.node in plain and not each.node.asname for each in bindings):
            imports.require_importable(self.file, self.new, head)
            self.file.replace(self.file.span(node), self.new)
        elif isinstance(node, ast.Attribute):
            imports.point_at(self.draft, self.file, node, self.new)

    def _follow_export(self, offset: int) -> set[int]:
        if self.file.variables.bindings(self.old_last):
            return {offset}
        drop_export(self.file, self.old_last)
        return set()

    def _keep_top_package(self, alias: ast.alias) -> None:
        """`import a.b` also gave the file `a`."""
        top = alias.name.partition(".")[0]
        others = [each for each in self.file.variables.bindings(top) if not self.file.is_edited(each.offset)]
        is_lost = not alias.asname and not others and top not in (self.old, self.new.partition(".")[0])
        if is_lost and any(imports.is_used(self.file, top, each.home) for each in self.file.variables.named(top)):
            self.file.insert_after(self.file.statement(alias), f"import {top}")

    def _replace_dotted(self, offset: int) -> None:
        prefix = self.old.removesuffix(self.old_last)
        if self.file.text.endswith(prefix, 0, offset):
            self.file.replace(Span(offset - len(prefix), offset + len(self.old_last)), self.new)
        else:
            self.draft.report_left(f"This names {self.old}, and was left", [self._place(offset)])

    def _respell(self, node: ast.ImportFrom) -> None:
        """Makes a `from` import mean what it meant, from where the file now is."""
        start, first_name = self.file.span(node).start, self.file.span(node.names[0]).start
        names_it = any(start <= offset < first_name for offset in self.tokens)
        if self.file.is_edited(start) or (self.old_parent == self.new_parent and names_it):
            return
        if any(self.file.span(alias).start in self.tokens for alias in node.names) and len(node.names) == 1:
            return
        meant = imports.absolute(node, self.package)
        if names_it and not _is_within(meant, self.old):
            raise ChangeError(f"{self.file.place(start)} imports {self.old} under another name, {meant}")
        meant = self._renamed(meant) if names_it or node.level else meant
        if imports.absolute(node, self.new_package) != meant:
            imports.set_module(self.file, node, imports.spelled(meant, self.new_package, relative=node.level > 0))

    def _is_plain(self, alias: ast.alias) -> bool:
        return isinstance(self.file.parents[alias], ast.Import)

    def _renamed(self, name: str) -> str:
        return self.new + name.removeprefix(self.old) if _is_within(name, self.old) else name

    def _package_at(self, path: str) -> str:
        return self.new if PurePosixPath(path).stem == "__init__" else self.new_parent

    def _place(self, offset: int) -> tuple[str, int]:
        return self.file.path, self.file.line_of(offset)
