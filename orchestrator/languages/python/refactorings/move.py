"""Moves a top-level definition to another module."""

import ast

from orchestrator.changes.refactorings.documents import replace_in_documents
from orchestrator.changes.refactorings.draft import OldName
from orchestrator.changes.refactorings.text import Span
from orchestrator.errors import ChangeError, Notice
from orchestrator.index import Location, Mention, Symbol
from orchestrator.languages.python.refactorings import imports
from orchestrator.languages.python.refactorings.aliases import alias_lazily, has_star_importers, warning
from orchestrator.languages.python.refactorings.cycles import ImportGraph
from orchestrator.languages.python.refactorings.definitions import (
    add_export,
    certain_by_file,
    drop_export,
    export_entries,
    holders,
    statements_of,
)
from orchestrator.languages.python.refactorings.effects import first_effect
from orchestrator.languages.python.refactorings.file import PythonFile, PythonFileDraft
from orchestrator.languages.python.refactorings.helpers import helpers_of
from orchestrator.languages.python.refactorings.kept_imports import KeptImports
from orchestrator.languages.python.refactorings.namesakes.leftovers import report_leftovers
from orchestrator.languages.python.refactorings.namesakes.tokens import Tokens
from orchestrator.languages.python.refactorings.removal import cut_out, globals_read
from orchestrator.languages.python.refactorings.required_imports import (
    RequiredImport,
    add_imports,
    guarded,
    only_annotates,
    prefers_relative,
    required_imports,
)
from orchestrator.languages.python.refactorings.syntax_tree import Definition, Function
from orchestrator.languages.python.refactorings.variables import Occurrence

_Statements = dict[str, list[ast.stmt]]


def move_definition(draft: PythonFileDraft, symbol: Symbol, to: str, *, docs: bool) -> None:
    if symbol.parent:
        raise ChangeError(f"{symbol.name} belongs to a class; only top-level definitions can move")
    if to == symbol.path:
        raise ChangeError(f"{symbol.name} is in {to} already")
    move = _Move(draft, symbol, to)
    move.apply()
    if docs:
        replace_in_documents(draft, f"{move.old_module}.{symbol.name}", f"{move.new_module}.{symbol.name}")
    draft.report_prose(f"{move.old_module}.{symbol.name}")


class _Move:
    def __init__(self, draft: PythonFileDraft, symbol: Symbol, to: str) -> None:
        self.draft, self.symbol, self.name = draft, symbol, symbol.name
        self.old_module = imports.module_name(draft, symbol.path)
        self.new_module = imports.module_name(draft, to, symbol.path)
        if to in draft.codebase.files and draft.codebase.files[to].language != "python":
            raise ChangeError(f"{to} is not a Python file")
        self.source, self.destination = draft.file(symbol.path), draft.file(to)
        self.graph = ImportGraph(draft)
        self._lost_imports: dict[PythonFile, list[ast.stmt]] = {}
        """The statements that have imported the source, and no longer do."""

    def apply(self) -> None:
        draft, source = self.draft, self.source
        statements = statements_of(source, self.symbol)
        if any(each not in source.tree.body for each in statements):
            raise ChangeError(f"{self.name} is defined under a condition in {source.path}, which cannot move with it")
        draft.providers.add(self.destination.path)
        # If the source goes on using the definition, importing anything back from there would be a cycle.
        staying = [each for each in imports.remaining_reads(source, self.name) if not self._is_inside(each, statements)]
        is_used_here = not only_annotates(source, staying)
        moved, copied = helpers_of(draft, self.symbol, self.destination.path, public_too=is_used_here)
        leaving = statements + [each for helper in moved.values() for each in helper]
        self._add_to_destination(leaving, moved, copied)
        reads = cut_out(source, leaving)
        if moved:
            message = f"Only {self.name} needs {', '.join(moved)}, which moved with it"
            draft.notices.append(Notice(code="MOVED_TOO", message=message))
        stays_bound = self._leave_source()
        mentions = draft.codebase.mentions(source.path, self.name)
        for file, offsets in certain_by_file(draft, filter(self._is_direct, mentions), self.name).items():
            self._redirect_user(file, offsets, stays_bound=stays_bound)
        self._serve_star_importers()
        self._keep_effects_of_source([each for each in source.tree.body if each not in leaving])
        if not stays_bound:
            self._keep_effects_of_moved(leaving, reads)
        imports.prune_imports(draft, source, reads)
        self.graph.refuse_new_cycle(f"Moving {self.name}")
        draft.report_uncertain(self.name, mentions)
        if not stays_bound:
            report_leftovers(Tokens(draft, self.name), {Location(source.path, self.name)})

    def _is_inside(self, occurrence: Occurrence, statements: list[ast.stmt]) -> bool:
        return any(self.source.extent(each).holds(occurrence.offset) for each in statements)

    def _add_to_destination(self, leaving: list[ast.stmt], moved: _Statements, copied: _Statements) -> None:
        draft, source, destination = self.draft, self.source, self.destination
        if destination.problem:
            raise ChangeError(f"{destination.path} {destination.problem}")
        for name in moved:
            self._make_room(name)
        copies = [each for name, helper in copied.items() if self._lacks(name, helper) for each in helper]
        statements = sorted(leaving + copies, key=lambda each: each.lineno)
        reads = [each for each in globals_read(source, statements) if each.name not in (self.name, *moved, *copied)]
        for read in reads:
            if read.name in ("__file__", "__name__") and not self._is_inside(read, copies):
                message = f"{self.name} reads {read.name}, which has another value in {destination.path}"
                draft.notices.append(Notice(code="UNCERTAIN_USE", message=message))
        needs = required_imports(draft, source, reads)
        for name in {each.name for each in reads if not source.variables.bindings(each.name)}:
            if name not in (need.variable for need in needs) and destination.variables.bindings(name):
                destination.require_free(name)
        for need in add_imports(draft, needs, destination, source.path):
            for path in [] if need.for_type_checkers else self._files_of(need):
                self.graph.add(destination.path, path, f"{self.name} needs {need.variable}")
        self._respell_inner_imports(statements)
        self._put(self._code(statements), [self.name, *moved], reads)
        entries = export_entries(destination)
        if entries and self.symbol.public and not export_entries(destination, self.name):
            add_export(destination, entries[-1], self.name)
        if destination.path not in draft.codebase.files:
            imports.create_packages(draft, destination.path, source.path)

    def _make_room(self, helper: str) -> None:
        """The destination may have imported the helper, and now gets the helper itself."""
        destination = self.destination
        if self.draft.codebase.resolve(helper, within=destination.path) != Location(self.source.path, helper):
            destination.require_free(helper)
        for binding in destination.variables.bindings(helper):
            if isinstance(binding.node, ast.alias):
                destination.drop(binding.node)

    def _lacks(self, name: str, helper: list[ast.stmt]) -> bool:
        destination = self.destination
        there = [destination.statement(each.node) for each in destination.variables.bindings(name)]
        is_same = [*map(ast.dump, there)] == [*map(ast.dump, helper)]
        if is_same or self.draft.codebase.resolve(name, within=destination.path) == Location(self.source.path, name):
            return False
        destination.require_free(name)
        return True

    def _code(self, statements: list[ast.stmt]) -> str:
        """Definitions have two blank lines around them."""
        source, parts = self.source, []
        for index, statement in enumerate(statements):
            is_apart = any(isinstance(each, Definition) for each in statements[max(index - 1, 0) : index + 1])
            parts += ["\n\n\n" if is_apart else "\n", source.edited(source.extent(statement)).rstrip("\r\n")]
        return "".join(parts[1:])

    def _put(self, code: str, names: list[str], reads: list[Occurrence]) -> None:
        """At the end, or before the first statement of the destination that uses one of the names that it defines."""
        destination = self.destination
        if destination.path not in holders(self.draft, self.symbol):
            destination.require_free(self.name)
        named = (each for name in names for each in destination.variables.named(name))
        uses = [each.offset for each in named if each.is_global and not each.binds]
        users = (each for each in destination.tree.body if uses and destination.extent(each).holds(min(uses)))
        if not (first := next(users, None)):
            destination.append(code)
            return
        start = destination.extent(first).start
        needed = [each for read in reads for each in destination.variables.bindings(read.name)[:1]]
        if any(each.offset > start for each in needed) and isinstance(first, Function):
            destination.append(code)
        else:
            destination.insert_lines(destination.line_of(start), f"{code}\n\n")

    def _respell_inner_imports(self, statements: list[ast.stmt]) -> None:
        old = imports.package_of(self.draft, self.source.path)
        new = imports.package_of(self.draft, self.destination.path, self.source.path)
        for node in (node for each in statements for node in ast.walk(each)):
            if isinstance(node, ast.ImportFrom) and node.level and old != new:
                imports.set_module(self.source, node, imports.spelled(imports.absolute(node, old), new, relative=True))

    def _leave_source(self) -> bool:
        """Tells whether the source imports the definition back."""
        draft, source = self.draft, self.source
        statement = self._import(source, relative=prefers_relative(source))
        is_used = imports.is_used(source, self.name)
        is_needed_there = self.graph.chain(self.destination.path, source.path)
        if is_used and is_needed_there and only_annotates(source, imports.remaining_reads(source, self.name)):
            source.insert_import(guarded(source, statement))
        elif is_used or (draft.old_name is OldName.STAYS and not is_needed_there):
            if not source.join_import(statement, source.head()):
                source.insert_import(statement)
            self._needs_it(source)
            if draft.old_name is OldName.WARNS:
                message = f"{source.path} uses {self.name} itself, so importing it from there works without a warning"
                draft.notices.append(Notice(code="SILENT_ALIAS", message=message))
            return True
        if draft.old_name is OldName.GOES or has_star_importers(draft, source.path):
            drop_export(source, self.name)
        if draft.old_name is not OldName.GOES:
            old, new = f"{self.old_module}.{self.name}", f"{self.new_module}.{self.name}"
            lines = [statement, *([warning(source, old, new)] if draft.old_name is OldName.WARNS else [])]
            alias_lazily(source, self.name, "\n".join([*lines, f"return {self.name}"]))
        return False

    def _is_direct(self, mention: Mention) -> bool:
        """Those who get the definition through a re-export are left alone: the re-export follows it."""
        others = (step for step in mention.through if step.path not in (mention.path, self.source.path))
        return mention.path == self.destination.path or all(step.symbol != self.name for step in others)

    def _redirect_user(self, file: PythonFile, offsets: set[int], *, stays_bound: bool) -> None:
        heads, lost = [], []
        for offset in sorted(each for each in offsets if not file.is_edited(each)):
            node = file.node_at(offset)
            if isinstance(node, ast.alias) and file.span(node).start == offset:
                self._redirect_import(file, node)
                lost += [file.statement(node)] if file.loses_import(node.lineno) else []
            elif isinstance(node, ast.Attribute):
                if not (stays_bound and isinstance(node.ctx, ast.Store)):
                    heads.append(imports.head_of(file, node))
                    self._redirect_attribute(file, node)
            elif isinstance(node, ast.Constant) and not stays_bound:
                prefix = f"{self.old_module}."
                if file.text.endswith(prefix, 0, offset):
                    file.replace(Span(offset - len(prefix), offset), f"{self.new_module}.")
        if not any(head.name == self.new_module.partition(".")[0] for head in heads):
            imports.prune_imports(self.draft, file, heads)
        bindings = (each for head in heads for each in file.variables.bindings(head.name, head.home))
        lost += [file.statement(each.node) for each in bindings if file.is_dropped(each.node)]
        if lost:
            self._lost_imports[file] = list(dict.fromkeys(lost))

    def _keep_effects_of_source(self, staying: list[ast.stmt]) -> None:
        source, destination = self.source, self.destination
        if not self._lost_imports or not (line := first_effect(self.draft, source, staying)):
            return
        kept = KeptImports(self.draft, self.graph, source.path, self.old_module, f"{source.path}:{line}")
        if lost := self._lost_imports.pop(destination, None):
            kept.replace(destination, lost)
        if not kept.comes_with(destination):
            for file, lost in self._lost_imports.items():
                kept.replace(file, lost)
        kept.report()

    def _keep_effects_of_moved(self, leaving: list[ast.stmt], reads: list[Occurrence]) -> None:
        """Whoever imports the source may count on them, as on a decorator that registers the definition."""
        source, destination = self.source, self.destination
        if line := first_effect(self.draft, source, leaving):
            bindings = (each for read in reads for each in source.variables.bindings(read.name))
            kept = KeptImports(self.draft, self.graph, destination.path, self.new_module, f"{source.path}:{line}")
            kept.add(source, leaving[0], may_go=[source.statement(each.node) for each in bindings])
            kept.report()

    def _redirect_import(self, file: PythonFile, alias: ast.alias) -> None:
        statement = file.statement(alias)
        package = imports.package_of(self.draft, file.path)
        if not isinstance(statement, ast.ImportFrom):
            return
        if file is self.destination:
            if alias.asname not in (None, self.name):
                raise ChangeError(f"{file.path} imports {self.name} as {alias.asname}; give it its own name first")
            file.drop(alias)
        else:
            module = imports.spelled(self.new_module, package, relative=statement.level > 0)
            imports.redirect(file, alias, module, self.name)
            if statement in file.tree.body:
                self._needs_it(file)

    def _redirect_attribute(self, file: PythonFile, node: ast.Attribute) -> None:
        if file is self.destination:
            file.require_unhidden(self.name, imports.head_of(file, node))
            file.replace(file.span(node), self.name)
        else:
            imports.point_at(self.draft, file, node.value, self.new_module)
            if imports.head_of(file, node).is_global:
                self._needs_it(file)

    def _serve_star_importers(self) -> None:
        lines = {(each.path, each.line) for each in self.draft.codebase.importers(self.source.path)}
        for file in map(self.draft.file, holders(self.draft, self.symbol)):
            is_wanted = file.variables.named(self.name) or file.is_package or has_star_importers(self.draft, file.path)
            if file is self.destination or file.variables.bindings(self.name) or not is_wanted:
                continue
            for node in ast.walk(file.tree):
                if isinstance(node, ast.ImportFrom) and node.names[0].name == "*" and (file.path, node.lineno) in lines:
                    self.draft.providers.add(file.path)
                    file.insert_after(node, self._import(file, relative=node.level > 0))
                    self._needs_it(file)

    def _needs_it(self, file: PythonFile) -> None:
        self.graph.add(file.path, self.destination.path, f"{file.path} uses {self.name}")

    def _import(self, file: PythonFile, *, relative: bool) -> str:
        need = RequiredImport(self.name, self.new_module, self.name, relative)
        return need.statement(imports.package_of(self.draft, file.path))

    def _files_of(self, need: RequiredImport) -> list[str]:
        name = need.clause.split()[0]
        submodule = self.draft.codebase.module_paths(f"{need.module}.{name}" if need.module else name)
        return submodule or self.draft.codebase.module_paths(need.module or name)
