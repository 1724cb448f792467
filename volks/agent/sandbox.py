"""The sandbox that the settings choose."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

from orchestrator.execution.sandbox import Sandbox
from volks.config.settings import Settings


def sandbox_for(settings: Settings, repository: Path | None) -> Sandbox:
    """`repository` is the user's working tree, if it is on this machine."""
    hidden = [settings.home]
    if settings.redis_url and (url := urlsplit(settings.redis_url.get_secret_value())).scheme == "unix":
        hidden.append(Path(unquote(url.path)))
    linked = [repository / name for name in settings.link_paths] if repository else []
    return Sandbox(
        settings.sandbox,
        repository,
        hidden=hidden,
        readable=[*linked, *(path.expanduser().absolute() for path in settings.sandbox_paths)],
        agent_paths=[path.expanduser().absolute() for path in settings.sandbox_agent_paths],
    )
