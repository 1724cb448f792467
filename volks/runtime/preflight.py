"""Finds set-up faults before a team starts, when they still cost nothing."""

from orchestrator.execution.commands import Command, try_sandbox
from orchestrator.vcs.repository import Repository
from volks.agent.sandbox import sandbox_for
from volks.config.settings import Settings
from volks.engines.presets import coder_command


def check_settings(settings: Settings) -> None:
    """Raises `VolksError`. Whether a program exists is left to the workers, which may be on other machines."""
    for folder in settings.repositories.values():
        Repository(folder)
    for line in filter(None, (settings.test_command, settings.setup_command)):
        Command.parse(line)
    if settings.coder_command:
        coder_command(settings.coder_command)
    if not settings.ray_address:
        try_sandbox(sandbox_for(settings, None))
