"""Signals from a file's place in the graph: what imports it, what tests it, what lies beside it, and its size."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from posixpath import dirname

from orchestrator.impact.file_kinds import is_package_file
from orchestrator.impact.targeting.ranking.scoring import Evidence
from orchestrator.impact.targeting.ranking.search import Search

_IMPORTING_MATCHES = 5


def imported_by_top_matches(search: Search, top_matches: Sequence[str]) -> Iterator[Evidence]:
    """A fault is often in a file that the best-matching files import."""
    return _imported(search, top_matches[:_IMPORTING_MATCHES], "imported_by_match", "is imported by {}")


def imported_by_tests(search: Search) -> Iterator[Evidence]:
    """Tests are written in the words of users, and so bridge a report and the code."""
    return _imported(search, search.tests, "imported_by_test", "is imported by the matching test {}")


def beside_top_matches(top_matches: Sequence[str], paths: Sequence[str]) -> Iterator[Evidence]:
    """Several good matches in one folder make its other files likelier."""
    for rank, match in enumerate(top_matches, 1):
        siblings = [path for path in paths if dirname(path) == dirname(match)]
        yield from (Evidence("beside_match", path, 0.5 / math.sqrt(rank)) for path in siblings)


def file_priors(search: Search, paths: Sequence[str]) -> Iterator[Evidence]:
    """What makes a file likely to be edited, whatever the intent. The divisors bring each value to about 1."""
    imports = Counter(path for path, _ in {(edge.path, edge.target) for edge in search.codebase.imports(*paths)})
    for path in paths:
        yield Evidence("imports", path, math.log1p(imports[path]) / 3)
        yield Evidence("length", path, math.log1p(search.index.lengths[path]) / 8)
        yield Evidence("passages", path, math.log1p(len(search.index.outline(path))) / 3)
        yield Evidence("package_file", path, is_package_file(path))
        yield Evidence("outsider", path, path not in search.wanted)
        longest = max((passage.length for passage in search.index.outline(path)), default=0)
        yield Evidence("longest_passage", path, math.log1p(longest) / 6)
        # The same for every file. It lets the model weigh the others differently in a line and in a report.
        yield Evidence("intent_length", path, math.log1p(len(search.spelling)) / 5)


def _imported(search: Search, sources: Sequence[str], signal: str, reason: str) -> Iterator[Evidence]:
    targets = defaultdict(set)
    for edge in search.codebase.imports(*sources):
        if edge.target != edge.path and edge.target in search.wanted:
            targets[edge.path].add(edge.target)
    for rank, source in enumerate(sources, 1):
        for path in sorted(targets[source]):
            yield Evidence(signal, path, 1 / rank / math.sqrt(len(targets[source])), reason.format(source))
