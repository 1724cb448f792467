"""Works out what an intent touches, who can carry it out, and whether a person must agree first."""

import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any

from orchestrator.changes.changeset import ChangeSet
from orchestrator.changes.refactorings import first_step
from orchestrator.changes.refactorings.sequence import Refactored, carry_out
from orchestrator.errors import ChangeError, InputError, Notice, NoticeKind
from orchestrator.graph import Graph, KGDesignStore
from orchestrator.graph.names import stored_name
from orchestrator.impact import ImpactAnalyzer
from orchestrator.impact.models import AgentTask, ImpactReport, IntentType, Refactoring
from orchestrator.index import Codebase
from orchestrator.index.files import Files
from orchestrator.site import assess_site_intent
from orchestrator.site.content.location import may_have_site
from orchestrator.vcs.workspace import Workspace
from volks.agent.graph import graph_for
from volks.agent.traces import trace_likeliest
from volks.agent.workspaces import Blobs
from volks.architect.drafting import DraftSteps, covering, draft_of
from volks.architect.holds import after_refusal, hold_for, with_doubts
from volks.architect.interfaces import in_brief
from volks.architect.remainder import exact_plan, followed_by, lead_after, settling_task
from volks.config.settings import Settings, analysis_context
from volks.engines.registry import open_ended_engine
from volks.llm import ModelAdvisor, advisor_for
from volks.protocol.messages import EngineName, Hold
from volks.protocol.planning import AssessImpact, ImpactAssessed

# Whether there are tests to run is for the gate to say, and a break is in the hold.
_SAID_ELSEWHERE = (NoticeKind.NO_TESTS, NoticeKind.CALLERS_BREAK)
_SURE = 0.85


@dataclass
class Assessment:
    report: ImpactReport
    engine: EngineName | None = None
    draft: DraftSteps | None = None
    remainder: AgentTask | None = None
    """For a model or coding agent, after the draft."""
    hold: Hold | None = None
    answer: str | None = None
    refusal: str | None = None
    notices: list[Notice] = field(default_factory=list)


def assess(
    request: AssessImpact,
    session_id: str,
    workspace: Workspace,
    blobs: Blobs,
    settings: Settings,
    stop: threading.Event,
) -> ImpactAssessed:
    files = workspace.files(workspace.base_tree, request.source.repository)
    advisor = advisor_for(settings)
    with closing(graph_for(settings)) as graph:
        try:
            assessment = _assess_site(request, workspace, advisor, settings)
            assessment = assessment or _assess_code(request, files, workspace, graph, advisor, settings, stop)
        except InputError as error:
            return ImpactAssessed(refusal=str(error))
        report, draft = assessment.report, assessment.draft
        if draft and report.plan.tasks:
            plan = covering(report.plan, draft)
            if assessment.remainder:
                plan = followed_by(plan, assessment.remainder)
            report = report.model_copy(update={"plan": plan})
        KGDesignStore(graph, _stored_name(graph, request)).link_files(session_id, _files_by_requirement(report))
    return ImpactAssessed(
        report=blobs.add(report.model_dump_json().encode()),
        tasks=report.plan.ordered_tasks,
        dependencies=report.plan.dependencies,
        test_files=report.scope.test_files,
        kind=report.classification.type,
        fan_out=report.fan_out and report.fan_out.model_copy(update={"places": []}),
        engine=assessment.engine,
        later_engine=open_ended_engine(settings) if assessment.remainder else None,
        draft=blobs.add(draft.whole.patch) if draft else None,
        interim_draft=blobs.add(draft.interim.patch) if draft and draft.interim else None,
        changes=blobs.add(draft.whole.dump()) if draft else None,
        breaks=[in_brief(change) for change in report.breaking_changes],
        hold=assessment.hold,
        answer=assessment.answer,
        keeps_behaviour=_keeps_behaviour(assessment),
        refusal=assessment.refusal,
        warnings=[*_warnings_for_a_run(report), *assessment.notices],
        tokens=advisor.tokens if advisor else 0,
    )


def _warnings_for_a_run(report: ImpactReport) -> list[Notice]:
    left_out = set(_SAID_ELSEWHERE)
    if any(task.lead for task in report.plan.tasks):
        left_out.add(NoticeKind.UNKNOWN_DEPENDENTS)  # The lead may never touch the places that were guessed.
    return [each for each in report.warnings if each.kind not in left_out]


def _assess_site(
    request: AssessImpact, workspace: Workspace, advisor: ModelAdvisor | None, settings: Settings
) -> Assessment | None:
    if request.options.plan or request.options.each or not may_have_site(workspace.entries(workspace.base_tree)):
        return None
    checkout = workspace.checkout(workspace.base_tree, request.source.repository)
    site = assess_site_intent(
        checkout, request.intent, advisor, search_model=settings.search_model, extra_patterns=settings.site_patterns
    )
    if not site or (site.open_ended and (settings.coder_command or advisor or request.options.target)):
        return None
    if not all(path.startswith(request.options.folder) for path in site.plan.targets):
        return None
    assessment = Assessment(site.report, "draft", answer=site.answer, refusal=site.refusal)
    if site.plan.actions:
        try:
            assessment.draft = DraftSteps(draft_of(site.plan, workspace, request.source, settings))
        except ChangeError as error:
            assessment.refusal = str(error)
    if assessment.draft and site.risks:
        assessment.hold = Hold(kind="risky", reasons=site.risks)
    return assessment


def _assess_code(
    request: AssessImpact,
    files: Files,
    workspace: Workspace,
    graph: Graph,
    advisor: ModelAdvisor | None,
    settings: Settings,
    stop: threading.Event,
) -> Assessment:
    context = _context(request, graph, settings)
    report = ImpactAnalyzer(files, graph=graph, reranker=advisor).analyze_intent(request.intent, context)
    assessment = Assessment(report, engine_for(report, settings), hold=hold_for(report))
    lead = next((task for task in report.plan.tasks if task.lead), None)
    if not (report.refactorings or (report.exact_part and lead and assessment.engine)):
        return assessment
    project = settings.local_repository(request.source.repository)
    codebase = Codebase.open(files, graph)

    def refactored(refactorings: Sequence[Refactoring]) -> Refactored:
        done = carry_out(codebase, refactorings, project)
        is_unsettled = any(notice.kind is NoticeKind.UNSETTLED_USE for notice in done.notices)
        may_run_tests = is_unsettled and not request.options.plan_only
        if may_run_tests and trace_likeliest(report.tests, workspace, request.source, settings, stop):
            return carry_out(codebase, refactorings, project)
        return done

    if lead:
        with suppress(ChangeError):  # The lead then does it all, and may clear the obstacle first.
            done = refactored(report.exact_part)
            return _split(assessment, lead, done, draft_of(done.plan, workspace, request.source, settings))
        return assessment
    try:
        done = refactored(report.refactorings)
        assessment.notices, assessment.hold = done.notices, with_doubts(assessment.hold, done.notices)
        assessment.remainder = settling_task(done) if settings.has_agent else None
        whole, interim = draft_of(done.plan, workspace, request.source, settings), None
        if {"add", "remove"} <= {task.step for task in report.plan.tasks}:
            added = first_step(codebase, report.refactorings, graph, project)
            interim = draft_of(added, workspace, request.source, settings)
        assessment.draft = DraftSteps(whole, interim)
    except ChangeError as error:
        assessment.refusal = str(error)
        assessment.hold = after_refusal(assessment.hold, report, str(error))
    return assessment


def _context(request: AssessImpact, graph: Graph, settings: Settings) -> dict[str, Any]:
    return {
        **request.design.model_dump(include={"user_stories", "project_type", "technology"}),
        "requirements": request.design.structured_requirements,
        "folder": request.options.folder,
        "stored_name": _stored_name(graph, request),
        "target": request.options.target,
        "deprecate": request.options.deprecate,
        **analysis_context(settings),
        "each": request.options.each,
        "plan": request.options.plan,
        # A lead that had to keep to a guess could not even write its test.
        "lead": settings.governance.allow_more_files,
    }


def _split(assessment: Assessment, lead: AgentTask, done: Refactored, draft: ChangeSet) -> Assessment:
    report = assessment.report
    return Assessment(
        report.model_copy(update={"plan": exact_plan(report.exact_part, draft)}),
        engine="draft",
        draft=DraftSteps(draft),
        remainder=lead_after(lead, done, draft),
        hold=with_doubts(assessment.hold, done.notices),
        notices=done.notices,
    )


def _stored_name(graph: Graph, request: AssessImpact) -> str:
    return stored_name(graph, request.source.repository, request.source.origins)


def _keeps_behaviour(assessment: Assessment) -> bool:
    report = assessment.report
    is_sure = report.classification.type is IntentType.REFACTOR and report.classification.confidence >= _SURE
    return bool(report.refactorings) or (is_sure and bool(assessment.remainder or not assessment.draft))


def engine_for(report: ImpactReport, settings: Settings) -> EngineName | None:
    if report.refactorings:
        return "draft"
    is_spec = report.classification.type in (IntentType.NEW_SPEC, IntentType.NEW_REQUIREMENT)
    if is_spec and all(path.endswith(".md") for task in report.plan.tasks for path in task.target_files):
        return "spec"
    return open_ended_engine(settings)


def _files_by_requirement(report: ImpactReport) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for task in report.plan.tasks:
        for requirement in task.requirements:
            files.setdefault(requirement, []).extend(task.target_files)
    return files
