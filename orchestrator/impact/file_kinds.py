"""Tells code, tests, documents and configuration apart, and which of them an intent is after."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import PurePosixPath

from orchestrator.index import Codebase, SourceFile
from orchestrator.index.conventions import Conventions
from orchestrator.index.languages import (
    all_conventions,
    all_suffixes,
    conventions_of,
    is_source,
    is_test,
    package_folder,
)

_WITHOUT_A_PACK = (".kt", ".rb", ".php", ".c", ".h", ".cc", ".cpp", ".cs", ".swift", ".scala", ".sh", ".pyx")
_ALSO_RANKED = (".hpp", ".sql")
_DOCUMENTS = (".md", ".mdx", ".markdown", ".rst", ".adoc", ".txt")
_CONFIGURATION = (".toml", ".yaml", ".yml", ".ini", ".cfg", ".conf", ".json", "Dockerfile", "Makefile")
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests|__tests__)(?:/|$)|^(?:test|testing|spec)(?:/|$)", re.IGNORECASE)
_SIDE_FOLDER = re.compile(r"^(?:docs?|examples?|benchmarks?)(?:/|$)|(?:^|/)(?:_?vendor|third_party)(?:/|$)")

_ASKS_FOR_TESTS = re.compile(
    r"(?:add|write|extend|improve)(?: (?:a|an|the|some|more|missing|unit|integration|regression))* "
    r"(?:tests|test (?:for|that|of|cases? for|coverage))\b",
    re.IGNORECASE,
)
_ASKS_FOR_DOCUMENTS = re.compile(
    r"(?:add|write|fix|update|improve|extend|correct|explain|mention)(?: \w+| .* in the| the \w+)? "
    r"(?:docs|documentation|guide|tutorial)(?:$|\.| (?:for|of|on|about|to)\b)",
    re.IGNORECASE,
)


def wanted_files(files: Mapping[str, SourceFile], title: str) -> set[str]:
    """The product's code, unless the title asks for tests or documents and the repository has some."""
    in_tests, aside = cache(_TEST_FOLDER.search), cache(_SIDE_FOLDER.search)
    suffixes = all_suffixes() + _WITHOUT_A_PACK + _ALSO_RANKED
    code, tests = set(), set()
    for path, file in files.items():
        if file.language or path.endswith(suffixes):
            folder = path.rpartition("/")[0]
            if file.is_test or in_tests(folder) or _is_in_test_folder(path):
                tests.add(path)
            elif not aside(folder):
                code.add(path)
    if _ASKS_FOR_DOCUMENTS.match(title):
        return {path for path in files if path.endswith(_DOCUMENTS)} or code
    return tests if tests and _ASKS_FOR_TESTS.match(title) else code


def is_configuration(path: str) -> bool:
    return path.endswith(_CONFIGURATION) and not _TEST_FOLDER.search(path)


def is_program(path: str) -> bool:
    """Source code in any well-known language, as opposed to data."""
    return path.endswith(all_suffixes() + _WITHOUT_A_PACK)


def is_package_file(path: str) -> bool:
    """The file that runs when any module of its folder is imported."""
    return package_folder(path) is not None


def is_unread_code(file: SourceFile) -> bool:
    return file.language is None and is_program(file.path)


def belongs_to_tests(codebase: Codebase, path: str) -> bool:
    """A test, or a fixture or helper of tests. `path` need not exist."""
    file, parts = codebase.files.get(path), PurePosixPath(path).parts
    is_helper = "tests" in parts[:-1] or any(each.is_test_helper(path) for each in _conventions_for(path))
    return (file.is_test if file else is_test(path)) or is_helper or parts[0] in ("test", "testing")


def _is_in_test_folder(path: str) -> bool:
    conventions = conventions_of(path)
    return bool(conventions.test_folders) and conventions.is_test_helper(path)


def _conventions_for(path: str) -> list[Conventions]:
    """Data may serve the tests of any language."""
    return [conventions_of(path)] if is_source(path) else all_conventions()
