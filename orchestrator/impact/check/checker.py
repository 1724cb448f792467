"""Compares a working tree with a commit, again and again, keeping what does not change."""

import shutil
import tempfile
from contextlib import nullcontext
from pathlib import Path

from orchestrator.errors import Notice
from orchestrator.impact.break_policy import DEFAULT_POLICY, BreakPolicy
from orchestrator.impact.check.base import accepted_since, commit_named, export, find_base
from orchestrator.impact.check.filters import Converted
from orchestrator.impact.check.report import change_report
from orchestrator.impact.models import ImpactReport
from orchestrator.impact.outside import users_around
from orchestrator.index import Codebase, Progress
from orchestrator.index.listing import repository_name
from orchestrator.index.live import LiveIndex


class DiffChecker:
    def __init__(self, root: Path, index: LiveIndex, progress: Progress | None = None) -> None:
        self._root, self._index, self._progress = root, index, progress
        self._scratch = tempfile.TemporaryDirectory(prefix="volks-", ignore_cleanup_errors=True)
        self._exported: tuple[tuple[str, Converted], Codebase] | None = None
        self._doubts: list[Notice] = []

    def check(
        self, base: str, *, staged: bool = False, head: str | None = None, policy: BreakPolicy = DEFAULT_POLICY
    ) -> ImpactReport:
        """With `head`, it is that commit which is compared with the base."""
        last = commit_named(self._root, head) if head else None
        commit, notices = find_base(self._root, base, last or "HEAD")
        policy = policy.model_copy(
            update={"accept": policy.accept + accepted_since(self._root, commit, last or "HEAD")}
        )
        converted = Converted() if staged or last else Converted.find(self._root, commit)
        with nullcontext(self._export("now", last, converted)) if staged or last else self._index.current() as now:
            before = self._codebase_at(commit, converted)
            policy.require_matches(before.files.keys() | now.files.keys())
            report = change_report(before, now, policy)
        notices += self._doubts + users_around(self._root, self._index.graph, report.targets)
        return report.model_copy(update={"intent": f"The changes since {base}", "warnings": report.warnings + notices})

    def close(self) -> None:
        self._scratch.cleanup()

    def _codebase_at(self, commit: str, converted: Converted) -> Codebase:
        if (
            self._exported
            and self._exported[0] == (commit, converted)
            and self._exported[1].is_fresh
            and not converted.touched
        ):
            return self._exported[1]
        self._exported = None
        self._exported = (commit, converted), self._export("base", commit, converted)
        return self._exported[1]

    def _export(self, side: str, commit: str | None, converted: Converted) -> Codebase:
        # If the folder is itself a package, its name is part of every module's.
        folder = Path(self._scratch.name, side, self._root.name or "root")
        shutil.rmtree(folder, ignore_errors=True)
        export(self._root, commit, folder)
        self._doubts = converted.stand_in(self._root, folder)
        # Under the same repository's name, only what differs is linked again.
        return Codebase.open(folder, self._index.graph, self._progress, repository=repository_name(self._root))
