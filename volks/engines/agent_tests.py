"""The test command as a script in a coding agent's checkout.

A script has one short name that a preset can allow, and it gives the tests what the gate gives them: the user's own
interpreter, the checkout's code, and no provider's key.
"""

import shlex
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from orchestrator.changes.governance import GovernanceEngine
from orchestrator.execution.commands import Command
from orchestrator.execution.sandbox.policy import OFF
from orchestrator.testing.checkouts import LanguageVariables
from orchestrator.testing.command import PLACEHOLDER, detect_suites, runner_of, with_files
from orchestrator.testing.language import CommandContext
from prompts import load_prompt
from volks.config.secrets import command_environment, project_environment
from volks.config.settings import Settings
from volks.engines.task_folder import TEST_SCRIPT
from volks.protocol.tasks import TaskOrder


@dataclass(frozen=True)
class AgentTests:
    command: Command
    folder: str
    """Where the command starts."""

    @classmethod
    def find(cls, order: TaskOrder, checkout: Path, settings: Settings) -> Self | None:
        """None if there is no test command, or governance refuses it."""
        repository = settings.local_repository(order.source.repository)
        line, folder = settings.test_command, ""
        if not line:
            suites = detect_suites(repository or checkout, order.task.target_files)
            if not suites:
                return None
            line, folder = suites[0].command, suites[0].folder
        command = Command.parse(line)
        is_allowed = GovernanceEngine(settings.governance).execute_command(list(command.arguments)).allowed
        return cls(command, folder) if is_allowed else None

    def instructions(self) -> str:
        takes_files = runner_of(self.command) or self.command.has_placeholder(PLACEHOLDER)
        hint = load_prompt("test_files", folder=self.folder or ".") if takes_files else ""
        return load_prompt("test_script", script=TEST_SCRIPT, command=str(with_files(self.command, [])), hint=hint)

    def write(self, order: TaskOrder, checkout: Path, paths: Collection[str], settings: Settings) -> None:
        """`paths` are the checkout's files."""
        repository = settings.local_repository(order.source.repository)
        start = checkout / self.folder
        command = self.command.found_from(start, repository and repository / self.folder)
        inherited = project_environment(settings)
        keys = command_environment(with_provider_keys=True).keys() - inherited.keys()
        context = CommandContext(checkout, repository, {**inherited, **command.variables}, settings.sandbox != OFF)
        variables = {**command.variables, **LanguageVariables(order.task.target_files, paths).at(context)}
        # A login shell, which some agents use, resets PATH.
        variables.setdefault("PATH", inherited.get("PATH", ""))
        lines = [
            "#!/bin/sh",
            *(f"unset {shlex.quote(name)}" for name in sorted(keys)),
            *(f"export {name}={shlex.quote(value)}" for name, value in variables.items()),
            f"cd {shlex.quote(str(start))} && exec {_passing_arguments(command)}",
        ]
        script = checkout / TEST_SCRIPT
        script.write_text("\n".join(lines) + "\n", encoding="utf-8", errors="surrogateescape")
        script.chmod(0o755)


def _passing_arguments(command: Command) -> str:
    """As a shell line that hands the script's arguments on, if the command takes test files."""
    if not command.has_placeholder(PLACEHOLDER):
        return f'{command} "$@"' if runner_of(command) else str(command)
    return " ".join('"$@"' if word == PLACEHOLDER else _quoted(word) for word in command.arguments)


def _quoted(word: str) -> str:
    return '"$*"'.join(shlex.quote(part) for part in word.split(PLACEHOLDER))
