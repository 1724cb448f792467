"""What an annotation says about a value."""

import ast

from orchestrator.languages.python.names.chains import COLLECT, MAP, MAX_DOTTED_NAME, TYPE_OF, TYPED
from orchestrator.languages.python.names.scopes import ANYTHING, Chain, extend, fixed
from orchestrator.languages.python.names.symbols import last_name
from orchestrator.languages.python.names.walk.walker import Walker
from orchestrator.languages.python.syntax import parse_strictly

_TRANSPARENT = frozenset({"Optional", "Union", "Final", "ClassVar", "Awaitable", "InitVar", "Mapped"})
_MAPPINGS = frozenset({"dict", "defaultdict", "ordereddict", "mapping", "mutablemapping"})
_COLLECTIONS = frozenset(
    {"list", "set", "frozenset", "tuple", "deque", "sequence", "mutablesequence", "collection", "iterable", "iterator"}
    | {"generator", "asynciterable", "asynciterator", "asyncgenerator", "contextmanager"}
)


def walk_annotation(walker: Walker, node: ast.expr) -> list[Chain]:
    """Notes the references in an annotation, and returns the values that it allows, leaving out None."""
    allowed = walker.allowed_by[node] = _allowed(walker, node)
    return allowed


def walk_type_parameters(walker: Walker, node: ast.stmt) -> None:
    """Their bounds and defaults, from Python 3.12 on."""
    for parameter in getattr(node, "type_params", ()):
        for child in ast.iter_child_nodes(parameter):
            if isinstance(child, ast.expr):
                walk_annotation(walker, child)


def _allowed(walker: Walker, node: ast.expr) -> list[Chain]:
    if isinstance(node, ast.Constant):
        return _quoted(walker, node)
    if isinstance(node, ast.BinOp):
        return _allowed(walker, node.left) + _allowed(walker, node.right)
    if isinstance(node, ast.Tuple | ast.List):
        return [value for element in node.elts for value in _allowed(walker, element)]
    if isinstance(node, ast.Subscript):
        return _generic(walker, node)
    named = walker.walk_as(node, "annotation")
    if last_name(node) == "Self" and (holder := walker.scope.enclosing("class") or walker.scope).kind == "class":
        named = fixed(holder.name)
    return [extend(named, TYPED)]


def _generic(walker: Walker, node: ast.Subscript) -> list[Chain]:
    container, name = _allowed(walker, node.value), last_name(node.value)
    if name == "Literal":
        for value in node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]:
            if not isinstance(value, ast.Constant):  # Such as the member of an enum.
                walker.walk(value)
        return [ANYTHING]
    if name == "Annotated" and isinstance(node.slice, ast.Tuple) and node.slice.elts:
        for metadata in node.slice.elts[1:]:
            walker.walk(metadata)
        return _allowed(walker, node.slice.elts[0])
    if name.lower() in _MAPPINGS and isinstance(node.slice, ast.Tuple) and len(node.slice.elts) == 2:
        _, values = (_allowed(walker, part) for part in node.slice.elts)
        return [extend(value, MAP) for value in values]
    arguments = _allowed(walker, node.slice)
    if name in _TRANSPARENT:
        return arguments
    if name.lower() == "type":
        return [extend(argument, TYPE_OF) for argument in arguments]
    if name.lower() in _COLLECTIONS and arguments:
        return [extend(argument, COLLECT) for argument in arguments]
    return container


def _quoted(walker: Walker, node: ast.Constant) -> list[Chain]:
    inner = _unquoted(node)
    outside = walker.quoted
    walker.quoted = outside or node
    allowed = _allowed(walker, inner) if inner else []
    walker.quoted = outside
    return allowed


def _unquoted(node: ast.Constant) -> ast.expr | None:
    """The expression in a quoted annotation, moved to where it stands in the file."""
    if not isinstance(node.value, str) or len(node.value) > 4 * MAX_DOTTED_NAME:
        return None
    try:
        (statement,) = parse_strictly(f"({node.value})").body
    except (SyntaxError, ValueError):
        return None
    for inner in ast.walk(statement):
        if isinstance(inner, ast.expr):
            # The opening bracket takes the place of the opening quote.
            inner.col_offset += node.col_offset if inner.lineno == 1 else 0
            inner.end_col_offset = (inner.end_col_offset or 0) + (node.col_offset if inner.end_lineno == 1 else 0)
    return ast.increment_lineno(statement.value, node.lineno - 1) if isinstance(statement, ast.Expr) else None
