"""Brings a run from the bus to this machine: its state and log into the archive, its branch into the repository."""

from dataclasses import asdict

from bus import Bus, CXPMessage, DeadLetter
from orchestrator.errors import InputError
from orchestrator.vcs.repository import Repository
from volks.agent.threads import in_thread
from volks.client.archive import Launch, RunFolder
from volks.client.discovery import TeamInfo
from volks.config.secrets import provider_keys, redact
from volks.config.settings import Settings
from volks.protocol.messages import DeliveryFailed
from volks.protocol.state import Run


async def collect(folder: RunFolder, bus: Bus, settings: Settings) -> tuple[Run | None, list[CXPMessage]]:
    """Safe to repeat, and to do from several processes at once."""
    archived = folder.state()
    if archived and archived.is_final:
        return archived, folder.log()
    # The state is read first, so the log holds at least the messages that led to it.
    stored = await bus.state(folder.run_id)
    run = Run.load(stored.data) if stored else None
    keys = provider_keys(settings)
    log = [entry.model_copy(update={"payload": redact(entry.payload, keys)}) for entry in await bus.log(folder.run_id)]
    if not folder.exists():
        folder.create(await _launched_elsewhere(folder.run_id, run, log, bus, settings))
    elif not log and not run:
        raise InputError(
            f"Redis at {bus.link.address} does not have run {folder.run_id}: it was submitted to another Redis or "
            "namespace, or it ended more than keep_runs_for ago, or Redis lost its data"
        )
    wanted = [digest for digest in (run.digests() if run else ()) if not folder.has_blob(digest)]
    blobs = {digest: await bus.blob(folder.run_id, digest) for digest in wanted}
    failed = any(entry.subject == DeliveryFailed.subject for entry in log)
    dead = [dead_letter_json(letter) for letter in (await bus.dead_letters(folder.run_id) if failed else ())]

    def store() -> None:
        repo = folder.launch().repo
        # The branch comes first: once the archive says that the run succeeded, nobody looks again.
        if run and run.branch and run.result and run.result.commit and run.result.objects and repo:
            objects = blobs.get(run.result.objects) or folder.blob(run.result.objects)
            Repository(repo).receive(run.branch, run.result.commit, objects)
        folder.save(run, log, redact(dead, keys), blobs)

    await in_thread(store)
    return run, log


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
