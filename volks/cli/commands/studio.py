"""`volks studio`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from orchestrator.text import printable
from volks.cli.common import AsJson, note, print_json
from volks.cli.run_options import TeamFlags


def studio(
    repos: Annotated[list[Path] | None, typer.Option("--repo", help="A repository to show; may be repeated.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any free port.")] = 8657,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    team: TeamFlags = TeamFlags(),
    as_json: AsJson = False,
) -> None:
    """See an intent's impact, watch the team and approve, in a browser."""
    import asyncio
    from contextlib import suppress

    from volks.cli.signals import SignalledError, run_until_signalled
    from volks.config.settings import settings_for_serving
    from volks.evidence import analyzer_for
    from volks.runtime.logs import configure_logging
    from volks.studio.app import create_app
    from volks.studio.guard import Access, choose_token
    from volks.studio.repositories import Repositories
    from volks.studio.server import listen, serving, team_for

    settings, access = settings_for_serving(repos or [Path()]), Access(host, choose_token())
    repositories = Repositories(settings)
    commands = team.commands()
    app = create_app(repositories, access, analyzer_for(settings))
    # Another machine's Volks could not write to a file here.
    log_file = None if settings.ray_address else _log_file(settings.home)
    configure_logging(settings, log_file)

    async def serve() -> None:
        starting = team_for(repositories, commands, on_ray=not team.in_process, log_file=log_file)
        async with starting as own_team, serving(app, listener) as server:
            _announce(access.url(listener.getsockname()[1]), access.token, list(settings.repositories), as_json)
            if not own_team:
                note("Using the team that is already running")
            elif log_file:
                note(f"The team logs to {log_file}")
            if not access.is_loopback:
                note(f"Studio listens on {host} without TLS: whoever sees the token can start runs", "yellow")
            ended, _ = await asyncio.wait(filter(None, [server, own_team]), return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()

    with listen(host, port) as listener, suppress(SignalledError):
        run_until_signalled(serve())


def _log_file(home: Path) -> Path | None:
    """On a terminal, the log would soon push the link out of sight."""
    if not sys.stderr.isatty():
        return None
    (home / "studio").mkdir(parents=True, exist_ok=True, mode=0o700)
    return home / "studio" / "volks.log"


def _announce(address: str, token: str, repositories: list[str], as_json: bool) -> None:
    # A browser never sends the fragment, so the token is in no request line and no proxy's log.
    url = f"{address}#token={token}"
    if as_json:
        print_json({"url": url, "address": address, "token": token, "repositories": repositories})
    else:
        print(printable(f"Studio for {', '.join(repositories)}; Ctrl-C stops it.\n{url}"), flush=True)
