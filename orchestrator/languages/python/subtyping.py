"""Whether a new return type is compatible with the old one, however each is spelled."""

import ast
import builtins
import collections.abc
from typing import NamedTuple

from orchestrator.impact.interfaces.compatibility import Lineage

_ANYTHING = frozenset({"Any", "object"})
_OLD_SPELLINGS = {name.title(): name for name in ("list", "dict", "set", "tuple", "type")} | {
    "FrozenSet": "frozenset",
    "Text": "str",
    "DefaultDict": "defaultdict",
    "Deque": "deque",
    "ContextManager": "AbstractContextManager",
    "AsyncContextManager": "AbstractAsyncContextManager",
    "NoReturn": "Never",
}
_PROMOTIONS = {("int", "float"), ("bool", "float")}


class _Type(NamedTuple):
    lineage: tuple[str, ...]
    arguments: tuple[list["_Type"], ...] = ()


def return_type_holds(old: str, new: str, old_lineage: Lineage, new_lineage: Lineage) -> bool:
    """True for the same or a narrower type, and for a value where there was None."""
    try:
        promised = _union(ast.parse(f"({old})", mode="eval").body, old_lineage)
        given = _union(ast.parse(f"({new})", mode="eval").body, new_lineage)
    except (SyntaxError, ValueError, RecursionError):
        return "".join(old.split()) == "".join(new.split())
    return promised == [_Type(("None",))] or _all_fit(given, promised)


def standard_class(name: str) -> type | None:
    found = getattr(builtins, name, None) or getattr(collections.abc, name, None)
    return found if isinstance(found, type) else None


def is_kind_of(name: str, ancestor: str) -> bool:
    child, parent = standard_class(name), standard_class(ancestor)
    return name == ancestor or bool(child and parent and issubclass(child, parent))


def _union(node: ast.expr, lineage: Lineage) -> list[_Type]:
    match node:
        case ast.Constant(value=str(text)):
            return _union(ast.parse(text.strip(), mode="eval").body, lineage)
        case ast.BinOp(left=left, right=right):
            return _union(left, lineage) + _union(right, lineage)
        case ast.List(elts=items):
            return [_Type(("[]",), tuple(_union(item, lineage) for item in items))]
        case ast.Subscript(value=head, slice=inside):
            return _subscripted(head, inside.elts if isinstance(inside, ast.Tuple) else [inside], lineage)
        case ast.Name() | ast.Attribute():
            return [_Type(tuple(_OLD_SPELLINGS.get(name, name) for name in lineage(ast.unparse(node))))]
    return [_Type((ast.unparse(node),))]


def _subscripted(head: ast.expr, arguments: list[ast.expr], lineage: Lineage) -> list[_Type]:
    names = _union(head, lineage)[0].lineage
    if names[0] == "Literal":
        return [_literal(argument) for argument in arguments]
    if names[0] in ("Annotated", "ClassVar", "Final"):
        return _union(arguments[0], lineage)
    parts = tuple(_union(argument, lineage) for argument in arguments)
    if names[0] in ("Union", "Optional"):
        return [member for part in parts for member in part] + [_Type(("None",))] * (names[0] == "Optional")
    if names[0] == "type" and parts:  # `type[A | B]` is `type[A] | type[B]`.
        return [_Type(names, ([member],)) for member in parts[0]]
    return [_Type(names, parts)]


def _literal(node: ast.expr) -> _Type:
    kind = type(node.value).__name__ if isinstance(node, ast.Constant) else ast.unparse(node).partition(".")[0]
    return _Type((ast.unparse(node), kind))


def _all_fit(given: list[_Type], promised: list[_Type]) -> bool:
    return all(any(_fits(member, option) for option in promised) for member in given)


def _fits(given: _Type, promised: _Type) -> bool:
    wanted = promised.lineage[0]
    if wanted in _ANYTHING or given.lineage[0] in ("Any", "Never"):
        return True
    if not any(is_kind_of(name, wanted) or (name, wanted) in _PROMOTIONS for name in given.lineage):
        return False
    if given.lineage[0] == wanted == "tuple" and given.arguments and promised.arguments:
        if promised.arguments[-1] == [_Type(("...",))]:
            return all(part == [_Type(("...",))] or _all_fit(part, promised.arguments[0]) for part in given.arguments)
        if len(given.arguments) != len(promised.arguments):
            return False
    return all(
        _all_fit(part, wanted_part) for part, wanted_part in zip(given.arguments, promised.arguments, strict=False)
    )
