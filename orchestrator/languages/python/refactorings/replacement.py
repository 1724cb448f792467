"""Makes the users of one function use another that is called in the same way. Both stay."""

import ast
from functools import cache

from orchestrator.errors import ChangeError
from orchestrator.impact.interfaces.surface import Surface
from orchestrator.index import Codebase, Location, Symbol
from orchestrator.index.language import location
from orchestrator.index.traversal import reachable
from orchestrator.languages.python.conventions import CONVENTIONS
from orchestrator.languages.python.positions import Positions
from orchestrator.languages.python.refactorings import imports
from orchestrator.languages.python.refactorings.callers import CallSite, uses_of
from orchestrator.languages.python.refactorings.cycles import ImportGraph
from orchestrator.languages.python.refactorings.file import PythonFile, PythonFileDraft
from orchestrator.languages.python.refactorings.required_imports import RequiredImport, add_imports, prefers_relative
from orchestrator.languages.python.refactorings.variables import Occurrence
from orchestrator.languages.python.syntax import split_lines


def replace_uses(draft: PythonFileDraft, old: Symbol, new: Symbol) -> None:
    if old.is_async != new.is_async:
        raise ChangeError(f"{new.name} cannot stand in for {old.name}: only one of them is async")
    family = [old, *draft.codebase.overrides(old.path, old.name)]
    uses = [use for use in uses_of(draft, family) if not any(map(use.is_in, [*family, new]))]
    needed_by_new = _called_by(draft.codebase, new)
    kept = [use for use in uses if any(map(use.is_in, needed_by_new))]
    uses = [use for use in uses if use not in kept]
    if not uses:
        raise ChangeError(f"Nothing uses {old.name}" + (f" but what {new.name} calls" if kept else ""))
    draft.report("UNCERTAIN_USE", f"These keep {old.name}, because {new.name} calls them", (use.place for use in kept))
    _require_same_shape(draft, uses, old, new)
    graph = ImportGraph(draft)
    replaced: dict[PythonFile, list[Occurrence]] = {}
    for use in uses:
        node = use.file.node_at(use.offset)
        if not isinstance(node, ast.Name | ast.Attribute):
            draft.report_left(f"This names {old.name} in a string, and was left", [use.place])
        elif isinstance(node, ast.Attribute) and (old.parent or _offers(draft, use, node.value, new)):
            use.file.replace_word(use.offset, old.short_name, new.short_name)
        else:
            replaced.setdefault(use.file, []).append(imports.head_of(use.file, node))
            use.file.replace(use.file.span(node), new.short_name)
    for file, heads in replaced.items():
        if not new.parent:
            _require_reachable(file, heads, new)
        if file.path != new.path:
            if draft.codebase.resolve(new.name, within=file.path) != Location(new.path, new.name):
                file.require_free(new.name, users=heads)
            need = RequiredImport(new.name, imports.module_name(draft, new.path), new.name, prefers_relative(file))
            add_imports(draft, [need], file, new.path)
            graph.add(file.path, new.path, f"{file.path} would use {new.name}")
        imports.prune_imports(draft, file, heads)
    graph.refuse_new_cycle(f"Replacing {old.name}")


def _called_by(codebase: Codebase, function: Symbol) -> list[Symbol]:
    """The functions that it calls, however indirectly. They would recurse if they called it."""
    calls_in = cache(lambda path: [edge for edge in codebase.edges_from([path], ["call"]) if edge.certain])

    def callees(caller: Location) -> list[Location]:
        return [location(edge.target) for edge in calls_in(caller.path) if edge.owner == caller.symbol]

    reached = reachable(Location(function.path, function.name), callees)
    symbols = (codebase.definition(path, name) for path, name in reached if name)
    return [symbol for symbol in symbols if symbol and symbol.kind != "class"]


def _require_reachable(file: PythonFile, users: list[Occurrence], new: Symbol) -> None:
    for user in users:
        file.require_unhidden(new.name, user)
        if file.path == new.path and user.scope.runs_on_import and file.line_of(user.offset) < new.line:
            raise ChangeError(f"{new.name} is not defined yet at {file.place(user.offset)}")


def _offers(draft: PythonFileDraft, use: CallSite, module: ast.expr, new: Symbol) -> bool:
    found = draft.codebase.resolve(f"{ast.unparse(module)}.{new.name}", within=use.file.path)
    return found == Location(new.path, new.name)


def _require_same_shape(draft: PythonFileDraft, uses: list[CallSite], old: Symbol, new: Symbol) -> None:
    signature = Surface(draft.codebase).signature(new)
    for use in uses:
        shape = Positions(split_lines(use.file.text)).shape(use.call) if use.call else None
        by_hand = CONVENTIONS.has_receiver(old) and not use.is_bound
        if signature and shape and not signature.accepts(shape, shape.positional - by_hand):
            raise ChangeError(
                f"{new.name} cannot stand in for {old.name}: the call at {use.file.place(use.offset)} does not fit it"
            )
