"""`volks mcp`."""

from pathlib import Path

from volks.cli import run_options as flags
from volks.cli.common import Repo


def mcp(repo: Repo = Path(), in_process: flags.InProcess = False) -> None:
    """Serve impact analysis and runs to a coding agent, over MCP on standard input and output."""
    from contextlib import suppress

    from orchestrator.errors import InputError
    from orchestrator.vcs.repository import Repository
    from volks.config.settings import load_settings
    from volks.mcp.server import serve_stdio
    from volks.runtime.logs import configure_logging

    folder = ""
    with suppress(InputError):  # The tools that only read also work without git.
        repository = Repository(repo)
        repo, folder = repository.root, repository.folder
    settings = load_settings(repo)
    configure_logging(settings, None)
    serve_stdio(settings, on_ray=not in_process, folder=folder)
