"""Puts a run's commits into the user's repository, and keeps them there."""

from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from orchestrator.changes.changeset import ChangeSet
from orchestrator.errors import ChangeError, Notice
from orchestrator.vcs.refs import IncompleteHistoryError, Refs
from orchestrator.vcs.repository import FALLBACK_IDENTITY, Repository
from orchestrator.vcs.workspace import Workspace
from volks.agent.workspaces import Blobs
from volks.client.archive import RunFolder
from volks.protocol.gate import Integrated
from volks.protocol.messages import Digest, Source
from volks.protocol.state import Run

ReadBlob = Callable[[Digest], bytes]


def blob_reader(blobs: Blobs, folder: RunFolder) -> ReadBlob:
    """Reads from `blobs` what the archive does not have yet."""
    return lambda digest: blobs.by_digest[digest] if digest in blobs.by_digest else folder.blob(digest)


def keep_base(source: Source | None, run_id: str, repo: Path) -> None:
    if source:
        Refs(repo).keep(run_id, "base", source.commit)
        for commit in source.other_commits:
            Refs(repo).keep(run_id, f"input-{commit[:12]}", commit)


def with_free_branch(source: Source, run_id: str, repo: Path) -> Source:
    """The name is settled at the start, because the message that ends the run gives it."""
    branch = Refs(repo).free_branch(run_id)
    return source.model_copy(update={"branch": None if branch == f"volks/{run_id}" else branch})


def deliver(run: Run, repo: Path, read: ReadBlob) -> Run:
    """Keeps the result, and makes the branch of a run that has succeeded. Gives the run as it then is."""
    if not (run.source and run.result and run.result.commit and run.result.objects):
        return run
    refs = Repository(repo).refs
    try:
        refs.keep(run.run_id, "result", run.result.commit, [read(run.result.objects)])
    except IncompleteHistoryError as error:
        if not run.branch:
            return run
        reason = f"No branch was made, since {error}. `volks diff {run.run_id} --patch` gives the change"
        return run.model_copy(update={"status": "failed", "reason": reason})
    if not run.branch:
        return run
    branch = refs.make_branch(run.run_id, run.branch, run.result.commit)
    if branch == f"volks/{run.run_id}" == run.branch:
        return run
    notice = Notice(code="BRANCH_TAKEN", message=f"volks/{run.run_id} was taken, so the result is on {branch}")
    source = run.source.model_copy(update={"branch": branch})
    return run.model_copy(update={"source": source, "warnings": [*run.warnings, notice]})


def with_unfinished_work(run: Run, repo: Path, scratch: Path, read: ReadBlob, blobs: Blobs) -> Run:
    """Makes what the tasks have done so far into a result, which nothing has tested."""
    assert run.source
    with closing(Workspace(scratch, run.source.commit, Repository(repo).objects_folder())) as workspace:
        tree = workspace.apply([read(patch.digest) for patch in run.patches])
        for patch in run.unfinished_patches:
            with suppress(ChangeError):  # A finished task has changed the same lines.
                tree = workspace.apply([read(patch.digest)], tree)
        message = f"Keep the unfinished work of a run\n\nVolks-Run: {run.run_id}\n"
        commit = workspace.commit(tree, workspace.base, message, run.source.identity or FALLBACK_IDENTITY)
        changes = ChangeSet.between(workspace, workspace.base_tree, tree)
        objects = blobs.add(workspace.pack(commit))
    result = Integrated(commit=commit, objects=objects, changes=blobs.add(changes.dump()), files=list(changes.after))
    return run.model_copy(update={"result": result})
