"""Turns a change that needs no model into patches, and sees that every file in them has a task."""

from dataclasses import dataclass

from orchestrator.changes.actions import ActionPlan, outcome
from orchestrator.changes.changeset import ChangeSet
from orchestrator.changes.governance import GovernanceEngine, SpecialPaths, refusals
from orchestrator.errors import ChangeError
from orchestrator.impact.models import AgentTask, ParallelPlan
from orchestrator.vcs.tree import Tree
from orchestrator.vcs.workspace import Workspace
from volks.config.settings import Settings
from volks.protocol.messages import Source


@dataclass(frozen=True)
class DraftSteps:
    whole: ChangeSet
    interim: ChangeSet | None = None
    """The first step of a refactoring: the new name beside the old."""


def draft_of(plan: ActionPlan, workspace: Workspace, source: Source, settings: Settings) -> ChangeSet:
    """Raises `ChangeError` now for what governance would refuse later, so that nobody is asked to approve it."""
    after = tree_after(plan, Tree(workspace, workspace.base_tree), source, settings)
    return ChangeSet.between(workspace, workspace.base_tree, after)


def tree_after(plan: ActionPlan, tree: Tree, source: Source, settings: Settings) -> str:
    """Raises `ChangeError` for what governance refuses."""
    files = outcome(plan, tree.read)
    decisions = GovernanceEngine(settings.governance).review(files, SpecialPaths.of(tree, files, source.read_only))
    if refused := refusals(decisions):
        raise ChangeError(refused)
    return tree.with_files(files)


def covering(plan: ParallelPlan, draft: DraftSteps) -> ParallelPlan:
    """The plan is made from the graph, the draft from the files. Where they differ, the draft is right."""
    interim = sorted(draft.interim.after) if draft.interim else []
    by_step = {task.step: task for task in plan.tasks}
    last = by_step.get("remove") or by_step.get("add") or plan.tasks[0]
    # A file that the first step only partly changes must keep the old name until the last.
    finishers = [task for task in plan.tasks if not (interim and task.step == "add")]
    unowned = sorted(set(draft.whole.after) - {path for task in finishers for path in task.target_files})

    def completed(task: AgentTask) -> AgentTask:
        if task is last:
            files = [*task.target_files, *interim, *unowned]
        elif task.step == "add":
            files = [*task.target_files, *interim]
        else:
            files = [path for path in task.target_files if path not in interim]
        return task.model_copy(update={"target_files": list(dict.fromkeys(files))})

    branches = [
        branch.model_copy(update={"tasks": [completed(task) for task in branch.tasks]})
        for branch in plan.parallel_branches
    ]
    return plan.model_copy(update={"parallel_branches": branches})
