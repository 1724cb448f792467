"""Studio's set-up, and how its teams are doing."""

from dataclasses import asdict
from itertools import chain

from fastapi import APIRouter

from bus import BusError
from orchestrator.errors import InputError
from orchestrator.impact.models import Record
from volks.client.archive import Runtime
from volks.client.discovery import TeamInfo, connect_to_service
from volks.config.settings import TEAM
from volks.service.serve import wanted_replicas
from volks.studio.repositories import Repositories
from volks.studio.routes.dead_letters import Letter, own_letters

_LETTERS_SHOWN = 100


class Setup(Record):
    repositories: list[str]
    without_agent: list[str]
    """Those whose team has neither a model nor a coding agent."""


class VolkHealth(Record):
    alias: str
    wanted: int | None
    consumers: int
    waiting: int
    in_progress: int
    oldest_age: float
    """Seconds that the oldest waiting message has waited."""


class TeamHealth(Record):
    repositories: list[str]
    error: str | None = None
    """Why the team cannot be reached. Then nothing else is known."""
    runtime: Runtime | None = None
    volks: list[VolkHealth] = []
    retries: int | None = None
    dead_letters: list[Letter] = []
    """The newest hundred, newest first."""
    dead_letter_count: int = 0


def router(repositories: Repositories) -> APIRouter:
    routes = APIRouter(tags=["health"])

    @routes.get("/setup")
    async def get_setup() -> Setup:
        lacking = [names for names in repositories.teams() if not await repositories.has_agent(names[0])]
        return Setup(repositories=list(repositories.by_name), without_agent=list(chain(*lacking)))

    @routes.get("/health")
    async def get_health() -> list[TeamHealth]:
        """One entry for each team that serves a configured repository."""
        return [await _health(repositories, names) for names in repositories.teams()]

    return routes


async def _health(repositories: Repositories, names: list[str]) -> TeamHealth:
    settings = repositories.settings(names[0])
    try:
        async with connect_to_service(settings) as bus:
            info, wanted, inboxes = await TeamInfo.read(bus), await wanted_replicas(bus), await bus.inboxes(TEAM)
            counters, letters = await bus.counters(), await own_letters(bus, repositories)
    except (BusError, InputError) as error:
        return TeamHealth(repositories=names, error=str(error))
    return TeamHealth(
        repositories=names,
        runtime=info.runtime if info else None,
        volks=[VolkHealth(alias=alias, wanted=wanted.get(alias), **asdict(inbox)) for alias, inbox in inboxes.items()],
        retries=counters.retries,
        dead_letters=[Letter.of(letter, settings, bus.policy) for letter in letters[:_LETTERS_SHOWN]],
        dead_letter_count=len(letters),
    )
