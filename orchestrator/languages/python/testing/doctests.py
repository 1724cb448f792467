"""Takes the docstrings that hold doctests apart from the code around them."""

import ast
from collections.abc import Iterator

from orchestrator.languages.python.syntax import decode_source, parse
from orchestrator.testing.diff.inline import has_same_examples


def with_doctests_from(code: bytes, tests: bytes) -> bytes:
    if has_same_examples(code, tests):
        return code
    lines, other_lines = code.splitlines(keepends=True), tests.splitlines(keepends=True)
    others = dict(_docstrings(_parsed(tests)[0]))
    for name, place in reversed(list(_docstrings(_parsed(code)[0]))):
        if name in others:
            lines[place] = other_lines[others[name]]
    mixed = b"".join(lines)
    return code if _parsed(mixed)[1] else mixed


def _parsed(content: bytes) -> tuple[ast.Module, object]:
    """With what is wrong, if anything."""
    return parse(decode_source(content).text)


def _docstrings(
    node: ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef, name: str = ""
) -> Iterator[tuple[str, slice]]:
    """The lines of each, by the dotted name of what it describes, from the top of the file down."""
    if ast.get_docstring(node) is not None:
        yield name, slice(node.body[0].lineno - 1, node.body[0].end_lineno)
    for child in node.body:
        if isinstance(child, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _docstrings(child, f"{name}.{child.name}")
