"""Calls that say more than "the result of this function": they take names as strings, or pass a value on.

They are known by their last name alone. Each handler walks the arguments, and returns the call's value if it knows it.
"""

import ast
import re

from orchestrator.languages.python.names import chains
from orchestrator.languages.python.names.chains import DOTTED_NAME
from orchestrator.languages.python.names.scopes import ANYTHING, Chain, as_written, extend, fixed
from orchestrator.languages.python.names.symbols import last_name, text_of
from orchestrator.languages.python.names.walk.walker import CallHandlers, Walker

_MODULE_NAME = re.compile(r"\.*+(?:\w++\.?)*+")
_COPYING_MODULES = frozenset({"copy", "dataclasses", "attr", "attrs"})
_LOGGER = extend(extend(fixed(f"{chains.MODULE}logging"), "Logger"), chains.TYPED)


def _arguments(walker: Walker, call: ast.Call) -> list[Chain]:
    for keyword in call.keywords:
        walker.walk(keyword.value)
    return [walker.walk(argument) for argument in call.args]


def _attribute_by_name(walker: Walker, call: ast.Call) -> Chain | None:
    arguments = _arguments(walker, call)
    if len(arguments) < 2:
        return None
    receiver, name, is_read = arguments[0], call.args[1], last_name(call) == "getattr"
    if text_of(name).isidentifier():
        walker.refer(chain := extend(receiver, text_of(name)), "string", name)
        return chain if is_read else None
    if is_read and as_written(receiver) in ("self", "cls") and (holder := walker.scope.enclosing("class")):
        walker.notes.setdefault(chains.COMPUTED + holder.name, []).append(_fixed_start(name))
    return None


def _import(walker: Walker, call: ast.Call) -> Chain | None:
    if not (arguments := [*call.args, *(keyword.value for keyword in call.keywords)]):
        return None
    first, *others = arguments
    for argument in others:
        walker.walk(argument)
    name, package = text_of(first), text_of(others[0]) if others else ""
    if name and last_name(call) == "__import__" and _MODULE_NAME.fullmatch(name):
        for listed in (element for other in others for element in getattr(other, "elts", ())):
            if text_of(listed).isidentifier():
                walker.refer(extend(fixed(chains.MODULE + name), text_of(listed)), "dynamic", listed)
    if name and _MODULE_NAME.fullmatch(name):
        module = fixed(chains.MODULE + (package + name if name[0] == "." and _MODULE_NAME.fullmatch(package) else name))
        walker.refer(module, "dynamic", first)
        return module
    walker.walk(first)
    below, is_whole = _below_own_package(first)
    if is_whole and _MODULE_NAME.fullmatch(below) and not below.endswith("."):
        walker.refer(module := fixed(chains.MODULE + below), "dynamic", first)
        return module
    if (prefix := below or _fixed_start(first)).endswith(".") and _MODULE_NAME.fullmatch(prefix):
        walker.refer(extend(fixed(chains.MODULE + (prefix[:-1] or ".")), chains.SUBMODULES), "dynamic", first)
    return fixed(chains.ANY_MODULE)


def _below_own_package(node: ast.expr) -> tuple[str, bool]:
    """`.plugins.` of `f"{__package__}.plugins.{name}"`, and whether nothing follows it."""
    parts: list[ast.expr] = []
    while type(node) is ast.BinOp:
        parts.insert(0, node.right)
        node = node.left
    first, *rest = (node.values or [node] if type(node) is ast.JoinedStr else [node]) + parts
    start = first.value if type(first) is ast.FormattedValue else first
    if last_name(start) in ("__package__", "__name__") and rest and text_of(rest[0]).startswith("."):
        return text_of(rest[0]), len(rest) == 1
    return "", False


def _patch(walker: Walker, call: ast.Call) -> None:
    """`patch(f"{MODULE}.name")` may mean any module's `name`."""
    _arguments(walker, call)
    if call.args and isinstance(where := call.args[0], ast.JoinedStr | ast.BinOp):
        end = text_of(where.right if isinstance(where, ast.BinOp) else (where.values or [where])[-1])
        if "." in end and (name := end.rpartition(".")[2]).isidentifier():
            walker.refer(extend(fixed(chains.ANY_MODULE), name), "string", where)


def _patch_several(walker: Walker, call: ast.Call) -> None:
    """`patch.multiple(module, name=...)`"""
    arguments = _arguments(walker, call)
    if arguments and type(call.func) is ast.Attribute and last_name(call.func.value) == "patch":
        name = text_of(call.args[0])
        patched = fixed(chains.MODULE + name) if DOTTED_NAME.fullmatch(name) else arguments[0]
        for keyword in call.keywords:
            if keyword.arg:
                walker.refer(extend(patched, keyword.arg), "string", keyword)


def _member_by_name(walker: Walker, call: ast.Call) -> None:
    _arguments(walker, call)
    for name in call.args[: 1 if last_name(call) == "methodcaller" else None]:
        if text_of(name).isidentifier():
            walker.refer(extend(ANYTHING, text_of(name)), "string", name)


def _logger(walker: Walker, call: ast.Call) -> Chain:
    """A logger's name looks like a module's, but does not need it."""
    if not call.args or not text_of(call.args[0]):
        _arguments(walker, call)
    else:
        walker.walk_all([*call.args[1:], *(keyword.value for keyword in call.keywords)])
    return _LOGGER


def _fixtures(walker: Walker, call: ast.Call) -> None:
    _arguments(walker, call)
    for argument in call.args:
        if text_of(argument).isidentifier():
            walker.refer(walker.fixture(text_of(argument)), "fixture", argument)


def _django_command(walker: Walker, call: ast.Call) -> None:
    _arguments(walker, call)
    if call.args and text_of(call.args[0]).isidentifier():
        module = fixed(chains.COMMAND + text_of(call.args[0]))
        walker.refer(module, "dynamic", call.args[0])
        walker.refer(extend(module, "Command"), "implicit", call.args[0])
        walker.refer(extend(extend(module, "Command"), "handle"), "implicit", call.args[0])


def _cast(walker: Walker, call: ast.Call) -> Chain | None:
    if len(arguments := _arguments(walker, call)) != 2:
        return None
    return extend(arguments[0], chains.TYPED) if last_name(call.args[0]) else arguments[1]


def _builtin(walker: Walker, call: ast.Call) -> Chain | None:
    arguments = _arguments(walker, call)
    if not isinstance(call.func, ast.Name):
        return None
    if call.func.id == "super":
        holder = walker.scope.enclosing("class")
        return extend(arguments[0] if arguments else fixed(holder.name), chains.SUPER) if holder else None
    if call.func.id == "type":
        return extend(arguments[0], chains.TYPE_OF) if len(arguments) == 1 else None
    if not arguments:
        return None
    element = extend(arguments[-1 if call.func.id == "filter" else 0], chains.ELEMENT)
    if call.func.id == "next":
        return element if len(arguments) == 1 else walker.either([element, arguments[1]])
    return extend(extend(element, chains.PAIR) if call.func.id == "enumerate" else element, chains.COLLECT)


def _copy(walker: Walker, call: ast.Call) -> Chain | None:
    """`copy.copy(x)` and `dataclasses.replace(x, ...)` give another x; `text.replace(x, y)` does not."""
    arguments = _arguments(walker, call)
    is_function = type(call.func) is ast.Name or last_name(getattr(call.func, "value", call)) in _COPYING_MODULES
    return extend(arguments[0], chains.VALUE) if is_function and len(arguments) == 1 else None


def _fixed_start(node: ast.expr) -> str:
    """How a string that is put together at run time begins."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "format":
        return text_of(node.func.value).partition("{")[0]
    start = node.values[0] if type(node) is ast.JoinedStr and node.values else getattr(node, "left", node)
    return text_of(start).partition("%")[0]


KNOWN_CALLS: CallHandlers = {
    "getLogger": _logger,
    "cast": _cast,
    "call_command": _django_command,
    "patch": _patch,
    "multiple": _patch_several,
    **dict.fromkeys(("methodcaller", "attrgetter"), _member_by_name),
    **dict.fromkeys(("getattr", "hasattr", "setattr", "delattr", "object", "spy"), _attribute_by_name),
    **dict.fromkeys(("import_module", "__import__", "importorskip", "run_module"), _import),
    **dict.fromkeys(("usefixtures", "getfixturevalue"), _fixtures),
    **dict.fromkeys(("super", "type", "list", "tuple", "set", "frozenset", "sorted", "reversed", "iter"), _builtin),
    **dict.fromkeys(("next", "enumerate", "filter"), _builtin),
    **dict.fromkeys(("copy", "deepcopy", "replace", "evolve"), _copy),
}
