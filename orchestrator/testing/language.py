"""The interface between the gate and a programming language: the part `testing` of a pack."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from orchestrator.execution.commands import Command
from orchestrator.execution.preparation import Linker, Preparation
from orchestrator.index.languages import NAMES, part_of
from orchestrator.index.projects import Read
from orchestrator.testing.diff.code import ChangedCode
from orchestrator.testing.runners.base import Adapter

NOTHING = re.compile(r"(?!)")


class Tool(NamedTuple):
    """A formatter, a linter or a type checker."""

    command: str
    signs: Sequence[str]
    """That a project has set it up. Each is the glob of a file, then perhaps a colon and text that the file holds."""
    suffixes: tuple[str, ...] = ()
    """Of the files that a formatter can be given."""


class Build(NamedTuple):
    """A command that compiles a project with its tests, and runs none."""

    command: str
    folder: str
    error: re.Pattern[str]
    """Matches one error in its output. The group `path` is the file, from `folder` or from the repository's root."""
    leaves: re.Pattern[str] = NOTHING
    """The paths that nothing else is built on, so that an error there hides none elsewhere."""


class Printed(NamedTuple):
    """Patterns for the lines of a runner that is out of Volks's reach, as in a script."""

    failed_test: str = ""
    """Its group is the test's name."""
    failure: str = ""
    """Says that something failed."""
    passed: str = ""
    """Its group is a number of tests. Without one, each line counts once."""
    skipped: str = ""
    other_counts: str = ""
    """Counts something other than tests, in the same words."""
    stopped_early: str = ""


class CommandContext(NamedTuple):
    """Where a command runs."""

    checkout: Path
    working_tree: Path | None
    """The user's own, if it is on this machine."""
    inherited: Mapping[str, str]
    """The command's variables so far."""
    is_sandboxed: bool = False


class Testing:
    """The defaults suit a file of which nothing is known."""

    suffixes: tuple[str, ...] = ()
    formatters: Sequence[Tool] = ()
    program_folders: Sequence[str] = ()
    """Where a project installs its own tools."""
    linkers: Mapping[str, Linker] = {}
    """By the name of a folder that one symbolic link cannot bring into a checkout."""
    fallback_adapter: Adapter | None = None
    """For commands that nobody recognises, if its runners report however they were started."""
    printed = Printed()
    records_calls = False
    """Whether its adapter obeys `Invocation.observe`."""
    has_test_titles = False
    """Its tests are named by free text, and not by identifiers."""
    has_test_folders = True
    """A folder with a name like `spec` that holds a test holds no product code."""

    # These match a whole path.
    support_files = NOTHING
    """Helpers and data of tests, wherever they lie."""
    runner_files = NOTHING
    """Those that hold nothing but what a runner obeys."""
    configuration_files = NOTHING
    """Those that may configure a runner."""
    implicit_files = NOTHING
    """Source files that the runner loads although no test imports them."""

    # These are searched for in a text.
    test_definition = re.compile("")
    """Something that a file of tests has, and a helper with such a file's name lacks."""
    runs_inline_tests = NOTHING
    """In a command or a configuration: the runner takes tests from source files, unknown to the graph."""
    sign_of_a_runner = NOTHING
    """In a line of code: it looks for the runner, or reaches into it."""
    test_opening = r"\b{name}\s*\("
    """The line that opens a test or a group of tests, as a pattern to put its name into."""

    def opening_of(self, name: str) -> re.Pattern[str]:
        return re.compile(self.test_opening.replace("{name}", re.escape(name)))

    def is_test_name(self, name: str) -> bool:
        """Whether its runners take a function of that name for a test. Asked only if it `records_calls`."""
        return False

    def changed_code(self, path: str, old: bytes, new: bytes) -> ChangedCode | None:
        """None for a file that is not read as code."""
        return None

    def with_tests_from(self, code: bytes, tests: bytes) -> bytes:
        """Given two versions of a file, the code of the first with the inline tests of the second."""
        return code

    def is_only_built_for_tests(self, path: str, read: Read) -> bool:
        """Where other files say so, and its name does not."""
        return False

    def could_serve_tests(self, text: str) -> bool:
        """Whether a source file is a table of constants or a helper that asserts, if only tests use it."""
        return False

    def runner_settings(self, path: str, text: str) -> object:
        """What a runner obeys in a file that may hold other things too. Raises `ValueError` if it is faulty."""
        return None

    def replaces_runner(self, path: str) -> bool:
        """Whether a new file there would be loaded as a part of the runner."""
        return False

    def setup_files(self, configuration: str) -> list[str]:
        """The files that it has run before the tests, from its own folder."""
        return []

    def adapter(self, command: Command, start: Path) -> Adapter | None:
        """If the command, started in that folder, runs one of the language's runners."""
        return None

    def closing_counts(self, output: str) -> tuple[int, int] | None:
        """How many tests passed and how many were skipped, where `printed` cannot say how to find that."""
        return None

    def narrows(self, command: Command) -> bool:
        """Whether its adapter can run the chosen files alone, although the command takes none as arguments."""
        return False

    def run_together(self, files: Sequence[str], test_files: Collection[str]) -> list[str]:
        """Those of `test_files` that run whenever the chosen `files` do."""
        return []

    def builds(self, changed: Sequence[str], paths: Collection[str], read: Read) -> list[Build]:
        """Of the projects that the changed files may keep from compiling. `paths` are all of the repository's."""
        return []

    def checks(self, root: Path) -> Sequence[Tool]:
        return ()

    def variables(self, context: CommandContext, changed: Sequence[str], paths: Collection[str]) -> Mapping[str, str]:
        """For any command that builds or tests a change."""
        return {}

    def agent_variables(self, context: CommandContext) -> Mapping[str, str]:
        """For a coding agent, and so for all that it starts."""
        return {}

    def needed_links(self, command: Command, checkout: Path, preparation: Preparation) -> list[str]:
        """What the command needs from the user's working tree, beyond what the settings bring."""
        return []

    def installed(self, prefixes: Sequence[Path], root: Path, folder: str) -> Iterable[Path]:
        """The folders that change when a package is installed. `prefixes` hold the test command's program."""
        return ()


_UNKNOWN = Testing()


@cache
def all_testing() -> tuple[Testing, ...]:
    return tuple(part_of(name, "testing") for name in NAMES)


def testing_of(path: str) -> Testing:
    return next((testing for testing in all_testing() if path.endswith(testing.suffixes)), _UNKNOWN)


def program_of(command: Command) -> str:
    return PurePosixPath(command.arguments[0]).name
