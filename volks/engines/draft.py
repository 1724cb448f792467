"""Changes that need no model, such as refactorings. U:Ar drafts the whole; each task takes the files that it owns.

So what was previewed and approved is, byte for byte, what the tasks apply.
"""

from orchestrator.changes.actions import ActionPlan
from orchestrator.vcs.tree import Tree
from volks.engines.base import Proposal
from volks.protocol.tasks import TaskOrder


def share_of_draft(order: TaskOrder, draft: Tree, current: Tree) -> Proposal:
    files = {path: draft.read(path) for path in order.task.target_files}
    plan = ActionPlan.from_files(files, current.read, order.intent)
    return Proposal(plan, order.task.description if plan.actions else "Nothing to change")
