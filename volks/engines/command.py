"""The user's own coding agent. What it leaves in its checkout counts, unless it ended with an error."""

import json
import threading
from pathlib import Path

from orchestrator.changes.actions import ActionPlan
from orchestrator.errors import Notice
from orchestrator.execution.commands import Finished, run_command
from orchestrator.vcs.tree import Tree
from orchestrator.vcs.workspace import EXECUTABLE, FILE
from volks.agent.threads import stoppable
from volks.agent.workspaces import preparation_for
from volks.config.secrets import command_environment, provider_keys, redact
from volks.config.settings import Settings
from volks.engines.base import AttemptError, Meter, Proposal
from volks.engines.model import task_prompt
from volks.engines.presets import coder_command
from volks.protocol.messages import TaskOrder

_OUTPUT_SHOWN = 500


class CommandEngine:
    def __init__(self, settings: Settings, start: Tree) -> None:
        self._settings = settings
        self._workspace = start.workspace
        self._start = start

    async def propose(self, order: TaskOrder, checkout: Path, meter: Meter) -> Proposal:
        return await stoppable(lambda stop: self._propose(order, checkout, meter, stop))

    def _propose(self, order: TaskOrder, checkout: Path, meter: Meter, stop: threading.Event) -> Proposal:
        prompt = task_prompt(order, checkout, self._settings)
        preparation = preparation_for(self._settings, order.source, self._settings.task_timeout)
        preparation.apply(checkout, stop)
        # What the preparation left is no part of the change.
        before = self._start if preparation.is_empty else Tree(self._workspace, self._workspace.capture(checkout))
        finished = self._run(order, checkout, prompt, stop)
        meter.tokens += _reported_tokens(finished.output)
        # Redacted first, because a key that was cut in two would not be found later.
        meter.last_words = redact(finished.output, provider_keys(self._settings))[-_OUTPUT_SHOWN:].strip()
        if finished.status is None:
            raise TimeoutError
        if finished.status:
            raise AttemptError(meter.with_last_words(f"The coding agent exited with status {finished.status}"))
        after = Tree(self._workspace, self._workspace.capture(checkout))
        changed = self._workspace.changed(before.id, after.id)
        for path in changed:
            if (shown := path.encode(errors="replace").decode()) != path:
                raise AttemptError(f"{shown} was changed, and only files whose names are UTF-8 are accepted")
            if path in after.entries and after.entries[path].mode not in (FILE, EXECUTABLE):
                raise AttemptError(f"{path} was made a symlink or a submodule, and only plain files are accepted")
        plan = ActionPlan.from_files({path: after.read(path) for path in changed}, before.read, order.intent)
        warnings = [
            Notice(code="IGNORED", message=f"{path} was written, but git ignores it, so it is no part of the change")
            for path in order.task.target_files
            if path not in after.entries and (checkout / path).is_file()
        ]
        # That U:Qa finds nothing to do is no news.
        if not changed and order.task.agent_type != "U:Qa":
            ending = f"{order.task_id} changed nothing"
            warnings.append(Notice(code="NO_CHANGE", message=meter.with_last_words(ending)))
        return Proposal(plan, f"Changed {', '.join(changed) or 'nothing'}", warnings=warnings)

    def _run(self, order: TaskOrder, checkout: Path, prompt: str, stop: threading.Event) -> Finished:
        files = order.task.target_files
        prompt_file = checkout.with_name(f"{checkout.name}.prompt.md")
        prompt_file.write_text(prompt, encoding="utf-8", errors="replace")
        command = coder_command(self._settings.coder_command or "")
        command = command.filled("{prompt_file}", [str(prompt_file)]).filled("{files}", [f"./{path}" for path in files])
        command = command.found_from(checkout, self._settings.local_repository(order.source.repository))
        environment = command_environment(with_provider_keys=True) | {
            "VOLKS_TASK_FILES": "\n".join(files),
            "VOLKS_TASK_ID": order.task_id,
            "VOLKS_TASK_AGENT": order.task.agent_type,
        }
        timeout = self._settings.task_timeout
        confinement = preparation_for(self._settings, order.source, timeout).sandbox.for_agent(checkout)
        return run_command(
            command,
            checkout,
            environment,
            timeout=timeout,
            stop=stop,
            stdin=prompt_file.read_bytes(),
            confinement=confinement,
        )


def _reported_tokens(output: str) -> int:
    """Claude Code and Codex print their usage in JSON lines. What other agents spend is unknown."""
    total = 0
    for line in output.splitlines():
        try:
            event = json.loads(line) if line.startswith("{") else {}
            if event.get("type") in ("result", "turn.completed"):
                total += int(event["usage"]["input_tokens"]) + int(event["usage"]["output_tokens"])
        except (ValueError, KeyError, TypeError, RecursionError):
            continue
    return total
