"""Whether `git merge` is still the way to take a run in, now that the user's branch may have moved on."""

import re
import shlex
from contextlib import suppress
from pathlib import Path

from orchestrator.errors import InputError, Notice, NoticeKind
from orchestrator.git import GitError
from orchestrator.impact.models import ImpactReport
from orchestrator.impact.wording import listed
from orchestrator.vcs.history import History
from orchestrator.vcs.repository import Repository
from volks.protocol.state import Run


def target_moved(run: Run, report: ImpactReport | None, repo: Path | None) -> list[Notice]:
    """Warns if HEAD has changed what the run changes or relies on, or has new uses of what the run breaks."""
    if not (repo and run.source and run.status in ("succeeded", "blocked")):
        return []
    with suppress(GitError):
        if why := _why_it_matters(run, report, History(repo)):
            message = f"Your branch has moved since this run began: {why}. `volks land` tests the two together"
            return [Notice(code="TARGET_MOVED", message=message, kind=NoticeKind.TARGET_MOVED)]
    return []


def merge_commands(run: Run, repo: Path | None) -> list[str]:
    """The arguments of the git commands that take the run's branch in."""
    if not run.branch:
        return []
    merge = f"merge {run.branch}"
    if not (repo and run.source and run.source.uncommitted):
        return [merge]
    try:
        uncommitted, brought = set(Repository(repo).uncommitted_files()), History(repo).changed("HEAD", run.branch)
    except (GitError, InputError):
        return [merge]
    if uncommitted.isdisjoint(brought):
        return [merge]
    # Git will not merge over uncommitted files, even if the branch has the same. Other files are not stashed.
    others = [f":(top,exclude,literal){path}" for path in sorted(uncommitted.difference(brought))]
    return [shlex.join(["stash", "-u", *(["--", ":/", *others] if others else [])]), merge]


def _why_it_matters(run: Run, report: ImpactReport | None, history: History) -> str | None:
    assert run.source
    head = history.resolve("HEAD")
    fork = history.merge_base(head, run.source.commit) if head else None
    if not head or not fork or fork == head:
        return None
    included = {run.run_id, *(run.landing.run_ids if run.landing else ())}
    if included & history.runs_in(fork, head):
        return None
    moved = set(history.changed(fork, head))
    if run.source.uncommitted:
        moved &= set(history.changed(run.source.uncommitted, head))
    own = {*(run.result.files if run.result else ()), *(run.revision.files if run.revision else ())}
    own = own or {path for task in run.tasks.values() for path in task.spec.target_files}
    if both := sorted(moved & own):
        return f"it also changed {listed(both)}"
    latest = run.interfaces or run.assessment
    breaks = latest.breaks if latest else []
    names = sorted({word for change in breaks for word in re.findall(r"\w+", change.entity)[-1:]})
    users = history.changed_uses(fork, head, names) if names else []
    if users:
        return f"{listed(users)} may have new uses of {listed(names)}"
    related = [*report.scope.upstream_dependencies, *report.scope.downstream_dependencies] if report else []
    near = sorted(moved.intersection([*related, *(run.tests.test_files if run.tests else ())]))
    return f"it changed {listed(near)}, which the change uses or reaches" if near else None
