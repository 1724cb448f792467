"""Walks assignments, which bind names and may define variables and attributes."""

import ast
from typing import TypeGuard

from orchestrator.index.records import SymbolKind
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.scopes import ANYTHING, NEVER, NOTHING, Binding, Chain, extend, fixed
from orchestrator.languages.python.names.symbols import last_name, text_of
from orchestrator.languages.python.names.walk.annotations import walk_annotation, walk_type_parameters
from orchestrator.languages.python.names.walk.walker import StatementHandlers, Walker

_LISTS_OF_MODULES = frozenset({"pytest_plugins", "INSTALLED_APPS"})


def _expression(walker: Walker, node: ast.Expr) -> None:
    value = node.value
    if type(value) is ast.Constant:
        return
    if walker.scope.kind == "function" or type(value) is not ast.Call or type(value.func) is not ast.Attribute:
        walker.walk(value)
        return
    if last_name(value.func.value) == "__all__" and value.func.attr in ("append", "extend"):
        for argument in value.args:
            _export(walker, argument)
    with walker.inside(walker.scope, _owner_of(walker, value.func)):
        walker.walk(value)


def _assign(walker: Walker, node: ast.Assign) -> None:
    first, *others = node.targets
    if walker.scope.kind == "function" and type(first) is ast.Name and not others:
        value, binding = walker.walk(node.value), walker.bind(first.id, first, node.lineno)
        if binding.kind == "local" and not binding.imports:
            binding.assign(value)
        else:
            _bind(walker, first, value, node)
        return
    if type(first) is ast.Tuple and not others and _pairs_up(node.value, first):
        values = [*map(walker.walk, node.value.elts)]
        for target, value in zip(first.elts, values, strict=True):
            _bind(walker, target, value, node)
        return
    outside, walker.owner = walker.owner, walker.owner if others else _owner_of(walker, first)
    value = _assigned(walker, first, node.value)
    for target in node.targets:
        _bind(walker, target, value, node)
    walker.owner = outside


def _annotated_assign(walker: Walker, node: ast.AnnAssign) -> None:
    with walker.inside(walker.scope, _owner_of(walker, node.target)):
        allowed = walk_annotation(walker, node.annotation)
        name = last_name(node.annotation)
        if node.value and name == "TypeAlias":
            value = walker.either([extend(one, chains.TYPE_OF) for one in walk_annotation(walker, node.value)])
        else:
            value = _assigned(walker, node.target, node.value) if node.value else NOTHING
        binding = _bind(walker, node.target, value, node)
        if binding and name not in ("TypeAlias", "Final", "ClassVar"):
            binding.annotate(allowed)


def _augmented_assign(walker: Walker, node: ast.AugAssign) -> None:
    with walker.inside(walker.scope, _owner_of(walker, node.target)):
        walker.walk(node.target)
        _assigned(walker, node.target, node.value)
    if type(node.target) is ast.Name and walker.scope.kind == "function":
        walker.scope.bind(node.target.id, node.lineno)


def _type_alias(walker: Walker, node: ast.stmt) -> None:
    walk_type_parameters(walker, node)
    _assign(walker, ast.copy_location(ast.Assign([vars(node)["name"]], vars(node)["value"]), node))


def _owner_of(walker: Walker, target: ast.expr) -> str:
    """Outside functions, `X = ...`, `X[key] = ...` and `X.add(...)` belong to X."""
    if walker.scope.kind == "function" or walker.owner == chains.MAIN:
        return walker.owner
    root = target
    while type(root) is ast.Attribute or type(root) is ast.Subscript:
        root = root.value
    if not isinstance(root, ast.Name):
        return walker.owner
    binding = walker.scope.bindings.get(root.id)
    is_own = not binding.imports if binding else root is target
    return walker.scope.prefix + root.id if is_own else walker.owner


def _assigned(walker: Walker, target: ast.expr, value: ast.expr) -> Chain:
    name = target.id if type(target) is ast.Name and walker.scope.kind == "module" else ""
    if name == "__all__":
        _export(walker, value)
    elif name in _LISTS_OF_MODULES:
        strings = [node for node in ast.walk(value) if isinstance(node, ast.Constant) and text_of(node)]
        for element in strings:
            if text_of(element).isidentifier():
                walker.refer(fixed(chains.MODULE + text_of(element)), "dynamic", element)
            if name == "pytest_plugins":
                walker.notes.setdefault(chains.PLUGINS, []).append(text_of(element))
    return walker.walk(value)


def _export(walker: Walker, node: ast.expr) -> None:
    names = walker.notes.setdefault(chains.ALL, [])
    if isinstance(node, ast.List | ast.Tuple | ast.BinOp):
        for part in [node.left, node.right] if isinstance(node, ast.BinOp) else node.elts:
            _export(walker, part)
    elif text_of(node).isidentifier():
        names.append(text_of(node))
        # Not looked up in the scope: the name may be a submodule, or come from a star import.
        walker.references.append((fixed(text_of(node)), "export", "", node.lineno, node, None))
    else:
        names.append(chains.UNKNOWN)


def _bind(walker: Walker, target: ast.expr, value: Chain, statement: ast.stmt) -> Binding | None:
    if type(target) is ast.Name:
        binding = walker.bind(target.id, target, statement.end_lineno or statement.lineno)
        chain = fixed(binding.key)
    elif type(target) is ast.Attribute and walker.receiver and _is_name(target.value, walker.receiver[0]):
        holder = walker.receiver[1]
        is_new = target.attr not in holder.bindings
        binding, chain = holder.bind(target.attr, NEVER), walker.walk(target)
        binding.kind = "attribute" if is_new else binding.kind
    elif isinstance(target, ast.Tuple | ast.List):
        for index, element in enumerate(target.elts):
            if type(element) is ast.Starred:
                _bind(walker, element.value, ANYTHING, statement)
            else:
                _bind(walker, element, walker.unpacked(value, index, len(target.elts)), statement)
        return None
    else:
        walker.walk(target)
        return None
    return _record(walker, binding, chain, target, value, statement)


def _record(
    walker: Walker, binding: Binding, chain: Chain, target: ast.expr, value: Chain, statement: ast.stmt
) -> Binding | None:
    is_variable = binding.kind in ("variable", "attribute", "local")
    is_first = not (binding.values or binding.imports or binding.annotated)
    if is_variable:
        binding.assign(value)
    if type(target) is ast.Name:
        binding.kind = "variable" if binding.kind == "attribute" else binding.kind
        if binding.kind != "local" or binding.imports:
            walker.refer(chain, "definition" if is_variable and is_first else "reference", target)
    if is_variable and is_first and binding.kind != "local":
        kind: SymbolKind = "attribute" if "." in binding.key else "variable"
        symbol = walker.describe.variable(target, statement, binding.key, kind)
        walker.symbols.append((symbol._replace(public=False) if walker.owner == chains.MAIN else symbol, binding))
    return binding if is_variable else None


def _pairs_up(value: ast.expr, targets: ast.Tuple) -> TypeGuard[ast.Tuple]:
    """As in `a, b = A(), B()`."""
    return type(value) is ast.Tuple and [*map(type, value.elts)] == [ast.Call] * len(targets.elts)


def _is_name(node: ast.expr, name: str) -> bool:
    return type(node) is ast.Name and node.id == name


ASSIGNMENTS: StatementHandlers = {
    ast.Expr: _expression,
    ast.Assign: _assign,
    ast.AnnAssign: _annotated_assign,
    ast.AugAssign: _augmented_assign,
}
if hasattr(ast, "TypeAlias"):  # From Python 3.12 on.
    ASSIGNMENTS[ast.TypeAlias] = _type_alias
