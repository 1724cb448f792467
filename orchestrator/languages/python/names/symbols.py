"""Definitions, as the index describes them."""

import ast
from functools import partial

from orchestrator.index.records import Parameter, ParameterKind, Symbol, SymbolKind

Function = ast.FunctionDef | ast.AsyncFunctionDef
Parameters = list[tuple[ast.arg, ParameterKind, ast.expr | None]]
"""Each with its kind and default, in order."""
_MAX_TEXT = 200
_parameter = partial(tuple.__new__, Parameter)  # As `_make`, without a Python call for each.


def last_name(node: ast.expr) -> str:
    """`fixture` for `pytest.fixture(scope="module")`; empty if there is no such name."""
    if type(node) is ast.Call:
        node = node.func
    return node.id if type(node) is ast.Name else node.attr if type(node) is ast.Attribute else ""


def text_of(node: ast.AST) -> str:
    """The value of a string literal; empty for anything else."""
    return node.value if type(node) is ast.Constant and type(node.value) is str else ""


def is_public(name: str) -> bool:
    return "._" not in f".{name}" or not any(part[0] == "_" and not is_special(part) for part in name.split("."))


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def parameters_of(arguments: ast.arguments) -> Parameters:
    found: Parameters = []
    for argument in arguments.posonlyargs:
        found.append((argument, "positional_only", None))
    for argument in arguments.args:
        found.append((argument, "positional", None))
    if defaults := arguments.defaults:
        for index, default in enumerate(defaults, len(found) - len(defaults)):
            found[index] = (*found[index][:2], default)
    if arguments.vararg:
        found.append((arguments.vararg, "var_positional", None))
    for index, argument in enumerate(arguments.kwonlyargs):
        found.append((argument, "keyword_only", arguments.kw_defaults[index]))
    if arguments.kwarg:
        found.append((arguments.kwarg, "var_keyword", None))
    return found


class Describer:
    """Makes the symbols of one file. Their `path` is left empty, because facts belong to a content."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines

    def function(self, node: Function, parameters: Parameters, name: str, kind: SymbolKind) -> Symbol:
        described = []
        for argument, passing, default in parameters:
            annotation = self._text(argument.annotation) if argument.annotation else None
            described.append(_parameter((argument.arg, passing, self._text(default) if default else None, annotation)))
        return self._block(node, name, kind, (*described,), self._text(node.returns) if node.returns else None, ())

    def class_(self, node: ast.ClassDef, name: str) -> Symbol:
        return self._block(node, name, "class", (), None, (*map(self._text, node.bases),))

    def variable(self, target: ast.expr, statement: ast.stmt, name: str, kind: SymbolKind) -> Symbol:
        returns = value = None
        if type(statement) is ast.AnnAssign:
            returns = self._text(statement.annotation)
            # A call may make a dataclass's field, whose options shape the constructor.
            value = self._text(statement.value, whole=type(statement.value) is ast.Call) if statement.value else None
        elif type(statement) is ast.Assign:
            value = self._text(statement.value, whole=False)
        lines = target.lineno, statement.lineno, statement.end_lineno or 0
        return Symbol("", name, kind, *lines, is_public(name), returns=returns, value=value and value[:_MAX_TEXT])

    def _block(
        self,
        node: Function | ast.ClassDef,
        name: str,
        kind: SymbolKind,
        parameters: tuple[Parameter, ...],
        returns: str | None,
        bases: tuple[str, ...],
    ) -> Symbol:
        line = start = node.lineno
        decorators: tuple[str, ...] = ()
        if node.decorator_list:
            start = node.decorator_list[0].lineno
            decorators = tuple(self._text(each, whole=kind == "class")[:_MAX_TEXT] for each in node.decorator_list)
        first = node.body[0]
        text = text_of(first.value) if type(first) is ast.Expr else ""
        summary = text and text.lstrip()[:_MAX_TEXT].partition("\n")[0].rstrip()
        end, public, is_async = node.end_lineno or start, is_public(name), type(node) is ast.AsyncFunctionDef
        return Symbol(
            "", name, kind, line, start, end, public, parameters, returns, is_async, decorators, bases, summary
        )

    def _text(self, node: ast.expr, *, whole: bool = True) -> str:
        """On one line. Slicing the source is many times quicker than `ast.unparse`."""
        line, start = self._lines[node.lineno - 1], node.col_offset
        if node.lineno == node.end_lineno:
            end = node.end_col_offset
            return line[start:end] if line.isascii() else line.encode()[start:end].decode(errors="replace")
        # The text of a long value is only ever shown, so its start is enough.
        return ast.unparse(node) if whole else f"{line.encode()[start:].decode(errors='replace')} ..."
