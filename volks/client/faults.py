"""Warns of what has happened to a run's files and its branch since they were written."""

from orchestrator.errors import Notice
from orchestrator.git import GitError
from orchestrator.vcs.refs import Refs, kept_ref
from volks.client.archive import RunFolder
from volks.protocol.state import Run


def archive_faults(folder: RunFolder, run: Run) -> list[Notice]:
    return [*(Notice(code="DAMAGED", message=message) for message in folder.damage()), *_missing_branch(folder, run)]


def _missing_branch(folder: RunFolder, run: Run) -> list[Notice]:
    repo = folder.launch().repo
    if not (repo and run.branch and run.result and run.result.commit):
        return []
    refs, result = Refs(repo), kept_ref(run.run_id, "result")
    try:
        if run.branch in refs.branches() or refs.is_merged(run.result.commit):
            return []
        remedy = f"; `git branch {run.branch} {result}` brings it back" if result in refs.kept(run.run_id) else ""
    except GitError:
        return []
    return [Notice(code="BRANCH_GONE", message=f"The branch {run.branch} has been deleted{remedy}")]
