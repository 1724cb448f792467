"""Strings that name a member or a parameter, and that Python or a well-known library looks up."""

import ast
import re
from collections.abc import Iterator

from orchestrator.languages.python.names.symbols import last_name, text_of
from orchestrator.languages.python.refactorings.file import PythonFile
from orchestrator.languages.python.refactorings.syntax_tree import Definition, Function

_LISTS_OF_MEMBERS = frozenset({"__slots__", "__match_args__"})
_NAMING_FIELDS = frozenset({"field_validator", "validator", "field_serializer", "validates"})


def naming_member(file: PythonFile, holder: ast.ClassDef, name: str) -> Iterator[int]:
    """The offsets in a class's `__slots__` and `__match_args__`, and in the decorators of its validators."""
    for statement in holder.body:
        if isinstance(statement, Function):
            for decorator in statement.decorator_list:
                if isinstance(decorator, ast.Call) and last_name(decorator) in _NAMING_FIELDS:
                    yield from (offset for each in decorator.args for offset in words_in(file, each, name))
        elif isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
            if last_name(target) in _LISTS_OF_MEMBERS:
                listed = statement.value.keys if isinstance(statement.value, ast.Dict) else [statement.value]
                yield from (offset for each in listed if each for offset in words_in(file, each, name))


def naming_parameter(file: PythonFile, function: ast.AST, name: str) -> Iterator[int]:
    """The offsets in the `parametrize` marks of a test, and of its class."""
    for marked in (function, file.parents.get(function)):
        for mark in marked.decorator_list if isinstance(marked, Definition) else ():
            if isinstance(mark, ast.Call) and last_name(mark) == "parametrize":
                options = [each.value for each in mark.keywords if each.arg in ("argnames", "indirect")]
                yield from (offset for each in [*mark.args[:1], *options] for offset in words_in(file, each, name))


def words_in(file: PythonFile, node: ast.AST, name: str) -> Iterator[int]:
    """Where the strings of an expression have the name as a word."""
    word = re.compile(rf"(?<![\w.]){re.escape(name)}(?![\w.])")
    for string in ast.walk(node):
        if isinstance(string, ast.Constant) and word.search(text_of(string)):
            yield from (found.start() for found in word.finditer(file.text, *file.span(string)))
