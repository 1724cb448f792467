"""Reads and writes import statements."""

import ast
import keyword
import re
from collections.abc import Iterable
from itertools import groupby
from pathlib import PurePosixPath

from orchestrator.changes.refactorings.text import Span
from orchestrator.errors import ChangeError
from orchestrator.index import Mention
from orchestrator.languages.python.names.scopes import Scope
from orchestrator.languages.python.refactorings.definitions import export_entries
from orchestrator.languages.python.refactorings.file import PythonFile, PythonFileDraft
from orchestrator.languages.python.refactorings.variables import Occurrence

_FROM = re.compile(r"from[\s\\]*(.+?)[\s\\]*(?<!\w)import\b", re.DOTALL)


def module_name(draft: PythonFileDraft, path: str, like: str | None = None) -> str:
    """The dotted name of a file. One that does not exist yet is named after its neighbours, or else after `like`."""
    if path in draft.codebase.files:
        return draft.codebase.module_name(path)
    file = PurePosixPath(path)
    if file.suffix not in (".py", ".pyi") or file.is_absolute() or ".." in file.parts or str(file) != path:
        raise ChangeError(f"{path} is not the path of a Python file inside the repository")
    parts = list(file.parent.parts if file.stem == "__init__" else file.with_suffix("").parts)
    packages = (f"{folder}/__init__.py" for folder in file.parents if f"{folder}/__init__.py" in draft.codebase.files)
    known = next(packages, like)
    root = _import_root(draft, known) if known else []
    names = parts[len(root) :] if parts[: len(root)] == root else parts
    if not names or not all(name.isidentifier() and not keyword.iskeyword(name) for name in names):
        raise ChangeError(f"Python could not import a module at {path}")
    return ".".join(names)


def package_of(draft: PythonFileDraft, path: str, like: str | None = None) -> str:
    name = module_name(draft, path, like)
    return name if PurePosixPath(path).stem == "__init__" else name.rpartition(".")[0]


def create_packages(draft: PythonFileDraft, path: str, like: str) -> None:
    """Gives each new folder on the way to a new module its `__init__.py`."""
    depth = module_name(draft, path, like).count(".") + path.endswith("__init__.py")
    for folder in PurePosixPath(path).parents[:depth]:
        is_new = not any(known.startswith(f"{folder}/") for known in draft.codebase.files)
        if is_new and f"{folder}/__init__.py" != path:
            draft.written[f"{folder}/__init__.py"] = b""


def absolute(node: ast.ImportFrom, package: str) -> str:
    """The module that a statement in `package` imports from."""
    parts = package.split(".") if package else []
    base = parts[: max(0, len(parts) - node.level + 1)] if node.level else []
    return ".".join([*base, *filter(None, [node.module])])


def spelled(module: str, package: str, *, relative: bool) -> str:
    """How a file in `package` writes `module`. It is relative only if asked, and if they share a top package."""
    there, here = module.split("."), package.split(".")
    shared = next((n for n, (a, b) in enumerate(zip(there, here, strict=False)) if a != b), min(len(there), len(here)))
    return "." * (len(here) - shared + 1) + ".".join(there[shared:]) if relative and shared else module


def set_module(file: PythonFile, node: ast.ImportFrom, module: str) -> None:
    if found := _FROM.match(file.text, file.span(node).start):
        file.replace(Span(*found.span(1)), module)


def redirect(file: PythonFile, alias: ast.alias, module: str, name: str) -> None:
    """Makes one name of a `from` import come from `module`, where it is called `name`."""
    statement = file.statement(alias)
    clause = f"{name} as {name if alias.asname == alias.name else alias.asname}" if alias.asname else name
    code = f"from {module} import {clause}" if module else f"import {clause}"
    if not file.join_import(code, _imports_around(file, statement)):
        if module and isinstance(statement, ast.ImportFrom) and len(statement.names) == 1:
            set_module(file, statement, module)
            return
        file.insert_after(statement, code)
    file.drop(alias)


def _imports_around(file: PythonFile, statement: ast.stmt) -> list[ast.stmt]:
    """The other statements of an unbroken run of imports. Beyond it, a name would be bound too early or too late."""
    runs = groupby(file.block(statement), lambda each: isinstance(each, ast.Import | ast.ImportFrom))
    run = next(each for each in ([*statements] for _, statements in runs) if statement in each)
    return [each for each in run if each is not statement]


def head_of(file: PythonFile, node: ast.expr) -> Occurrence:
    """The variable that a chain such as `a.b.c` starts with."""
    head = node
    while isinstance(head, ast.Attribute):
        head = head.value
    if found := next((each for each in file.variables.all if each.node is head), None):
        return found
    raise ChangeError(f"Cannot rewrite the expression at {file.place(file.span(node).start)}")


def require_importable(file: PythonFile, module: str, user: Occurrence) -> None:
    """Refuses if `import module` would hide a variable, or be hidden from `user`."""
    top = module.partition(".")[0]
    others = [each for each in file.variables.named(top) if each.binds]
    if not others or not all(isinstance(file.parents[each.node], ast.Import) for each in others):
        file.require_free(top, user.home, [user])


def point_at(draft: PythonFileDraft, file: PythonFile, node: ast.expr, module: str) -> None:
    """Replaces an expression that names a module by one that names `module`, imported beside the old one."""
    head = head_of(file, node)
    imports = [file.statement(each.node) for each in file.variables.bindings(head.name, head.home)]
    if not imports or not all(isinstance(each, ast.Import | ast.ImportFrom) for each in imports):
        raise ChangeError(f"Cannot tell how to import {module} at {file.place(head.offset)}")
    parent, _, last = module.rpartition(".")
    first = imports[0]
    there = draft.codebase.resolve(last, within=file.path) if file.variables.bindings(last) else None
    is_bound = there is not None and not there.symbol and there.path in draft.codebase.module_paths(module)
    if is_bound and all(each.is_global for each in file.variables.named(last)):
        file.replace(file.span(node), last)
        return
    if parent and isinstance(first, ast.ImportFrom) and not file.variables.named(last):
        source = spelled(parent, package_of(draft, file.path), relative=first.level > 0)
        reference, code = last, f"from {source} import {last}"
    else:
        require_importable(file, module, head)
        reference, code = module, f"import {module}"
    file.replace(file.span(node), reference)
    for statement in imports:
        is_there = code in map(ast.unparse, file.block(statement))
        if not is_there and not file.join_import(code, _imports_around(file, statement)):
            file.insert_after(statement, code)


def prune_imports(draft: PythonFileDraft, file: PythonFile, uses: Iterable[Occurrence]) -> None:
    """Drops the imports of these variables if the edits took away their last use, and nobody gets them from here."""
    # Last, because its `if` goes when the imports under it have gone.
    guards = file.variables.named("TYPE_CHECKING")
    for name, home in dict.fromkeys((each.name, each.home) for each in [*uses, *guards]):
        bindings = file.variables.bindings(name, home)
        aliases = [
            each.node for each in bindings if isinstance(each.node, ast.alias) and each.node.asname != each.node.name
        ]
        if len(aliases) < len(bindings) or is_used(file, name, home) or file.is_package or export_entries(file, name):
            continue
        if name == "TYPE_CHECKING" and f"if {name}:" in file.edited():
            continue
        if not any(each.path != file.path for each in draft.codebase.mentions(file.path, name) if _passes(each, file)):
            for alias in aliases:
                file.drop(alias)


def remaining_reads(file: PythonFile, name: str, home: Scope | None = None) -> list[Occurrence]:
    occurrences = file.variables.named(name, home or file.variables.module)
    return [each for each in occurrences if not each.binds and not file.is_edited(each.offset)]


def is_used(file: PythonFile, name: str, home: Scope | None = None) -> bool:
    """Whether code that was not edited reads a variable (by default a global), or may, as in `cast("Name", x)`."""
    if remaining_reads(file, name, home):
        return True
    strings = (node for node in ast.walk(file.tree) if isinstance(node, ast.Constant) and node.value == name)
    exports = export_entries(file, name)
    return any(node not in exports and not file.is_edited(file.span(node).start) for node in strings)


def _passes(mention: Mention, file: PythonFile) -> bool:
    return any(step.path == file.path for step in mention.through)


def _import_root(draft: PythonFileDraft, path: str) -> list[str]:
    depth = draft.codebase.module_name(path).count(".") + 1 + (PurePosixPath(path).stem == "__init__")
    return path.split("/")[:-depth]
