"""Which nodes of the graph are tests, in the languages whose tests are chosen one by one."""

from orchestrator.graph.interface import SEPARATOR, Link
from orchestrator.index.codebase import Codebase
from orchestrator.index.language import node
from orchestrator.index.languages import conventions_of
from orchestrator.index.records import Symbol


def single_test(codebase: Codebase, name: str) -> Symbol | None:
    """The test, or group of tests, that a node stands for."""
    path, _, qualified = name.partition(SEPARATOR)
    conventions = conventions_of(path)
    if not (conventions.chooses_single_tests and (conventions.has_inline_tests or codebase.files[path].is_test)):
        return None
    symbol = codebase.definition(path, qualified)
    return symbol if symbol and conventions.is_test(symbol) else None


def is_in_test(codebase: Codebase, name: str) -> bool:
    path, _, qualified = name.partition(SEPARATOR)
    parts = qualified.split(".")
    return any(single_test(codebase, node(path, ".".join(parts[: end + 1]))) for end in range(len(parts)))


def is_in_inline_test(codebase: Codebase, link: Link) -> bool:
    if not conventions_of(link.path).has_inline_tests:
        return False
    return any(is_in_test(codebase, owner) for owner in codebase.links.owners(link))


def heirs_running(codebase: Codebase, test: Symbol) -> list[Symbol]:
    """A class runs the tests that it inherits."""
    heirs = codebase.subclasses(test.path, test.parent) if test.parent else []
    return [heir for heir in heirs if codebase.files[heir.path].is_test]
