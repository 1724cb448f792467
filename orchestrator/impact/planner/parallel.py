"""The planner: chooses the kind of plan that a change needs, and schedules its tasks."""

import re
from collections.abc import Sequence

from orchestrator.impact.context import DEFAULT_MAX_TASKS, Context
from orchestrator.impact.file_kinds import belongs_to_tests
from orchestrator.impact.models import (
    AgentTask,
    ImpactReport,
    ImpactScope,
    IntentClassification,
    IntentType,
    ParallelPlan,
    TaskBranch,
)
from orchestrator.impact.notices import LOW_CONFIDENCE
from orchestrator.impact.planner.batches import fan_out_stages
from orchestrator.impact.planner.change import (
    asks_only_for_tests,
    change_stages,
    lead_stages,
    parallel_edits,
)
from orchestrator.impact.planner.documents import document_stages
from orchestrator.impact.planner.layout import new_source_path, new_test_path, slug
from orchestrator.impact.planner.ordering import order_plan
from orchestrator.impact.planner.project import is_empty, project_stages
from orchestrator.impact.planner.refactoring import files_to_edit, refactoring_stages
from orchestrator.impact.planner.schedule import Job, Stages, branches, file_summary, group_by_cycle, schedule
from orchestrator.impact.targeting.named import find_named_places
from orchestrator.impact.targeting.resolve import Resolution
from orchestrator.impact.wording import headline, subject_of
from orchestrator.index import Codebase
from orchestrator.index.languages import conventions_of, is_source

_NEW_MODULE = re.compile(
    r"""\b(?:a|new) (?:[`'"“]?(?!new\b|separate\b|python\b)(?P<before>[a-z]\w*)[`'"”]? )?module\b"""
    r"""(?: (?:(?:called|named) [`'"“]?|[`'"“])(?P<after>[a-z]\w*))?""",
    re.IGNORECASE | re.ASCII,
)
_SURE = 0.85


class ParallelPlanner:
    def __init__(self, max_tasks: int = DEFAULT_MAX_TASKS) -> None:
        self._max_tasks = max_tasks

    def plan_intent(
        self, codebase: Codebase, report: ImpactReport, resolution: Resolution, context: Context
    ) -> ParallelPlan:
        """The plan of an impact report. A run asks for one that starts with a lead task, where that fits."""
        if context.plan:
            return order_plan(context.plan, codebase, self._max_tasks)
        return schedule(self._stages(codebase, report, resolution, context), self._max_tasks, context.requirements)

    def create_plan(self, impact_scope: ImpactScope, cycles: Sequence[Sequence[str]] = ()) -> ParallelPlan:
        """With no intent: edits the affected files that are not dependents or dependencies, then the first test."""
        scope = impact_scope
        unedited = {*scope.upstream_dependencies, *scope.downstream_dependencies, *scope.test_files}
        groups = group_by_cycle((path for path in scope.affected_files if path not in unedited), cycles)
        testing = [Job(f"Test the change in {path}", [path], "U:Qa") for path in scope.test_files[:1]]
        coding = parallel_edits(
            groups, self._max_tasks - len(testing), lambda files, _: f"Update {file_summary(files)}"
        )
        return schedule([coding, testing], self._max_tasks)

    def identify_independent_tasks(self, impact_scope: ImpactScope) -> list[AgentTask]:
        """The tasks that can all start at once."""
        plan = self.create_plan(impact_scope)
        waiting = {task_id for task_id, _ in plan.dependencies}
        return [task for task in plan.tasks if task.task_id not in waiting]

    def assign_agents(self, tasks: Sequence[AgentTask]) -> list[TaskBranch]:
        """One branch for each type of agent that has a task."""
        return branches(tasks)

    def _stages(self, codebase: Codebase, report: ImpactReport, resolution: Resolution, context: Context) -> Stages:
        if context.lead and is_open_ended(codebase, report, resolution):
            return lead_stages(report, _lead_files(codebase, report, resolution))
        if report.unsure:
            return []
        if report.fan_out:
            tests = [place.path for place in report.fan_out.places if belongs_to_tests(codebase, place.path)]
            return fan_out_stages(report.fan_out, subject_of(report.intent), tests, context.workers, self._max_tasks)
        if report.refactorings:
            return refactoring_stages(codebase, report.refactorings, self._max_tasks)
        if wants_document(report.classification, resolution):
            paths = [target.path for target in resolution.named]
            return document_stages(codebase, report.intent, paths + resolution.new_files)
        if _is_new_project(codebase, resolution):
            return project_stages(report.intent, context)
        if not resolution.targets and not resolution.new_files and resolution.warnings:
            return []
        edits = files_to_edit(codebase, resolution.requests.refactorings)
        edited = [*_own_files(codebase, report, resolution), *edits.providers]
        for requirement in context.requirements:
            edited += [target.path for target in find_named_places(codebase, requirement.description).targets]
        breaking = [site.path for change in report.breaking_changes for site in change.call_sites]
        callers = edits.users + (breaking if resolution.requests.signatures else [])
        return change_stages(codebase, report, list(dict.fromkeys(edited)), callers, self._max_tasks)


def is_open_ended(codebase: Codebase, report: ImpactReport, resolution: Resolution) -> bool:
    """Whether only the work itself can show which files have to change."""
    if report.unsure or report.fan_out or report.refactorings or wants_document(report.classification, resolution):
        return False
    return not _is_new_project(codebase, resolution) and not (resolution.targets and asks_only_for_tests(report.intent))


def wants_document(classification: IntentClassification, resolution: Resolution) -> bool:
    """A request is never one for a spec, and an intent that names code is one only if the classifier is sure."""
    names_code = any(is_source(target.path) for target in resolution.named)
    is_doubtful = bool(resolution.requests.targets) or (names_code and classification.confidence < _SURE)
    return classification.type in (IntentType.NEW_SPEC, IntentType.NEW_REQUIREMENT) and not is_doubtful


def _is_new_project(codebase: Codebase, resolution: Resolution) -> bool:
    return is_empty(codebase) and not (resolution.new_files or resolution.named)


def _lead_files(codebase: Codebase, report: ImpactReport, resolution: Resolution) -> list[str]:
    """Those that the intent names, or else the likeliest."""
    providers = files_to_edit(codebase, resolution.requests.refactorings).providers
    files = list(dict.fromkeys([*_own_files(codebase, report, resolution), *providers]))
    return files or [candidate.path for candidate in report.candidates[:1]]


def _own_files(codebase: Codebase, report: ImpactReport, resolution: Resolution) -> list[str]:
    likely = [candidate.path for candidate in resolution.candidates]
    paths = [target.path for target in report.targets]
    if resolution.new_files:
        return [_placed(codebase, name, likely) for name in resolution.new_files] + paths
    title = headline(report.intent)
    asked = _NEW_MODULE.search(title)
    is_feature = report.classification.type is IntentType.FEATURE
    asks_for_module = asked and (is_feature or "new" in asked[0].lower())
    has_no_place = is_feature and not paths and report.classification.confidence >= LOW_CONFIDENCE
    if asks_for_module or has_no_place:
        name = (asked and (asked["after"] or asked["before"])) or slug(title, "_", 2, "feature")
        return [new_source_path(codebase, name.lower(), likely), *(target.path for target in resolution.named)]
    return paths


def _placed(codebase: Codebase, name: str, likely: Sequence[str]) -> str:
    """A bare module name goes among the repository's other modules."""
    conventions = conventions_of(name)
    if "/" in name or not is_source(name) or conventions.is_tool_file(name):
        return name
    if conventions.test_prefix and name.startswith(conventions.test_prefix):
        return new_test_path(codebase, name.removeprefix(conventions.test_prefix))
    return new_source_path(codebase, name, likely)
