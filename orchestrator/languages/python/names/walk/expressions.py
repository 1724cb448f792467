"""Walks expressions: notes each reference, and says what an expression stands for."""

import ast
import re
from ast import Attribute, Constant, Name
from itertools import pairwise
from operator import attrgetter

from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.chains import DOTTED_NAME, MAX_DOTTED_NAME
from orchestrator.languages.python.names.scopes import (
    ANYTHING,
    LITERAL,
    NOTHING,
    Chain,
    Scope,
    as_written,
    extend,
    fixed,
)
from orchestrator.languages.python.names.symbols import last_name, parameters_of, text_of
from orchestrator.languages.python.names.walk.narrowing import narrowed_by
from orchestrator.languages.python.names.walk.walker import ExpressionHandlers, Walker

# A dotted name, alone or as the right side of an entry point.
_NAME_IN_STRING = re.compile(rf"({DOTTED_NAME.pattern})|[\w.-]++ *= *(?=[\w.]++:)({DOTTED_NAME.pattern})(?: *\[.*\])?")
_CALLED = f" {chains.CALL}"
_OBJECTS = (Name, Attribute, ast.Call)
_value_of = attrgetter("value")


def _name(walker: Walker, node: Name) -> Chain:
    scope, name, line = walker.scope, node.id, node.lineno
    binding = scope.bindings.get(name)
    if binding and binding.kind == "local" and not binding.imports:
        return scope.narrowed[name] if scope.narrowed and name in scope.narrowed else (scope, name, "", line)
    chain = (scope.reader_of(name) if scope.kind == "class" else scope, name, "", line)
    walker.references.append((chain, "reference", walker.owner, line, node, None))
    return chain


def _constant(walker: Walker, node: Constant) -> Chain:
    value = node.value
    if type(value) is not str:
        return NOTHING if value is None else LITERAL
    if ("." in value or ":" in value) and len(value) < MAX_DOTTED_NAME and (found := _NAME_IN_STRING.fullmatch(value)):
        walker.refer(fixed(chains.DOTTED + (found[1] or found[2])), "dynamic", node)
    return LITERAL


def _call(walker: Walker, node: ast.Call) -> Chain:
    callee = node.func
    scope, root, steps, line = walker.walk_as(callee, "call", node)
    name = callee.attr if type(callee) is Attribute else callee.id if type(callee) is Name else ""
    if name not in walker.known_calls:
        if arguments := node.args:
            walker.walk_all(arguments)
        if keywords := node.keywords:
            walker.walk_all(map(_value_of, keywords))
    elif known := walker.known_calls[name](walker, node):
        return known
    return (scope, root, steps + _CALLED, line)


def _subscript(walker: Walker, node: ast.Subscript) -> Chain:
    container = walker.walk(node.value)
    walker.walk(node.slice)
    if as_written(container) == "sys modules" and _is_module_name(name := text_of(node.slice)):
        return fixed(chains.MODULE + name)
    return container if type(node.slice) is ast.Slice else extend(container, chains.SUBSCRIPT)


def _children(walker: Walker, node: ast.expr) -> Chain:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            walker.walk(child)
    return ANYTHING


def _unary(walker: Walker, node: ast.UnaryOp) -> Chain:
    walker.walk(node.operand)
    return ANYTHING


def _dict(walker: Walker, node: ast.Dict) -> Chain:
    walker.walk_all(filter(None, node.keys))
    if _are_few_objects(walker, node.values) and None not in node.keys:
        return extend(walker.either([*map(walker.walk, node.values)]), chains.MAP)
    walker.walk_all(node.values)
    return LITERAL


def _compare(walker: Walker, node: ast.Compare) -> Chain:
    walker.walk_all((node.left, *node.comparators))
    return LITERAL


def _formatted(walker: Walker, node: ast.JoinedStr) -> Chain:
    for part in node.values:
        if type(part) is not Constant:
            _children(walker, part)
    return LITERAL


def _collection(walker: Walker, node: ast.List | ast.Tuple | ast.Set) -> Chain:
    items = node.elts
    if type(node) is ast.List and len(items) > 1 and type(items[1]) is Constant:
        _command_line(walker, node)
    if _are_few_objects(walker, items):
        return extend(walker.either([*map(walker.walk, items)]), chains.COLLECT)
    walker.walk_all(items)
    return LITERAL


def _are_few_objects(walker: Walker, items: list[ast.expr]) -> bool:
    return 0 < len(items) <= walker.max_alternatives and type(items[0]) in _OBJECTS


def _command_line(walker: Walker, node: ast.List) -> None:
    program, script = node.elts[0], text_of(node.elts[1])
    if script.endswith(".py") and (last_name(program) == "executable" or text_of(program).startswith("python")):
        module = script.removeprefix("./").removesuffix(".py").replace("/", ".")
        if _is_module_name(module):  # No token spells the module's name, so the whole list stands for it.
            walker.refer(extend(fixed(chains.MODULE + module), chains.AS_SCRIPT), "dynamic", node)
    for flag, name in pairwise(node.elts[:4]):
        if type(flag) is Constant and flag.value == "-m" and _is_module_name(text_of(name)):
            walker.refer(extend(fixed(chains.MODULE + text_of(name)), chains.AS_SCRIPT), "dynamic", name)


def _operation(walker: Walker, node: ast.BinOp) -> Chain:
    # A loop, because a long sum nests deeper than the stack allows.
    left: ast.expr = node
    while type(left) is ast.BinOp:
        walker.walk(left.right)
        left = left.left
    return LITERAL if walker.walk(left) is LITERAL else ANYTHING


def _choice(walker: Walker, node: ast.IfExp) -> Chain:
    walker.walk(node.test)
    body = _walk_knowing(walker, node.body, narrowed_by(walker, node.test))
    return walker.either([body, _walk_knowing(walker, node.orelse, narrowed_by(walker, node.test, holds=False))])


def _walk_knowing(walker: Walker, node: ast.expr, narrowed: dict[str, Chain]) -> Chain:
    before = walker.scope.narrow(narrowed)
    value = walker.walk(node)
    walker.scope.widen(before, narrowed)
    return value


def _boolean(walker: Walker, node: ast.BoolOp) -> Chain:
    is_or = type(node.op) is ast.Or
    values: list[Chain] = []
    narrowed: dict[str, Chain] = {}
    for part in node.values:
        values.append(_walk_knowing(walker, part, narrowed) if narrowed else walker.walk(part))
        narrowed = narrowed | narrowed_by(walker, part, holds=not is_or)
    return walker.either(values if is_or else values[-1:])


def _await(walker: Walker, node: ast.Await) -> Chain:
    walker.awaited.add(node.value)
    return walker.walk(node.value)


def _yield(walker: Walker, node: ast.Yield | ast.YieldFrom) -> Chain:
    value = walker.walk(node.value) if node.value else NOTHING
    walker.yielded.append(value if type(node) is ast.Yield else extend(value, chains.ELEMENT))
    return ANYTHING


def _walrus(walker: Walker, node: ast.NamedExpr) -> Chain:
    value = walker.walk(node.value)
    scope = walker.scope
    while scope.parent and scope.is_comprehension:
        scope = scope.parent
    with walker.inside(scope, walker.owner):
        walker.bind(node.target.id, node.target, node.lineno).assign(value)
    return value


def _anonymous_scope(walker: Walker, node: ast.expr) -> Scope:
    scope = Scope("function", walker.scope.prefix + walker.temporary_name(), walker.scope)
    scope.is_comprehension = type(node) is not ast.Lambda
    return scope


def _lambda(walker: Walker, node: ast.Lambda) -> Chain:
    scope = _anonymous_scope(walker, node)
    for parameter, _, default in parameters_of(node.args):
        scope.bind(parameter.arg, node.lineno).assign(ANYTHING)
        if default:
            walker.walk(default)
    walker.opened(scope, node)
    with walker.inside(scope, walker.owner):
        walker.walk(node.body)
    return ANYTHING


def _comprehension(walker: Walker, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Chain:
    outermost = walker.walk(node.generators[0].iter)
    scope = _anonymous_scope(walker, node)
    walker.opened(scope, node)
    with walker.inside(scope, walker.owner):
        for index, loop in enumerate(node.generators):
            walker.store(loop.target, extend(walker.walk(loop.iter) if index else outermost, chains.ELEMENT))
            for condition in loop.ifs:
                walker.walk(condition)
                walker.scope.narrow(narrowed_by(walker, condition))
        if not isinstance(node, ast.DictComp):
            return extend(walker.walk(node.elt), chains.COLLECT)
        walker.walk(node.key)
        return extend(walker.walk(node.value), chains.MAP)


def _is_module_name(text: str) -> bool:
    return text.replace(".", "_").isidentifier() and text[0] != "."


EXPRESSIONS: ExpressionHandlers = {
    **dict.fromkeys(ast.expr.__subclasses__(), _children),
    Name: _name,
    Attribute: Walker.walk_as,
    Constant: _constant,
    ast.Call: _call,
    ast.Subscript: _subscript,
    ast.BinOp: _operation,
    ast.UnaryOp: _unary,
    ast.IfExp: _choice,
    ast.BoolOp: _boolean,
    ast.Await: _await,
    ast.NamedExpr: _walrus,
    ast.Dict: _dict,
    ast.Compare: _compare,
    ast.JoinedStr: _formatted,
    ast.Lambda: _lambda,
    **dict.fromkeys((ast.Yield, ast.YieldFrom), _yield),
    **dict.fromkeys((ast.List, ast.Tuple, ast.Set), _collection),
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp), _comprehension),
}
