"""The user's own coding agent. Its change is what it leaves in its checkout."""

import threading
from dataclasses import replace
from pathlib import Path

from orchestrator.changes.actions import ActionPlan
from orchestrator.errors import Notice
from orchestrator.execution.commands import Command
from orchestrator.execution.preparation import Preparation
from orchestrator.impact.plan_file import MAX_PLAN_CHARACTERS
from orchestrator.testing.checkouts import agent_variables, for_commands
from orchestrator.testing.language import CommandContext
from orchestrator.text import decode_text
from orchestrator.vcs.tree import Tree
from orchestrator.vcs.workspace import EXECUTABLE, FILE
from volks.agent.threads import stoppable
from volks.agent.workspaces import preparation_for
from volks.config.secrets import command_environment, provider_keys, redact
from volks.config.settings import Settings
from volks.engines.agent_process import AgentProcess
from volks.engines.agent_tests import AgentTests
from volks.engines.base import AttemptError, Meter, Proposal
from volks.engines.model import task_prompt
from volks.engines.presets import coder_command
from volks.engines.task_folder import PLAN_FILE, create_task_folder
from volks.protocol.tasks import TaskOrder


class CommandEngine:
    def __init__(self, settings: Settings, start: Tree) -> None:
        self._settings = settings
        self._workspace = start.workspace
        self._start = start

    async def propose(self, order: TaskOrder, checkout: Path, meter: Meter) -> Proposal:
        return await stoppable(lambda stop: self._propose(order, checkout, meter, stop))

    def _propose(self, order: TaskOrder, checkout: Path, meter: Meter, stop: threading.Event) -> Proposal:
        prompt = task_prompt(order, checkout, self._settings)
        tests = AgentTests.find(order, checkout, self._settings)
        if tests:
            prompt += f"\n{redact(tests.instructions(), provider_keys(self._settings))}\n"
        preparation = preparation_for(self._settings, order.source, self._settings.task_timeout)
        before = self._prepare(order, checkout, preparation, tests, stop)
        command, environment = self._command(order, checkout, prompt), self._environment(order, checkout)
        sandbox = replace(preparation.sandbox, also_run=tests.command.arguments if tests else ())
        ending = AgentProcess(self._settings, checkout, meter, stop).run(command, environment, prompt, sandbox)
        after = Tree(self._workspace, self._workspace.capture(checkout))
        changed = self._changed_files(before, after)
        plan = ActionPlan.from_files({path: after.read(path) for path in changed}, before.read, order.intent)
        if ending.limit:
            return Proposal(plan, ending.limit.reason, limit=ending.limit)
        if ending.error:
            return Proposal(plan, str(ending.error), error=ending.error)
        warnings = [
            Notice(code="IGNORED", message=f"{path} was written, but git ignores it, so it is no part of the change")
            for path in order.task.target_files
            if path not in after.entries and (checkout / path).is_file()
        ]
        # U:Qa often has nothing to do, which needs no warning.
        if not changed and not order.unfinished and order.task.agent_type != "U:Qa":
            warnings.append(Notice(code="NO_CHANGE", message=meter.with_last_words(f"{order.task_id} changed nothing")))
        summary = ending.closing_message or f"Changed {', '.join(changed) or 'nothing'}"
        plan_file = checkout / PLAN_FILE
        rest = decode_text(plan_file.read_bytes()).strip() if plan_file.is_file() and not plan_file.is_symlink() else ""
        return Proposal(plan, summary, rest[: MAX_PLAN_CHARACTERS + 1] or None, warnings)

    def _prepare(
        self,
        order: TaskOrder,
        checkout: Path,
        preparation: Preparation,
        tests: AgentTests | None,
        stop: threading.Event,
    ) -> Tree:
        """The tree that the agent starts from. What the preparation left is no part of the change."""
        preparation = for_commands(preparation, [tests.command] if tests else [], checkout)
        preparation.apply(checkout, stop)
        create_task_folder(checkout)
        if tests:
            tests.write(order, checkout, self._start.entries, self._settings)
        return self._start if preparation.is_empty else Tree(self._workspace, self._workspace.capture(checkout))

    def _command(self, order: TaskOrder, checkout: Path, prompt: str) -> Command:
        prompt_file = checkout.with_name(f"{checkout.name}.prompt.md")
        prompt_file.write_text(prompt, encoding="utf-8", errors="replace")
        files = [f"./{path}" for path in order.task.target_files]
        command = coder_command(self._settings.coder_command or "", order.cost_budget)
        command = command.filled("{prompt_file}", [str(prompt_file)]).filled("{files}", files)
        command = command.filled("{existing_files}", [path for path in files if (checkout / path).is_file()])
        return command.found_from(checkout, self._settings.local_repository(order.source.repository))

    def _environment(self, order: TaskOrder, checkout: Path) -> dict[str, str]:
        environment = command_environment(with_provider_keys=True)
        repository = self._settings.local_repository(order.source.repository)
        environment |= agent_variables(CommandContext(checkout, repository, environment))
        if order.task.lead:
            environment["VOLKS_PLAN_FILE"] = str(checkout / PLAN_FILE)
        return environment | {
            "VOLKS_TASK_FILES": "\n".join(order.task.target_files),
            "VOLKS_TASK_ID": order.task_id,
            "VOLKS_TASK_AGENT": order.task.agent_type,
        }

    def _changed_files(self, before: Tree, after: Tree) -> list[str]:
        changed = self._workspace.changed(before.id, after.id)
        for path in changed:
            if (shown := path.encode(errors="replace").decode()) != path:
                raise AttemptError(f"{shown} was changed, and only files whose names are UTF-8 are accepted")
            if path in after.entries and after.entries[path].mode not in (FILE, EXECUTABLE):
                raise AttemptError(f"{path} was made a symlink or a submodule, and only plain files are accepted")
        return changed
