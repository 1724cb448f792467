"""Marks a definition or a module as deprecated, and leaves it where it is."""

import ast

from orchestrator.errors import ChangeError
from orchestrator.index import Symbol
from orchestrator.languages.python.refactorings.aliases import alias_lazily, has_star_importers, warning
from orchestrator.languages.python.refactorings.definitions import bindings_of
from orchestrator.languages.python.refactorings.file import PythonFile, PythonFileDraft
from orchestrator.languages.python.refactorings.rename import rename_tokens
from orchestrator.languages.python.refactorings.syntax_tree import Function

_CONSTRUCTORS = ("__init__", "__post_init__", "__new__")


def mark_module(draft: PythonFileDraft, path: str, instead: str | None) -> None:
    file = draft.file(path)
    file.insert_import(warning(file, draft.codebase.module_name(path), instead))
    _report_users(draft, path, [(each.path, each.line) for each in draft.codebase.importers(path)])


def mark_definition(draft: PythonFileDraft, symbol: Symbol, instead: str | None) -> None:
    file = draft.file(symbol.path)
    names = [f"{symbol.name}.{each}" for each in _CONSTRUCTORS] if symbol.kind == "class" else [symbol.name]
    functions = next(filter(None, (_implementations(file, name) for name in names)), [])
    code = warning(file, symbol.name, instead)
    for function in functions:
        if f"{symbol.name} is deprecated" in file.source(function):
            raise ChangeError(f"{symbol.name} is deprecated already")
        # The generated __init__ of a dataclass stands between __post_init__ and the caller.
        is_indirect = function.name == "__post_init__"
        file.insert_first(function, code.replace("stacklevel=2", "stacklevel=3") if is_indirect else code)
    if not functions:
        _warn_when_read(draft, file, symbol, instead)
    uses = draft.codebase.uses(symbol.path, symbol.name)
    _report_users(draft, symbol.name, [(each.path, each.line) for each in uses if each.kind != "definition"])


def _implementations(file: PythonFile, name: str) -> list[Function]:
    functions = [each.node for each in bindings_of(file, name) if isinstance(each.node, Function)]
    return [each for each in functions if not any(ast.unparse(d).endswith("overload") for d in each.decorator_list)]


def _warn_when_read(draft: PythonFileDraft, file: PythonFile, symbol: Symbol, instead: str | None) -> None:
    """With no code of its own to warn from, the name is taken out of the module and served by its `__getattr__`."""
    name = symbol.name
    if symbol.parent:
        raise ChangeError(f"{name} is a plain value in a class, which cannot warn when it is read")
    if has_star_importers(draft, file.path):
        raise ChangeError(f"{name} cannot warn when it is read, because {file.path} is imported with `import *`")
    hidden = f"_deprecated_{name}"
    if symbol.kind == "class":
        # Renaming the class statement would change its __name__, and with it its pickles.
        uses = {each.offset for each in file.variables.named(name, file.variables.module) if not each.binds}
        for offset in uses:
            file.replace_word(offset, name, hidden)
        for binding in bindings_of(file, name):
            file.define_after(file.statement(binding.node), f"{hidden} = {name}\ndel {name}")
    else:
        rename_tokens(file, {each.offset for each in bindings_of(file, name)}, name, hidden)
    alias_lazily(file, name, f"{warning(file, name, instead)}\nreturn {hidden}")


def _report_users(draft: PythonFileDraft, name: str, places: list[tuple[str, int]]) -> None:
    draft.report("DEPRECATED_USE", f"These still use {name}, and will get its warning", places)
