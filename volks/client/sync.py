"""Brings a run from the bus to this machine: its state and log into the archive, its branch into the repository."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict

from bus import Bus, BusError, BusUnavailableError, CXPMessage, DeadLetter
from orchestrator.errors import InputError, VolksError
from orchestrator.vcs.repository import Repository
from volks.agent.threads import in_thread
from volks.agent.workspaces import Blobs, scratch_folder
from volks.client.archive import Launch, RunFolder
from volks.client.delivery import blob_reader, deliver, keep_base, with_unfinished_work
from volks.client.discovery import TeamInfo
from volks.config.secrets import provider_keys, redact
from volks.config.settings import Settings
from volks.protocol.messages import DeliveryFailed, RunFinished
from volks.protocol.state import Run


class RunLostError(InputError):
    """The archive knows a run that Redis does not have."""


async def collect(
    folder: RunFolder, bus: Bus, settings: Settings, known: Sequence[CXPMessage] = ()
) -> tuple[Run | None, list[CXPMessage]]:
    """Safe to repeat, and to do from several processes at once. `known` is the log that it gave before."""
    archived = folder.state()
    if archived and archived.is_final:
        return archived, folder.log()
    # The state is read first, so the log holds at least the messages that led to it.
    run = await Run.read(bus, folder.run_id)
    keys = provider_keys(settings)
    redacted = {(message.id, message.attempt): message for message in known}
    log = [redacted.get((each.id, each.attempt)) or _redacted(each, keys) for each in await bus.log(folder.run_id)]
    if not folder.exists():
        if folder.removal_mark.exists() and (not run or run.is_final):
            raise InputError(f"There is no run {folder.run_id}; `volks clean` has removed it")
        folder.create(await _launched_elsewhere(folder.run_id, run, log, bus, settings))
    elif not log and not run:
        raise RunLostError(
            f"Redis at {bus.link.address} does not have run {folder.run_id}: it was submitted to another Redis or "
            "namespace, or it ended more than keep_runs_for ago, or Redis lost its data"
        )
    blobs = await _new_blobs(run, folder, bus) if run else Blobs()
    failed = any(entry.subject == DeliveryFailed.subject for entry in log)
    dead = [dead_letter_json(letter) for letter in (await bus.dead_letters(folder.run_id) if failed else ())]

    def store() -> tuple[Run | None, list[CXPMessage]]:
        is_new = not (archived and archived.source)
        # The repository comes first: once the archive says that the run has ended, nobody looks again.
        delivered = _into_repository(run, folder, blobs, settings, is_new=is_new) if run else None
        messages = [_as_delivered(message, delivered) for message in log] if delivered else log
        folder.save(delivered, messages, redact(dead, keys), blobs.by_digest)
        return delivered, messages

    return await in_thread(store)


def _redacted(message: CXPMessage, keys: list[str]) -> CXPMessage:
    return message.model_copy(update={"payload": redact(message.payload, keys)})


async def _new_blobs(run: Run, folder: RunFolder, bus: Bus) -> Blobs:
    blobs = Blobs()
    for digest in run.digests():
        if not folder.has_blob(digest):
            try:
                blobs.add(await bus.blob(run.run_id, digest))
            except BusUnavailableError:
                raise
            except BusError:
                continue  # Lost in both places. The summary names it, and the run can still be cancelled.
    return blobs


def _into_repository(run: Run, folder: RunFolder, blobs: Blobs, settings: Settings, *, is_new: bool) -> Run:
    repo = folder.launch().repo
    if not repo:
        return run
    read = blob_reader(blobs, folder)
    if is_new:
        with suppress(VolksError):
            keep_base(run.source, run.run_id, repo)
    if run.branch:
        return deliver(run, repo, read)
    # Only a branch is worth holding up the archive for.
    with suppress(VolksError):
        if run.status == "failed" and run.has_unintegrated_work:
            run = with_unfinished_work(run, repo, scratch_folder(settings), read, blobs)
        if run.status != "running":
            deliver(run, repo, read)
    return run


def _as_delivered(message: CXPMessage, run: Run) -> CXPMessage:
    """The PM cannot see the repository, so it may have named a branch that could not be made."""
    if message.subject != RunFinished.subject or not run.is_final or message.payload.get("branch") == run.branch:
        return message
    ending = {"status": run.status, "verified": run.verified, "branch": run.branch, "reason": run.reason}
    return message.model_copy(update={"payload": message.payload | ending})


def dead_letter_json(letter: DeadLetter) -> dict[str, str | None]:
    return asdict(letter) | {"data": letter.data.decode(errors="backslashreplace")}


async def _launched_elsewhere(
    run_id: str, run: Run | None, log: list[CXPMessage], bus: Bus, settings: Settings
) -> Launch:
    if not log:
        raise InputError(f"There is no run {run_id}; `volks status` lists the runs")
    request = log[0].payload
    repo = settings.local_repository(str(request.get("repository") or ""))
    if repo and not _can_receive(Repository(repo), run):
        repo = None
    info = await TeamInfo.read(bus)
    return Launch(
        run_id=run_id,
        created_at=log[0].created_at,
        intent=str(request.get("requirements", "")),
        repo=repo,
        runtime=info.runtime if info else "ray",
        served=True,
    )


def _can_receive(repository: Repository, run: Run | None) -> bool:
    return not (run and run.source) or repository.has_commit(run.source.commit)
