"""The code that keeps an old name working."""

import ast
import json
import textwrap

from orchestrator.changes.refactorings.draft import OldName
from orchestrator.errors import ChangeError, Notice
from orchestrator.index import Symbol
from orchestrator.languages.python.refactorings.definitions import add_export, bindings_of, export_entries
from orchestrator.languages.python.refactorings.file import PythonFile, PythonFileDraft
from orchestrator.languages.python.refactorings.syntax_tree import Definition, Function
from orchestrator.languages.python.refactorings.variables import parameter_nodes

_FORWARDER = '''\
{prefix}def {old}({receiver}*args, **kwargs):
    """Deprecated: use `{new}`."""
{warning}    return {call}(*args, **kwargs)'''
_GETTER = '''\
@property
def {old}(self):
    """Deprecated: use `{new}`."""
{warning}    return self.{new}'''
_SETTER = """\
@{old}.setter
def {old}(self, value):
{warning}    self.{new} = value"""
_MODULE_GETATTR = """\
def __getattr__(name: str) -> object:
{branch}
    raise AttributeError(f"module {{__name__!r}} has no attribute {{name!r}}")"""


def warning(file: PythonFile, old: str, instead: str | None) -> str:
    """Statements that warn the caller. They import for themselves, so they work wherever they are put."""
    message = json.dumps(f"{old} is deprecated" + (f"; use {instead}" if instead else ""), ensure_ascii=False)
    call = f"warn({message}, DeprecationWarning, stacklevel=2)"
    bindings = [each for each in file.variables.named("warnings") if each.binds]
    if bindings and all(ast.unparse(file.parents[each.node]) == "import warnings" for each in bindings):
        is_at_hand = all(file.parents[file.parents[each.node]] is file.tree for each in bindings)
        return f"warnings.{call}" if is_at_hand else f"import warnings\n\nwarnings.{call}"
    if file.variables.named("warnings"):
        return f"import warnings as _warnings\n\n_warnings.{call}"
    return f"import warnings\n\nwarnings.{call}"


def alias_global(draft: PythonFileDraft, symbol: Symbol, new: str, exporters: list[str]) -> None:
    """Keeps the old name of a renamed top-level definition, in every module that exported it."""
    file, old = draft.file(symbol.path), symbol.name
    draft.providers.update(exporters)
    is_plain_function = symbol.kind == "function" and all(name.endswith("overload") for name in symbol.decorators)
    if draft.old_name is OldName.WARNS and not is_plain_function:
        for path in exporters:
            alias_lazily(draft.file(path), old, f"{warning(draft.file(path), old, new)}\nreturn {new}")
            if not has_star_importers(draft, path):
                _keep_export(draft.file(path), old)
        return
    if draft.old_name is OldName.WARNS:
        for statement in _last_in_each_block(file, old):
            file.define_after(statement, _forwarder(draft, file, symbol, new))
    else:
        alias_plainly(draft, symbol, new)
    for exporter in map(draft.file, exporters):
        _keep_export(exporter, old)
        for binding in exporter.variables.bindings(old) if exporter is not file else ():
            statement = exporter.statement(binding.node)
            if isinstance(statement, ast.ImportFrom) and exporter.is_edited(binding.offset):
                source = "." * statement.level + (statement.module or "")
                exporter.insert_after(statement, f"from {source} import {ast.unparse(binding.node)}")


def alias_plainly(draft: PythonFileDraft, symbol: Symbol, new: str) -> None:
    file = draft.file(symbol.path)
    draft.providers.add(file.path)
    for statement in _last_in_each_block(file, symbol.name):
        insert = file.define_after if isinstance(statement, Definition) else file.insert_after
        insert(statement, f"{symbol.short_name} = {new}")


def alias_lazily(file: PythonFile, old: str, body: str) -> None:
    """Runs `body` in the module's `__getattr__`, which is the only way to notice that a class or value is read."""
    existing = [each.node for each in file.variables.bindings("__getattr__")]
    if not existing:
        file.append(file.styled(_MODULE_GETATTR.format(branch=_nested(f'if name == "{old}":\n{_nested(body)}'))))
    for function in existing:
        if not isinstance(function, Function):
            raise ChangeError(f"Cannot keep {old} in {file.path}: its __getattr__ is not a plain function")
        file.insert_first(function, f'if {parameter_nodes(function)[0].arg} == "{old}":\n{_nested(body)}')


def alias_member(draft: PythonFileDraft, symbol: Symbol, new: str) -> None:
    """Keeps the old name of a renamed method, property or attribute. It forwards, so overrides are honoured."""
    file, old = draft.file(symbol.path), symbol.short_name
    statements = _last_in_each_block(file, symbol.name)
    is_stub = file.path.endswith(".pyi")
    if is_stub or (statements and symbol.kind not in ("method", "property")):
        alias_plainly(draft, symbol, new)
        if draft.old_name is OldName.WARNS and not is_stub:
            message = f"{symbol.name} stays as a plain alias: a name in a class body cannot warn when it is read"
            draft.notices.append(Notice(code="SILENT_ALIAS", message=message))
        return
    if symbol.kind == "method":
        code = _forwarder(draft, file, symbol, new)
    else:
        parts = {"old": old, "new": new, "warning": _warning_lines(draft, file, symbol.name, new)}
        is_read_only = symbol.decorators == ("property",) and len(bindings_of(file, symbol.name)) == 1
        code = "\n\n".join(each.format(**parts) for each in ([_GETTER] if is_read_only else [_GETTER, _SETTER]))
    classes = (each.node for each in bindings_of(file, symbol.parent or ""))
    for statement in statements or [node.body[-1] for node in classes if isinstance(node, ast.ClassDef)]:
        file.define_after(statement, code)


def has_star_importers(draft: PythonFileDraft, path: str) -> bool:
    for each in draft.codebase.importers(path):
        statements = (node for node in ast.walk(draft.file(each.path).tree) if isinstance(node, ast.ImportFrom))
        if any(node.lineno == each.line and node.names[0].name == "*" for node in statements):
            return True
    return False


def _forwarder(draft: PythonFileDraft, file: PythonFile, symbol: Symbol, new: str) -> str:
    on_class = not {"classmethod", "staticmethod"}.isdisjoint(symbol.decorators)
    receiver = "" if not symbol.parent else "cls" if on_class else "self"
    nodes = [node for each in bindings_of(file, symbol.name) for node in ast.walk(each.node)]
    awaits = symbol.is_async and not any(isinstance(node, ast.Yield) for node in nodes)
    return _FORWARDER.format(
        prefix="@classmethod\n" * on_class + "async " * awaits,
        old=symbol.short_name,
        new=new,
        receiver=receiver and f"{receiver}, ",
        warning=_warning_lines(draft, file, symbol.name, new),
        call="await " * awaits + (f"{receiver}.{new}" if receiver else new),
    )


def _warning_lines(draft: PythonFileDraft, file: PythonFile, old: str, new: str) -> str:
    return _nested(warning(file, old, new)) + "\n" if draft.old_name is OldName.WARNS else ""


def _keep_export(file: PythonFile, old: str) -> None:
    for entry in export_entries(file, old):
        if file.is_edited(file.span(entry).start + 1):
            add_export(file, entry, old)


def _last_in_each_block(file: PythonFile, name: str) -> list[ast.stmt]:
    bindings = [each for each in bindings_of(file, name) if each.scope is each.home]
    statements = [file.statement(each.node) for each in bindings]
    defining = [each for each in statements if getattr(each, "value", True) and not isinstance(each, ast.Delete)]
    return list({id(file.block(statement)): statement for statement in defining}.values())


def _nested(code: str) -> str:
    return textwrap.indent(code, "    ")
