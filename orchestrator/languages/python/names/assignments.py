"""Walks assignments, which bind names and may define variables and attributes."""

import ast
from typing import TypeGuard

from orchestrator.index.records import Symbol, SymbolKind
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.annotations import walk_annotation
from orchestrator.languages.python.names.expressions import ExpressionWalker
from orchestrator.languages.python.names.scopes import ANYTHING, Binding, Chain, Scope, extend, fixed
from orchestrator.languages.python.names.symbols import Describer, last_name
from orchestrator.languages.python.names.walker import NOTHING, text_of

_LISTS_OF_MODULES = frozenset({"pytest_plugins", "INSTALLED_APPS"})
_NEVER = 2**31
"""As the line of a binding: an attribute that is set on `self` is not a name in the class's body."""


class AssignmentWalker(ExpressionWalker):
    def __init__(self, lines: list[str]) -> None:
        super().__init__()
        self.describe = Describer(lines)
        self.symbols: list[tuple[Symbol, Binding]] = []
        self.receiver: tuple[str, Scope] | None = None
        """The name of `self` here, and its class."""

    def annotation(self, node: ast.expr) -> list[Chain]:
        return walk_annotation(self, node)

    def _expression(self, node: ast.Expr) -> None:
        value = node.value
        if type(value) is ast.Constant:
            return
        if self.scope.kind == "function" or type(value) is not ast.Call or type(value.func) is not ast.Attribute:
            self.walk(value)
            return
        if last_name(value.func.value) == "__all__" and value.func.attr in ("append", "extend"):
            for argument in value.args:
                self._export(argument)
        with self.inside(self.scope, self._owner_of(value.func)):
            self.walk(value)

    def _assign(self, node: ast.Assign) -> None:
        first = node.targets[0]
        if self.scope.kind == "function" and type(first) is ast.Name and len(node.targets) == 1:
            value, binding = self.walk(node.value), self.scope.bind(first.id, node.lineno)
            if binding.kind == "local" and not binding.imports:
                binding.assign(value)
            else:
                self._bind(first, value, node)
            return
        if type(first) is ast.Tuple and len(node.targets) == 1 and _pairs_up(node.value, first):
            values = [*map(self.walk, node.value.elts)]
            for target, value in zip(first.elts, values, strict=True):
                self._bind(target, value, node)
            return
        owner = self._owner_of(node.targets[0]) if len(node.targets) == 1 else self.owner
        outside, self.owner = self.owner, owner
        value = self._assigned(node.targets[0], node.value)
        for target in node.targets:
            self._bind(target, value, node)
        self.owner = outside

    def _annotated_assign(self, node: ast.AnnAssign) -> None:
        with self.inside(self.scope, self._owner_of(node.target)):
            allowed = self.annotation(node.annotation)
            name = last_name(node.annotation)
            if node.value and name == "TypeAlias":
                value = self.either([extend(one, chains.TYPE_OF) for one in walk_annotation(self, node.value)])
            else:
                value = self._assigned(node.target, node.value) if node.value else NOTHING
            binding = self._bind(node.target, value, node)
            if binding and name not in ("TypeAlias", "Final", "ClassVar"):
                binding.annotate(allowed)

    def _augmented_assign(self, node: ast.AugAssign) -> None:
        with self.inside(self.scope, self._owner_of(node.target)):
            self.walk(node.target)
            self._assigned(node.target, node.value)
        if type(node.target) is ast.Name and self.scope.kind == "function":
            self.scope.bind(node.target.id, node.lineno)

    def _owner_of(self, target: ast.expr) -> str:
        """Outside functions, `X = ...`, `X[key] = ...` and `X.add(...)` belong to X."""
        if self.scope.kind == "function" or self.owner == chains.MAIN:
            return self.owner
        root = target
        while isinstance(root, ast.Attribute | ast.Subscript):
            root = root.value
        if not isinstance(root, ast.Name):
            return self.owner
        binding = self.scope.bindings.get(root.id)
        is_own = not binding.imports if binding else root is target
        return self.scope.prefix + root.id if is_own else self.owner

    def _assigned(self, target: ast.expr, value: ast.expr) -> Chain:
        name = target.id if type(target) is ast.Name and self.scope.kind == "module" else ""
        if name == "__all__":
            self._export(value)
        elif name in _LISTS_OF_MODULES:
            for element in filter(text_of, ast.walk(value)):
                if text_of(element).isidentifier():
                    self.refer(fixed(chains.MODULE + text_of(element)), "dynamic", element)
                if name == "pytest_plugins":
                    self.notes.setdefault(chains.PLUGINS, []).append(text_of(element))
        return self.walk(value)

    def _export(self, node: ast.expr) -> None:
        names = self.notes.setdefault(chains.ALL, [])
        if isinstance(node, ast.List | ast.Tuple | ast.BinOp):
            for part in [node.left, node.right] if isinstance(node, ast.BinOp) else node.elts:
                self._export(part)
        elif text_of(node).isidentifier():
            names.append(text_of(node))
            # Not looked up in the scope: the name may be a submodule, or come from a star import.
            self.references.append((fixed(text_of(node)), "export", "", node.lineno, node, None))
        else:
            names.append(chains.UNKNOWN)

    def _bind(self, target: ast.expr, value: Chain, statement: ast.stmt) -> Binding | None:
        if type(target) is ast.Name:
            binding = self.scope.bind(target.id, _last_line(statement))
            chain = fixed(binding.key)
        elif type(target) is ast.Attribute and self.receiver and _is_name(target.value, self.receiver[0]):
            holder = self.receiver[1]
            is_new = target.attr not in holder.bindings
            binding, chain = holder.bind(target.attr, _NEVER), self.walk(target)
            binding.kind = "attribute" if is_new else binding.kind
        elif isinstance(target, ast.Tuple | ast.List):
            for index, element in enumerate(target.elts):
                if type(element) is ast.Starred:
                    self._bind(element.value, ANYTHING, statement)
                else:
                    self._bind(element, self.unpacked(value, index, len(target.elts)), statement)
            return None
        else:
            self.walk(target)
            return None
        return self._record(binding, chain, target, value, statement)

    def _record(
        self, binding: Binding, chain: Chain, target: ast.expr, value: Chain, statement: ast.stmt
    ) -> Binding | None:
        is_variable = binding.kind in ("variable", "attribute", "local")
        is_first = not (binding.values or binding.imports or binding.annotated)
        if is_variable:
            binding.assign(value)
        if type(target) is ast.Name:
            binding.line = min(binding.line, _last_line(statement))
            binding.kind = "variable" if binding.kind == "attribute" else binding.kind
            if binding.kind != "local" or binding.imports:
                self.refer(chain, "definition" if is_variable and is_first else "reference", target)
        if is_variable and is_first and binding.kind != "local":
            kind: SymbolKind = "attribute" if "." in binding.key else "variable"
            symbol = self.describe.variable(target, statement, binding.key, kind)
            self.symbols.append((symbol._replace(public=False) if self.owner == chains.MAIN else symbol, binding))
        return binding if is_variable else None


def _pairs_up(value: ast.expr, targets: ast.Tuple) -> TypeGuard[ast.Tuple]:
    """As in `a, b = A(), B()`."""
    return type(value) is ast.Tuple and [*map(type, value.elts)] == [ast.Call] * len(targets.elts)


def _last_line(statement: ast.stmt) -> int:
    return statement.end_lineno or statement.lineno


def _is_name(node: ast.expr, name: str) -> bool:
    return type(node) is ast.Name and node.id == name
