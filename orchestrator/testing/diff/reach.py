"""Holds the changed code against coverage: which test exercises it, and what of it never ran."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from orchestrator.impact.file_kinds import is_program
from orchestrator.testing.coverage import OUTSIDE_TESTS, Coverage
from orchestrator.testing.diff.code import ChangedCode
from orchestrator.testing.diff.edits import source_of
from orchestrator.testing.diff.roles import Role, is_document
from orchestrator.testing.diff.trees import Trees
from orchestrator.testing.language import testing_of
from orchestrator.testing.models import UnrunCode
from orchestrator.text import decode_text

_STRING = re.compile(r"""(?<![fF])(["']).*?\1""")
_VARIABLE_OF_VOLKS = re.compile(r"\bVOLKS_(CURRENT_TEST|REPORTS|CHECKOUT)\b")


class CodeChange:
    """The part of a change that is not tests."""

    def __init__(self, trees: Trees) -> None:
        self._trees = trees
        self.files = [self._compare(path) for path in trees.having(Role.CODE)]
        self._effective = [file for file in self.files if not file.is_inert]

    @property
    def measurable(self) -> list[str]:
        return [file.path for file in self._effective if file.lines or file.witnesses]

    @property
    def why_no_behaviour_changes(self) -> str | None:
        if not self.files:
            return "the change touches only tests"
        if all(is_document(file.path) for file in self.files):
            return "the change touches no code"
        if all(is_document(file.path) for file in self._effective):
            if any(map(is_program, self._trees.with_inline_tests)):
                return "the change to the code alters only tests, comments or layout"
            return "the change to the code alters only comments or layout"
        return None

    def is_exercised_by(self, test: str, coverage: Coverage | None) -> bool:
        """True too where that cannot be measured."""
        return not (coverage and self.is_measured_by(coverage)) or self.is_seen_by(test, coverage)

    def is_measured_by(self, coverage: Coverage) -> bool:
        """Whether a test that exercises the change would show in the coverage."""
        programs = [file.path for file in self._effective if is_program(file.path)]
        if coverage.problem or not all(map(coverage.measures, programs)):
            return False
        # A report that lists the lines that can run knows nothing of imports, types and the like.
        executable = coverage.executable
        return executable is None or any(file.witnesses & executable.get(file.path, set()) for file in self._effective)

    def is_seen_by(self, test: str, coverage: Coverage) -> bool:
        """Whether the coverage shows that the test exercises the change."""
        if coverage.problem:
            return False
        if any(_runs(file, test, coverage) for file in self._effective):
            return True
        ran_code = not coverage.tells_tests_apart or any(map(self._trees.roles.is_code, coverage.lines_of(test)))
        if ran_code and any(file.is_diffuse for file in self._effective):
            return True
        return any(self._names(test, file) for file in self._effective if file.names)

    def _names(self, test: str, file: ChangedCode) -> bool:
        """A name in a string is not used, and a data file stands for the change only if no code goes with it."""
        source = source_of(self._trees, self._trees.branch, test)
        if is_program(file.path):
            return not file.names.isdisjoint(re.findall(r"\w+", _STRING.sub("", source)))
        return not self.measurable and any(name in source for name in file.names)

    def unrun(self, coverages: Sequence[Coverage]) -> list[UnrunCode]:
        found = []
        for file in self._effective:
            measuring = [coverage for coverage in coverages if coverage.measures(file.path)]
            executed = {line for coverage in measuring for line in coverage.executed(file.path)}
            lines = {line for coverage in measuring for line in _executable(file, coverage)}
            if missed := sorted(line for line in lines if executed.isdisjoint(file.lines[line])):
                found.append(UnrunCode(path=file.path, lines=missed))
        return found

    def references_to_the_runner(self, coverages: Sequence[Coverage]) -> Iterator[str]:
        """Code that looks for the test runner, or reaches into it, can pass the tests and still be wrong."""
        trees, unrun = self._trees, {code.path: code.lines for code in self.unrun(coverages)}
        for file in (file for file in self._effective if file.lines):
            # The branch's code with the old tests, because tests inside the file may well name their runner.
            new, old = (_signs_of_a_runner(trees, tree, file.path) for tree in (trees.old_tests, trees.base))
            for line, sign in _signs_of_a_runner(trees, trees.branch, file.path).items():
                has_run = line in file.lines and line not in unrun.get(file.path, ())
                if has_run and sign in new.values() and sign not in old.values():
                    yield f"{file.path}:{line} refers to the test runner, so the tests may not show what the code does"

    def unmeasured(self, coverages: Sequence[Coverage]) -> list[str]:
        programs = [file.path for file in self._effective if is_program(file.path)]
        present = [path for path in programs if self._trees.has(self._trees.branch, path)]
        return [path for path in present if not any(coverage.measures(path) for coverage in coverages)]

    def _compare(self, path: str) -> ChangedCode:
        trees = self._trees
        old, new = trees.read(trees.base, path), trees.read(trees.branch, path)
        if old == new:  # Its mode changed, or it is an empty file that came or went.
            return ChangedCode(path, is_diffuse=True)
        with suppress(RecursionError):
            if change := testing_of(path).changed_code(path, old, new):
                return change
        # A new file that comes with new code is taken to be read by that code.
        has_readers = trees.has(trees.base, path) or not any(map(is_program, trees.having(Role.CODE)))
        return ChangedCode(path, names={PurePosixPath(path).name}, is_diffuse=has_readers and not is_document(path))


def _runs(file: ChangedCode, test: str, coverage: Coverage) -> bool:
    # A function that is called on import, or to set a class of tests up, works for each of those tests.
    executed = (coverage.lines_of(each).get(file.path, ()) for each in (test, OUTSIDE_TESTS))
    return any(not file.witnesses.isdisjoint(lines) for lines in executed)


def _signs_of_a_runner(trees: Trees, tree: str, path: str) -> dict[int, str]:
    """By line number."""
    lines, of_language = decode_text(trees.read(tree, path)).split("\n"), testing_of(path).sign_of_a_runner
    found = (of_language.search(line) or _VARIABLE_OF_VOLKS.search(line) for line in lines)
    return {number: sign[0].strip() for number, sign in enumerate(found, 1) if sign}


def _executable(file: ChangedCode, coverage: Coverage) -> set[int]:
    return set(file.lines) if coverage.executable is None else coverage.executable[file.path] & file.lines.keys()
