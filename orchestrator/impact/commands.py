"""The command lines with which a person runs the chosen tests."""

import shlex
from collections.abc import Sequence

from orchestrator.impact.models import ChosenTest
from orchestrator.index import Codebase
from orchestrator.index.languages import by_language, conventions_of

LIKELIEST_FILES = 10
_MOST_FILES = 20
_MOST_NAMES = 20


def command_for_tests(codebase: Codebase, tests: Sequence[ChosenTest]) -> str | None:
    """One command for each runner. It names single tests, for the files with the fewest, as far as it stays short."""
    words = {test.path: [test.path] for test in tests}
    room = _MOST_NAMES
    for test in sorted(tests, key=lambda test: len(test.tests)):
        if 0 < len(test.tests) <= room:
            words[test.path] = test.tests
            room -= len(test.tests)
    commands = []
    for paths in by_language(words):
        names = [name for path in paths for name in words[path]]
        commands += conventions_of(paths[0]).test_commands(codebase, names)
    return " && ".join(map(shlex.join, commands)) or None


def is_long(tests: Sequence[ChosenTest]) -> bool:
    return len(tests) > _MOST_FILES


def short_command_for_tests(codebase: Codebase, tests: Sequence[ChosenTest]) -> str | None:
    """None if the whole choice is short enough."""
    return command_for_tests(codebase, tests[:LIKELIEST_FILES]) if is_long(tests) else None
