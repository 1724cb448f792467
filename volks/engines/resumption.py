"""Goes on with the work that an earlier attempt left unfinished."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from bus import Bus
from orchestrator.changes.actions import ActionPlan, outcome
from orchestrator.errors import ChangeError
from orchestrator.vcs.tree import Tree
from prompts import load_prompt
from volks.agent.threads import in_thread
from volks.engines.base import Proposal
from volks.protocol.tasks import TaskOrder

Propose = Callable[[TaskOrder, Tree], Awaitable[Proposal]]


async def resume(propose: Propose, order: TaskOrder, tree: Tree, bus: Bus, run_id: str) -> Proposal:
    """The engine starts from `tree` plus the unfinished work. The proposal holds both, so both are judged."""
    if not order.unfinished:
        return await propose(order, tree)
    workspace, patch = tree.workspace, await bus.blob(run_id, order.unfinished.digest)
    try:
        start = await in_thread(lambda: Tree(workspace, workspace.apply([patch], onto=tree.id)))
    except ChangeError:  # Another task has changed the same lines meanwhile.
        return await propose(order.model_copy(update={"unfinished": None}), tree)
    note = load_prompt("resumed", files=", ".join(order.unfinished.files))
    feedback = f"{order.feedback}\n\n{note}" if order.feedback else note
    proposal = await propose(order.model_copy(update={"feedback": feedback}), start)
    return replace(proposal, plan=await in_thread(lambda: _whole_plan(proposal.plan, start, tree, order.intent)))


def _whole_plan(plan: ActionPlan, start: Tree, tree: Tree, intent: str) -> ActionPlan:
    end = Tree(tree.workspace, start.with_files(outcome(plan, start.read)))
    changed = tree.workspace.changed(tree.id, end.id)
    return ActionPlan.from_files({path: end.read(path) for path in changed}, tree.read, intent)
