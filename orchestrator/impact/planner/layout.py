"""Where a new file goes, going by where the repository keeps the others."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from orchestrator.impact.file_kinds import belongs_to_tests
from orchestrator.impact.requests.words import is_prose
from orchestrator.impact.targeting.lookup import from_top
from orchestrator.index import Codebase
from orchestrator.index.languages import conventions_of, reader_of

_GENERIC_WORDS = """
    add create write build implement make draft define introduce support want need able user users system shall lets
    let allow allows spec specification requirement requirements document design module file project feature app
    application tool simple small please technical rfc
"""


def key_words(text: str) -> list[str]:
    """The words that say what a text is about, in order. A story's "As a ..." and "so that ..." do not."""
    text = re.sub(r"^\W*as an? .{1,60}?\bi (?:want|need|can|would like)|\bso that\b.*", "", text.lower(), flags=re.S)
    empty = _GENERIC_WORDS.split()
    words = re.findall(r"\b[a-z][a-z0-9]{1,24}\b", text.replace("_", " "))
    return list(dict.fromkeys(word for word in words if not is_prose(word) and word not in empty))


def slug(text: str, separator: str, words: int, fallback: str) -> str:
    return separator.join(key_words(text)[:words]) or fallback


def new_source_path(codebase: Codebase, name: str, likely: Sequence[str]) -> str:
    """Beside the likeliest source file, or else where most of them are. A bare name gets its neighbour's suffix."""
    reader = reader_of(name)
    sources = [
        path
        for path in likely or [path for path in codebase.files if path.startswith(codebase.folder)]
        if codebase.files[path].language and not belongs_to_tests(codebase, path) and reader in (None, reader_of(path))
    ]
    if likely and not sources:
        return new_source_path(codebase, name, ())
    folder = _commonest_folder(sources[:1] if likely else sources) if sources else PurePosixPath(codebase.folder)
    neighbour = next((path for path in sources if PurePosixPath(path).parent == folder), "")
    return str(folder / (name if reader else conventions_of(neighbour).new_file(name, neighbour)))


def new_test_path(codebase: Codebase, source: str) -> str:
    """In the folder of the tests that are nearest to `source`. The file may exist already."""
    own_language = [
        path for path, file in codebase.files.items() if file.is_test and reader_of(path) is reader_of(source)
    ]
    tests = [test for test in own_language if not _is_a_siblings(test, codebase.folder)]
    for parent in PurePosixPath(source).parents:
        if near := [test for test in tests if PurePosixPath(test).is_relative_to(parent)]:
            depth = min(test.count("/") for test in near)
            folder = _commonest_folder([test for test in near if test.count("/") == depth])
            nearest = next(test for test in near if PurePosixPath(test).parent == folder)
            return conventions_of(source).test_path(source, nearest)
    return from_top(codebase, conventions_of(source).test_path(source, None))


def _is_a_siblings(test: str, folder: str) -> bool:
    """Outside the folder, and not in a folder of tests that lies beside it or above it."""
    parts = zip(PurePosixPath(test).parts, PurePosixPath(folder).parts, strict=False)
    turning = next((own for own, other in parts if own != other), None)
    return turning is not None and "test" not in turning.lower()


def _commonest_folder(paths: Sequence[str]) -> PurePosixPath:
    return Counter(PurePosixPath(path).parent for path in paths).most_common(1)[0][0]
