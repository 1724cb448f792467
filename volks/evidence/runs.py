"""A run's archive as evidence. Nothing else is read, so a finished run always gives the same packet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bus import CXPMessage
from orchestrator.changes.changeset import ChangeSet
from orchestrator.changes.preview.lines import diff_file
from orchestrator.correlation.bounds import BATCH, WHOLE
from orchestrator.correlation.builder import build_packet
from orchestrator.correlation.faults import Document
from orchestrator.correlation.trace import FileEvent, SessionTurn, Trace, hunk_summary, merged
from orchestrator.correlation.transcripts import read_transcript
from orchestrator.errors import InputError
from orchestrator.impact.wording import headline
from volks.client.archive import RunFolder
from volks.config.secrets import provider_keys
from volks.config.settings import Settings
from volks.evidence.outcomes import artifacts, limitations, validations
from volks.protocol.messages import RunFinished
from volks.protocol.state import Run, Task
from volks.protocol.tasks import TaskOrder, TaskResult

_CONTEXT_LINES = 3
_ENDINGS = {"failed": "failed", "refused": "was refused", "needs_files": "needed more files, and was dropped"}


def packet_of(
    folder: RunFolder | None, settings: Settings, transcripts: Sequence[Path] = (), *, batch: bool = False
) -> Document:
    """The whole trace, or with `batch` the part that an analyzer is given. For a small run they are the same."""
    repository = (folder and folder.launch().repo) or settings.local_repository(None)
    traces = [_trace(folder)] if folder else []
    traces += [read_transcript(file, repository) for file in transcripts]
    if not traces:
        raise InputError("Name a run, or a transcript with --transcript")
    return build_packet(merged(traces), BATCH if batch else WHOLE, provider_keys(settings))


def _trace(folder: RunFolder) -> Trace:
    launch, log = folder.launch(), folder.log()
    run = folder.state_or_start()
    end = next((message.created_at for message in log if message.subject == RunFinished.subject), None)
    request = SessionTurn(run.run_id, 1, run.intent or launch.intent, launch.created_at, end)
    request.artifacts, request.validations = artifacts(run), validations(run)
    delivered = _delivered(run, folder.changes()) if run.branch else {}
    tasks = [_task_turn(run, task, request, log, delivered) for task in run.tasks.values()]
    return Trace(
        label=run.source.repository if run.source else launch.repo.name if launch.repo else run.run_id,
        turns=[request, *tasks, *_landed_turns(run, request, delivered)],
        roots=[launch.repo.as_posix()] if launch.repo else [],
        limitations=limitations(run),
    )


def _delivered(run: Run, changes: ChangeSet) -> dict[str, list[FileEvent]]:
    """From the branch's own diff, and not the tasks' patches: what a repair took back was never delivered."""
    edits = {(path, patch.task_id) for patch in run.patches for path in patch.files}
    authors = Counter(path for path, _ in edits)
    return {
        path: [replace(delta, event=run.run_id, shared=authors[path] > 1) for delta in _deltas(path, changes)]
        for path in changes.after
    }


def _deltas(path: str, changes: ChangeSet) -> list[FileEvent]:
    diff = diff_file(path, changes.before[path], changes.after[path], _CONTEXT_LINES)
    if diff.change_type == "modify" and diff.hunks:
        return [
            FileEvent("hunk", path, hunk_summary(hunk.header, [line.type for line in hunk.lines]))
            for hunk in diff.hunks
        ]
    verb = {"create": "Created", "delete": "Deleted", "modify": "Changed"}[diff.change_type]
    return [FileEvent("blob-delta", path, "; ".join([verb, *diff.notes]))]


def _task_turn(
    run: Run, task: Task, request: SessionTurn, log: list[CXPMessage], delivered: dict[str, list[FileEvent]]
) -> SessionTurn:
    session = f"{run.run_id}/{task.id}"
    own = [message for message in log if message.payload.get("task_id") == task.id]
    orders = [message for message in own if message.subject == TaskOrder.subject]
    results = [message for message in own if message.subject == TaskResult.subject]

    links = []
    for path in sorted({path for patch in run.patches if patch.task_id == task.id for path in patch.files}):
        fate = "later taken back" if run.branch else "not delivered"
        links += delivered.get(path) or [FileEvent("edit-target", path, f"Edited, but {fate}", session)]
    for result in results:
        links += _rejected_edits(TaskResult.read(result), session)
    touched = {link.path for link in links}
    links += [FileEvent("planned", path) for path in task.spec.target_files if path not in touched]

    sha = run.result.commits.get(task.id) if run.branch and run.result else None
    return SessionTurn(
        session,
        index=1,
        text=f"Task {task.id} ({task.spec.agent_type}, {task.status}): {task.spec.description}",
        start=orders[0].created_at if orders else request.start,
        end=results[-1].created_at if results and task.status in ("done", "failed") else None,
        links=links,
        commit=(sha, run.result.subjects.get(task.id, task.spec.description)) if sha and run.result else None,
        parent=request,
    )


def _landed_turns(run: Run, request: SessionTurn, delivered: dict[str, list[FileEvent]]) -> list[SessionTurn]:
    """A landing's changes come from the runs that it took, and not from tasks."""
    if not (run.landing and run.branch and run.result):
        return []
    turns = []
    for patch in run.landing.patches:
        intent = run.landing.queued(patch.task_id).intent
        turn = SessionTurn(
            f"{run.run_id}/{patch.task_id}",
            index=1,
            text=f"Landed run {patch.task_id}: {intent}",
            start=request.start,
            end=request.end,
            links=[link for path in patch.files for link in delivered.get(path, [])],
            commit=(run.result.commits[patch.task_id], headline(intent)),
            parent=request,
        )
        turns.append(turn)
    return turns


def _rejected_edits(result: TaskResult, session: str) -> list[FileEvent]:
    """The attempt's own summary is left out, because it may quote a file."""
    if result.outcome not in _ENDINGS:  # It is done, or was stopped from outside.
        return []
    ending = f"Attempt {result.attempts} {_ENDINGS[result.outcome]}"
    return [
        FileEvent("edit-target", edit.target, ending if edit.allowed else f"{ending}: it {edit.reason}", session)
        for edit in result.decisions
        if edit.action == "edit_file"
    ]
