"""Lists what `volks clean` would remove, and removes nothing."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.vcs.refs import Refs, kept_ref
from volks.client.archive import DamagedError, RunFolder
from volks.client.cleaning import runs
from volks.client.cleaning.caches import unused_indexes, unused_spares
from volks.client.cleaning.leftovers import Cleaning, Leftover, Spared, megabytes
from volks.config.settings import Settings
from volks.protocol.state import Run

_DAY = 86_400


class Survey:
    def __init__(self, settings: Settings, *, unmerged: bool) -> None:
        """With `unmerged`, work that was never merged may go too."""
        self._settings, self._unmerged = settings, unmerged
        self._repo = settings.local_repository(None)
        self._found = Cleaning()
        self._needed_by: dict[str, str] = {}
        self._merged_within_others: set[str] = set()
        for folder in RunFolder.all(settings.home):
            with suppress(InputError):
                self._note_relations(folder)

    def of_everything(self, days: float) -> Cleaning:
        """The runs of this repository and of those that are gone; outside a repository, all runs."""
        since = time.time() - days * _DAY
        for folder in sorted(RunFolder.all(self._settings.home), key=lambda folder: folder.run_id):
            try:
                self._add_if_old(folder, since)
            except InputError as error:
                self._found.spared.append(Spared(folder.run_id, str(error)))
        if self._repo:
            self._add_merged_branches(Refs(self._repo))
            self._add_refs_without_a_run(Refs(self._repo))
        self._found.leftovers += unused_indexes(self._settings, since)
        self._found.leftovers += unused_spares(self._settings, since)
        return self._found

    def of_runs(self, names: Sequence[str]) -> Cleaning:
        """Naming a run is asking for it, whatever its age, and merged or not."""
        folders = [RunFolder.find(self._settings.home, name) for name in names]
        for folder in {folder.run_id: folder for folder in folders}.values():
            self._add_named(folder)
        return self._found

    def _note_relations(self, folder: RunFolder) -> None:
        run = folder.state()
        if run and not run.is_final:
            self._needed_by.update(dict.fromkeys(runs.built_on(run), run.run_id))
        elif run and runs.taken_in(run) and not runs.has_unmerged_work(run, folder.launch().repo):
            self._merged_within_others |= runs.taken_in(run)

    def _why_needed(self, folder: RunFolder, run: Run | None) -> str | None:
        other = self._needed_by.get(folder.run_id)
        return runs.why_unfinished(folder, run) or (other and f"run {other} builds on it, and has not ended")

    def _is_unmerged(self, run: Run, repo: Path | None) -> bool:
        return run.run_id not in self._merged_within_others and runs.has_unmerged_work(run, repo)

    def _add_named(self, folder: RunFolder) -> None:
        if not folder.exists() and self._repo and Refs(self._repo).kept(folder.run_id):
            self._add_refs(Refs(self._repo), folder.run_id)
            return
        try:
            repo = folder.launch().repo
        except DamagedError:
            self._add_run(folder, None, self._repo)
            return
        run = folder.state()
        if reason := self._why_needed(folder, run):
            raise InputError(f"Run {folder.run_id} stays, since {reason}")
        self._add_run(folder, run, repo)

    def _add_if_old(self, folder: RunFolder, since: float) -> None:
        repo = folder.launch().repo
        if self._repo and repo and repo != self._repo and repo.is_dir():
            return
        run = folder.state()
        if reason := self._why_needed(folder, run):
            self._found.spared.append(Spared(folder.run_id, reason))
        elif run and runs.ended_at(folder) <= since:
            if self._unmerged or not self._is_unmerged(run, repo):
                self._add_run(folder, run, repo)
            else:
                self._found.spared.append(Spared(folder.run_id, "its work is not merged; --unmerged takes it"))

    def _add_run(self, folder: RunFolder, run: Run | None, repo: Path | None) -> None:
        is_unmerged = run is not None and self._is_unmerged(run, repo)
        state = (run.status if run else "damaged") + (", not merged" if is_unmerged else "")
        detail = f"{state}, {megabytes(runs.size_of(folder))}, with its refs"
        remove = partial(runs.remove_run, folder, repo, self._settings)
        self._found.leftovers.append(Leftover("run", folder.run_id, detail, remove))
        if not (run and run.branch and run.result and repo and (repo / ".git").exists()):
            return
        refs = Refs(repo)
        tip = refs.branches().get(run.branch)
        # A commit that the user added is never Volks's to discard.
        if tip and (refs.is_merged(tip) or (tip == run.result.commit and (self._unmerged or not is_unmerged))):
            self._add_branch(refs, run.branch, tip, "not merged" if is_unmerged else "merged")

    def _add_merged_branches(self, refs: Refs) -> None:
        listed = {each.name for each in self._found.leftovers} | {each.name for each in self._found.spared}
        for branch, tip in refs.branches().items():
            if "/" in branch and branch not in listed and refs.is_merged(tip):
                self._add_branch(refs, branch, tip, "merged")

    def _add_branch(self, refs: Refs, branch: str, tip: str, detail: str) -> None:
        if branch in refs.checked_out():
            self._found.spared.append(Spared(branch, "it is checked out"))
        else:
            self._found.leftovers.append(Leftover("branch", branch, detail, partial(refs.delete_branch, branch, tip)))

    def _add_refs_without_a_run(self, refs: Refs) -> None:
        """Such a run may be waiting in another VOLKS_HOME, so only a merged result shows that it is over."""
        for run_id in sorted(refs.run_ids() - {folder.run_id for folder in RunFolder.all(self._settings.home)}):
            result = refs.kept(run_id).get(kept_ref(run_id, "result"))
            if result and refs.is_merged(result):
                self._add_refs(refs, run_id)
            else:
                reason = f"this archive does not know the run; `volks clean {run_id}` takes them"
                self._found.spared.append(Spared(f"refs/volks/{run_id}", reason))

    def _add_refs(self, refs: Refs, run_id: str) -> None:
        leftover = Leftover("refs", f"refs/volks/{run_id}", "its run is gone", partial(refs.forget, run_id))
        self._found.leftovers.append(leftover)
