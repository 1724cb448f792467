"""Lands a queue of runs: combine them, check the combination, find the run at fault, repair or reject it, repeat."""

from orchestrator.errors import NoticeKind
from orchestrator.impact.wording import listed
from orchestrator.testing.results import file_of
from volks.pm import gate, repairs
from volks.pm.step import Step
from volks.protocol.gate import InterfacesChecked, TestsChecked, Verify
from volks.protocol.landing import Combine, Combined, Landing, PassedCheck, Placement
from volks.protocol.lineage import Queue, QueuedRun, Rejection
from volks.protocol.messages import Hold

_NAMES_SHOWN = 10


def begin(step: Step, queue: Queue) -> None:
    step.run.landing = Landing(queue=queue.runs, rejected=queue.rejected)
    _combine(step)


def take_combination(step: Step, combined: Combined) -> None:
    run, landing = step.run, _landing(step)
    for rejection in combined.rejected:
        _reject(landing, rejection.run_id, rejection.reason)
    landing.combined, landing.failing, run.result = combined, None, combined.result
    if landing.passed and landing.passed.patches != landing.patches[: len(landing.passed.patches)]:
        landing.passed = None
    if conflicted := next((each for each in combined.placements if each.conflicts), None):
        repairs.resolve(step, landing, conflicted)
    elif not landing.queue:
        step.finish("failed", "No run could be landed")
    elif not landing.patches:
        step.finish("succeeded", "Nothing was left to land: the target has these changes already")
    else:
        _search(step)


def take_interfaces(step: Step, interfaces: InterfacesChecked) -> None:
    step.run.interfaces = interfaces
    if complaint := _broken_interfaces(_landing(step), interfaces):
        _take_failure(step, complaint, "")
    else:
        step.send("U:Qa", _verification(step))


def take_tests(step: Step, tests: TestsChecked) -> None:
    run, landing = step.run, _landing(step)
    assert run.interfaces
    run.tests = tests
    if tests.error:
        step.finish("failed", tests.error)
    elif complaint := gate.complaint_about(tests, run.interfaces):
        _take_failure(step, complaint, tests.output)
    else:
        landing.passed = PassedCheck(patches=run.patches, tests=tests, interfaces=run.interfaces)
        _search(step)


def take_repair(step: Step) -> None:
    """Goes on once the coder's task has ended, which the scheduler shows by giving the stage back."""
    landing = step.run.landing
    if not (landing and landing.repair and step.run.stage == "landing") or step.run.is_final:
        return
    run_id = landing.repair.run_id
    if reason := repairs.conclude(step, landing):
        _reject(landing, run_id, reason)
    _combine(step)


def accept(step: Step, hold: Hold) -> None:
    gate.record_approval(step.run, hold)
    _conclude(step)


def _landing(step: Step) -> Landing:
    assert step.run.landing
    return step.run.landing


def _combine(step: Step) -> None:
    run, landing = step.run, _landing(step)
    run.stage, run.patches, run.tests, run.interfaces = "landing", [], None, None
    resolvable = [each.run_id for each in landing.queue if repairs.may_offer(step, landing, each.run_id, "conflict")]
    request = Combine(
        source=step.source,
        runs=landing.queue,
        reworks=landing.reworks,
        resolvable=resolvable,
        may_edit_tests=run.options.allow_breaking,
    )
    step.send("U:Ar", request)


def _search(step: Step) -> None:
    """Checks the whole combination, and if that fails, halves its way to the first run that makes it fail."""
    landing = _landing(step)
    sound = len(landing.passed.patches) if landing.passed else 0
    if landing.failing is None and sound == len(landing.patches):
        _take_success(step)
    elif landing.failing is None:
        _check(step, len(landing.patches))
    elif landing.failing > sound + 1:
        _check(step, (sound + landing.failing) // 2)
    elif repairs.may_offer(step, landing, landing.placements[sound].run_id, "failure"):
        repairs.repair(step, landing, landing.placements[sound])
    else:
        _reject(landing, landing.placements[sound].run_id, landing.complaint)
        _combine(step)


def _check(step: Step, count: int) -> None:
    run, landing = step.run, _landing(step)
    run.patches, run.tests, run.interfaces = landing.patches[:count], None, None
    step.send("U:Ar", _verification(step))


def _verification(step: Step) -> Verify:
    run, landing = step.run, _landing(step)
    placements = landing.placements[: len(run.patches)]
    queued = [landing.queued(each.run_id) for each in placements]
    reached = run.interfaces.test_files if run.interfaces else []
    is_drafted = all(_is_only_refactoring(each, landing) for each in queued)
    return Verify(
        source=step.source,
        patches=run.patches,
        test_files=reached or [],
        only_edited=run.interfaces.only_edited if run.interfaces else [],
        unimported=run.interfaces.unimported if run.interfaces and not is_drafted else [],
        full_tests=run.options.full_tests or reached is None,
        guard_tests=not is_drafted,
        keeps_behaviour=all(each.keeps_behaviour for each in queued),
        may_lose_effect=any(each.kind is NoticeKind.EFFECT_LOST for each in landing.combined.warnings),
        required_tests=_required_tests(placements, queued),
    )


def _is_only_refactoring(queued: QueuedRun, landing: Landing) -> bool:
    return queued.run_id not in landing.reworks and all(change.refactorings for change in queued.changes)


def _required_tests(placements: list[Placement], queued: list[QueuedRun]) -> list[str]:
    """A run that builds on another may have been allowed to remove one of that one's tests."""
    removed = {test for each in queued for test in each.accepted.losses}
    return list(dict.fromkeys(test for each in placements for test in each.tests if test not in removed))


def _broken_interfaces(landing: Landing, interfaces: InterfacesChecked) -> str:
    """A caller that one run adds and another breaks is a fault, even if no test runs it."""
    known = {caller for queued in landing.queue for caller in queued.callers_left}
    broken = [str(each) for each in interfaces.broken_callers if (each.path, each.entity) not in known]
    if interfaces.faults or not broken:
        return "\n".join(interfaces.faults[:_NAMES_SHOWN])
    return f"Uses are left broken: {listed(broken, _NAMES_SHOWN)}"


def _take_failure(step: Step, complaint: str, output: str) -> None:
    landing = _landing(step)
    landing.failing, landing.output = len(step.run.patches), output
    before = [each.run_id for each in landing.placements[: landing.failing - 1]]
    landing.complaint = f"On top of {listed(before, _NAMES_SHOWN) if before else 'the target'}: {complaint}"
    _search(step)


def _reject(landing: Landing, run_id: str, reason: str) -> None:
    queued = landing.queued(run_id)
    landing.queue.remove(queued)
    landing.reworks.pop(run_id, None)
    landing.rejected += [Rejection(run_id=each, reason=f"It is a part of {run_id}") for each in queued.includes]
    landing.rejected.append(Rejection(run_id=run_id, reason=reason))


def _take_success(step: Step) -> None:
    run, landing = step.run, _landing(step)
    assert landing.passed
    run.patches, run.interfaces = landing.passed.patches, landing.passed.interfaces
    run.tests = _no_better_than_its_runs(_proven_by_its_runs(landing.passed.tests, landing), landing)
    run.warnings += landing.combined.warnings
    run.issues = list(dict.fromkeys(issue for queued in landing.queue for issue in queued.issues))
    refactored = {path for placement in landing.placements for path in placement.refactored}
    accepted = [queued.accepted for queued in landing.queue]
    edited = {test for each in accepted for edit in each.edits for test in edit.tests}
    run.approved_names += [name for each in accepted for name in each.breaks]
    run.approved_losses += [test for each in accepted for test in each.losses]
    run.approved_losses += [test for test in run.tests.lost if file_of(test) in refactored]
    run.approved_edits += [each for each in run.tests.changed if each.path in refactored or edited >= set(each.tests)]
    _conclude(step)


def _proven_by_its_runs(tests: TestsChecked, landing: Landing) -> TestsChecked:
    """A test that only follows a rename fails at the base too, but proves nothing."""
    if not (tests.proof and tests.proof.level == "proven" and any(each.refactored for each in landing.placements)):
        return tests
    own = {test for each in landing.placements for test in each.tests}
    proving = [test for test in tests.proof.tests if test in own]
    if not proving or proving == tests.proof.tests:
        return tests
    reason = f"Proven by the runs' own tests, which fail before and pass after: {listed(proving, 2)}."
    return tests.model_copy(update={"proof": tests.proof.model_copy(update={"tests": proving, "reason": reason})})


def _no_better_than_its_runs(tests: TestsChecked, landing: Landing) -> TestsChecked:
    """One run's test must not pass for proof of the others."""
    unverified = [each.run_id for each in landing.placements if not landing.queued(each.run_id).is_verified]
    if not (unverified and tests.proof and tests.verified):
        return tests
    why = f"no test newly fails, but {listed(unverified, _NAMES_SHOWN)} came without proof"
    return tests.model_copy(update={"verified": False, "proof": tests.proof.withheld(why)})


def _conclude(step: Step) -> None:
    if hold := gate.hold_for_tests(step.run):
        step.wait_for(hold)
    else:
        gate.conclude(step)
