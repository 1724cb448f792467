"""Studio's set-up, and how its teams are doing."""

from dataclasses import asdict

from fastapi import APIRouter

from bus import BusError, DeadLetter
from orchestrator.errors import InputError
from orchestrator.impact.models import Record
from volks.client.archive import Runtime
from volks.client.discovery import TeamInfo, connect_to_service
from volks.client.sync import dead_letter_json
from volks.config.secrets import provider_keys, redact
from volks.config.settings import TEAM, Settings
from volks.service.serve import wanted_replicas
from volks.studio.repositories import Repositories

_LETTERS_SHOWN = 100
_LETTER_CHARACTERS = 2_000


class Setup(Record):
    repositories: list[str]


class VolkHealth(Record):
    alias: str
    wanted: int | None
    consumers: int
    waiting: int
    in_progress: int
    oldest_age: float
    """Seconds that the oldest waiting message has waited."""


class Letter(Record):
    id: str
    inbox: str
    reason: str
    data: str
    run_id: str | None


class TeamHealth(Record):
    repositories: list[str]
    error: str | None = None
    """Why the team cannot be reached. Then nothing else is known."""
    runtime: Runtime | None = None
    volks: list[VolkHealth] = []
    retries: int | None = None
    dead_letters: list[Letter] = []
    """The newest hundred, newest first."""


def router(repositories: Repositories) -> APIRouter:
    routes = APIRouter(tags=["health"])

    @routes.get("/setup")
    async def get_setup() -> Setup:
        return Setup(repositories=list(repositories.by_name))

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
            counters, letters = await bus.counters(), await bus.dead_letters()
    except (BusError, InputError) as error:
        return TeamHealth(repositories=names, error=str(error))
    ours = [letter for letter in reversed(letters) if letter.run_id is None or repositories.owns(letter.run_id)]
    return TeamHealth(
        repositories=names,
        runtime=info.runtime if info else None,
        volks=[VolkHealth(alias=alias, wanted=wanted.get(alias), **asdict(inbox)) for alias, inbox in inboxes.items()],
        retries=counters.retries,
        dead_letters=[_letter(letter, settings) for letter in ours[:_LETTERS_SHOWN]],
    )


def _letter(letter: DeadLetter, settings: Settings) -> Letter:
    shown = redact(dead_letter_json(letter), provider_keys(settings))
    return Letter(**shown | {"data": shown["data"][:_LETTER_CHARACTERS]})
