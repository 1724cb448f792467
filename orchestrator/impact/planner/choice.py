"""Chooses the kind of plan that an intent needs."""

import re
from collections.abc import Sequence

from orchestrator.impact.context import Context
from orchestrator.impact.models import ImpactReport, IntentClassification, IntentType, ParallelPlan
from orchestrator.impact.notices import LOW_CONFIDENCE
from orchestrator.impact.planner.change import change_stages
from orchestrator.impact.planner.documents import document_stages
from orchestrator.impact.planner.layout import new_source_path, new_test_path, slug
from orchestrator.impact.planner.project import is_empty, project_stages
from orchestrator.impact.planner.refactoring import files_to_edit, refactoring_stages
from orchestrator.impact.planner.schedule import Stages, schedule
from orchestrator.impact.targeting.aim import Aim
from orchestrator.impact.targeting.focus import find_focus, headline
from orchestrator.index import Codebase
from orchestrator.index.languages import is_source

_NEW_MODULE = re.compile(
    r"""\b(?:a|new) (?:[`'"“]?(?!new\b|separate\b|python\b)(?P<before>[a-z]\w*)[`'"”]? )?module\b"""
    r"""(?: (?:(?:called|named) [`'"“]?|[`'"“])(?P<after>[a-z]\w*))?""",
    re.IGNORECASE | re.ASCII,
)
_SURE = 0.85
_ROOT_SCRIPTS = frozenset({"setup.py", "noxfile.py", "manage.py", "conftest.py"})


def plan_for(codebase: Codebase, report: ImpactReport, aim: Aim, context: Context) -> ParallelPlan:
    return schedule(_stages(codebase, report, aim, context), context.max_tasks, context.requirements)


def wants_document(classification: IntentClassification, aim: Aim) -> bool:
    """A request is never one for a spec, and an intent that names code is one only if the classifier is sure."""
    names_code = any(is_source(target.path) for target in aim.named)
    is_doubtful = bool(aim.reading.targets) or (names_code and classification.confidence < _SURE)
    return classification.type in (IntentType.NEW_SPEC, IntentType.NEW_REQUIREMENT) and not is_doubtful


def _stages(codebase: Codebase, report: ImpactReport, aim: Aim, context: Context) -> Stages:
    if report.unsure:
        return []
    if report.refactorings:
        return refactoring_stages(codebase, report.refactorings, context.max_tasks)
    if wants_document(report.classification, aim):
        named = [target.path for target in aim.named]
        return document_stages(codebase, report.intent, named + aim.new_files)
    if is_empty(codebase) and not (aim.new_files or aim.named):
        return project_stages(report.intent, context)
    if not aim.targets and not aim.new_files and aim.warnings:
        return []
    edits = files_to_edit(codebase, aim.reading.refactorings)
    edited = [*_own_files(codebase, report, aim), *edits.providers]
    for requirement in context.requirements:
        edited += [target.path for target in find_focus(codebase, requirement.description).targets]
    breaking = [site.path for change in report.breaking_changes for site in change.call_sites]
    callers = edits.users + (breaking if aim.reading.signatures else [])
    return change_stages(codebase, report, list(dict.fromkeys(edited)), callers, context.max_tasks)


def _own_files(codebase: Codebase, report: ImpactReport, aim: Aim) -> list[str]:
    likely = [candidate.path for candidate in aim.candidates]
    paths = [target.path for target in report.targets]
    if aim.new_files:
        return [_placed(codebase, name, likely) for name in aim.new_files] + paths
    title = headline(report.intent)
    asked = _NEW_MODULE.search(title)
    is_feature = report.classification.type is IntentType.FEATURE
    if (asked and (is_feature or "new" in asked[0].lower())) or (
        is_feature and not paths and report.classification.confidence >= LOW_CONFIDENCE
    ):
        name = (asked and (asked["after"] or asked["before"])) or slug(title, "_", 2, "feature")
        named = [target.path for target in aim.named]
        return [new_source_path(codebase, name.lower(), likely), *named]
    return paths


def _placed(codebase: Codebase, name: str, likely: Sequence[str]) -> str:
    """A bare module name goes among the repository's other modules."""
    if "/" in name or not is_source(name) or ".config." in name or name in _ROOT_SCRIPTS:
        return name
    if name.startswith("test_"):
        return new_test_path(codebase, name.removeprefix("test_"))
    return new_source_path(codebase, name, likely)
