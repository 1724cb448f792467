"""Which lines each test ran, read from the files of coverage.py and of Istanbul, which Jest and Vitest write."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

OUTSIDE_TESTS = ""
"""Stands for what ran while no test did, such as imports."""

Lines = dict[str, set[int]]
"""By path, from the repository's root."""


@dataclass(frozen=True)
class Trace:
    by_test: dict[str, Lines] = field(default_factory=dict)
    tells_tests_apart: bool = True
    """If not, every line is listed under `OUTSIDE_TESTS`."""
    executable: Lines | None = None
    """The files that were measured, with their lines that can run. None for Python, whose source tells."""
    problem: str | None = None
    """Why nothing was measured."""

    def measures(self, path: str) -> bool:
        if self.problem:
            return False
        return path.endswith(".py") if self.executable is None else path in self.executable

    def lines_of(self, test: str) -> Lines:
        """Where tests are not told apart, those of the whole run."""
        return self.by_test.get(test if self.tells_tests_apart else OUTSIDE_TESTS, {})

    def executed(self, path: str) -> set[int]:
        return {line for lines in self.by_test.values() for line in lines.get(path, ())}


def read_coverage_py(files: list[Path], checkout: Path) -> Trace:
    """`files` are data files whose contexts are the names of tests."""
    from coverage import CoverageData, CoverageException

    by_test: dict[str, Lines] = defaultdict(lambda: defaultdict(set))
    for file in files:
        data = CoverageData(str(file))
        try:
            data.read()
            for measured in data.measured_files():
                path = _inside(measured, checkout)
                for line, tests in data.contexts_by_lineno(measured).items():
                    for test in tests:
                        by_test[test][path].add(line)
        except CoverageException as error:
            return Trace(problem=f"the data of coverage.py cannot be read: {error}")
        finally:
            data.close()
    return Trace({test: dict(lines) for test, lines in by_test.items()})


def read_istanbul(file: Path, checkout: Path) -> Trace:
    executable: Lines = {}
    executed: Lines = {}
    try:
        for measured, counts in json.loads(file.read_bytes()).items():
            path, has_run = _inside(measured, checkout), _lines_that_ran(counts)
            executable[path] = set(has_run)
            executed[path] = {line for line, ran in has_run.items() if ran}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return Trace(problem="the runner wrote no coverage report")
    return Trace({OUTSIDE_TESTS: executed}, tells_tests_apart=False, executable=executable)


def _lines_that_ran(counts: Mapping[str, Any]) -> dict[int, bool]:
    """The innermost statement or function decides for each of its lines."""
    has_run: dict[int, bool] = {}
    starts: dict[int, bool] = {}
    for first, last, ran in sorted(_spans(counts), key=lambda span: span[0] - span[1]):
        has_run |= dict.fromkeys(range(first, last + 1), ran)
        starts[first] = ran or starts.get(first, False)
    # `const f = () => 1` runs on import, but what matters is whether `f` was called.
    uncalled = [function for key, function in counts["fnMap"].items() if not counts["f"][key]]
    return has_run | starts | {function["decl"]["start"]["line"]: False for function in uncalled}


def _spans(counts: Mapping[str, Any]) -> Iterator[tuple[int, int, bool]]:
    for key, place in counts["statementMap"].items():
        yield place["start"]["line"], place["end"]["line"], counts["s"][key] > 0
    for key, function in counts["fnMap"].items():
        yield function["decl"]["start"]["line"], function["loc"]["end"]["line"], counts["f"][key] > 0


def _inside(measured: str, checkout: Path) -> str:
    return measured.removeprefix(f"{checkout}/")
