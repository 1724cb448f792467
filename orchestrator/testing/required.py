"""The tests that must pass, whatever they did before: those that an intent names, or that proved an earlier change.

An entry is a test's full name, a test file, or a bare name or title. A bare one that matches no test is no test's name.
"""

import posixpath
import re
from collections.abc import Callable, Collection, Sequence

from orchestrator.index.languages import is_test
from orchestrator.testing.language import testing_of
from orchestrator.testing.results import file_of, function_of
from orchestrator.text import decode_text

_MOST_NAMES = 50
_LONGEST_SENTENCE = 2_000

_SENTENCE_END = re.compile(r"[.;!?]\s|\n")
_FULL_NAME = re.compile(r"(?<![\w./-])[\w./-]+\.\w+(?:::\w+)+(?:\[[^\]\s]*\])?")
_PATH = re.compile(r"(?<![\w./-])[\w./-]+\.\w+")
_BARE_NAME = re.compile(r"(?<![\w/])(?:test_\w+|[tT]est[A-Z]\w*)\b(?![./]\w)")
_TITLE = re.compile(r"""(?<!\w)(["'`“])([^"`”\n]{3,200}?)["'`”](?!\w)""")
_ABOUT_OUTCOMES = re.compile(r"\b(pass(es|ing)?|fail(s|ed|ing|ures?)?|green|red|broken)\b", re.IGNORECASE)
_MUST_PASS = re.compile(r"\b(pass(es|ing)?|green)\b", re.IGNORECASE)
_EXCUSES = re.compile(
    r"\b(remove|delete|drop|skip|xfail|disable|rename|replace|ignore|move|split|leave|unrelated)\b"
    r"|\b(may|can|will|should|keeps?|to) (still |keep )?fail|\b(add|write) (a )?failing",
    re.IGNORECASE,
)


def named_in(intent: str) -> list[str]:
    """Not those that are to go, or that may fail. A file counts only where its failing or passing is meant."""
    found: list[str] = []
    for sentence in _SENTENCE_END.split(intent):
        sentence = sentence[:_LONGEST_SENTENCE]
        if _EXCUSES.search(sentence) and not _MUST_PASS.search(sentence):
            continue
        names = [name for name in _FULL_NAME.findall(sentence) if not testing_of(file_of(name)).has_test_titles]
        found += [name for name in names if is_test(file_of(name))]
        rest = sentence
        for name in sorted(names, key=len, reverse=True):
            rest = rest.replace(name, "")
        found += _BARE_NAME.findall(rest)
        if _ABOUT_OUTCOMES.search(sentence):
            found += [path for path in _PATH.findall(rest) if is_test(path)]
            found += [title for _, title in _TITLE.findall(rest) if " " in title]
    return list(dict.fromkeys(name.removeprefix("./") for name in found))[:_MOST_NAMES]


def files_with(required: Sequence[str], test_files: Collection[str], read: Callable[[str], bytes]) -> list[str]:
    """The test files that may hold the required tests."""
    paths = [file_of(entry) for entry in required if not _is_bare(entry)]
    found = [file for file in test_files if any(_is_same_file(file, path) for path in paths)]
    bare = [entry for entry in required if _is_bare(entry)]
    for file in test_files if bare else ():
        text, testing = decode_text(read(file)), testing_of(file)
        if any(name in text and (testing.has_test_titles or testing.opening_of(name).search(text)) for name in bare):
            found.append(file)
    return list(dict.fromkeys(found))


def matching(required: Sequence[str], tests: Collection[str]) -> dict[str, set[str]]:
    """The tests that each entry means. A file means all of its tests, unless one of them is named as well."""
    found = {entry: {test for test in tests if _means(entry, test)} for entry in required}
    files = [entry for entry in required if is_file(entry)]
    named = {test for entry in required if entry not in files for test in found[entry]}
    return found | {entry: found[entry] & named for entry in files if found[entry] & named}


def is_full_name(entry: str) -> bool:
    return "::" in entry


def is_file(entry: str) -> bool:
    return "::" not in entry and is_test(entry)


def _is_bare(entry: str) -> bool:
    return "::" not in entry and not is_test(entry)


def _is_same_file(file: str, given: str) -> bool:
    """People leave out the first folders, and tracebacks add some."""
    return f"/{file}".endswith(f"/{given}") or given.endswith(f"/{file}")


def _means(entry: str, test: str) -> bool:
    file, *names = function_of(test).split("::")
    if _is_bare(entry):
        return entry in names
    given, *wanted = entry.split("::")
    if not _is_same_file(file, given) and not _is_same_module(file, given):
        return False
    # A class may be left out, and may stand for all of its tests.
    return test.endswith("::".join(["", *wanted])) or names[: len(wanted)] == wanted or names[-1:] == wanted


def _is_same_module(classname: str, given: str) -> bool:
    """JUnit XML has a dotted name where the file would be."""
    module, suffix = posixpath.splitext(given)
    return bool(suffix) and f".{module.replace('/', '.')}." in f".{classname}."
