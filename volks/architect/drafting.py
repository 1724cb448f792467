"""Turns a change that needs no model into patches, and sees that every file in them has a task."""

from collections.abc import Iterable
from dataclasses import dataclass

from orchestrator.changes.actions import ActionPlan, outcome
from orchestrator.changes.changeset import ChangeSet
from orchestrator.changes.governance import GovernanceEngine
from orchestrator.changes.tree import Tree
from orchestrator.changes.workspace import Workspace
from orchestrator.errors import ChangeError
from orchestrator.impact.models import AgentTask, ParallelPlan
from volks.messages import Source
from volks.settings import Settings


@dataclass(frozen=True)
class Draft:
    whole: ChangeSet
    interim: ChangeSet | None = None
    """The first step of a refactoring: the new name beside the old."""


def draft_of(plan: ActionPlan, workspace: Workspace, source: Source, settings: Settings) -> ChangeSet:
    """Raises `ChangeError` now for what governance would refuse later, so that nobody is asked to approve it."""
    base = Tree(workspace, workspace.base_tree)
    files = outcome(plan, base.read)
    decisions = GovernanceEngine(settings.governance).review(files, base.terrain(files, source.read_only))
    if refused := [str(decision) for decision in decisions if not decision.allowed]:
        raise ChangeError("; ".join(refused))
    return ChangeSet.between(workspace, base.id, base.with_files(files))


def covering(plan: ParallelPlan, draft: Draft) -> ParallelPlan:
    """The plan is made from the graph, the draft from the files. Where they differ, the draft is right."""
    interim = draft.interim.after if draft.interim else {}
    last = next((task for task in plan.tasks if task.step == "remove"), None)
    first = next((task for task in plan.tasks if task.step == "add"), None)
    finishers = [task for task in plan.tasks if task is not first or not draft.interim]
    unowned = {*draft.whole.after, *interim} - {path for task in finishers for path in task.target_files}

    def completed(task: AgentTask) -> AgentTask:
        more: Iterable[str] = unowned if task is (last or first or plan.tasks[0]) else interim if task is first else ()
        return task.model_copy(update={"target_files": list(dict.fromkeys([*task.target_files, *sorted(more)]))})

    branches = [
        branch.model_copy(update={"tasks": [completed(task) for task in branch.tasks]})
        for branch in plan.parallel_branches
    ]
    return plan.model_copy(update={"parallel_branches": branches})
