"""What the operator puts on the bus: requests, approvals and replays."""

from bus import Bus, CXPMessage
from orchestrator.errors import InputError
from orchestrator.vcs.history import History
from orchestrator.vcs.repository import Repository
from volks.agent.threads import in_thread
from volks.client.archive import RunFolder
from volks.client.delivery import with_free_branch
from volks.config.settings import Settings
from volks.protocol.messages import OPERATOR, Approve, Cancel, Implement, Payload, Source
from volks.protocol.state import Run


async def source_for_run(source: Source, settings: Settings, bus: Bus, run_id: str) -> Source:
    """Settles the branch's name. A team on the user's own Redis may be anywhere, so the commit goes onto the bus."""
    repo = settings.repositories[source.repository]
    named = await in_thread(lambda: with_free_branch(source, run_id, repo))
    if not settings.redis_url:
        return named
    pack = await in_thread(lambda: Repository(repo).snapshot(source.commit, *source.other_commits))
    return named.model_copy(update={"snapshot": await bus.put_blob(run_id, pack)})


async def send_request(request: Implement, run_id: str, bus: Bus, settings: Settings) -> None:
    assert request.source
    request = request.model_copy(update={"source": await source_for_run(request.source, settings, bus, run_id)})
    if request.revision:
        request = await _with_earlier_work(request, run_id, bus, settings)
    message = _from_operator(run_id, "U:PM" if request.queue or request.batch else "U:BA", request)
    await bus.send(_only_once(message, "start") if request.batch_id else message, limited=True)


async def _with_earlier_work(request: Implement, run_id: str, bus: Bus, settings: Settings) -> Implement:
    revision, source = request.revision, request.source
    assert revision
    assert source
    RunFolder(settings.home, revision.chain[-1]).note_revision(run_id)
    patch = await in_thread(lambda: History(settings.repo).patch(revision.base, source.commit))
    digest = await bus.put_blob(run_id, patch) if patch else None
    return request.model_copy(update={"revision": revision.model_copy(update={"patch": digest})})


async def tell_manager(bus: Bus, run_id: str, payload: Payload, *, once: str | None = None) -> None:
    """Of the run's messages that have the same `once`, only the first is sent."""
    message = _from_operator(run_id, "U:PM", payload)
    await bus.send(_only_once(message, once) if once else message)


async def cancel_run(bus: Bus, run_id: str, *, once: str | None = None) -> None:
    """The PM records the end, and the bus stops the work under way."""
    await tell_manager(bus, run_id, Cancel(), once=once)
    await bus.cancel(run_id)


def approval_of(run: Run | None, run_id: str, asked: Approve) -> Approve:
    """`asked`, for the hold at which the run waits. Raises `InputError` for an approval that the PM would ignore."""
    if not run or not run.hold:
        raise InputError(f"Run {run_id} is not waiting for approval; it is {run.status if run else 'running'}")
    if asked.hold not in (None, run.holds):
        raise InputError(f"Run {run_id} now waits for something else; look at it again")
    plans_again = asked.target or asked.deprecate
    if run.hold.kind == "unsure" and not asked.target:
        raise InputError(f"Run {run_id} does not know what is meant; say it with --target PATH::NAME")
    if run.hold.kind == "refused" and not plans_again:
        raise InputError(f"Run {run_id} would remove what is still in use; --deprecate marks it instead")
    if plans_again and run.stage != "assessment":
        raise InputError(f"Run {run_id} has already made its change, so it cannot be planned again")
    return asked.model_copy(update={"hold": run.holds})


async def replay_letter(bus: Bus, letter_id: str) -> str:
    """Returns the id of the run that goes on. A run ends exactly once, so one that has ended is started anew."""
    run_id = next((letter.run_id for letter in await bus.dead_letters() if letter.id == letter_id), None)
    run = await Run.read(bus, run_id) if run_id else None
    if not run or not run.is_final:
        return (await bus.replay(letter_id)).correlation_id
    first = (await bus.log(run.run_id))[0]
    # The id follows from the letter's, so repeating a replay that was cut short starts no second run.
    again = CXPMessage(
        id=f"replay-{letter_id}", **first.model_dump(include={"sender", "recipient", "subject", "payload"})
    )
    for part, field in (("source", "snapshot"), ("revision", "patch")):
        fields = first.payload.get(part)
        if isinstance(fields, dict) and fields.get(field):
            await bus.put_blob(again.correlation_id, await bus.blob(run.run_id, fields[field]))
    source = first.payload.get("source")
    if isinstance(source, dict) and source.get("branch"):
        again = again.model_copy(update={"payload": again.payload | {"source": source | {"branch": None}}})
    await bus.send(again, limited=True)
    await bus.discard(letter_id)
    return again.correlation_id


def _from_operator(run_id: str, recipient: str, payload: Payload) -> CXPMessage:
    return CXPMessage(
        sender=OPERATOR,
        recipient=recipient,
        subject=payload.subject,
        payload=payload.model_dump(mode="json"),
        correlation_id=run_id,
    )


def _only_once(message: CXPMessage, name: str) -> CXPMessage:
    return message.model_copy(update={"id": f"{message.correlation_id}-{name}"})
