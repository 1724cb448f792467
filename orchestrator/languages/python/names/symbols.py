"""Definitions, as the index describes them."""

import ast

from orchestrator.index.records import Parameter, ParameterKind, Symbol, SymbolKind

Function = ast.FunctionDef | ast.AsyncFunctionDef
Parameters = list[tuple[ast.arg, ParameterKind, ast.expr | None]]
"""Each with its kind and default, in order."""
_MAX_TEXT = 200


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
    found: Parameters = [(argument, "positional", None) for argument in arguments.args]
    if arguments.posonlyargs:
        found[:0] = [(argument, "positional_only", None) for argument in arguments.posonlyargs]
    for index, default in enumerate(arguments.defaults, len(found) - len(arguments.defaults)):
        found[index] = (*found[index][:2], default)
    if arguments.vararg:
        found.append((arguments.vararg, "var_positional", None))
    for index, argument in enumerate(arguments.kwonlyargs):
        found.append((argument, "keyword_only", arguments.kw_defaults[index]))
    if arguments.kwarg:
        found.append((arguments.kwarg, "var_keyword", None))
    return found


def _is_field(statement: ast.stmt) -> bool:
    """Whether it may be a dataclass's field, whose options shape the constructor."""
    return type(statement) is ast.AnnAssign and type(statement.value) is ast.Call


class Describer:
    """Makes the symbols of one file. Their `path` is left empty, because facts belong to a content."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines

    def function(self, node: Function, parameters: Parameters, name: str, kind: SymbolKind) -> Symbol:
        described = [
            Parameter(argument.arg, passing, self._optional(default), self._optional(argument.annotation))
            for argument, passing, default in parameters
        ]
        return self._block(node, name, kind, (*described,), self._optional(node.returns), ())

    def class_(self, node: ast.ClassDef, name: str) -> Symbol:
        return self._block(node, name, "class", (), None, (*map(self._text, node.bases),))

    def variable(self, target: ast.expr, statement: ast.stmt, name: str, kind: SymbolKind) -> Symbol:
        value = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
        return Symbol(
            *("", name, kind, target.lineno, statement.lineno, statement.end_lineno or 0, is_public(name)),
            returns=self._optional(statement.annotation) if type(statement) is ast.AnnAssign else None,
            value=self._text(value, whole=_is_field(statement))[:_MAX_TEXT] if value else None,
        )

    def _block(
        self,
        node: Function | ast.ClassDef,
        name: str,
        kind: SymbolKind,
        parameters: tuple[Parameter, ...],
        returns: str | None,
        bases: tuple[str, ...],
    ) -> Symbol:
        start = node.decorator_list[0].lineno if node.decorator_list else node.lineno
        decorators = [self._text(each, whole=kind == "class")[:_MAX_TEXT] for each in node.decorator_list]
        first = node.body[0]
        summary = getattr(first.value, "value", None) if type(first) is ast.Expr else None
        summary = summary.lstrip()[:_MAX_TEXT].partition("\n")[0].rstrip() if type(summary) is str else ""
        return Symbol(
            *("", name, kind, node.lineno, start, node.end_lineno or start, is_public(name)),
            *(parameters, returns, type(node) is ast.AsyncFunctionDef, (*decorators,), bases, summary),
        )

    def _optional(self, node: ast.expr | None) -> str | None:
        return self._text(node) if node else None

    def _text(self, node: ast.expr, *, whole: bool = True) -> str:
        """On one line. Slicing the source is many times quicker than `ast.unparse`."""
        lines = self._lines[node.lineno - 1 : node.end_lineno]
        if len(lines) == 1:
            line = lines[0]
            span = slice(node.col_offset, node.end_col_offset)
            return line[span] if line.isascii() else line.encode()[span].decode(errors="replace")
        # The text of a long value is only ever shown, so its start is enough.
        return ast.unparse(node) if whole else f"{lines[0].encode()[node.col_offset :].decode(errors='replace')} ..."
