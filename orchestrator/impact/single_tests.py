"""Which tests of a file matter, in the languages where the graph can tell."""

from collections import defaultdict
from collections.abc import Sequence

from orchestrator.index import Codebase, Symbol
from orchestrator.index.language import location
from orchestrator.index.languages import conventions_of
from orchestrator.index.reach import Reach
from orchestrator.index.single_tests import single_test


def full_name(test: Symbol) -> str:
    return "::".join([test.path, *test.name.split(".")])


def tests_reached(codebase: Codebase, reaches: Sequence[Reach]) -> dict[str, list[str]]:
    """By file; none for a file that only lends helpers to others. A file is left out if all its tests may matter."""
    if not all(reach.complete for reach in reaches):
        return {}
    tests: dict[str, set[Symbol]] = defaultdict(set)
    whole: set[str] = set()
    unused = reaches[-1].unused
    for name in {name for reach in reaches for name in reach.next_step}:
        path = location(name).path
        if path not in reaches[-1].hits or not conventions_of(path).chooses_single_tests:
            continue
        test = single_test(codebase, name)
        if test and test.kind != "class":
            tests[path].add(test)
        elif test or _concerns_every_test(codebase, name, is_unused=name in unused):
            whole.add(path)
        elif codebase.files[path].is_test:
            tests.setdefault(path, set())
    ordered = {path: sorted(found, key=lambda test: test.line) for path, found in tests.items() if path not in whole}
    return {path: [*map(full_name, found)] for path, found in ordered.items()}


def _concerns_every_test(codebase: Codebase, name: str, *, is_unused: bool) -> bool:
    """A class that holds tests, or code that runs without being called, such as a set-up."""
    path, symbol = location(name)
    is_test = conventions_of(path).is_test
    if symbol and any(each.name.startswith(f"{symbol}.") and is_test(each) for each in codebase.definitions(path)):
        return True
    return codebase.files[path].is_test and is_unused and "." not in (symbol or "")
