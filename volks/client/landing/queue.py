"""Prepares a landing: which commits of each run are to go onto the target."""

from collections.abc import Sequence

from orchestrator.errors import InputError
from orchestrator.impact.wording import listed
from volks.client.archive import RunFolder
from volks.client.landing.work import Work
from volks.client.preparation import prepare
from volks.config.settings import Settings
from volks.protocol.lineage import MAX_RUNS, Change, Queue, QueuedRun, Rejection
from volks.protocol.messages import Implement, Options, Source

_LONGEST_INTENT = 3_000


def prepare_landing(
    settings: Settings, names: Sequence[str], options: Options, *, onto: str | None = None
) -> Implement:
    run_ids = list(dict.fromkeys(RunFolder.find(settings.home, name).launch().run_id for name in names))
    if not 0 < len(run_ids) <= MAX_RUNS:
        raise InputError(f"Name 1 to {MAX_RUNS} runs to land")
    request = prepare(settings, f"Land {listed(run_ids, MAX_RUNS)}", options, base=onto or "HEAD")
    assert request.source
    source, queue = queue_of(run_ids, request.source, options, settings)
    if not queue.runs:
        reasons = " ".join(f"{each.run_id}: {each.reason}." for each in queue.rejected)
        raise InputError(f"Nothing can be landed. {reasons}")
    return request.model_copy(update={"source": source, "queue": queue})


def queue_of(run_ids: Sequence[str], target: Source, options: Options, settings: Settings) -> tuple[Source, Queue]:
    """Also gives `target` with the commits that a snapshot of it must hold."""
    works, rejected = [], []
    for run_id in run_ids:
        try:
            works.append(_landable(run_id, options, settings))
        except InputError as error:
            rejected.append(Rejection(run_id=run_id, reason=str(error)))
    landable = [work.run.run_id for work in works]
    revised = {run_id for work in works for run_id in work.run_ids[:-1]}
    runs, counted = [], set[str]()
    for work in works:
        if work.run.run_id not in revised:
            includes = [run_id for run_id in work.run_ids[:-1] if run_id in landable and run_id not in counted]
            counted.update(includes)
            runs.append(_queued(work, target.commit, includes))
    commits = sorted({commit for queued in runs for commit in queued.commits})
    return target.model_copy(update={"other_commits": commits}), Queue(runs=runs, rejected=rejected)


def _landable(run_id: str, options: Options, settings: Settings) -> Work:
    work = Work.of(run_id, settings)
    run = work.run
    if run.status == "blocked":
        raise InputError(f"It waits for approval; see `volks status {run_id}`")
    if run.status == "running":
        raise InputError("It is still running")
    if not work.has_branch:
        ending = {"succeeded": "It changed nothing", "failed": "It failed"}.get(run.status, f"It was {run.status}")
        raise InputError(f"{ending}: {run.reason.splitlines()[0]}" if run.reason else ending)
    if options.require_proof and not run.verified:
        raise InputError("It is not verified, and the landing was to require proof")
    if not work.history.merge_base(work.first_base, work.tip):
        raise InputError("Its branch has nothing in common with the commit that it began at")
    return work


def _queued(work: Work, target: str, includes: list[str]) -> QueuedRun:
    run = work.run
    callers = run.interfaces.broken_callers if run.interfaces and run.branch else []
    return QueuedRun(
        run_id=run.run_id,
        intent="\n\nAnd then: ".join(intent[: _LONGEST_INTENT // len(work.intents)] for intent in work.intents),
        changes=_changes(work, _start(work, target)),
        includes=includes,
        tests=work.proving_tests,
        is_verified=run.verified,
        keeps_behaviour=work.keeps_behaviour,
        accepted=work.accepted,
        callers_left=sorted({(caller.path, caller.entity) for caller in callers}),
        issues=run.issues,
    )


def _start(work: Work, target: str) -> str:
    """The commit after which the run's branch has something that the target lacks, and that is the run's own."""
    history, tip = work.history, work.tip
    start = history.merge_base(work.first_base, tip) or work.first_base
    later = [history.merge_base(target, tip)]
    if start == work.source.uncommitted and (parent := history.resolve(f"{start}^")):
        # Once the user has committed to those files, the target's version of them is the newer one.
        is_committed = not set(history.changed(parent, start)).isdisjoint(history.changed(parent, target))
        start = start if is_committed else parent
    landed = history.runs_in(start, target)
    later += [each.own_commit for each in work.chain[:-1] if each.run.run_id in landed]
    for commit in filter(None, later):
        if history.contains(commit, start) and history.contains(tip, commit):
            start = commit
    return start


def _changes(work: Work, start: str) -> list[Change]:
    """Cuts the branch where a refactoring begins and ends."""
    commits = work.history.between(start, work.tip, first_parent=True)
    line, changes, done = [start, *commits], [], 0
    for step in [step for each in work.chain for step in each.refactoring_steps]:
        if step.before in line[done:] and step.after in line:
            first, last = line.index(step.before), line.index(step.after)
            if first > done:
                changes.append(Change(base=line[done], commits=commits[done:first]))
            changes.append(Change(base=line[first], commits=commits[first:last], refactorings=step.refactorings))
            done = last
    if commits[done:]:
        changes.append(Change(base=line[done], commits=commits[done:]))
    return changes
