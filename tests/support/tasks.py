"""One attempt at a lead task, without the rest of the team."""

from bus import Bus, CXPMessage
from tests.support.models import task_order
from tests.support.repos import git
from volks.config.settings import load_settings
from volks.engines.worker import carry_out
from volks.protocol.messages import Source
from volks.protocol.tasks import TaskResult


async def attempt(repo, files, intent="Make the change", order=None, **settings):
    """The task's result, and the text of its patch. `order` holds further fields of the order."""
    source = Source(repository=repo.name, commit=git(repo, "rev-parse", "HEAD"))
    task = task_order(files, intent, **{"engine": "command", **(order or {})}).model_copy(update={"source": source})
    task = task.model_copy(update={"task": task.task.model_copy(update={"lead": True})})
    message = CXPMessage(sender="U:PM", recipient="U:Cd", subject="task", payload=task.model_dump(mode="json"))
    async with Bus.in_memory() as bus:
        (answer,) = await carry_out(message, load_settings(repo, **settings), bus)
        result = TaskResult.read(answer)
        patch = await bus.blob(message.correlation_id, result.patch.digest) if result.patch else b""
    return result, patch.decode()
