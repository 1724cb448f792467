"""Walks the definitions of functions and classes."""

import ast

from orchestrator.index.records import SymbolKind
from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.scopes import ANYTHING, LITERAL, Binding, Chain, Scope, extend
from orchestrator.languages.python.names.surfaces import FunctionKind, Kind
from orchestrator.languages.python.names.symbols import Function, Parameters, last_name, parameters_of, text_of
from orchestrator.languages.python.names.walk.annotations import walk_annotation, walk_type_parameters
from orchestrator.languages.python.names.walk.walker import StatementHandlers, Walker

_ACCESSORS = frozenset({"setter", "getter", "deleter"})
_POSITIONAL = ("positional_only", "positional")
_VARIADIC = ("var_positional", "var_keyword")
_SELF = f" {chains.SELF}"
_CLS = f"{_SELF} {chains.TYPE_OF}"
_HAS_TYPE_PARAMETERS = "type_params" in ast.ClassDef._fields
_IMPLICIT_CLASS_METHODS = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})


def _class(walker: Walker, node: ast.ClassDef) -> None:
    key = walker.scope.prefix + node.name
    outer, outside, walker.owner = walker.scope, walker.owner, key
    _header(walker, node)
    bases = [_base(walker, base) for base in node.bases]
    for keyword in node.keywords:
        walker.walk(keyword.value)
    scope = Scope("class", key, outer)
    walker.classes.append(scope)
    binding = _named(walker, node, "class")
    binding.values += bases
    walker.symbols.append((walker.describe.class_(node, key), binding))
    walker.opened(scope, node)
    walker.scope = scope
    walker.run(node.body)
    walker.scope, walker.owner = outer, outside


def _base(walker: Walker, node: ast.expr) -> Chain:
    if isinstance(node, ast.Subscript):
        walk_annotation(walker, node.slice)
        node = node.value
    return walker.walk_as(node, "inherit")


def _header(walker: Walker, node: Function | ast.ClassDef) -> None:
    """Its decorators and type parameters."""
    for decorator in node.decorator_list:
        walker.walk(decorator)
        called = decorator.func if isinstance(decorator, ast.Call) else decorator
        if isinstance(called, ast.Attribute) and called.attr not in _ACCESSORS and walker.scope.kind == "module":
            holder = called.value
            if isinstance(holder, ast.Name):
                walker.refer(extend((walker.scope, holder.id, "", node.lineno), chains.REGISTER), "implicit", decorator)
    if _HAS_TYPE_PARAMETERS:
        walk_type_parameters(walker, node)


def _named(walker: Walker, node: Function | ast.ClassDef, kind: Kind) -> Binding:
    binding = walker.define(node.name, node, node.end_lineno or node.lineno)
    if binding.kind != kind:
        binding.kind, binding.values, binding.annotated = kind, [], False
    walker.definitions.append((binding.key, node))
    return binding


def _function(walker: Walker, node: Function) -> None:
    outer, name, outside = walker.scope, node.name, walker.owner
    key, kind, parameters = outer.prefix + name, _kind(walker, node), parameters_of(node.args)
    scope = Scope("function", key, outer)
    if outer.kind != "function":
        walker.owner = key
    _header(walker, node)
    _parameters(walker, node, parameters, kind, scope)
    walker.opened(scope, node)
    declared = walk_annotation(walker, node.returns) if node.returns else None
    returned, yielded = _body(walker, node, parameters, kind, scope)
    walker.owner = outside
    if outer.kind == "function" and not walker.defines_nested_functions:
        walker.bind(name, node, node.lineno).assign(ANYTHING)
        return
    binding = _named(walker, node, kind)
    if yielded:
        returned = [extend(one, chains.COLLECT) for one in yielded]
    for result in returned if declared is None else declared:
        binding.assign(extend(result, chains.ELEMENT) if yielded and kind == "fixture" else result)
    shown: SymbolKind = "function" if outer.kind == "module" else "property" if kind == "property" else "method"
    walker.symbols.append((walker.describe.function(node, parameters, key, shown), binding))
    if kind == "fixture" or (outer.kind == "module" and name.startswith("pytest_")):
        _note_fixture(walker, node, key)


def _body(
    walker: Walker, node: Function, parameters: Parameters, kind: FunctionKind, scope: Scope
) -> tuple[list[Chain], list[Chain]]:
    """What it returns, and what it yields."""
    outside = walker.scope, walker.timing, walker.receiver, walker.returned, walker.yielded
    if walker.scope.kind == "class":
        has_receiver = parameters and parameters[0][1] in _POSITIONAL and kind != "staticmethod"
        walker.receiver = (parameters[0][0].arg, walker.scope) if has_receiver else None
    walker.timing = "typing" if walker.timing == "typing" else "deferred"
    walker.scope, walker.returned, walker.yielded = scope, [], []
    walker.run(node.body)
    results = walker.returned, walker.yielded
    walker.scope, walker.timing, walker.receiver, walker.returned, walker.yielded = outside
    return results


def _parameters(walker: Walker, node: Function, parameters: Parameters, kind: FunctionKind, scope: Scope) -> None:
    takes_fixtures = kind == "fixture" or (node.name.startswith("test") and walker.scope.kind != "function")
    supplied = _parametrized(node) if takes_fixtures and node.decorator_list else ()
    is_receiver = walker.scope.kind == "class" and kind != "staticmethod"
    for parameter, passing, default in parameters:
        allowed = walk_annotation(walker, parameter.annotation) if parameter.annotation else None
        if default:
            walker.walk(default)
        if passing in _VARIADIC:
            scope.bind_parameter(parameter.arg, node.lineno, [LITERAL])
        elif is_receiver:
            receiver = (None, walker.scope.name, _CLS if kind == "classmethod" else _SELF, 0)
            scope.bind_parameter(parameter.arg, node.lineno, [receiver], annotated=True)
        else:
            value = ANYTHING
            if takes_fixtures and not default and parameter.arg not in supplied:
                value = walker.fixture(parameter.arg + chains.HIDDEN * (parameter.arg == node.name))
                walker.refer(value, "fixture", parameter)
            scope.bind_parameter(parameter.arg, node.lineno, [*allowed] if allowed else [value], bool(allowed))
        is_receiver = False


def _note_fixture(walker: Walker, node: Function, key: str) -> None:
    options = {
        keyword.arg: keyword.value
        for decorator in node.decorator_list
        if isinstance(decorator, ast.Call) and last_name(decorator) in walker.fixture_marks
        for keyword in decorator.keywords
    }
    if "name" in options:
        walker.notes[chains.RENAMED_FIXTURE + walker.scope.prefix + text_of(options["name"])] = [key]
    is_autouse = "autouse" in options and getattr(options["autouse"], "value", True)
    if is_autouse or node.name.startswith("pytest_"):
        walker.notes.setdefault(chains.AUTOUSE, []).append(key)


def _kind(walker: Walker, node: Function) -> FunctionKind:
    if not node.decorator_list and node.name not in _IMPLICIT_CLASS_METHODS:
        return "method" if walker.scope.kind == "class" else "function"
    decorators = {last_name(decorator) for decorator in node.decorator_list}
    if decorators & walker.fixture_marks:
        return "fixture"
    if walker.scope.kind != "class":
        return "function"
    if decorators & _ACCESSORS or any(name.lower().endswith("property") for name in decorators):
        return "property"
    if "classmethod" in decorators or node.name in _IMPLICIT_CLASS_METHODS:
        return "classmethod"
    return "staticmethod" if "staticmethod" in decorators else "method"


def _parametrized(node: Function) -> set[str]:
    """The parameters that `pytest.mark.parametrize` fills, which are therefore not fixtures."""
    names: set[str] = set()
    for decorator in node.decorator_list:
        is_direct = isinstance(decorator, ast.Call) and all(option.arg != "indirect" for option in decorator.keywords)
        if is_direct and isinstance(decorator, ast.Call) and last_name(decorator) == "parametrize" and decorator.args:
            for part in ast.walk(decorator.args[0]):
                names.update(text_of(part).replace(",", " ").split())
    return names


DEFINITIONS: StatementHandlers = {ast.ClassDef: _class, ast.FunctionDef: _function, ast.AsyncFunctionDef: _function}
