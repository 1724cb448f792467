"""Decides for each run whether it may go, and removes it."""

import time
from contextlib import suppress
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.git import GitError
from orchestrator.vcs.refs import Refs
from orchestrator.vcs.scratch import new_scratch, remove_scratch
from volks.agent.workspaces import scratch_folder
from volks.client.archive import RunFolder
from volks.client.landing.outcome import landed_runs
from volks.config.settings import Settings
from volks.protocol.state import Run


def why_unfinished(folder: RunFolder, run: Run | None) -> str | None:
    if run and run.is_final and not folder.has_owner():
        return None
    state = "waits for approval" if run and run.status == "blocked" else "has not ended"
    return f"it {state}; `volks cancel {folder.run_id}` ends it"


def has_unmerged_work(run: Run, repo: Path | None) -> bool:
    """What the gate or a person rejected is not work to keep. In doubt, it is unmerged."""
    if run.status != "succeeded" and not run.timed_out:
        return False
    if not run.source:  # Its state is damaged.
        return run.status == "succeeded"
    if not (run.result and run.result.commit):
        return run.timed_out and bool(run.patches)
    if not repo:
        return True
    try:
        refs = Refs(repo)
        # The user may have reworked the branch before merging it.
        return not refs.is_merged(refs.branches().get(run.branch or "", run.result.commit))
    except GitError:
        return True


def built_on(run: Run) -> set[str]:
    """The ids of the runs that a revision, a landing or a batch was made from."""
    queued = [each.run_id for each in run.landing.queue] if run.landing else []
    return {*(run.revision.chain if run.revision else ()), *queued, *(run.batch.members if run.batch else ())}


def taken_in(run: Run) -> set[str]:
    """The ids of the runs whose work is a part of this one's branch."""
    return {*landed_runs(run), *(run.revision.chain if run.revision and run.branch else ())}


def ended_at(folder: RunFolder) -> float:
    return (folder.path / "state.json").stat().st_mtime


def size_of(folder: RunFolder) -> int:
    return sum(file.lstat().st_size for file in folder.path.rglob("*"))


def remove_run(folder: RunFolder, repo: Path | None, settings: Settings) -> None:
    if folder.has_owner():
        raise InputError("a command is working on it")
    if repo and repo.is_dir():
        with suppress(GitError):  # The folder may no longer be a repository.
            Refs(repo).forget(folder.run_id)
    folder.removal_mark.parent.mkdir(exist_ok=True)
    folder.removal_mark.touch()
    # Moved first, so that a kill leaves no half of a run.
    scratch = new_scratch(scratch_folder(settings))
    folder.path.rename(scratch / folder.run_id)
    remove_scratch(scratch)
    _forget_old_marks(folder.removal_mark.parent, settings)


def _forget_old_marks(marks: Path, settings: Settings) -> None:
    for mark in marks.iterdir():
        if mark.stat().st_mtime < time.time() - 2 * settings.keep_runs_for:
            mark.unlink(missing_ok=True)
