"""Signals from a file's place in the graph: what imports it, what tests it, what lies beside it, and its build."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from posixpath import dirname

from orchestrator.impact.locator.findings import Finding
from orchestrator.impact.locator.inquiry import Inquiry

_IMPORTING_LEADERS = 5


def imported_by_leaders(inquiry: Inquiry, leaders: Sequence[str]) -> Iterator[Finding]:
    """A fault often lies one step behind the file where it shows."""
    return _imported(inquiry, leaders[:_IMPORTING_LEADERS], "imported_by_match", "is imported by {}")


def imported_by_tests(inquiry: Inquiry) -> Iterator[Finding]:
    """Tests are written in the words of users, and so bridge a report and the code."""
    return _imported(inquiry, inquiry.tests, "imported_by_test", "is imported by the matching test {}")


def beside_leaders(leaders: Sequence[str], paths: Sequence[str]) -> Iterator[Finding]:
    """Several good matches in one folder speak for all of it."""
    for rank, leader in enumerate(leaders, 1):
        siblings = [path for path in paths if dirname(path) == dirname(leader)]
        yield from (Finding("beside_match", path, 0.5 / math.sqrt(rank)) for path in siblings)


def traits(inquiry: Inquiry, paths: Sequence[str]) -> Iterator[Finding]:
    """What makes a file likely to be edited, whatever the intent. The divisors bring each value to about 1."""
    imports = Counter(path for path, _ in {edge[:2] for edge in inquiry.codebase.imports(*paths)})
    for path in paths:
        yield Finding("imports", path, math.log1p(imports[path]) / 3)
        yield Finding("length", path, math.log1p(inquiry.index.lengths[path]) / 8)
        yield Finding("passages", path, math.log1p(len(inquiry.index.outline(path))) / 3)
        yield Finding("package_file", path, path.endswith("__init__.py"))
        yield Finding("outsider", path, path not in inquiry.wanted)


def _imported(inquiry: Inquiry, sources: Sequence[str], signal: str, reason: str) -> Iterator[Finding]:
    targets = defaultdict(set)
    for edge in inquiry.codebase.imports(*sources):
        if edge.target != edge.path and edge.target in inquiry.wanted:
            targets[edge.path].add(edge.target)
    for rank, source in enumerate(sources, 1):
        for path in sorted(targets[source]):
            yield Finding(signal, path, 1 / rank / math.sqrt(len(targets[source])), reason.format(source))
