"""Plans, answers or refuses one request, in the form that the team works with."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

from orchestrator.changes.actions import ActionPlan, ActionType, estimate_impact
from orchestrator.errors import ChangeError, InputError, Notice
from orchestrator.impact.models import (
    AffectedFile,
    AgentTask,
    Candidate,
    ImpactReport,
    ImpactScope,
    ImpactSeverity,
    IntentClassification,
    IntentType,
    ParallelPlan,
    Record,
    Target,
    TaskBranch,
)
from orchestrator.ports import Extractor
from orchestrator.site.answers import answer
from orchestrator.site.bridge import RuVectorBridge
from orchestrator.site.content.jekyll import Site
from orchestrator.site.language.intent import QUESTIONS, Intent, SiteIntentType
from orchestrator.site.language.parser import NOT_UNDERSTOOD
from orchestrator.site.language.patterns import DEFAULT_PATTERNS
from orchestrator.site.planner import TaskPlanner
from orchestrator.site.relevance import is_for_site

EXAMPLES = (
    "Add a project called NAME using TECHNOLOGY and TECHNOLOGY",
    "Set the status of the project NAME to archived",
    "Remove the project NAME",
    'Write a post called TITLE saying "TEXT"',
    'In the TITLE page, replace "OLD" with "NEW"',
    "Find projects about TOPIC",
    "Which projects use TECHNOLOGY?",
    "Generate a description for NAME",
)
_SUMMARIES = {
    SiteIntentType.ADD_PROJECT: "Add the project",
    SiteIntentType.UPDATE_PROJECT: "Update the project",
    SiteIntentType.REMOVE_PROJECT: "Remove the project",
    SiteIntentType.ADD_CONTENT: "Add a {kind}",
    SiteIntentType.UPDATE_CONTENT: "Update the {kind}",
    SiteIntentType.GENERATE_CONTENT: "Describe the project",
}


class SiteAssessment(Record):
    """It has actions in `plan`, or an `answer`, or a `refusal`. The texts hold the site's words, unescaped."""

    intent: Intent
    report: ImpactReport
    plan: ActionPlan
    risk: Literal["low", "medium", "high"]
    answer: str | None = None
    refusal: str | None = None

    @property
    def risks(self) -> list[str]:
        """Why the risk is high, a line for each file; otherwise empty."""
        deleted = {action.target for action in self.plan.actions if action.type == ActionType.DELETE_FILE}
        return [
            f"{path} would be deleted" if path in deleted else f"{path} configures the site"
            for path in estimate_impact(self.plan.actions).high_risk_files
        ]

    @property
    def open_ended(self) -> bool:
        """No pattern fits, as with "make the header blue", so a model or coding agent might still do it."""
        return self.intent.problem == NOT_UNDERSTOOD


def assess(
    site: Site, message: str, extractor: Extractor | None, search_model: Path | None, extra: Mapping[str, Sequence[str]]
) -> SiteAssessment | None:
    if unknown := sorted(extra.keys() - DEFAULT_PATTERNS.keys()):
        raise InputError(f"{unknown[0]} is not a site intent; they are {', '.join(DEFAULT_PATTERNS)}")
    patterns = {kind: [*extra.get(kind, ()), *usual] for kind, usual in DEFAULT_PATTERNS.items()}
    intent = TaskPlanner(patterns).parse_intent(message, site)
    if not is_for_site(intent, site):
        return None
    planner = TaskPlanner(patterns, extractor)
    # The model is asked only now, so that a request about code costs no tokens here.
    intent = planner.parse_intent(message, site) if extractor and not intent.entities.name else intent
    plan, reply, refusal = ActionPlan(intent=message), None, None
    try:
        if intent.type in QUESTIONS:
            reply = answer(intent, RuVectorBridge(site, model=search_model))
        else:
            plan = planner.plan_actions(intent, site)
    except ChangeError as error:
        refusal = str(error)
    if intent.type == SiteIntentType.UNKNOWN:
        refusal = "\n  ".join([f"{refusal} You can ask:", *EXAMPLES])
    risk = estimate_impact(plan.actions).risk
    report = _report(intent, plan, ImpactSeverity(risk.upper()), [] if refusal else planner.warnings)
    return SiteAssessment(intent=intent, report=report, plan=plan, risk=risk, answer=reply, refusal=refusal)


def _report(intent: Intent, plan: ActionPlan, severity: ImpactSeverity, warnings: list[Notice]) -> ImpactReport:
    paths, name = plan.targets, intent.entities.name
    summary = _SUMMARIES.get(intent.type, "").format(kind=intent.entities.kind or "page")
    summary += f' "{name}"' if name else ""
    task = AgentTask(task_id="T1", description=summary, target_files=paths, agent_type="U:Cd", priority=1)
    tasks = ParallelPlan(
        total_tasks=1, parallel_branches=[TaskBranch(agent_type="U:Cd", tasks=[task])], critical_path=[task.task_id]
    )
    entities = [*filter(None, [name]), *intent.entities.technologies]
    return ImpactReport(
        intent=intent.raw_query,
        classification=IntentClassification(type=IntentType.FEATURE, confidence=intent.confidence, entities=entities),
        candidates=[Candidate(path=path, score=1, reason=summary) for path in paths],
        targets=[Target(path=path) for path in paths],
        scope=ImpactScope(affected_files=paths, severity=severity),
        files=[AffectedFile(path=path, hops=0, severity=severity, certainty="certain") for path in paths],
        plan=tasks if paths else ParallelPlan(),
        warnings=warnings,
    )
