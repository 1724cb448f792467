"""What the change so far really breaks, and what it leaves to do."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from orchestrator.errors import Notice, NoticeKind
from orchestrator.impact.break_policy import BreakPolicy
from orchestrator.impact.check.report import change_report
from orchestrator.impact.file_kinds import belongs_to_tests
from orchestrator.impact.models import BreakingChange, BreakingType, FanOut, ImpactReport, Target
from orchestrator.impact.targeting.uses import remaining_uses
from orchestrator.impact.tests import choose_tests
from orchestrator.impact.wording import listed
from orchestrator.index import Codebase
from orchestrator.index.language import node
from orchestrator.index.languages import package_folder
from orchestrator.index.single_tests import is_in_test
from orchestrator.text import counted
from orchestrator.vcs.workspace import Workspace
from volks.agent.graph import graph_for
from volks.config.settings import Settings
from volks.protocol.gate import BrokenCaller, EditedFile, InterfacesChecked, Verify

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
    old_files, new_files = (workspace.files(tree, request.source.repository) for tree in trees)
    with closing(graph_for(settings)) as graph:
        after = Codebase.open(new_files, graph)
        before = Codebase.open(old_files, graph)
        report = change_report(before, after, BreakPolicy(public=settings.check.public))
        is_drafted = request.result is not None and not request.guard_tests
        callers = list(_broken_callers(after, report.breaking_changes))
        warnings = [warning for warning in report.warnings if warning.kind not in _SAID_ELSEWHERE]
        warnings += _callers_left(callers)
        if request.fan_out:
            warnings += _uses_left(after, request.fan_out)
        return InterfacesChecked(
            breaks=[in_brief(change) for change in report.breaking_changes],
            test_files=report.scope.test_files,
            only_edited=[] if is_drafted else _only_edited(before, after, report),
            unimported=_unimported(before, report),
            faults=[warning.message for warning in report.warnings if warning.kind is NoticeKind.UNVERIFIABLE_FILE],
            warnings=warnings,
            patches=len(patches),
            broken_callers=callers,
            causes=_causes(before, report.breaking_changes),
            edited=_edited_files(after, report),
        )


def in_brief(change: BreakingChange) -> BreakingChange:
    """Small enough for a message, however many callers there are."""
    return change.model_copy(update={"old_contract": None, "call_sites": change.call_sites[:_CALL_SITES_KEPT]})


def _broken_callers(codebase: Codebase, breaks: Sequence[BreakingChange]) -> Iterator[BrokenCaller]:
    for change in breaks:
        for site in change.call_sites:
            if site.certainty == "certain":
                yield BrokenCaller(
                    path=site.path,
                    line=site.line,
                    is_test=belongs_to_tests(codebase, site.path),
                    entity=change.entity,
                    origin=change.path,
                    detail=change.detail,
                )


def _causes(before: Codebase, breaks: Sequence[BreakingChange]) -> dict[str, list[str]]:
    """A signature may have to follow what its function calls. A removal never has to."""
    changed = {(each.path, each.entity) for each in breaks if each.type is BreakingType.SIGNATURE_CHANGE}
    causes: dict[str, list[str]] = {}
    for cause in breaks if changed else ():
        for path, user in {(use.path, use.owner or "") for use in before.uses(cause.path, cause.entity)}:
            if (path, user) in changed:
                causes.setdefault(user, []).append(cause.entity)
    return causes


def _edited_files(codebase: Codebase, report: ImpactReport) -> list[EditedFile]:
    names: dict[str, list[str]] = {}
    for target in report.targets:
        names.setdefault(target.path, []).extend([target.symbol] if target.symbol else [])
    return [
        EditedFile(path=path, is_test=belongs_to_tests(codebase, path), definitions=own) for path, own in names.items()
    ]


def _only_edited(before: Codebase, after: Codebase, report: ImpactReport) -> list[str]:
    """Or an agent could have any change called preserved, by editing a test that has nothing to do with it."""
    code = [target for target in report.targets if not _is_of_tests(before, after, target)]
    if len(code) == len(report.targets):
        return []
    reaching = {
        test.path
        for codebase in (before, after)
        for test in choose_tests(codebase, [target for target in code if _has(codebase, target)])
    }
    return [path for path in report.scope.test_files if path not in reaching]


def _is_of_tests(before: Codebase, after: Codebase, target: Target) -> bool:
    codebase = after if _has(after, target) else before
    return belongs_to_tests(codebase, target.path) or is_in_test(codebase, node(target.path, target.symbol))


def _has(codebase: Codebase, target: Target) -> bool:
    return bool(codebase.definition(target.path, target.symbol)) if target.symbol else target.path in codebase.files


def _unimported(before: Codebase, report: ImpactReport) -> list[str]:
    paths = [path for path in dict.fromkeys(target.path for target in report.targets) if path in before.files]
    modules = [path for path in paths if before.files[path].language and not before.files[path].is_test]
    # Whoever imports a module imports its package too.
    return [path for path in modules if not package_folder(path) and not before.importers(path)]


def _callers_left(callers: Sequence[BrokenCaller]) -> list[Notice]:
    places = listed([f"{each.path}:{each.line} ({each.entity})" for each in callers], _CALL_SITES_KEPT)
    message = f"Not adapted to the change: {counted(len(callers), 'use')}, at {places}"
    return [Notice(code="CALLERS_LEFT", message=message)] if callers else []


def _uses_left(codebase: Codebase, fan_out: FanOut) -> list[Notice]:
    left = remaining_uses(codebase, fan_out)
    if not left:
        return []
    places = [f"{each.path}:{each.line}" + (" (possibly)" if each.certainty == "possible" else "") for each in left]
    message = f"{counted(len(left), 'use')} of {fan_out.name} left, at {listed(places, _CALL_SITES_KEPT)}"
    return [Notice(code="USES_LEFT", message=message)]
