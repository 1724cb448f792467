"""Compares a working tree with a commit, again and again, keeping what does not change."""

from contextlib import nullcontext
from pathlib import Path

from orchestrator.errors import Notice
from orchestrator.git import Objects
from orchestrator.impact.break_policy import DEFAULT_POLICY, BreakPolicy
from orchestrator.impact.check.base import commit_named, entries_of, find_base
from orchestrator.impact.check.filters import Converted
from orchestrator.impact.check.report import change_report
from orchestrator.impact.models import ImpactReport
from orchestrator.impact.outside import users_around
from orchestrator.index import Codebase, Progress
from orchestrator.index.files import ListedFiles
from orchestrator.index.git_files import GitFiles
from orchestrator.index.listing import repository_name
from orchestrator.index.live import LiveIndex


class DiffChecker:
    def __init__(self, root: Path, index: LiveIndex, progress: Progress | None = None) -> None:
        self._root, self._index, self._progress = root, index, progress
        self._objects = Objects(root)
        self._base: tuple[tuple[str, Converted], Codebase] | None = None
        self._doubts: list[Notice] = []

    def check(
        self, base: str, *, staged: bool = False, head: str | None = None, policy: BreakPolicy = DEFAULT_POLICY
    ) -> ImpactReport:
        """With `head`, it is that commit which is compared with the base."""
        last = commit_named(self._root, head) if head else None
        commit, notices, accepted = find_base(self._root, base, last or "HEAD")
        policy = policy.model_copy(update={"accept": policy.accept + accepted})
        converted = Converted() if staged or last else Converted.find(self._root, commit)
        with nullcontext(self._open(self._files_at(last))) if staged or last else self._index.current() as now:
            before = self._codebase_at(commit, converted)
            policy.require_matches(before.files.keys() | now.files.keys())
            report = change_report(before, now, policy)
        notices += self._doubts + users_around(self._root, self._index.graph, report.targets)
        return report.model_copy(update={"intent": f"The changes since {base}", "warnings": report.warnings + notices})

    def close(self) -> None:
        self._objects.close()

    def _codebase_at(self, commit: str, converted: Converted) -> Codebase:
        if self._base and self._base[0] == (commit, converted) and self._base[1].is_fresh and not converted.touched:
            return self._base[1]
        self._base = None
        files, self._doubts = converted.stand_in(self._files_at(commit))
        self._base = (commit, converted), self._open(files)
        return self._base[1]

    def _files_at(self, commit: str | None) -> ListedFiles:
        """None means the staged files."""
        listed = GitFiles(self._objects, self._root).files(entries_of(self._root, commit))
        # Under the same repository's name, only what differs is linked again.
        return ListedFiles(self._root, repository_name(self._root), listed)

    def _open(self, files: ListedFiles) -> Codebase:
        return Codebase.open(files, self._index.graph, self._progress)
