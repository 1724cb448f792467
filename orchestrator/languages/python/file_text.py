"""The facts about a Python file that only a comparison needs, and that the index therefore does not keep."""

import ast
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from orchestrator.impact.interfaces.file_text import FileText
from orchestrator.index.records import Symbol
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.symbols import Function
from orchestrator.languages.python.names.walk.handlers import HANDLERS
from orchestrator.languages.python.names.walk.statements import is_typing_flag
from orchestrator.languages.python.names.walk.tokens import Token, TokenWalker
from orchestrator.languages.python.names.walk.walker import Walker
from orchestrator.languages.python.syntax import parse

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Assign | ast.AnnAssign


def _name_only(walker: Walker, node: Function) -> None:
    walker.define(node.name, node, node.lineno)


_WITHOUT_FUNCTION_BODIES = HANDLERS._replace(
    statements={**HANDLERS.statements, ast.FunctionDef: _name_only, ast.AsyncFunctionDef: _name_only}
)


class PythonFileText(FileText):
    @cached_property
    def _tree(self) -> ast.Module:
        return parse(self._text)[0]

    @cached_property
    def _outline(self) -> TokenWalker:
        walker = TokenWalker(self.lines, _WITHOUT_FUNCTION_BODIES)
        walker.run(self._tree.body)
        return walker

    @cached_property
    def _bindings(self) -> list[Token]:
        """Of two that bind one name the later counts, so a fallback under `except` comes first."""
        bindings = [token for token in self._outline.tokens if token.binds]
        return sorted(bindings, key=lambda token: ast.ExceptHandler not in map(type, token.statements))

    @cached_property
    def imports(self) -> dict[str, tuple[str, str | None]]:
        """Each name that an import binds when the module runs: its module, with leading dots, and its name there."""
        bound: dict[str, tuple[str, str | None]] = {}
        for token in self._bindings:
            if isinstance(token.node, ast.alias) and token.scope.kind == "module" and not token.for_typing:
                statement, name = token.statements[-1], token.node.name
                bound[token.name] = (
                    (_source(statement), name) if isinstance(statement, ast.ImportFrom) else (name, None)
                )
        for _, kind, _, _, node, _ in self._outline.references:
            if isinstance(node, ast.ImportFrom) and node.names[0].name == "*" and kind != "typing":
                bound["*"] = (_source(node), "*")
        return bound

    @cached_property
    def listed_exports(self) -> set[str] | None:
        """The names in `__all__`; None without one, or if it is computed."""
        listed = self._outline.notes.get(chains.ALL, [chains.UNKNOWN])
        return None if chains.UNKNOWN in listed or "__all__." in self._text else set(listed)

    def serves_lazily(self, name: str, holder: Symbol | None = None) -> bool:
        """Whether a `__getattr__` of the module, or of the class `holder`, knows the name."""
        if "__getattr__" not in self._text:
            return False
        scope = holder.name if holder else ""
        own = [token for token in self._bindings if token.scope.name == scope and not token.for_typing]
        hooks = [token.node for token in own if token.name == "__getattr__" and isinstance(token.node, Function)]
        used = {node.id for hook in hooks for node in ast.walk(hook) if isinstance(node, ast.Name)}
        tables = [token.statements[-1] for token in own if token.name in used and _is_assigned(token)]
        return any(name in _strings(node) for node in [*hooks, *tables])

    def node(self, symbol: Symbol) -> _Definition | None:
        return self._definitions.get(symbol.name)

    def top_level_code(self, definitions: Sequence[Symbol]) -> list[str]:
        """What runs on import and belongs to no definition, leaving out imports and docstrings."""
        return [ast.dump(node) for node in self._tree.body if not self._only_binds_names(node)]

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
        return {
            token.scope.prefix + token.name: statement
            for token in self._bindings
            if isinstance(statement := token.statements[-1], _Definition)
            and (token.node is statement or _is_assigned(token))
        }

    def _only_binds_names(self, node: ast.stmt) -> bool:
        if isinstance(node, ast.Assign | ast.AnnAssign):
            return any(isinstance(target, ast.Name) for target in _targets(node))
        if isinstance(node, ast.If):
            return not node.orelse and is_typing_flag(self._outline, node.test)
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        return is_docstring or isinstance(node, _Definition | ast.Import | ast.ImportFrom)


def _source(node: ast.ImportFrom) -> str:
    return "." * node.level + (node.module or "")


def _is_assigned(token: Token) -> bool:
    statement = token.statements[-1]
    return isinstance(statement, ast.Assign | ast.AnnAssign) and token.node in _targets(statement)


def _targets(node: ast.Assign | ast.AnnAssign) -> list[ast.expr]:
    return node.targets if isinstance(node, ast.Assign) else [node.target]


def _strings(tree: ast.AST) -> set[str]:
    return {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)}
