"""Finds the uses that a refactoring left and that no test would show to be broken."""

from collections.abc import Iterable
from functools import cache

from orchestrator.index import Codebase
from orchestrator.index.language import node
from orchestrator.index.reach import Reach

_MAX_LINKS = 500
_MAX_WALKS = 100


def untested(codebase: Codebase, places: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
    @cache
    def is_reached(start: str) -> bool:
        is_affordable = is_reached.cache_info().currsize < _MAX_WALKS
        return is_affordable and bool(Reach(codebase, [start], "resolved", _MAX_LINKS).hits)

    outside_tests = [(path, line) for path, line in sorted(set(places)) if not codebase.files[path].is_test]
    return [(path, line) for path, line in outside_tests if not is_reached(_node_at(codebase, path, line))]


def _node_at(codebase: Codebase, path: str, line: int) -> str:
    around = [each for each in codebase.definitions(path) if each.start_line <= line <= each.end_line]
    code = [each for each in around if each.kind != "attribute"]
    return node(path, code[-1].name if code else None)
