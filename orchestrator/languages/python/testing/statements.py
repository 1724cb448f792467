"""Compares two versions of a Python file statement by statement, so that comments and layout never count."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from orchestrator.languages.python.syntax import decode_source, parse, split_lines
from orchestrator.testing.diff.code import ChangedCode, differences

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")


@dataclass(frozen=True)
class _Statement:
    """One statement, without those that are nested in it."""

    node: ast.AST
    key: str
    """Equal for statements that say the same, in the same place."""
    lines: range
    scope: tuple[str, ...]
    function: tuple[str, ...] | None
    """The innermost function that holds it. None if it runs on import."""

    @property
    def own_name(self) -> tuple[str, ...]:
        return (*self.scope, getattr(self.node, "name", ""))


def changed_python(path: str, old: bytes, new: bytes) -> ChangedCode:
    before, after = _Module(old), _Module(new)
    # A file that says nothing can still matter by being there, as an `__init__.py` does.
    if before.problem or after.problem or not (old or after.keys) or not (new or before.keys):
        return ChangedCode(path, is_diffuse=True)
    change = ChangedCode(path, is_inert=before.keys == after.keys)
    for gone, added in differences(before.keys, after.keys):
        for statement in after.statements[added]:
            _note_new(change, statement, before, after)
        # Where a statement took another's place, running the new one is what counts.
        replaced_in = {statement.function for statement in after.statements[added]} - {None}
        for statement in before.statements[gone]:
            if statement.function not in replaced_in:
                _note_gone(change, statement, after)
    return change


def _note_new(change: ChangedCode, statement: _Statement, before: "_Module", after: "_Module") -> None:
    node = statement.node
    if not _leaves_no_trace(statement):
        change.lines |= {line: set(statement.lines) for line in statement.lines if after.has_code_on(line)}
    if statement.function:
        change.witnesses |= after.lines_in(statement.function) if _leaves_no_trace(statement) else set(statement.lines)
    elif isinstance(node, _FUNCTIONS):
        change.witnesses |= after.lines_in(statement.own_name)
        change.is_diffuse |= bool(node.decorator_list) and statement.own_name in before.definitions
    else:
        names = _bound_names(node)
        change.names |= names
        change.witnesses |= after.lines_naming(names)
        change.is_diffuse |= not _only_adds_names(statement, names, before)


def _note_gone(change: ChangedCode, statement: _Statement, after: "_Module") -> None:
    if statement.function:
        change.witnesses |= after.lines_in(statement.function)
    elif not isinstance(statement.node, _DEFINITIONS) or statement.own_name not in after.definitions:
        change.names |= _bound_names(statement.node)
        change.is_diffuse |= not isinstance(statement.node, ast.Import | ast.ImportFrom)


def _only_adds_names(statement: _Statement, names: set[str], before: "_Module") -> bool:
    """Such a statement has an effect only where one of the names is used."""
    if isinstance(statement.node, ast.Import | ast.ImportFrom):
        return True
    if statement.scope:
        return statement.scope not in before.definitions
    return bool(names) and names.isdisjoint(before.top_level_names) and not any(it.startswith("__") for it in names)


def _leaves_no_trace(statement: _Statement) -> bool:
    """The compiler emits nothing for it."""
    node = statement.node
    is_declaration = isinstance(node, ast.AnnAssign) and node.value is None and statement.function is not None
    return is_declaration or isinstance(node, ast.Global | ast.Nonlocal)


def _bound_names(node: ast.AST) -> set[str]:
    if isinstance(node, _DEFINITIONS):
        return {node.name}
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in node.names} - {"*"}
    targets = getattr(node, "targets", [getattr(node, "target", None)])
    return {target.id for target in targets if isinstance(target, ast.Name)}


class _Module:
    def __init__(self, data: bytes) -> None:
        self._lines = split_lines(decode_source(data).text)
        tree, self.problem = parse("\n".join(self._lines))
        self.statements = list(_statements(tree, "", (), None))
        self.keys = [statement.key for statement in self.statements]
        self.definitions = {it.own_name for it in self.statements if isinstance(it.node, _DEFINITIONS)}
        self.top_level_names = {name for it in self.statements if not it.scope for name in _bound_names(it.node)}

    def has_code_on(self, line: int) -> bool:
        return self._lines[line - 1].strip()[:1] not in ("", "#")

    def lines_in(self, function: tuple[str, ...]) -> set[int]:
        return {line for it in self.statements if it.function == function for line in it.lines}

    def lines_naming(self, names: set[str]) -> set[int]:
        users = [it for it in self.statements if it.function and any(repr(name) in it.key for name in names)]
        return {line for statement in users for line in statement.lines}


def _statements(
    parent: ast.AST, place: str, scope: tuple[str, ...], function: tuple[str, ...] | None
) -> Iterator[_Statement]:
    for block in _BLOCKS:
        for node in getattr(parent, block, ()):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                continue  # A docstring, or a string that serves as a comment.
            parts = [(name, value) for name, value in ast.iter_fields(node) if name not in _BLOCKS]
            here = f"{place}/{block}"
            yield _Statement(node, f"{here} {type(node).__name__} {_dump(parts)}", _own_lines(node), scope, function)
            inner = (*scope, node.name) if isinstance(node, _DEFINITIONS) else scope
            inside = f"{here} {node.name}" if isinstance(node, _DEFINITIONS) else here
            yield from _statements(node, inside, inner, inner if isinstance(node, _FUNCTIONS) else function)


def _own_lines(node: ast.AST) -> range:
    """From its decorators to where its first block begins."""
    parts = [part for part in ast.iter_child_nodes(node) if not isinstance(part, ast.stmt)]
    if not any(hasattr(node, block) for block in _BLOCKS):
        return range(node.lineno, node.end_lineno + 1)  # type: ignore[attr-defined]
    header = [
        each for part in parts if not hasattr(part, "body") or isinstance(part, ast.expr) for each in ast.walk(part)
    ]
    lines = [line for each in header for line in (getattr(each, "lineno", 0), getattr(each, "end_lineno", 0)) if line]
    lines += [node.lineno] if isinstance(node, ast.stmt | ast.ExceptHandler) else []
    return range(min(lines), max(lines) + 1)


def _dump(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_dump, value))}]"
    return ast.dump(value) if isinstance(value, ast.AST) else repr(value)
