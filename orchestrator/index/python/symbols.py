"""Definitions, as the index describes them."""

import ast

from orchestrator.index.records import Parameter, ParameterKind, Symbol, SymbolKind

Function = ast.FunctionDef | ast.AsyncFunctionDef
_MAX_TEXT = 200


def last_name(node: ast.expr) -> str:
    """`fixture` for `pytest.fixture(scope="module")`; empty if there is no such name."""
    if type(node) is ast.Call:
        node = node.func
    return node.id if type(node) is ast.Name else node.attr if type(node) is ast.Attribute else ""


def is_public(name: str) -> bool:
    return "._" not in f".{name}" or not any(part[0] == "_" and not is_special(part) for part in name.split("."))


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def parameters_of(arguments: ast.arguments) -> list[tuple[ast.arg, ParameterKind, ast.expr | None]]:
    """Each with its kind and default, in order."""
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [*[None] * (len(positional) - len(arguments.defaults)), *arguments.defaults]
    found: list[tuple[ast.arg, ParameterKind, ast.expr | None]] = [
        (argument, "positional_only" if index < len(arguments.posonlyargs) else "positional", defaults[index])
        for index, argument in enumerate(positional)
    ]
    if arguments.vararg:
        found.append((arguments.vararg, "var_positional", None))
    for argument, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        found.append((argument, "keyword_only", default))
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

    def function(self, node: Function, name: str, kind: SymbolKind) -> Symbol:
        parameters = tuple(
            Parameter(argument.arg, passing, default and self._text(default), self._annotation(argument.annotation))
            for argument, passing, default in parameters_of(node.args)
        )
        return self._block(node, name, kind, parameters, self._annotation(node.returns), ())

    def class_(self, node: ast.ClassDef, name: str) -> Symbol:
        return self._block(node, name, "class", (), None, (*map(self._text, node.bases),))

    def variable(self, target: ast.expr, statement: ast.stmt, name: str, kind: SymbolKind) -> Symbol:
        value = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else target
        return Symbol(
            *("", name, kind, target.lineno, statement.lineno, (value or statement).end_lineno or 0, is_public(name)),
            returns=self._annotation(statement.annotation) if type(statement) is ast.AnnAssign else None,
            value=None
            if value is None
            else "..."
            if value is target
            else self._text(value, whole=_is_field(statement))[:_MAX_TEXT],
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
        decorators = tuple(
            [self._text(decorator, whole=type(node) is ast.ClassDef)[:_MAX_TEXT] for decorator in node.decorator_list]
        )
        summary = (ast.get_docstring(node, clean=False) or "").lstrip()[:_MAX_TEXT].partition("\n")[0].rstrip()
        return Symbol(
            *("", name, kind, node.lineno, start, node.end_lineno or start, is_public(name)),
            *(parameters, returns, type(node) is ast.AsyncFunctionDef, decorators, bases, summary),
        )

    def _annotation(self, node: ast.expr | None) -> str | None:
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
