"""How a Python function or class may be called."""

import ast
import re

from orchestrator.impact.interfaces.signatures import Signature
from orchestrator.impact.interfaces.surface import Surface
from orchestrator.index.records import Parameter, Symbol
from orchestrator.languages.python.conventions import CONVENTIONS
from orchestrator.languages.python.fields import own_fields, writes_constructor
from orchestrator.languages.python.file_text import PythonFileText
from orchestrator.languages.python.names.symbols import is_special

_CALLED_BY_NAME = ("__init__", "__new__", "__call__")
_MODEL_BASES = frozenset({"BaseModel", "BaseSettings"})


def function_signature(surface: Surface, symbol: Symbol) -> Signature:
    written = symbol.parameters[CONVENTIONS.has_receiver(symbol) :]
    parameters = tuple(
        p._replace(kind="positional_only") if _is_positional_by_convention(symbol, p) else p for p in written
    )
    text = surface.source(symbol.path).text_of(symbol)
    old_keywords = _decorator_keywords(symbol) | _popped_keywords(symbol, text)
    return Signature(parameters, old_keywords, warns=bool(re.search("[Dd]eprecat|FutureWarning", text)))


def constructor(surface: Surface, holder: Symbol) -> Symbol | None:
    is_model = _is_model(surface, holder)
    for each in surface.lineage(holder):
        if method := surface.own_constructor(each):
            return method
        node = _class_node(surface, each)
        if node and (is_model or writes_constructor(node)):
            return each
    return None


def class_signature(surface: Surface, holder: Symbol) -> Signature | None:
    found = constructor(surface, holder)
    if not found:
        return None if surface.outside_bases(holder) else Signature()
    if found.kind != "class":
        return surface.signature(found)
    is_model = _is_model(surface, holder)
    fields: dict[str, Parameter] = {}
    for each in reversed(surface.lineage(found)):
        node = _class_node(surface, each)
        if node and (is_model or writes_constructor(node)):
            fields |= {field.name: field for field in own_fields(node, keyword_only=is_model)}
    return Signature(tuple(fields.values()))


def deciding_construction(surface: Surface, holder: Symbol) -> list[Symbol]:
    lineage, members = surface.lineage(holder), surface.members(holder)
    nodes = [_class_node(surface, each) for each in lineage]
    if any(not node or node.keywords for node in nodes) or "__new__" in members:
        return []
    if any("(" in base for each in lineage for base in each.bases):  # Such as `NamedTuple("Pair", fields)`.
        return []
    if "__init__" in members:
        return [*lineage, members["__init__"]]
    return [] if set(surface.outside_bases(holder)) - {"NamedTuple"} else lineage


def _is_model(surface: Surface, holder: Symbol) -> bool:
    return not _MODEL_BASES.isdisjoint(surface.outside_bases(holder))


def _class_node(surface: Surface, holder: Symbol) -> ast.ClassDef | None:
    source = surface.source(holder.path)
    node = source.node(holder) if isinstance(source, PythonFileText) else None
    return node if isinstance(node, ast.ClassDef) else None


def _is_positional_by_convention(symbol: Symbol, parameter: Parameter) -> bool:
    """The language calls special methods by position, and `__name` is the older way to say positional-only."""
    is_operator = bool(symbol.parent) and is_special(symbol.short_name) and symbol.short_name not in _CALLED_BY_NAME
    return parameter.kind == "positional" and (is_operator or parameter.name.startswith("__"))


def _decorator_keywords(symbol: Symbol) -> frozenset[str]:
    """The names given to a decorator such as `@renamed_parameter("old", "new")` or `@aliases(old="new")`."""
    calls = (decorator.partition("(") for decorator in symbol.decorators)
    arguments = " ".join(inside for name, _, inside in calls if re.search("deprecat|renam|alias", name, re.IGNORECASE))
    return frozenset(re.findall(r"""\b\w+(?=["'=])""", arguments))


def _popped_keywords(symbol: Symbol, text: str) -> frozenset[str]:
    rests = [parameter.name for parameter in symbol.parameters if parameter.kind == "var_keyword"]
    return frozenset(re.findall(rf"""\b{rests[0]}(?:\.pop\(|\.get\(|\[)["'](\w+)["']""", text) if rests else ())
