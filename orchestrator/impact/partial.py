"""A partial report in place of none, when the graph's queries time out (ERR-014)."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, cast

from orchestrator.errors import GraphTimeoutError, Notice
from orchestrator.graph import Graph
from orchestrator.impact.dependencies import never_low
from orchestrator.impact.models import ImpactReport

# Indexing makes none of these queries, so a missing answer is never stored.
_OPTIONAL_QUERIES = ("files_defining", "names", "links_to", "links_from")
_MOST_TIMEOUTS = 3
_WARNING = Notice(
    code="ERR-014", message="Graph queries timed out, so this report is partial: more files and tests may be affected."
)


class BestEffort:
    """Stands in for a graph, and for a report takes a query that timed out as having found nothing."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.timeouts = 0
        """In the latest `tolerating` block."""
        self._is_tolerant = False

    def as_graph(self) -> Graph:
        return cast(Graph, self)

    @contextmanager
    def tolerating(self) -> Iterator[None]:
        """Outside it, a timeout is an error, since only a report can say that it is partial."""
        self.timeouts, self._is_tolerant = 0, True
        try:
            yield
        finally:
            self._is_tolerant = False

    def __getattr__(self, name: str) -> Any:
        operation = getattr(self._graph, name)
        return partial(self._ask, operation) if self._is_tolerant and name in _OPTIONAL_QUERIES else operation

    def _ask(self, query: Callable[..., list[Any]], *arguments: Any) -> list[Any]:
        try:
            return query(*arguments) if self.timeouts < _MOST_TIMEOUTS else []
        except GraphTimeoutError:
            self.timeouts += 1
            return []


def as_partial(report: ImpactReport) -> ImpactReport:
    return report.model_copy(update={"scope": never_low(report.scope), "warnings": [_WARNING, *report.warnings]})
