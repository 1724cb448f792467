"""The sandbox that the settings choose."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from orchestrator.errors import InputError
from orchestrator.execution.commands import Command
from orchestrator.execution.sandbox.policy import Sandbox
from volks.config.settings import SETTINGS_FILE, Settings


def sandbox_for(settings: Settings, repository: Path | None) -> Sandbox:
    """`repository` is the user's working tree, if it is on this machine."""
    # A command in the settings may hold a key.
    hidden = [settings.home, *([repository / SETTINGS_FILE] if repository else [])]
    if settings.redis_url and (url := urlsplit(settings.redis_url.get_secret_value())).scheme == "unix":
        hidden.append(Path(unquote(url.path)))
    linked = [repository / name for name in settings.link_paths] if repository else []
    return Sandbox(
        settings.sandbox,
        repository,
        hidden=hidden,
        commands=_parsed(
            settings.test_command, settings.setup_command, settings.format_command, *settings.check_commands
        ),
        agent_commands=_parsed(settings.coder_command),
        readable=[*linked, *(path.expanduser().absolute() for path in settings.sandbox_paths)],
        agent_paths=[path.expanduser().absolute() for path in settings.sandbox_agent_paths],
    )


def _parsed(*lines: str | None) -> list[Command]:
    """A line that cannot be read is reported by whoever is to run it."""
    commands = []
    for line in filter(None, lines):
        with suppress(InputError):
            commands.append(Command.parse(line))
    return commands
