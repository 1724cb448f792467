"""Listens, and keeps a team for the repositories that have none."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from orchestrator.errors import InputError
from volks.client.discovery import serving_team
from volks.config.settings import settings_for_serving
from volks.service.serve import serve
from volks.studio.repositories import Repositories

_SHUTDOWN_TIMEOUT = 3


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the command's business, since the team must be stopped too."""
        yield


def listen(host: str, port: int) -> socket.socket:
    """Comes before the team starts, so that a port in use costs no wait."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else "There is no such host"
        raise InputError(f"Cannot listen on {host} port {port}: {cause}; see --host and --port") from None


@asynccontextmanager
async def serving(app: ASGIApp, listener: socket.socket) -> AsyncIterator["asyncio.Task[None]"]:
    """Gives a task that ends only with an error."""
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT,
    )
    server = _Server(config)
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield task
    finally:
        server.should_exit = True
        await asyncio.wait([task])


@asynccontextmanager
async def team_for(
    repositories: Repositories, commands: dict[str, str | None], *, on_ray: bool, log_file: Path | None = None
) -> AsyncIterator["asyncio.Future[None] | None"]:
    """Gives a future that ends only with an error, or None if every repository has a team already."""
    served = [name for name, settings in repositories.by_name.items() if await serving_team(settings)]
    rest = [settings.repo for name, settings in repositories.by_name.items() if name not in served]
    if served and any(commands.values()):
        raise InputError(f"`volks up` serves {served[0]} with commands of its own; stop it, or give none here")
    if not rest:
        yield None
        return
    settings = settings_for_serving(rest, **commands)
    if served and settings.redis_url:
        raise InputError(f"The team on this Redis serves {served[0]} and not {rest[0].name}; add it to `volks up`")
    async with serve(settings, on_ray=on_ray, log_file=log_file) as service:
        yield service.failure
