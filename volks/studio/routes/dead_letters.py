"""Messages that could not be handled, and the two ways to be rid of one."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Self

from fastapi import APIRouter
from pydantic import Field

from bus import Bus, DeadLetter, InvalidMessageError, Policy
from bus.codec import read_entry
from orchestrator.errors import InputError
from orchestrator.impact.models import Record
from volks.client.archive import RunFolder
from volks.client.discovery import connect_to_service
from volks.client.sending import replay_letter
from volks.client.sync import collect, dead_letter_json
from volks.config.secrets import provider_keys, redact
from volks.config.settings import Settings
from volks.studio.problems import RefusalError, documented
from volks.studio.repositories import Repositories
from volks.studio.routes.requests import Accepted, Body, Name

_LETTER_CHARACTERS = 2_000
# How a Volk rejects a message for what it says, which no second try changes.
_MALFORMED = re.compile(r"bad \S+ payload|there is no run|U:\w+ (does not handle the subject|takes only)")


class Letter(Record):
    id: str
    inbox: str
    reason: str
    data: str
    run_id: str | None
    created_at: datetime
    can_replay: bool
    """False if the fault is in the message itself."""

    @classmethod
    def of(cls, letter: DeadLetter, settings: Settings, policy: Policy) -> Self:
        shown = redact(dead_letter_json(letter), provider_keys(settings))
        return cls(
            **shown | {"data": shown["data"][:_LETTER_CHARACTERS]},
            created_at=datetime.fromtimestamp(int(letter.id.partition("-")[0]) / 1000, UTC),
            can_replay=_can_replay(letter, policy),
        )


class TeamRequest(Body):
    repository: str | None = Field(None, max_length=255)
    """One that the team serves; by default the first."""


class ReplayRequest(TeamRequest):
    id: Name


class DiscardRequest(TeamRequest):
    ids: list[Name] = Field(min_length=1, max_length=100)


class Discarded(Record):
    ids: list[str]
    """Those that were still there."""


async def own_letters(bus: Bus, repositories: Repositories) -> list[DeadLetter]:
    """Newest first, without those of other repositories' runs."""
    letters = await bus.dead_letters()
    ours = {run_id for run_id in {letter.run_id for letter in letters} if run_id is None or repositories.owns(run_id)}
    return [letter for letter in reversed(letters) if letter.run_id in ours]


def router(repositories: Repositories) -> APIRouter:
    routes = APIRouter(prefix="/dead-letters", tags=["health"])

    @routes.post("/replay", status_code=202, responses=documented(429, 503))
    async def replay_dead_letter(body: ReplayRequest) -> Accepted:
        """Sends it again, and names the run that goes on. If its run has ended, that intent starts a new one."""
        settings = repositories.settings(body.repository)
        async with connect_to_service(settings) as bus:
            letter = next((each for each in await own_letters(bus, repositories) if each.id == body.id), None)
            if not letter:
                raise RefusalError(404, "That dead letter is gone")
            if not _can_replay(letter, bus.policy):
                raise RefusalError(400, "The message itself is at fault, so it would only fail again")
            run_id = await replay_letter(bus, letter.id)
            # Studio knows only the runs that are in the archive.
            with suppress(InputError):
                await collect(RunFolder(settings.home, run_id), bus, settings)
        return Accepted(run_id=run_id)

    @routes.post("/discard", responses=documented(503))
    async def discard_dead_letters(body: DiscardRequest) -> Discarded:
        async with connect_to_service(repositories.settings(body.repository)) as bus:
            found = [letter.id for letter in await own_letters(bus, repositories) if letter.id in body.ids]
            for letter_id in found:
                await bus.discard(letter_id)
        return Discarded(ids=found)

    return routes


def _can_replay(letter: DeadLetter, policy: Policy) -> bool:
    with suppress(InvalidMessageError):
        read_entry(letter.data, letter.inbox, letter.id, policy.max_message_bytes)
        return not _MALFORMED.match(letter.reason)
    return False
