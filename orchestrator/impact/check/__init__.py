"""The impact report of a change that has already been made."""

from contextlib import closing
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.graph import Graph, open_graph
from orchestrator.impact.break_policy import DEFAULT_POLICY, BreakPolicy
from orchestrator.impact.check.checker import DiffChecker
from orchestrator.impact.check.report import change_report
from orchestrator.impact.models import ImpactReport
from orchestrator.index import Codebase, Progress
from orchestrator.index.live import LiveIndex

__all__ = ["check_change", "check_ref"]


def check_change(
    before: Path | str, after: Path | str, graph: Graph | None = None, progress: Progress | None = None
) -> ImpactReport:
    """Compares two folders. `compatibility` is the verdict: a file that no longer parses fails it, with no break."""
    graph = graph or open_graph()
    later = Codebase.open(after, graph, progress)
    # Under the same repository's name, only what differs is linked again.
    return change_report(Codebase.open(before, graph, progress, repository=later.repository), later)


def check_ref(
    repo: Path | str,
    base: str,
    graph: Graph | None = None,
    progress: Progress | None = None,
    *,
    staged: bool = False,
    head: str | None = None,
    policy: BreakPolicy = DEFAULT_POLICY,
) -> ImpactReport:
    """Compares the working tree, what is `staged`, or the commit `head` with `base`. `main...` is the fork point."""
    root = Path(repo).resolve()
    if not root.is_dir():
        raise InputError(f"{repo} is not a folder")
    with closing(DiffChecker(root, LiveIndex(root, graph or open_graph(), progress), progress)) as checker:
        return checker.check(base, staged=staged, head=head, policy=policy)
