"""Tests that live inside the code's own files: doctests, Rust's test modules and Vitest's in-source tests."""

import ast
import re
from collections.abc import Iterator

from orchestrator.languages.python.syntax import decode_source, parse
from orchestrator.testing.diff.roles import is_document

_EXAMPLE = re.compile(rb"^[ \t]*>>> .*(?:\n[ \t]*\S.*)*", re.MULTILINE)
# By convention such a block ends its file.
_OPENS_TESTS = re.compile(rb"^(#\[cfg\(test\)\]\s*(pub )?mod \w+ \{|if \(import\.meta\.vitest\))", re.MULTILINE)


def with_tests_from(path: str, code: bytes, tests: bytes) -> bytes:
    """Given two versions of a file, the code of the first with the tests of the second."""
    if path.endswith(".py") or is_document(path):
        if _EXAMPLE.findall(code) == _EXAMPLE.findall(tests):
            return code
        return _with_docstrings_from(code, tests) if path.endswith(".py") else tests
    return code[: _start_of_tests(code)] + tests[_start_of_tests(tests) :]


def _start_of_tests(content: bytes) -> int:
    found = _OPENS_TESTS.search(content)
    return found.start() if found else len(content)


def _with_docstrings_from(code: bytes, tests: bytes) -> bytes:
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
