"""Rewrites syntax that is newer than the running Python, so that every name stays at its line and byte."""

import re

import tree_sitter_python
from tree_sitter import Language, Node, Parser

_LAZY_IMPORT = re.compile(rb"^([ \t]*)lazy(?= +(?:import|from) )", re.MULTILINE)
_NEWLINE = ord("\n")


def rewrite_newer_syntax(text: str) -> str:
    """Covers type parameters, `type`, template strings, free-form f-strings, `except A, B` and `lazy import`."""
    source = bytearray(_LAZY_IMPORT.sub(rb"\g<1>0;  ", text.encode(errors="replace")))
    pending = [Parser(Language(tree_sitter_python.language())).parse(bytes(source)).root_node]
    while pending:
        pending += _rewrite(pending.pop(), source)
    return source.decode(errors="replace")


def _rewrite(node: Node, source: bytearray) -> list[Node]:
    """Returns the nodes inside that are still to be looked at."""
    children = node.children
    if node.type in ("string", "concatenated_string"):
        return _rewrite_string(node, source)
    if parameters := node.child_by_field_name("type_parameters"):
        _blank_outside_brackets(parameters, source)
        children = [child for child in children if child != parameters]
    elif node.type == "type_alias_statement" and (name := node.child_by_field_name("left")):
        source[node.start_byte : node.start_byte + 4] = b"0;  "
        if (bracket := source.find(b"[", name.start_byte, name.end_byte)) >= 0:
            _blank_outside_brackets(name, source, bracket)
    elif node.type == "except_clause":
        for comma in (child for child in children if child.type == ","):
            source[comma.start_byte] = ord("|")
    return children


def _rewrite_string(node: Node, source: bytearray) -> list[Node]:
    """Turns a string with interpolations into a list of their expressions."""
    expressions = _interpolated(node)
    if not expressions or node.has_error:
        for start in (child for child in node.children if child.type == "string_start"):
            span = slice(start.start_byte, start.end_byte)
            source[span] = source[span].lower().replace(b"t", b"f")
        return [child for child in node.children if child.type == "string"]
    kept = [(part, source[part.start_byte : part.end_byte]) for part in expressions]
    _blank(source, node.start_byte, node.end_byte)
    for part, text in kept:
        source[part.start_byte : part.end_byte] = text
        source[source.find(b" ", part.end_byte)] = ord(",")
    source[node.start_byte], source[node.end_byte - 1] = b"[]"
    return expressions


def _interpolated(node: Node) -> list[Node]:
    expression = node.child_by_field_name("expression")
    nested = [found for child in node.children if child != expression for found in _interpolated(child)]
    return [expression, *nested] if expression else nested


def _blank_outside_brackets(node: Node, source: bytearray, start: int | None = None) -> None:
    """With the brackets gone, each line break needs a backslash."""
    start = node.start_byte if start is None else start
    _blank(source, start, node.end_byte)
    source[start : node.end_byte] = source[start : node.end_byte].replace(b" \n", b"\\\n")


def _blank(source: bytearray, start: int, end: int) -> None:
    source[start:end] = bytes(byte if byte == _NEWLINE else 32 for byte in source[start:end])
