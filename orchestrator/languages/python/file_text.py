"""The facts about a Python file that only a comparison needs, and that the index therefore does not keep."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from orchestrator.impact.interfaces.file_text import FileText
from orchestrator.index.records import Symbol
from orchestrator.languages.python.syntax import parse

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Assign | ast.AnnAssign


class PythonFileText(FileText):
    export_list = "__all__"

    @cached_property
    def _tree(self) -> ast.Module:
        return parse(self._text)[0]

    @cached_property
    def imports(self) -> dict[str, tuple[str, str | None]]:
        """Each name that an import binds when the module runs: its module, with leading dots, and its name there."""
        bound: dict[str, tuple[str, str | None]] = {}
        for node in _statements(self._tree.body):
            if isinstance(node, ast.ImportFrom):
                module = "." * node.level + (node.module or "")
                bound |= {alias.asname or alias.name: (module, alias.name) for alias in node.names}
            elif isinstance(node, ast.Import):
                bound |= {alias.asname or alias.name.partition(".")[0]: (alias.name, None) for alias in node.names}
        return bound

    @cached_property
    def listed_exports(self) -> set[str] | None:
        """The names in `__all__`; None without one, or if it is computed."""
        values = [
            node.value
            for node in _statements(self._tree.body)
            if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and "__all__" in _targets(node)
        ]
        literals = [value for value in values if isinstance(value, ast.List | ast.Tuple)]
        items = [item for literal in literals for item in literal.elts]
        if not values or len(literals) < len(values) or not all(isinstance(item, ast.Constant) for item in items):
            return None
        return None if "__all__." in self._text else {text for item in items for text in _strings(item)}

    def serves_lazily(self, name: str, holder: Symbol | None = None) -> bool:
        """Whether a `__getattr__` of the module, or of the class `holder`, knows the name."""
        if "__getattr__" not in self._text:
            return False
        scope = self.node(holder) if holder else self._tree
        body = list(_statements(scope.body)) if isinstance(scope, ast.Module | ast.ClassDef) else []
        hooks = [node for node in body if isinstance(node, ast.FunctionDef) and node.name == "__getattr__"]
        tables = [node for node in body if isinstance(node, ast.Assign | ast.AnnAssign)]
        used = {node.id for hook in hooks for node in ast.walk(hook) if isinstance(node, ast.Name)}
        return any(name in _strings(node) for node in [*hooks, *(t for t in tables if used & set(_targets(t)))])

    def node(self, symbol: Symbol) -> _Definition | None:
        return self._definitions.get(symbol.name)

    def top_level_code(self, definitions: Sequence[Symbol]) -> list[str]:
        """What runs on import and belongs to no definition, leaving out imports and docstrings."""
        return [ast.dump(node) for node in self._tree.body if not _only_binds_names(node)]

    def has_setter(self, symbol: Symbol) -> bool:
        is_cached = any("cached_property" in decorator for decorator in symbol.decorators)
        return is_cached or f"@{symbol.short_name}.setter" in self._text

    def lines_naming(self, name: str) -> set[int]:
        """The lines whose code, not their comments, has this identifier."""
        return self._identifiers.get(name, set())

    def lines_assigning(self, attribute: str) -> set[int]:
        return {line for name, line in self._stores if name == attribute}

    @cached_property
    def _stores(self) -> list[tuple[str, int]]:
        attributes = (node for node in ast.walk(self._tree) if isinstance(node, ast.Attribute))
        return [(node.attr, node.end_lineno or 0) for node in attributes if not isinstance(node.ctx, ast.Load)]

    @cached_property
    def _identifiers(self) -> dict[str, set[int]]:
        found = defaultdict(set)
        for node in ast.walk(self._tree):
            match node:
                case ast.Name(id=text) | ast.alias(name=text) | ast.ImportFrom(module=str(text)):
                    line = node.lineno
                case ast.Attribute(attr=text):
                    line = node.end_lineno or node.lineno
                case ast.Constant(value=str(text)) if " " not in text:
                    line = node.lineno
                case _:
                    continue
            for name in re.split("[.:]", text):
                found[name].add(line)
        return found

    @cached_property
    def _definitions(self) -> dict[str, _Definition]:
        return dict(_definitions(self._tree.body, ""))


def _definitions(body: list[ast.stmt], prefix: str) -> Iterator[tuple[str, _Definition]]:
    for node in _statements(body, with_typing=True):
        if isinstance(node, ast.Assign | ast.AnnAssign):
            yield from ((prefix + name, node) for name in _targets(node))
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield prefix + node.name, node
        if isinstance(node, ast.ClassDef):
            yield from _definitions(node.body, f"{prefix}{node.name}.")


def _statements(body: list[ast.stmt], with_typing: bool = False) -> Iterator[ast.stmt]:
    """The statements of one scope, with those under `if`, `try` and `with`."""
    waiting = body[::-1]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.If):
            for_types = not with_typing and ast.unparse(node.test).rpartition(".")[2] == "TYPE_CHECKING"
            waiting += reversed(node.orelse if for_types else node.body + node.orelse)
        elif isinstance(node, ast.Try):
            handlers = [statement for handler in node.handlers for statement in handler.body]
            waiting += reversed(handlers + node.body + node.orelse + node.finalbody)
        elif isinstance(node, ast.With):
            waiting += reversed(node.body)
        else:
            yield node


def _only_binds_names(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return bool(_targets(node))
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    is_for_types = isinstance(node, ast.If) and not any(_statements([node]))
    return is_docstring or is_for_types or isinstance(node, _Definition | ast.Import | ast.ImportFrom)


def _targets(node: ast.Assign | ast.AnnAssign | ast.AugAssign) -> list[str]:
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    return [target.id for target in targets if isinstance(target, ast.Name)]


def _strings(tree: ast.AST) -> set[str]:
    return {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)}
