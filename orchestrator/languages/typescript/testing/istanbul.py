"""Which lines ran, from the report of Istanbul that Jest and Vitest write."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from orchestrator.testing.coverage import OUTSIDE_TESTS, Coverage, Lines


def read_istanbul(file: Path, checkout: Path) -> Coverage:
    executable: Lines = {}
    executed: Lines = {}
    try:
        for measured, counts in json.loads(file.read_bytes()).items():
            path, has_run = measured.removeprefix(f"{checkout}/"), _lines_that_ran(counts)
            executable[path] = set(has_run)
            executed[path] = {line for line, ran in has_run.items() if ran}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return Coverage(problem="the runner wrote no coverage report")
    return Coverage({OUTSIDE_TESTS: executed}, tells_tests_apart=False, executable=executable)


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
