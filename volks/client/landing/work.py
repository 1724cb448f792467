"""An earlier run's work as it now is in the repository, with whatever a person has added to it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from orchestrator.errors import InputError
from orchestrator.impact.models import ImpactReport, Refactoring
from orchestrator.vcs.history import History
from volks.agent.workspaces import Blobs, scratch_folder
from volks.client.archive import RunFolder
from volks.client.delivery import blob_reader, deliver, with_unfinished_work
from volks.config.settings import Settings
from volks.protocol.lineage import Accepted
from volks.protocol.messages import Source
from volks.protocol.state import Run


class RefactoringStep(NamedTuple):
    """The commits between which a branch has nothing but these refactorings."""

    before: str
    after: str
    refactorings: list[Refactoring]


@dataclass
class Work:
    folder: RunFolder
    run: Run
    source: Source
    settings: Settings

    @classmethod
    def of(cls, name: str, settings: Settings) -> Self:
        """From the archive. `name` is a run's id, its branch, or the start of its id."""
        folder = RunFolder.find(settings.home, name)
        if folder.launch().repo != settings.repo:
            raise InputError(f"Run {folder.run_id} is not one of this repository")
        run = folder.state()
        if not run or not run.source:
            raise InputError(f"Run {folder.run_id} has not got as far as a commit to start from")
        return cls(folder, run, run.source, settings)

    @cached_property
    def history(self) -> History:
        return History(self.settings.repo)

    @cached_property
    def own_commit(self) -> str | None:
        """The last that Volks made. The work of a run that stopped early is made into one now."""
        run, blobs, repo = self.run, Blobs(), self.settings.repo
        read = blob_reader(blobs, self.folder)
        if run.has_unintegrated_work and not (run.is_final and run.result):
            run = with_unfinished_work(run, repo, scratch_folder(self.settings), read, blobs)
        commit = run.result.commit if run.result else None
        if commit and not self.history.resolve(commit):
            deliver(run.model_copy(update={"status": "failed"}), repo, read)
        if commit and not self.history.resolve(commit):
            raise InputError(f"The repository no longer has the commits of run {run.run_id}")
        return commit

    @cached_property
    def branch_tip(self) -> str | None:
        """A run that did not succeed has a branch only if a person made one, to finish it by hand."""
        branch = self.run.branch or self.source.branch or f"volks/{self.run.run_id}"
        tip = self.history.resolve(f"refs/heads/{branch}")
        return tip if tip and (self.run.branch or self.history.contains(tip, self.source.commit)) else None

    @property
    def has_branch(self) -> bool:
        """It has succeeded with one, or has failed and a person has finished it by hand."""
        return bool(self.run.branch or (self.run.status == "failed" and self.branch_tip))

    @property
    def tip(self) -> str:
        return self.branch_tip or self.own_commit or self.source.commit

    @property
    def first_base(self) -> str:
        return self.run.revision.base if self.run.revision else self.source.commit

    @cached_property
    def chain(self) -> list[Self]:
        """From the first run to this one. One that has been removed from the archive is left out."""
        found = []
        for run_id in self.run_ids[:-1]:
            with suppress(InputError):
                found.append(self.of(run_id, self.settings))
        return [*found, self]

    @property
    def run_ids(self) -> list[str]:
        return [*(self.run.revision.chain if self.run.revision else ()), self.run.run_id]

    @property
    def intents(self) -> list[str]:
        return [each.run.intent for each in self.chain]

    @property
    def keeps_behaviour(self) -> bool:
        run = self.run
        if run.landing:
            return all(queued.keeps_behaviour for queued in run.landing.queue)
        own = bool(run.assessment and (run.assessment.keeps_behaviour or run.is_drafted))
        return own and not (run.revision and run.revision.patch and not run.revision.keeps_behaviour)

    @property
    def proving_tests(self) -> list[str]:
        return self.run.proof.tests if self.run.proof else []

    @property
    def accepted(self) -> Accepted:
        """All that a run which has succeeded did. For any other, only what a person has approved so far."""
        run = self.run
        accepted = Accepted(breaks=run.approved_names, losses=run.approved_losses, edits=run.approved_edits)
        if run.status != "succeeded" or not (run.tests and run.interfaces):
            return accepted
        return Accepted(
            breaks=sorted({*accepted.breaks, *(change.entity for change in run.interfaces.breaks)}),
            losses=sorted({*accepted.losses, *run.tests.lost}),
            edits=[*accepted.edits, *(edit for edit in run.tests.changed if edit not in accepted.edits)],
        )

    @cached_property
    def report(self) -> ImpactReport | None:
        return self.folder.report(self.run)

    @property
    def refactoring_steps(self) -> list[RefactoringStep]:
        """The run, if it did nothing else. For a landing, each such run that it took without a coder's help."""
        run, before = self.run, self.source.commit
        if not (run.landing and run.result):
            refactorings = self.report.refactorings if self.report and run.is_drafted else []
            return [RefactoringStep(before, self.own_commit, refactorings)] if refactorings and self.own_commit else []
        steps = []
        for queued in run.landing.queue:
            after = run.result.commits.get(queued.run_id, before)
            is_exact = len(queued.changes) == 1 and queued.run_id not in run.landing.reworks
            if after != before and is_exact and queued.changes[0].refactorings:
                steps.append(RefactoringStep(before, after, queued.changes[0].refactorings))
            before = after
        return steps
