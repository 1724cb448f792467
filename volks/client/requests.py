"""What the operator sends to the team: requests, approvals and the like."""

import re
from collections.abc import Sequence
from pathlib import Path

from bus import Bus, CXPMessage
from orchestrator.errors import InputError, Notice
from orchestrator.graph.names import origins_of
from orchestrator.vcs.commit_style import commit_style
from orchestrator.vcs.history import History
from orchestrator.vcs.repository import Repository
from volks.agent.threads import in_thread
from volks.client.archive import RunFolder
from volks.client.delivery import with_free_branch
from volks.config.secrets import adds_secret, provider_keys, redact
from volks.config.settings import Settings
from volks.protocol.messages import MAX_SUBMITTED_CHARACTERS, OPERATOR, Approve, Implement, Options, Payload, Source
from volks.protocol.state import Run

_LARGEST_FILE_SEARCHED = 20_000_000
_VARIABLES_FILE = re.compile(r"\.env(\.(?!example|sample|template).*)?")

FROM_HEAD = Notice(
    code="UNCOMMITTED",
    message="The run starts from HEAD, without your uncommitted changes; --include-uncommitted takes them along",
)
INCLUDED = Notice(
    code="UNCOMMITTED",
    message="Your uncommitted changes are the branch's first commit, so they must be stashed before it is merged",
)


def prepare(
    settings: Settings, intent: str, options: Options, *, include_uncommitted: bool = False, base: str | None = None
) -> Implement:
    """Pins the base commit, which is HEAD unless `base` names another.

    Needs no server, so bad input is refused before one starts.
    """
    if not intent.strip():
        raise InputError("Intent text is required", "ERR-001")
    if base and include_uncommitted:
        raise InputError("Uncommitted changes are on top of HEAD, so they cannot go with another base")
    if options.plan:
        options.plan.check(settings.max_tasks)
    warnings = []
    if len(intent) > MAX_SUBMITTED_CHARACTERS:
        warnings.append(
            Notice(code="ERR-002", message=f"The intent was cut to {MAX_SUBMITTED_CHARACTERS:,} characters")
        )
    repository, left_out = Repository(settings.repo), []
    if not base and repository.has_uncommitted_changes():
        warnings.append(INCLUDED if include_uncommitted else FROM_HEAD)
        left_out = _new_files_with_secrets(repository, settings) if include_uncommitted else []
    if left_out:
        warnings.append(Notice(code="SECRET", message=f"Left out, as they seem to hold secrets: {', '.join(left_out)}"))
    name = next(iter(settings.repositories))
    return Implement(
        requirements=redact(intent, provider_keys(settings))[:MAX_SUBMITTED_CHARACTERS],
        repository=name,
        source=pin(name, settings.repo, include_uncommitted=include_uncommitted, leave_out=left_out, base=base),
        options=Options.model_validate(redact(options.model_dump(), provider_keys(settings))),
        warnings=warnings,
    )


def _new_files_with_secrets(repository: Repository, settings: Settings) -> list[str]:
    """Raises `InputError` for a secret in a committed file, since the rest of its edit may matter."""
    found, keys = [], provider_keys(settings)
    for name in repository.uncommitted_files():
        path = repository.root / name
        if path.is_symlink() or not path.is_file() or path.stat().st_size > _LARGEST_FILE_SEARCHED:
            continue
        content = path.read_bytes()
        if not (_VARIABLES_FILE.fullmatch(path.name) or adds_secret(b"", content, keys)):
            continue
        committed = repository.committed(name)
        if committed is None:
            found.append(name)
        elif adds_secret(committed, content, keys):
            raise InputError(f"Your uncommitted change to {name} holds a secret, which would end up on the branch")
    return found


def pin(
    name: str,
    folder: Path,
    *,
    include_uncommitted: bool = False,
    leave_out: Sequence[str] = (),
    base: str | None = None,
) -> Source:
    repository, history = Repository(folder), History(folder)
    commit = repository.pin(include_uncommitted=include_uncommitted, leave_out=leave_out)
    commit = history.commit_named(base) if base else commit
    return Source(
        repository=name,
        commit=commit,
        target=history.full_name(base or "HEAD"),
        base_name=base,
        uncommitted=commit if include_uncommitted and commit != history.resolve("HEAD") else None,
        read_only=repository.read_only(),
        identity=repository.identity(),
        ignore_rules=repository.ignore_rules(),
        origins=origins_of(folder),
        commit_style=commit_style(folder, commit),
    )


async def source_for_run(source: Source, settings: Settings, bus: Bus, run_id: str) -> Source:
    """Settles the branch's name. A team on the user's own Redis may be anywhere, so the commit goes onto the bus."""
    repo = settings.repositories[source.repository]
    named = await in_thread(lambda: with_free_branch(source, run_id, repo))
    if not settings.redis_url:
        return named
    pack = await in_thread(lambda: Repository(repo).snapshot(source.commit, *source.other_commits))
    return named.model_copy(update={"snapshot": await bus.put_blob(run_id, pack)})


async def replay_letter(bus: Bus, letter_id: str) -> str:
    """Returns the id of the run that goes on. A run ends exactly once, so one that has ended is started anew."""
    run_id = next((letter.run_id for letter in await bus.dead_letters() if letter.id == letter_id), None)
    stored = await bus.state(run_id) if run_id else None
    if not run_id or not stored or not Run.load(stored.data).is_final:
        return (await bus.replay(letter_id)).correlation_id
    first = (await bus.log(run_id))[0]
    # The id follows from the letter's, so repeating a replay that was cut short starts no second run.
    again = CXPMessage(
        id=f"replay-{letter_id}", **first.model_dump(include={"sender", "recipient", "subject", "payload"})
    )
    source = first.payload.get("source")
    if isinstance(source, dict) and source.get("snapshot"):
        await bus.put_blob(again.correlation_id, await bus.blob(run_id, source["snapshot"]))
    if isinstance(revision := first.payload.get("revision"), dict) and revision.get("patch"):
        await bus.put_blob(again.correlation_id, await bus.blob(run_id, revision["patch"]))
    if isinstance(source, dict) and source.get("branch"):
        again = again.model_copy(update={"payload": again.payload | {"source": source | {"branch": None}}})
    await bus.send(again, limited=True)
    await bus.discard(letter_id)
    return again.correlation_id


async def send_request(request: Implement, run_id: str, bus: Bus, settings: Settings) -> None:
    assert request.source
    request = request.model_copy(update={"source": await source_for_run(request.source, settings, bus, run_id)})
    if request.revision:
        request = await _with_earlier_work(request, run_id, bus, settings)
    message = _from_operator(run_id, "U:PM" if request.queue or request.batch else "U:BA", request)
    await bus.send(_only_once(message, "start") if request.batch_id else message, limited=True)


async def tell_manager(bus: Bus, run_id: str, payload: Payload, *, once: str | None = None) -> None:
    """Of the run's messages that have the same `once`, only the first is sent."""
    message = _from_operator(run_id, "U:PM", payload)
    await bus.send(_only_once(message, once) if once else message)


def _only_once(message: CXPMessage, name: str) -> CXPMessage:
    return message.model_copy(update={"id": f"{message.correlation_id}-{name}"})


async def _with_earlier_work(request: Implement, run_id: str, bus: Bus, settings: Settings) -> Implement:
    revision, source = request.revision, request.source
    assert revision
    assert source
    RunFolder(settings.home, revision.chain[-1]).note_revision(run_id)
    patch = await in_thread(lambda: History(settings.repo).patch(revision.base, source.commit))
    digest = await bus.put_blob(run_id, patch) if patch else None
    return request.model_copy(update={"revision": revision.model_copy(update={"patch": digest})})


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


def _from_operator(run_id: str, recipient: str, payload: Payload) -> CXPMessage:
    return CXPMessage(
        sender=OPERATOR,
        recipient=recipient,
        subject=payload.subject,
        payload=payload.model_dump(mode="json"),
        correlation_id=run_id,
    )
