"""What a run has said and changed."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query

from bus import CXPMessage, RejectedError
from orchestrator.changes.preview import FileDiff
from orchestrator.impact.models import Record
from volks.agent.threads import in_thread
from volks.client.archive import RunFolder
from volks.protocol.describe import describe, is_escalation
from volks.protocol.gate import TestsChecked
from volks.protocol.messages import Implement, Options
from volks.protocol.state import Run
from volks.protocol.tasks import TaskActivity
from volks.studio.repositories import Repositories
from volks.studio.routes.requests import RunId

MAX_DIFF_LINES = 20_000


class Event(Record):
    id: str
    created_at: datetime
    sender: str
    recipient: str
    subject: str
    attempt: int
    text: str
    escalation: bool
    """It hands a decision up: to the PM, or to a person."""


class Diff(Record):
    files: list[FileDiff]
    too_long: list[str]
    """Files whose lines would take the answer past its limit."""
    authors: dict[str, list[str]]
    """For each file, the ids of the tasks that edited it. None has while the change is only planned."""


class Choices(Options):
    include_uncommitted: bool = False
    base: str | None = None


def router(repositories: Repositories) -> APIRouter:
    routes = APIRouter(prefix="/runs/{run_id}", tags=["runs"])

    @routes.get("/timeline")
    async def get_timeline(run_id: RunId, after: Annotated[int, Query(ge=0, le=10_000_000)] = 0) -> list[Event]:
        """The run's messages in order, less the first `after`. A task's activity is left out: the run shows that."""
        run = repositories.run(run_id)
        await run.status()
        log = [message for message in run.folder.log() if message.subject != TaskActivity.subject]
        return [_event(message) for message in log[after:]]

    @routes.get("/diff")
    async def get_diff(run_id: RunId) -> Diff:
        """What the run changed, or else what it will change once approved."""
        run = repositories.run(run_id)
        await run.status()
        return await in_thread(lambda: _diff(run.folder))

    @routes.get("/verdicts")
    async def get_verdicts(run_id: RunId) -> list[TestsChecked]:
        """What the tests showed each time, oldest first. The run itself has only the verdict that stands."""
        run, verdicts = repositories.run(run_id), []
        await run.status()
        for message in run.folder.log():
            if message.subject == TestsChecked.subject:
                with suppress(RejectedError):
                    verdicts.append(TestsChecked.read(message))
        return verdicts

    @routes.get("/options")
    async def get_options(run_id: RunId) -> Choices:
        """Those with which the run was submitted, and a target or a deprecation that was chosen later."""
        run = repositories.run(run_id)
        await run.status()
        return _choices(run.folder)

    return routes


def _choices(folder: RunFolder) -> Choices:
    run = folder.state()
    # A run that ended before the PM had opened it has its options only in its request.
    asked = run if run and run.intent else _request(folder)
    if not asked:
        return Choices()
    source = asked.source
    return Choices(
        **asked.options.model_dump(),
        include_uncommitted=bool(source and source.uncommitted),
        base=source.base_name if source else None,
    )


def _request(folder: RunFolder) -> Implement | None:
    for message in folder.log()[:1]:
        with suppress(RejectedError):
            return Implement.read(message)
    return folder.launch().request


def _event(message: CXPMessage) -> Event:
    envelope = message.model_dump(include=set(Event.model_fields))
    return Event(**envelope, text=describe(message), escalation=is_escalation(message))


def _diff(folder: RunFolder) -> Diff:
    files, too_long, room = [], [], MAX_DIFF_LINES
    for change in folder.changes().preview("", colorize=False).changes:
        if (lines := len(change.line_diff)) > room:
            too_long.append(change.filepath)
        else:
            files.append(change)
            room -= lines
    return Diff(files=files, too_long=too_long, authors=_authors(folder.state()))


def _authors(run: Run | None) -> dict[str, list[str]]:
    authors: dict[str, list[str]] = {}
    for patch in run.patches if run else ():
        for path in patch.files:
            if patch.task_id not in authors.setdefault(path, []):
                authors[path].append(patch.task_id)
    return authors
