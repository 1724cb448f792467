"""Prepares a batch, and does for a running one what its PM cannot: start its runs, report on them, and queue them."""

from collections.abc import Awaitable, Callable, Sequence

from bus import Bus, QueueFullError, new_run_id
from orchestrator.errors import InputError, VolksError
from orchestrator.text import counted
from orchestrator.vcs.history import History
from volks.agent.threads import in_thread
from volks.client.archive import RunFolder
from volks.client.delivery import keep_base
from volks.client.landing.batch_file import MAX_BYTES, BatchEntry
from volks.client.landing.queue import queue_of
from volks.client.landing.work import Work
from volks.client.preparation import pin, prepare, served_repository
from volks.client.publishing.issues import issue_intent, labelled_issues
from volks.client.sending import cancel_run, send_request, source_for_run, tell_manager
from volks.client.sync import collect
from volks.config.secrets import provider_keys, redact
from volks.config.settings import Settings
from volks.protocol.batch import Batch, Member, QueuePinned, RunReported
from volks.protocol.lineage import MAX_RUNS, BatchItem, Queue
from volks.protocol.messages import MAX_SUBMITTED_CHARACTERS, Implement, Options, Source
from volks.protocol.state import Run

Register = Callable[[str, Implement], Awaitable[None]]
"""Gives one of a batch's runs its folder in the archive, before its request is sent."""


def prepare_batch(
    settings: Settings,
    entries: Sequence[BatchEntry],
    options: Options,
    *,
    label: str | None = None,
    onto: str | None = None,
) -> Implement:
    if label:
        numbers = labelled_issues(settings, label, MAX_RUNS + 1)
        entries = [*entries, *(BatchEntry(issue=str(number)) for number in numbers)]
    if label and not entries:
        raise InputError(f"No open issues have the label {label}")
    if label and len(entries) > MAX_RUNS:
        raise InputError(f"More than {MAX_RUNS} open issues have the label {label}")
    if not 0 < len(entries) <= MAX_RUNS:
        raise InputError(f"A batch takes 1 to {MAX_RUNS} intents")
    request = prepare(settings, f"Run and land a batch of {counted(len(entries), 'intent')}", options, base=onto)
    items = [_item(entry, settings) for entry in entries]
    if sum(len(item.model_dump_json().encode()) for item in items) > MAX_BYTES:
        raise InputError(f"The batch's intents take more than {MAX_BYTES:,} bytes together; split it")
    return request.model_copy(update={"batch": items})


def _item(entry: BatchEntry, settings: Settings) -> BatchItem:
    intent, issues = issue_intent(settings, entry.intent, entry.issue)
    if not intent.strip():
        raise InputError("Intent text is required", "ERR-001")
    text = redact(intent, provider_keys(settings))[:MAX_SUBMITTED_CHARACTERS]
    return BatchItem(run_id=new_run_id(), intent=text, target=entry.target, issues=issues)


class BatchOperator:
    """Each step may be repeated, and by several processes, so a batch goes on from wherever a crash left it."""

    def __init__(self, bus: Bus, settings: Settings, register: Register | None = None) -> None:
        self._bus, self._settings, self._register = bus, settings, register

    async def serve(self, batch_id: str) -> list[str]:
        """Gives the ids of the batch's runs that are still at work."""
        run = await Run.read(self._bus, batch_id)
        if not (run and run.batch and run.source):
            return []
        working = [member for member in run.batch.having("running") if await self._serve_member(run, run.batch, member)]
        if run.batch.needs_queue and not run.is_final:
            await tell_manager(self._bus, batch_id, await self._queue(run, run.batch), once="queue")
        return [member.item.run_id for member in working]

    def _settings_for(self, run: Run) -> Settings:
        """A service may have several repositories."""
        assert run.source
        name = run.source.repository
        return self._settings.model_copy(update={"repositories": {name: served_repository(self._settings, name)}})

    async def _serve_member(self, run: Run, batch: Batch, member: Member) -> bool:
        run_id = member.item.run_id
        try:
            if not await self._bus.log(run_id):
                if run.is_final:
                    return False
                await self._start(run, batch, member)
            state, _ = await collect(RunFolder(self._settings.home, run_id), self._bus, self._settings)
        except (VolksError, QueueFullError) as error:
            report = RunReported(run_id=run_id, status="failed", reason=str(error))
        else:
            if not state or state.status == "running":
                if run.is_final:
                    await cancel_run(self._bus, run_id, once="cancel")
                return True
            report = _report(state)
        await tell_manager(self._bus, run.run_id, report, once=run_id)
        return False

    async def _start(self, run: Run, batch: Batch, member: Member) -> None:
        request = await in_thread(lambda: self._request(run, batch, member))
        if self._register:
            await self._register(member.item.run_id, request)
        await send_request(request, member.item.run_id, self._bus, self._settings)

    def _request(self, run: Run, batch: Batch, member: Member) -> Implement:
        assert run.source
        settings, base_run = self._settings_for(run), batch.base_run(member)
        commit = Work.of(base_run, settings).tip if base_run else run.source.commit
        source = run.source.model_copy(update={"commit": commit, "snapshot": None, "branch": None})
        keep_base(source, member.item.run_id, settings.repo)
        return Implement(
            requirements=member.item.intent,
            repository=source.repository,
            source=source,
            # A review is of what lands.
            options=run.options.model_copy(update={"target": member.item.target, "review": False}),
            issues=member.item.issues,
            batch_id=run.run_id,
        )

    async def _queue(self, run: Run, batch: Batch) -> QueuePinned:
        try:
            settings = self._settings_for(run)
            source, queue = await in_thread(lambda: _pin_queue(run, batch, settings))
            return QueuePinned(source=await source_for_run(source, settings, self._bus, run.run_id), queue=queue)
        except VolksError as error:
            return QueuePinned(error=str(error))


def _pin_queue(run: Run, batch: Batch, settings: Settings) -> tuple[Source, Queue]:
    """Onto where the target is now, which may be far from where the batch began."""
    began = run.source
    assert began
    target = began.target if began.target and History(settings.repo).resolve(began.target) else began.commit
    source = pin(began.repository, settings.repo, base=target)
    keep_base(source, run.run_id, settings.repo)
    started = [run_id for run_id in batch.members if RunFolder(settings.home, run_id).exists()]
    return queue_of(started, source, run.options, settings)


def _report(run: Run) -> RunReported:
    return RunReported(
        run_id=run.run_id,
        status=run.status,
        reason=run.reason or (run.hold.reasons[0] if run.hold and run.hold.reasons else None),
        proof=run.proof.level if run.proof else None,
        tokens=run.tokens,
        cost=run.cost,
    )
