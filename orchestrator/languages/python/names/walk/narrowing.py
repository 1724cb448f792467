"""What an `isinstance` test says about a local variable."""

import ast
from collections.abc import Iterable

from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.scopes import Chain, extend
from orchestrator.languages.python.names.symbols import last_name
from orchestrator.languages.python.names.walk.walker import Walker

# These say less than the variable's own annotation, which also names the elements.
_VAGUE = frozenset(
    {"object", "type", "list", "tuple", "set", "dict", "Mapping", "MutableMapping", "Sequence", "Iterable", "Callable"}
)


def narrowed_by(walker: Walker, test: ast.expr, holds: bool = True) -> dict[str, Chain]:
    """The values of local variables wherever `test` is known to hold, or known not to."""
    if type(test) is ast.Call:
        return _instance_check(walker, test) if holds and last_name(test) == "isinstance" else {}
    if type(test) is ast.UnaryOp and type(test.op) is ast.Not:
        return narrowed_by(walker, test.operand, not holds)
    found: dict[str, Chain] = {}
    if type(test) is ast.BoolOp and (type(test.op) is ast.And) == holds:
        for part in test.values:
            found |= narrowed_by(walker, part, holds)
    return found


def assigned_in(nodes: Iterable[ast.AST]) -> set[str]:
    names: set[str] = set()
    for node in nodes:
        names.update(each.id for each in ast.walk(node) if type(each) is ast.Name and type(each.ctx) is not ast.Load)
    return names


def _instance_check(walker: Walker, call: ast.Call) -> dict[str, Chain]:
    if len(call.args) != 2 or walker.scope.kind != "function":
        return {}
    subject, classes = call.args
    if type(subject) is not ast.Name or subject.id not in walker.scope.bindings or subject.id in ("self", "cls"):
        return {}
    instances = []
    for node in classes.elts if type(classes) is ast.Tuple else [classes]:
        named = _class_chain(walker, node)
        if not named or last_name(node) in _VAGUE:
            return {}
        instances.append(extend(named, chains.TYPED))
    return {subject.id: walker.either(instances)} if instances else {}


def _class_chain(walker: Walker, node: ast.expr) -> Chain | None:
    """None for a class that is held in a local variable, and so could be any."""
    if type(node) is ast.Attribute:
        holder = _class_chain(walker, node.value)
        return extend(holder, node.attr) if holder else None
    if type(node) is not ast.Name:
        return None
    binding = walker.scope.bindings.get(node.id)
    return None if binding and not binding.imports else (walker.scope, node.id, "", node.lineno)
