"""The constructors that dataclasses, attrs, named tuples and pydantic write from a class's fields."""

import ast
from collections.abc import Iterator

from orchestrator.index.records import Parameter
from orchestrator.languages.python.names.symbols import last_name

_DECORATORS = frozenset({"dataclass", "define", "frozen", "mutable"})
_FIELD_MAKERS = frozenset({"field", "Field", "ib"})
_DEFAULTS = frozenset({"default", "default_factory", "factory"})


def writes_constructor(node: ast.ClassDef) -> bool:
    is_named_tuple = any(last_name(base) == "NamedTuple" for base in node.bases)
    is_decorated = any(last_name(decorator) in _DECORATORS for decorator in node.decorator_list)
    return is_named_tuple or (is_decorated and _option(node.decorator_list, "init") is not False)


def own_fields(node: ast.ClassDef, keyword_only: bool) -> Iterator[Parameter]:
    keyword_only = keyword_only or bool(_option(node.decorator_list, "kw_only"))
    for statement in node.body:
        if not (isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name)):
            continue
        annotation, value = ast.unparse(statement.annotation), statement.value
        maker = [value] if value and last_name(value) in _FIELD_MAKERS else []
        if annotation.endswith("KW_ONLY"):
            keyword_only = True
        elif "ClassVar" not in annotation and _option(maker, "init") is not False:
            own_choice = _option(maker, "kw_only")
            by_keyword = keyword_only if own_choice is None else own_choice
            yield Parameter(statement.target.id, "keyword_only" if by_keyword else "positional", _default(value))


def _default(value: ast.expr | None) -> str | None:
    if isinstance(value, ast.Call) and last_name(value) in _FIELD_MAKERS:
        given = [*value.args[:1], *(keyword.value for keyword in value.keywords if keyword.arg in _DEFAULTS)]
        value = given[0] if given and ast.unparse(given[0]) != "..." else None
    return ast.unparse(value) if value else None


def _option(calls: list[ast.expr], name: str) -> bool | None:
    values = [k.value for call in calls if isinstance(call, ast.Call) for k in call.keywords if k.arg == name]
    return next((bool(value.value) for value in values if isinstance(value, ast.Constant)), None)
