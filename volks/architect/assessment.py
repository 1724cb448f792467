"""Works out what an intent touches, who can carry it out, and whether a person must agree first."""

from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from orchestrator.changes.refactorings import first_step, refactor
from orchestrator.changes.workspace import Workspace
from orchestrator.errors import ChangeError, InputError, Notice
from orchestrator.graph import Graph, KGDesignStore
from orchestrator.impact import ImpactAnalyzer
from orchestrator.impact.models import ImpactReport, IntentType
from orchestrator.site import assess_site_intent
from volks.architect.drafting import Draft, covering, draft_of
from volks.architect.interfaces import in_brief
from volks.knowledge import graph_for
from volks.llm import ModelAdvisor, advisor_for
from volks.messages import AssessImpact, EngineName, Hold, ImpactAssessed
from volks.settings import Settings
from volks.workspaces import Blobs


@dataclass
class Finding:
    report: ImpactReport
    engine: EngineName | None = None
    draft: Draft | None = None
    hold: Hold | None = None
    answer: str | None = None
    refusal: str | None = None
    notices: list[Notice] = field(default_factory=list)


def assess(
    request: AssessImpact, session_id: str, workspace: Workspace, blobs: Blobs, settings: Settings
) -> ImpactAssessed:
    checkout = workspace.checkout(workspace.base_tree, request.source.repository)
    advisor = advisor_for(settings)
    with closing(graph_for(settings)) as graph:
        try:
            finding = _assess_site(request, checkout, workspace, advisor, settings)
            finding = finding or _assess_code(request, checkout, workspace, graph, advisor, settings)
        except InputError as error:
            return ImpactAssessed(refusal=str(error))
        report, draft = finding.report, finding.draft
        if draft and report.plan.tasks:
            report = report.model_copy(update={"plan": covering(report.plan, draft)})
        KGDesignStore(graph, request.source.repository).link_files(session_id, _files_by_requirement(report))
    return ImpactAssessed(
        report=blobs.add(report.model_dump_json().encode()),
        tasks=sorted(report.plan.tasks, key=lambda task: (len(task.task_id), task.task_id)),
        dependencies=report.plan.dependencies,
        test_files=report.scope.test_files,
        engine=finding.engine,
        draft=blobs.add(draft.whole.patch) if draft else None,
        interim_draft=blobs.add(draft.interim.patch) if draft and draft.interim else None,
        changes=blobs.add(draft.whole.dump()) if draft else None,
        breaks=[in_brief(change) for change in report.breaking_changes],
        hold=finding.hold,
        answer=finding.answer,
        refusal=finding.refusal,
        # Whether there are tests to run is for the gate to say, and a break is in the hold.
        warnings=[*(each for each in report.warnings if each.code not in ("ERR-007", "ERR-012")), *finding.notices],
        tokens=advisor.tokens if advisor else 0,
    )


def _assess_site(
    request: AssessImpact, checkout: Path, workspace: Workspace, advisor: ModelAdvisor | None, settings: Settings
) -> Finding | None:
    site = assess_site_intent(
        checkout, request.intent, advisor, search_model=settings.search_model, extra_patterns=settings.site_patterns
    )
    if not site or (site.open_ended and (settings.coder_command or advisor or request.options.target)):
        return None
    finding = Finding(site.report, "draft", answer=site.answer, refusal=site.refusal)
    if site.plan.actions:
        try:
            finding.draft = Draft(draft_of(site.plan, workspace, request.source, settings))
        except ChangeError as error:
            finding.refusal = str(error)
    if finding.draft and site.risks:
        finding.hold = Hold(kind="risky", reasons=site.risks)
    return finding


def _assess_code(
    request: AssessImpact,
    checkout: Path,
    workspace: Workspace,
    graph: Graph,
    advisor: ModelAdvisor | None,
    settings: Settings,
) -> Finding:
    context = {
        **request.design.model_dump(include={"user_stories", "project_type", "technology"}),
        "requirements": request.design.structured_requirements,
        "target": request.options.target,
        "deprecate": request.options.deprecate,
        "max_tasks": settings.max_tasks,
    }
    report = ImpactAnalyzer(checkout, graph=graph, reranker=advisor).analyze_intent(request.intent, context)
    finding = Finding(report, _engine_for(report, settings), hold=_hold_for(report))
    if finding.engine != "draft":
        return finding
    try:
        plan, finding.notices = refactor(checkout, report.refactorings, graph)
        whole, interim = draft_of(plan, workspace, request.source, settings), None
        if {"add", "remove"} <= {task.step for task in report.plan.tasks}:
            interim = draft_of(first_step(checkout, report.refactorings, graph), workspace, request.source, settings)
        finding.draft = Draft(whole, interim)
    except ChangeError as error:
        finding.refusal = str(error)
        # A removal that callers forbid can still become a deprecation, so that run waits. Any other has no way on.
        hold, removal = finding.hold, any(each.kind == "remove" for each in report.refactorings)
        finding.hold = Hold(kind="refused", reasons=[*hold.reasons, str(error)]) if hold and removal else None
    return finding


def _engine_for(report: ImpactReport, settings: Settings) -> EngineName | None:
    if report.refactorings:
        return "draft"
    is_spec = report.classification.type in (IntentType.NEW_SPEC, IntentType.NEW_REQUIREMENT)
    if is_spec and all(path.endswith(".md") for task in report.plan.tasks for path in task.target_files):
        return "spec"
    if settings.coder_command:
        return "command"
    return None if settings.model == "rules" else "model"


def _hold_for(report: ImpactReport) -> Hold | None:
    if report.unsure:
        return Hold(kind="unsure", reasons=[report.unsure])
    public = [change for change in report.breaking_changes if change.public]
    return Hold.for_breaks(public) if public else None


def _files_by_requirement(report: ImpactReport) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for task in report.plan.tasks:
        for requirement in task.requirements:
            files.setdefault(requirement, []).extend(task.target_files)
    return files
