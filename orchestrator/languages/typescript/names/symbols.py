"""The record of a definition, from its node."""

from collections.abc import Iterator

from tree_sitter import Node

from orchestrator.index.records import Parameter, Symbol, SymbolKind
from orchestrator.index.resolution.syntax import field, first_part, has_keyword, line_of, parts
from orchestrator.languages.typescript.syntax import Syntax, unwrapped

FUNCTION_VALUES = frozenset({"arrow_function", "function_expression", "generator_function", "function_type"})
_WRAPPERS = frozenset({"export_statement", "ambient_declaration", "lexical_declaration", "variable_declaration"})
_MODIFIERS = {"static": "static", "abstract": "abstract", "readonly": "readonly", "?": "optional", "set": "set"}
_TYPE_DECLARATIONS = {"interface_declaration": "interface", "type_alias_declaration": "type"}
# Like Python's `self`, it comes first among a method's parameters.
_RECEIVER = Parameter("this", "positional_only")


def function_of(node: Node) -> Node | None:
    """The node with the parameters: itself, or the function that it is given as its type or value."""
    if field(node, "parameters", "parameter"):
        return node
    given = (unwrapped(field(node, name)) for name in ("type", "value", "right"))
    return next((each for each in given if each and each.type in FUNCTION_VALUES), None)


def bases_of(node: Node) -> Iterator[Node]:
    """What a class or an interface extends or implements."""
    for part in parts(node):
        if part.type in ("class_heritage", "extends_type_clause"):
            for clause in parts(part):
                for base in parts(clause) if clause.type in ("extends_clause", "implements_clause") else [clause]:
                    if base.type != "type_arguments":
                        yield base


def type_parameters(syntax: Syntax, node: Node) -> dict[str, Node]:
    return {syntax.of(field(each, "name") or each): each for each in parts(field(node, "type_parameters"))}


def is_field(parameter: Node) -> bool:
    return has_keyword(parameter, "accessibility_modifier") or has_keyword(parameter, "readonly")


def describe(syntax: Syntax, node: Node, name: str, line: int, kind: SymbolKind) -> Symbol:
    """Keywords that matter to its users (`private`, `optional`, `interface`...) are listed among the decorators."""
    function = function_of(node) if kind != "class" else None
    is_method = node.type.startswith(("method", "abstract_method"))
    is_accessor = is_method and (has_keyword(node, "get") or has_keyword(node, "set"))
    modifiers = tuple(_modifiers(syntax, node, name))
    parameters = tuple(_parameters(syntax, function)) if function else ()
    value = field(node, "value", "right")
    returns = _type(syntax, field(function, "return_type") if function else field(node, "type"))
    if is_accessor:
        returns = parameters[0].annotation if parameters else returns
        kind, parameters = "property", ()
    elif function and kind == "attribute":
        kind, parameters = "method", (_RECEIVER, *parameters)
    elif function:
        kind = "function"
    elif kind == "attribute" and "readonly" in modifiers:
        kind = "property"
    elif kind == "variable" and "type" in modifiers:
        returns, value = _type(syntax, value), None
    outer = node
    while outer.parent and outer.parent.type in _WRAPPERS:
        outer = outer.parent
    return Symbol(
        path="",
        name=name,
        kind=kind,
        line=line,
        start_line=min(line, line_of(node if line_of(node) > line_of(node.parent or node) else outer)),
        end_line=node.end_point[0] + 1,
        parameters=parameters,
        returns=returns,
        is_async=bool(function and has_keyword(function, "async")),
        decorators=modifiers,
        bases=tuple(_base_name(syntax, base) for base in bases_of(node)),
        summary=_summary(syntax, outer),
        value=syntax.excerpt(value) if value and not function and kind != "class" else None,
    )


def _base_name(syntax: Syntax, base: Node) -> str:
    return syntax.excerpt((field(base, "name") or base) if base.type == "generic_type" else base)


def _modifiers(syntax: Syntax, node: Node, name: str) -> Iterator[str]:
    if node.type in _TYPE_DECLARATIONS:
        yield _TYPE_DECLARATIONS[node.type]
    if ".#" in name:
        yield "private"
    for child in node.children:
        if child.type in ("decorator", "accessibility_modifier"):
            yield syntax.excerpt(child).removeprefix("@")
        elif child.type in _MODIFIERS:
            yield _MODIFIERS[child.type]


def _parameters(syntax: Syntax, function: Node) -> Iterator[Parameter]:
    """All are positional only: a caller never spells their names."""
    lone = field(function, "parameter")
    for position, node in enumerate([lone] if lone else parts(field(function, "parameters")), 1):
        pattern, default = field(node, "pattern", "left") or node, field(node, "value", "right")
        annotation = _type(syntax, field(node, "type"))
        if pattern.type == "rest_pattern":
            yield Parameter(syntax.of(pattern).removeprefix("..."), "var_positional", None, annotation)
        elif pattern.type != "this":
            name = syntax.of(pattern) if pattern.type == "identifier" else f"#{position}"
            fallback = "undefined" if node.type == "optional_parameter" else None
            yield Parameter(name, "positional_only", syntax.of(default) if default else fallback, annotation)


def _type(syntax: Syntax, node: Node | None) -> str | None:
    if node and node.type.endswith("annotation"):
        node = first_part(node)
    return syntax.of(node) if node else None


def _summary(syntax: Syntax, node: Node) -> str:
    comment = node.prev_named_sibling
    if not comment or comment.type != "comment" or not (text := syntax.of(comment)).startswith("/**"):
        return ""
    return next(filter(None, (line.strip("/* \t\r") for line in text.split("\n"))), "")[:200]
