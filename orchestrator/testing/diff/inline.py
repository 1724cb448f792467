"""Tests that live inside other files: in the code's own, or as examples in a document."""

import re

from orchestrator.testing.diff.roles import is_document
from orchestrator.testing.language import testing_of

_EXAMPLE = re.compile(rb"^[ \t]*>>> .*(?:\n[ \t]*\S.*)*", re.MULTILINE)


def with_tests_from(path: str, code: bytes, tests: bytes) -> bytes:
    """Given two versions of a file, the code of the first with the tests of the second."""
    if is_document(path):
        return code if has_same_examples(code, tests) else tests
    return testing_of(path).with_tests_from(code, tests)


def has_same_examples(first: bytes, second: bytes) -> bool:
    """An example is a line after the prompt `>>>`, with its output."""
    return _EXAMPLE.findall(first) == _EXAMPLE.findall(second)
