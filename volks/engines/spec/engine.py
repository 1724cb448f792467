"""The spec engine."""

from pathlib import Path

from orchestrator.changes.actions import ActionPlan, folder_reader
from orchestrator.errors import ChangeError
from orchestrator.vcs.tree import Tree
from volks.agent.threads import in_thread
from volks.config.settings import Settings
from volks.engines.base import Meter, Proposal
from volks.engines.spec.writer import write_spec
from volks.engines.textfile import TextFile
from volks.protocol.tasks import TaskOrder


class SpecEngine:
    async def propose(self, order: TaskOrder, checkout: Path, meter: Meter) -> Proposal:
        """Writes to the first Markdown file that the task owns. It spends no tokens."""
        return await in_thread(lambda: _propose(order, checkout))


def create(settings: Settings, start: Tree) -> SpecEngine:
    return SpecEngine()


def _propose(order: TaskOrder, checkout: Path) -> Proposal:
    owned = order.task.target_files
    path = next((path for path in owned if path.lower().endswith((".md", ".markdown", ".mdx"))), None)
    if path is None:
        raise ChangeError(f"A spec is written in Markdown, and the task owns only: {', '.join(owned) or 'nothing'}")
    read = folder_reader(checkout)
    existing = read(path)
    file = TextFile.decode(path, existing.content) if existing else TextFile(path)
    text, added = write_spec(path, file.text, order.design)
    if not added:
        return Proposal(ActionPlan(), f"No change needed: {path} says this already")
    plan = ActionPlan.from_files({path: file.encode(text)}, read, order.task.description)
    return Proposal(plan, f"Added {', '.join(added)} to {path}")
