"""Renames a parameter: in the signature, the body, the overrides and the calls that name it."""

import ast
import re

from orchestrator.changes.refactorings.draft import OldName
from orchestrator.errors import ChangeError
from orchestrator.index import Symbol
from orchestrator.languages.python.refactorings.callers import CallSite, uses_of
from orchestrator.languages.python.refactorings.definitions import functions_of
from orchestrator.languages.python.refactorings.file import PythonFile, PythonFileDraft
from orchestrator.languages.python.refactorings.keywords import callee_of, rename_unresolved_keywords
from orchestrator.languages.python.refactorings.namesakes.tokens import Tokens
from orchestrator.languages.python.refactorings.rename import rename_tokens
from orchestrator.languages.python.refactorings.syntax_tree import Function
from orchestrator.languages.python.refactorings.variables import parameter_nodes

_DECORATOR = "_renamed_parameter"
_DECORATOR_SOURCE = '''\
def _renamed_parameter(old, new):
    """Lets callers go on passing the keyword `new` under its former name."""
    import functools
{imports}
    def decorate(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            if old in kwargs:
                if new in kwargs:
                    raise TypeError(f"{{function.__name__}}() got both {{old}} and {{new}}")
{warning}                kwargs[new] = kwargs.pop(old)
            return function(*args, **kwargs)

        return wrapper

    return decorate

'''
_WARNING = '                warnings.warn(f"{old} is deprecated; use {new}", DeprecationWarning, stacklevel=2)\n'
_TRANSPARENT_DECORATORS = frozenset(
    {"staticmethod", "classmethod", "abstractmethod", "overload", "override", "final", "setter", "wraps"}
    | {"cache", "lru_cache", "contextmanager", "asynccontextmanager", _DECORATOR}
)


def rename_parameter(draft: PythonFileDraft, symbol: Symbol, old: str, new: str) -> None:
    if symbol.kind == "class":
        symbol = draft.codebase.members(symbol.path, symbol.name).get("__init__", symbol)
    if not _functions_with(draft.file(symbol.path), symbol, old):
        raise ChangeError(f"{symbol.name} has no parameter {old}", "ERR-003")
    family = sharing_parameters(draft, symbol)
    draft.providers.update(member.path for member in family)
    by_keyword = [_rename_in_definition(draft, member, old, new) for member in family]
    if any(by_keyword):
        left = [use.place for use in uses_of(draft, family) if not _rename_in_call(use, old, new)]
        rename_unresolved_keywords(Tokens(draft, old), family, new)
        wrapped = [(each.path, each.start_line) for each in family if is_wrapped(each)]
        draft.report_left(f"These may pass {old} to {symbol.name} by name, and were left", left + wrapped)
    word = re.compile(rf"(?<!\w){old}(?!\w)")
    prose = [
        (path, line)
        for member in family
        for path, line in draft.in_prose(draft.file(member.path), word)
        if member.start_line <= line <= member.end_line
    ]
    draft.report("MENTION_LEFT", f"{old} is still mentioned in docs, comments or strings", prose)


def sharing_parameters(draft: PythonFileDraft, symbol: Symbol) -> list[Symbol]:
    """The function, then its overrides and stubs. Constructors do not stand in for each other."""
    is_constructor = symbol.short_name in ("__init__", "__new__")
    relatives = draft.codebase.overrides(symbol.path, symbol.name)
    return [symbol, *(each for each in relatives if not is_constructor or each.path == f"{symbol.path}i")]


def _functions_with(file: PythonFile, symbol: Symbol, name: str) -> dict[Function, ast.arg]:
    functions = functions_of(file, symbol)
    return {function: each for function in functions for each in parameter_nodes(function) if each.arg == name}


def _rename_in_definition(draft: PythonFileDraft, symbol: Symbol, old: str, new: str) -> bool:
    """Tells whether callers can give the parameter by name."""
    file = draft.file(symbol.path)
    functions = _functions_with(file, symbol, old)
    rename_tokens(file, {file.span(argument).start for argument in functions.values()}, old, new)
    named = [each for each, argument in functions.items() if argument in [*each.args.args, *each.args.kwonlyargs]]
    if named and draft.old_name is not OldName.GOES and not file.path.endswith(".pyi"):
        _accept_old_keyword(draft, file, named[-1], old, new)
    return bool(named)


def _rename_in_call(use: CallSite, old: str, new: str) -> bool:
    """False if the use may pass the old keyword in a way that cannot be edited."""
    file = use.file
    if not use.call:
        node = file.node_at(use.offset)
        user = file.parents.get(node) if node else None
        if not isinstance(user, ast.Call) or callee_of(user) is node:
            return True
        return all(each.arg != old for each in user.keywords)
    keywords = {keyword.arg: keyword for keyword in use.call.keywords}
    if old not in keywords:
        return None not in keywords
    if new in keywords:
        raise ChangeError(f"The call at {file.place(use.offset)} already passes {new}")
    file.replace_word(file.span(keywords[old]).start, old, new)
    return True


def is_wrapped(symbol: Symbol) -> bool:
    """A decorator may call the function by its parameters' names, as web and command-line frameworks do."""
    return any(name.rpartition(".")[2] not in _TRANSPARENT_DECORATORS for name in symbol.decorators)


def _accept_old_keyword(draft: PythonFileDraft, file: PythonFile, function: Function, old: str, new: str) -> None:
    warns = draft.old_name is OldName.WARNS
    source = _DECORATOR_SOURCE.format(imports="    import warnings\n" * warns, warning=_WARNING * warns)
    existing = file.variables.bindings(_DECORATOR)
    if not existing:
        # Before the first definition, so that one copy serves whatever is deprecated later.
        first = next(node for node in file.tree.body if any(isinstance(each, Function) for each in ast.walk(node)))
        file.insert_lines(file.line_of(file.extent(first).start), file.styled(source))
    file.insert_lines(function.lineno, f'{file.indent(function)}@{_DECORATOR}("{old}", "{new}")')
