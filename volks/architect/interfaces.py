"""What the finished change really breaks."""

from contextlib import closing

from orchestrator.errors import NoticeKind
from orchestrator.impact.check import check_change
from orchestrator.impact.models import BreakingChange
from orchestrator.vcs.workspace import Workspace
from volks.agent.graph import graph_for
from volks.config.settings import Settings
from volks.protocol.messages import InterfacesChecked, Verify

_CALL_SITES_KEPT = 10
# The gate speaks about breaks and tests itself, and the assessment about what could not be analyzed.
_SAID_ELSEWHERE = (
    NoticeKind.CALLERS_BREAK,
    NoticeKind.UNVERIFIABLE_FILE,
    NoticeKind.NO_TESTS,
    NoticeKind.UNKNOWN_DEPENDENTS,
)


def check_interfaces(
    request: Verify, patches: list[bytes], workspace: Workspace, settings: Settings
) -> InterfacesChecked:
    trees = (workspace.base_tree, workspace.apply(patches))
    before, after = (workspace.checkout(tree, request.source.repository) for tree in trees)
    with closing(graph_for(settings)) as graph:
        report = check_change(before, after, graph)
    return InterfacesChecked(
        breaks=[in_brief(change) for change in report.breaking_changes],
        test_files=report.scope.test_files,
        faults=[warning.message for warning in report.warnings if warning.kind is NoticeKind.UNVERIFIABLE_FILE],
        warnings=[warning for warning in report.warnings if warning.kind not in _SAID_ELSEWHERE],
    )


def in_brief(change: BreakingChange) -> BreakingChange:
    """Small enough for a message, however many callers there are."""
    return change.model_copy(update={"old_contract": None, "call_sites": change.call_sites[:_CALL_SITES_KEPT]})
