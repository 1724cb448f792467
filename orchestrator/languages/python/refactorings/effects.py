"""Finds what importing a module may do beyond defining its names, such as registering a function."""

import ast
import builtins
import sys
from collections.abc import Iterable, Iterator

from orchestrator.languages.python.refactorings.definitions import export_entries
from orchestrator.languages.python.refactorings.file import (
    PythonFile,
    PythonFileDraft,
    is_for_type_checkers,
    is_main_block,
)
from orchestrator.languages.python.refactorings.removal import globals_read
from orchestrator.languages.python.refactorings.syntax_tree import Definition, Function

# Their decorators wrap or mark a definition, and keep no list of them.
_ONLY_WRAPPING = sys.stdlib_module_names | {"attr", "attrs", "click", "pydantic", "pytest", "typing_extensions"}


def first_effect(draft: PythonFileDraft, file: PythonFile, statements: list[ast.stmt]) -> int | None:
    """The line of the first of these top-level statements that may change something outside of them.

    What they do to their own variables and classes is no effect, since whoever can see that has imported them.
    """
    run = [*_run_on_import(statements)]
    bindings = (each for each in file.variables.all if each.binds and each.is_global)
    own = {each.name for each in bindings if _is_new_data(file, each.node) and file.statement(each.node) in run}
    return next((file.first_line(each) for each in run if _has_effect(draft, file, each, own)), None)


def _run_on_import(nodes: Iterable[ast.AST]) -> Iterator[ast.stmt]:
    for node in nodes:
        if isinstance(node, ast.If) and (is_main_block(node) or is_for_type_checkers(node)):
            yield from _run_on_import(node.orelse)
            continue
        if isinstance(node, ast.stmt):
            yield node
        if not isinstance(node, Definition | ast.expr):
            yield from _run_on_import(ast.iter_child_nodes(node))


def _is_new_data(file: PythonFile, binding: ast.AST) -> bool:
    """Not another name for what exists already, as in `table = other.TABLE`."""
    match file.parents[binding]:
        case ast.Assign(value=value) | ast.AnnAssign(value=value):
            return not isinstance(value, ast.Name | ast.Attribute | ast.Subscript)
    return isinstance(binding, ast.Name | ast.ClassDef)


def _has_effect(draft: PythonFileDraft, file: PythonFile, statement: ast.stmt, own: set[str]) -> bool:
    match statement:
        case ast.Expr(value=ast.Call() as call):
            return _head(call) not in own
        case ast.Assign(targets=targets) | ast.Delete(targets=targets):
            return any(_is_foreign_part(each, own) for each in targets)
        case ast.AugAssign(target=target) | ast.AnnAssign(target=target):
            return _is_foreign_part(target, own)
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return any(_is_imported_for_effect(file, alias) for alias in aliases)
    decorators = statement.decorator_list if isinstance(statement, Definition) else []
    return any(_head(each) not in own and _may_register(draft, file, each) for each in decorators)


def _is_foreign_part(target: ast.expr, own: set[str]) -> bool:
    return isinstance(target, ast.Attribute | ast.Subscript) and _head(target) not in own


def _is_imported_for_effect(file: PythonFile, alias: ast.alias) -> bool:
    name = alias.asname or alias.name.partition(".")[0]
    is_read = any(not each.binds for each in file.variables.named(name))
    is_passed_on = alias.asname == alias.name or export_entries(file, name)
    return not (name == "*" or is_read or is_passed_on or _top_package(file, alias) in sys.stdlib_module_names)


def _may_register(draft: PythonFileDraft, file: PythonFile, decorator: ast.expr) -> bool:
    """A function of the repository can only wrap if it reaches no shared state, and is given none."""
    name = _head(decorator)
    if not name or "register" in ast.unparse(decorator):
        return True
    if _is_harmless(file, name):
        return False
    given = {each.id for each in ast.walk(decorator) if isinstance(each, ast.Name)} - {name}
    if not all(_is_harmless(file, each) for each in given):
        return True
    called = decorator.func if isinstance(decorator, ast.Call) else decorator
    place = draft.codebase.resolve(ast.unparse(called), within=file.path)
    return not (place and place.symbol and _only_wraps(draft.file(place.path), place.symbol))


def _only_wraps(file: PythonFile, name: str) -> bool:
    definitions = [file.statement(each.node) for each in file.variables.bindings(name)]
    if not definitions or not all(isinstance(each, Function) for each in definitions):
        return False
    if any(isinstance(node, ast.Import | ast.ImportFrom) for each in definitions for node in ast.walk(each)):
        return False
    return all(_is_harmless(file, each.name) for each in globals_read(file, definitions))


def _is_harmless(file: PythonFile, name: str) -> bool:
    """Whether a global is built in, or comes from a library that only wraps."""
    bindings = file.variables.bindings(name)
    if not bindings:
        return hasattr(builtins, name)
    return all(_top_package(file, each.node) in _ONLY_WRAPPING for each in bindings)


def _top_package(file: PythonFile, binding: ast.AST) -> str | None:
    """None unless it is an absolute import."""
    match binding, file.statement(binding):
        case ast.alias(name=module), ast.Import():
            return module.partition(".")[0]
        case _, ast.ImportFrom(module=str(module), level=0):
            return module.partition(".")[0]
    return None


def _head(node: ast.expr) -> str | None:
    """The variable that a chain such as `a.b()[c]` starts with."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None
