"""`volks doctor`: tries each part that the settings name, and says how to mend what is wrong."""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bus import BusError, PrivateServer
from bus.requirements import HOW_TO_INSTALL
from orchestrator.errors import InputError, VolksError
from orchestrator.execution.commands import Command, bubblewrap_works, try_sandbox
from orchestrator.execution.sandbox.policy import OFF
from orchestrator.git import git_text
from orchestrator.testing.command import detect_suites
from volks.agent.graph import graph_for
from volks.agent.sandbox import sandbox_for
from volks.client.discovery import TeamInfo, connect_to_service, service_url
from volks.config.secrets import provider_keys, redact
from volks.config.settings import TEAM, Settings
from volks.engines.presets import coder_command
from volks.llm import Turn, provider_for
from volks.runtime.connection import NO_REDIS, open_bus

_LEAST_FREE_BYTES = 500 * 2**20

Health = Literal["ok", "warning", "failed"]
Answer = tuple[Health, str]


@dataclass(frozen=True)
class Diagnosis:
    part: str
    health: Health
    detail: str
    remedy: str | None


async def diagnose(settings: Settings) -> AsyncIterator[Diagnosis]:
    for part, (check, remedy) in _CHECKS.items():
        try:
            health, detail = await check(settings)
        except (VolksError, BusError, OSError) as error:
            health, detail = "failed", str(error)
        yield Diagnosis(part, health, redact(detail, provider_keys(settings)), None if health == "ok" else remedy)


async def _git(settings: Settings) -> Answer:
    version = git_text(Path(), "--version")
    if not settings.repositories:
        return "warning", f"{version}; this folder is not in a git repository"
    return "ok", f"{version}; {settings.repo}"


async def _home(settings: Settings) -> Answer:
    settings.home.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=settings.home).close()
    free = shutil.disk_usage(settings.home).free
    return "ok" if free > _LEAST_FREE_BYTES else "warning", f"{settings.home}, {free / 2**30:.1f} GiB free"


async def _redis(settings: Settings) -> Answer:
    if not settings.redis_url and not PrivateServer.available():
        return "warning", NO_REDIS.message.partition(". ")[0]
    with tempfile.TemporaryDirectory() as folder:
        async with open_bus(settings, Path(folder)) as connection:
            await connection.bus.inboxes(TEAM)
            risks = await connection.bus.risks()
    if risks:
        return "warning", "; ".join(risks)
    return "ok", "VOLKS_REDIS_URL answers" if settings.redis_url else "a private server starts and answers"


async def _graph(settings: Settings) -> Answer:
    def ask() -> None:
        with closing(graph_for(settings)) as graph:
            graph.design("", "")

    await asyncio.to_thread(ask)
    return "ok", "Neo4j answers" if settings.neo4j_url else "SQLite opens"


async def _ray(settings: Settings) -> Answer:
    from volks.runtime.ray_actors import count_nodes, ray_session

    with ray_session(settings, actors=0, forward_logs=False):
        return "ok", f"nodes in the cluster: {count_nodes()}" if settings.ray_address else "a private Ray starts"


async def _team(settings: Settings) -> Answer:
    if not service_url(settings):
        return "ok", "none is running, so each `volks run` starts its own"
    async with connect_to_service(settings) as bus:
        await TeamInfo.read(bus)
        inboxes, dead = await bus.inboxes(TEAM), len(await bus.dead_letters())
    if absent := [alias for alias, inbox in inboxes.items() if not inbox.consumers]:
        return "warning", f"no worker for {', '.join(absent)}"
    counts = ", ".join(f"{inbox.consumers} {alias}" for alias, inbox in inboxes.items())
    return ("warning", f"{counts}; dead letters: {dead}") if dead else ("ok", counts)


async def _model(settings: Settings) -> Answer:
    if not (provider := provider_for(settings)):
        return "ok", "none; rules stand in for the analyst"
    await provider.complete("Answer in one word.", [Turn("user", "Say yes.")], max_tokens=8)
    return "ok", f"{settings.model} answers"


async def _coder(settings: Settings) -> Answer:
    if settings.coder_command:
        return "ok", _found(coder_command(settings.coder_command), settings)
    if settings.model != "rules":
        return "ok", "the model writes the code"
    return "warning", "none, so only refactorings, specs and site edits are carried out"


async def _tests(settings: Settings) -> Answer:
    if settings.test_command:
        return "ok", _found(Command.parse(settings.test_command), settings)
    suites = detect_suites(settings.repo) if settings.repositories else []
    lines = [str(suite) if suite.folder else _found(Command.parse(suite.command), settings) for suite in suites]
    return ("ok", ", ".join(lines)) if lines else ("warning", "no test command was found")


async def _tools(settings: Settings) -> Answer:
    lines = filter(None, [settings.setup_command, settings.format_command, *settings.check_commands])
    try:
        return "ok", ", ".join(_found(Command.parse(line), settings) for line in lines) or "none"
    except InputError as error:
        # The setup command may install the others.
        return "warning" if settings.setup_command else "failed", str(error)


async def _sandbox(settings: Settings) -> Answer:
    if settings.sandbox == OFF:
        hint = '; sandbox = "bubblewrap" would work here' if bubblewrap_works() else ""
        return "ok", f"off, so commands run with your rights{hint}"
    try_sandbox(sandbox_for(settings, settings.local_repository(None)))
    return "ok", f"a command runs inside {Command.parse(settings.sandbox).arguments[0]}"


def _found(command: Command, settings: Settings) -> str:
    program = command.arguments[0]
    if not shutil.which(program) and not any(shutil.which(repo / program) for repo in settings.repositories.values()):
        raise InputError(f"{program} is not installed, or not on PATH")
    return str(command)


_CHECKS: dict[str, tuple[Callable[[Settings], Awaitable[Answer]], str]] = {
    "git": (_git, "Install git, and run Volks in a repository or name one with --repo."),
    "home": (_home, "Free some space, or point VOLKS_HOME at a folder that you can write."),
    "redis": (_redis, f"Check VOLKS_REDIS_URL and its server. Redis 6.2 or later comes with {HOW_TO_INSTALL}."),
    "graph": (_graph, "Check VOLKS_NEO4J_URL, VOLKS_NEO4J_USER and VOLKS_NEO4J_PASSWORD, or unset them for SQLite."),
    "ray": (
        _ray,
        "Check VOLKS_RAY_ADDRESS, RAY_AUTH_TOKEN and the nodes' Ray and Python versions, or use --in-process.",
    ),
    "team": (
        _team,
        "Once Redis answers: `volks up` or `volks scale` starts workers; `volks replay` clears dead letters.",
    ),
    "model": (_model, "Check VOLKS_MODEL, VOLKS_MODEL_URL and the provider's key."),
    "coder": (_coder, "Set VOLKS_MODEL, or coder_command to an agent that is installed."),
    "tests": (_tests, "Set test_command in volks.toml (`volks init` writes one)."),
    "tools": (_tools, "Install what setup_command, format_command and check_commands name, or take it out of them."),
    "sandbox": (
        _sandbox,
        "Install bubblewrap and allow it user namespaces (on Ubuntu 24.04, in AppArmor), or set VOLKS_SANDBOX=off.",
    ),
}
