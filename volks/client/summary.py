"""What `volks status --json` and the Python client say about a run."""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from pathlib import Path

from orchestrator.errors import Notice, NoticeKind
from orchestrator.impact.models import AgentType, ImpactReport, Record
from orchestrator.testing.models import Proof
from volks.client.archive import RunFolder, Runtime
from volks.client.faults import archive_faults
from volks.client.landing.outcome import BatchRow, batch_rows, landed_runs, queued_runs, rejected_runs
from volks.client.landing.target import merge_commands, target_moved
from volks.client.publishing.publication import Publication
from volks.protocol.gate import TestsChecked
from volks.protocol.lineage import IssueLink, Rejection
from volks.protocol.messages import Hold, Status
from volks.protocol.state import Run, Stage, Task, Wait


class TaskSummary(Record):
    task_id: str
    agent_type: AgentType
    status: str
    attempts: int
    description: str
    target_files: list[str]
    waits_for: list[str]
    summary: str
    tokens: int
    cost: float | None = None
    activity: str | None = None
    """What its agent is doing, while it runs."""


class RunSummary(Record):
    run_id: str
    status: Status
    verified: bool
    """The change is proven, or its behaviour is preserved."""
    runtime: Runtime
    branch: str | None
    report: ImpactReport | None
    warnings: list[Notice]
    tasks: list[TaskSummary]

    intent: str
    repo: Path | None
    created_at: datetime
    stage: Stage
    analyst: str
    """`rules`, or the model that wrote the stories and requirements."""
    reason: str | None
    hold: Hold | None
    holds: int
    """How often it has waited for approval."""
    answer: str | None
    changed_files: list[str]
    has_diff: bool
    tests: TestsChecked | None
    proof: Proof | None = None
    is_content: bool = False
    """It edits only documents or a site's content, which no test is expected to prove."""
    tokens: int
    cost: float | None = None
    """In US dollars, as far as the coding agent reports it."""
    interrupted: bool = False
    """It is unfinished, and no process is working on it."""
    delays: list[Notice] = []
    """Those of the warnings that say why no progress shows, such as a missing worker."""

    parent: str | None = None
    """The run that this one revises."""
    chain: list[str] = []
    """From the first run to the parent."""
    revisions: list[str] = []
    queued: list[str] = []
    """The runs that it is to land, until it has."""
    landed: list[str] = []
    rejected: list[Rejection] = []
    batch: list[BatchRow] = []
    batch_id: str | None = None
    issues: list[IssueLink] = []
    url: str | None = None
    """That of its pull request."""
    target_moved: bool = False
    """HEAD has changed in a way that matters to it, so it should be landed, and not merged."""
    merge_commands: list[str] = []
    """Each is the arguments of one git command."""

    def reasons(self) -> list[str]:
        """Why it waits, or ended as it did."""
        return [*filter(None, [self.reason]), *(self.hold.reasons if self.hold else [])]

    def failing_output(self) -> list[str]:
        """The lines that the tests printed, if they are why the change did not pass."""
        if not self.tests or not (self.tests.new_failures or self.tests.error):
            return []
        return [line for line in self.tests.output.splitlines() if line.strip()]

    def notable_notices(self) -> list[Notice]:
        """The warnings that the reasons do not repeat, and that ask something of the reader."""
        said = "\n".join([*self.reasons(), str(self.proof or "")]).lower()
        notices = [each for each in self.warnings if each.kind is not NoticeKind.NOTHING_PARALLEL]
        if self.changed_files:  # What kind of change it would be no longer matters.
            notices = [each for each in notices if each.code not in ("ERR-005", "ERR-015")]
        return [each for each in notices if each.message.lower() not in said]

    def notable_warnings(self) -> list[str]:
        """The same, each with its code."""
        return [f"{each.code} {each.message}" for each in self.notable_notices()]

    def news(self) -> list[str]:
        """The released name of `notable_warnings`."""
        return self.notable_warnings()


def summarize(
    folder: RunFolder,
    *,
    with_report: bool = True,
    delays: Sequence[Notice] = (),
    queued: Collection[str] = (),
    is_abandoned: Callable[[], bool] = lambda: False,
) -> RunSummary:
    """`queued` names the tasks that were sent out, and that no worker has taken."""
    launch = folder.launch()
    run = folder.state_or_start()
    impact = folder.report(run) if with_report else None
    faults = archive_faults(folder, run) if with_report else []
    moved = target_moved(run, impact, launch.repo) if with_report else []
    publication = Publication.load(folder)
    interrupted = run.status == "running" and is_abandoned()
    if interrupted:
        delays = [Notice(code="INTERRUPTED", message=f"Nothing is working on it; try `volks resume {run.run_id}`")]
    delays = [*delays, *(_waiting(task_id, wait) for task_id, wait in run.waits.items())]
    return RunSummary(
        run_id=run.run_id,
        status=run.status,
        verified=run.verified,
        runtime=launch.runtime,
        branch=run.branch,
        report=impact,
        warnings=[*run.all_warnings(), *faults, *moved, *delays],
        interrupted=interrupted,
        delays=list(delays),
        tasks=[_summarize_task(task, queued) for task in run.tasks.values()],
        intent=launch.intent,
        repo=launch.repo,
        created_at=launch.created_at,
        stage=run.stage,
        analyst=run.design.provider,
        reason=run.reason,
        hold=run.hold,
        holds=run.holds,
        answer=run.assessment.answer if run.assessment else None,
        changed_files=run.result.files if run.result else [],
        has_diff=run.changes is not None,
        tests=run.tests,
        proof=run.proof,
        is_content=_is_content(run),
        tokens=run.tokens,
        cost=run.cost,
        parent=run.revision.chain[-1] if run.revision else None,
        chain=run.revision.chain if run.revision else [],
        revisions=folder.revisions(),
        queued=queued_runs(run),
        landed=landed_runs(run),
        rejected=rejected_runs(run),
        batch=batch_rows(run),
        batch_id=run.batch_id,
        issues=run.issues,
        url=publication.url if publication else None,
        target_moved=bool(moved),
        merge_commands=merge_commands(run, launch.repo) if with_report else [],
    )


def _is_content(run: Run) -> bool:
    if not run.result or not run.result.files or run.revision:
        return False
    # What is drafted with no model is either a refactoring, which keeps behaviour, or an edit of a site.
    is_site_edit = bool(run.assessment and run.is_drafted and run.assessment.keeps_behaviour is False)
    return is_site_edit or all(path.lower().endswith((".md", ".rst")) for path in run.result.files)


def _waiting(task_id: str, wait: Wait) -> Notice:
    until = f"{wait.until.astimezone():%a %H:%M:%S %Z}"
    return Notice(code="LIMIT", message=f"{task_id} waits until {until}, and its work so far is kept. {wait.reason}")


def _summarize_task(task: Task, queued: Collection[str]) -> TaskSummary:
    planned = task.spec.model_dump(include={"task_id", "agent_type", "description", "target_files"})
    status: str = "queued" if task.status == "running" and task.id in queued else task.status
    if status == "running" and task.wait:
        status = "waiting"
    state = task.model_dump(include={"attempts", "waits_for", "summary", "tokens", "cost"})
    return TaskSummary(**planned, **state, status=status, activity=task.activity if status == "running" else None)
