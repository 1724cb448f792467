"""Tells the code under test from what tests it: test files, their helpers and data, and the runner's settings."""

import re
from collections.abc import Collection, Iterable
from enum import Enum, auto
from pathlib import PurePosixPath

from orchestrator.impact.file_kinds import is_program
from orchestrator.index.languages import is_source, is_test
from orchestrator.testing.language import Testing, all_testing, testing_of
from orchestrator.text import decode_text


class Role(Enum):
    CODE = auto()
    TEST = auto()
    SUPPORT = auto()
    """A helper, fixture, snapshot or data file of the tests."""
    SETTINGS = auto()
    """What the runner obeys without being asked to by a test."""


# Of the languages that the index does not read.
_OTHER_TESTS = re.compile(r"(.*/)?src/test/.*\.kt|.*_(spec|test)\.rb")
_FOLDER_OF_TESTS = re.compile(r"(?:.*?/)??(?:tests?|testing|specs?|e2e|\w+_tests)/", re.IGNORECASE)
_SUPPORT = re.compile(
    r"(.*/)?(tests|test[-_]?(data|utils|helpers))/.*|fixtures/.*"
    r"|(.*/)?(test[-_]?(utils?|helpers?)\.\w+|.*\.(snap|golden))",
    re.IGNORECASE,
)
_NOTES = re.compile(r"(.*/)?(change(s|log)|news|history|authors|contributors|licen[cs]e)(\.(md|rst|txt))?", re.I)
_DOCUMENTS = (".md", ".rst", ".adoc")


class Roles:
    def __init__(self, paths: Iterable[str], named_by_runner: Collection[str] = ()) -> None:
        """`paths` are all of the repository's. `named_by_runner` are scripts and setup files that the runner starts."""
        self._named_by_runner = named_by_runner
        self.test_files = [path for path in paths if is_test(path) or _OTHER_TESTS.fullmatch(path)]
        # A folder called `test` that holds no test is part of the product.
        apart = (path for path in self.test_files if testing_of(path).has_test_folders)
        self._folders = tuple({found[0] for found in map(_FOLDER_OF_TESTS.match, apart) if found})

    def of_change(self, path: str, old: bytes, new: bytes) -> Role:
        """Some files hold settings beside other things, so the contents matter. A file that is absent is empty."""
        texts = decode_text(old), decode_text(new)
        if path in self._named_by_runner or any(_changes_settings(it, path, *texts) for it in all_testing()):
            return Role.SETTINGS
        if path in self.test_files and any(map(testing_of(path).test_definition.search, texts)):
            return Role.TEST
        return Role.SUPPORT if self._is_support(path) else Role.CODE

    def is_code(self, path: str) -> bool:
        return not (is_test(path) or self._is_support(path))

    def _is_support(self, path: str) -> bool:
        patterns = [_SUPPORT, *(testing.support_files for testing in all_testing())]
        return path.startswith(self._folders) or any(pattern.fullmatch(path) for pattern in patterns)


def holds_runner_settings(path: str) -> bool:
    return any(testing.configuration_files.fullmatch(path) for testing in all_testing())


def setup_files(path: str, content: bytes) -> list[str]:
    """The files that a configuration has run before the tests, such as plugins."""
    names = (name for testing in all_testing() for name in testing.setup_files(decode_text(content)))
    return [str(PurePosixPath(path).parent / name) for name in names]


def could_serve_tests(path: str, content: bytes) -> bool:
    """Data, a table of constants or a helper that asserts. Other code is the product's, even if only tests use it."""
    if not is_program(path):
        return not is_note(path)
    return is_source(path) and testing_of(path).could_serve_tests(decode_text(content))


def is_note(path: str) -> bool:
    """A change log, a licence or the like, which no test is taken to read."""
    return bool(_NOTES.fullmatch(path))


def is_document(path: str) -> bool:
    return path.endswith(_DOCUMENTS) or is_note(path)


def _changes_settings(testing: Testing, path: str, old: str, new: str) -> bool:
    if testing.runner_files.fullmatch(path) or (testing.replaces_runner(path) and not old):
        return True
    try:
        before, after = (testing.runner_settings(path, text) if text else None for text in (old, new))
        return (before or None) != (after or None)
    except (ValueError, AttributeError, RecursionError):
        return True
