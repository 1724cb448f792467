"""The gate: a change passes when nothing got worse that a person did not approve. See docs/reference/proof.md."""

from orchestrator.errors import Notice
from orchestrator.impact.models import AgentTask
from orchestrator.impact.wording import listed
from orchestrator.testing.models import ChangedExpectation
from orchestrator.testing.required import named_in
from volks.pm import growth, revision, schedule
from volks.pm.step import Step
from volks.protocol.gate import Integrated, InterfacesChecked, TestsChecked, Verify
from volks.protocol.messages import Hold
from volks.protocol.state import Run, Task

_NAMES_SHOWN = 10
_FINDINGS_SHOWN = 30
_TEST_OF_THE_CHANGE = (
    "Write a test of what the request asks for, which fails without the change and runs the changed code. "
    "If it shows the change to be wrong, leave it failing: the coder will be told."
)
_TEST_OF_BEHAVIOUR = "Write a test that runs the changed code, and that passes both with and without the change."
_ONLY_TESTS = Notice(
    code="ONLY_TESTS", message="No coding task changed anything; the branch holds only the work of U:Qa"
)


def take_integration(step: Step, result: Integrated) -> None:
    run = step.run
    if result.error:
        step.finish("failed", result.error)
        return
    if run.tests and run.result and result.changes and result.changes == run.result.changes:
        run.stage = "verification"  # No task changed anything since the last verdict, so that stands.
        _decide(step)
        return
    run.result, run.tests, run.stage = result, None, "verification"
    if run.checked_patches < len(run.patches) or run.revision:
        run.interfaces = None
    step.send("U:Qa" if run.interfaces else "U:Ar", revision.of_the_whole(run, _verification(step)))


def take_interfaces(step: Step, interfaces: InterfacesChecked) -> None:
    step.run.interfaces = interfaces.model_copy(update={"patches": len(step.run.patches)})
    step.send("U:Qa", revision.of_the_whole(step.run, _verification(step)))


def take_tests(step: Step, tests: TestsChecked) -> None:
    step.run.result = tests.result or step.run.result
    step.run.tests = revision.judged(step.run, tests.model_copy(update={"result": None}))
    _decide(step)


def _verification(step: Step) -> Verify:
    run = step.run
    assert run.assessment
    reached = run.interfaces.test_files if run.interfaces else []
    is_drafted = step.engine.preserves_behaviour or run.is_drafted
    has_draft = is_drafted or run.assessment.draft is not None
    return Verify(
        source=step.source,
        patches=run.patches,
        test_files=list(dict.fromkeys([*(reached or []), *(run.assessment.test_files if has_draft else [])])),
        only_edited=run.interfaces.only_edited if run.interfaces else [],
        unimported=run.interfaces.unimported if run.interfaces and not is_drafted else [],
        full_tests=run.options.full_tests or reached is None,
        guard_tests=not is_drafted,
        keeps_behaviour=run.assessment.keeps_behaviour,
        may_lose_effect=run.may_lose_effect,
        required_tests=[] if is_drafted else named_in(run.intent),
        result=run.result,
    )


def accept(step: Step, hold: Hold) -> None:
    record_approval(step.run, hold)
    _decide(step)


def record_approval(run: Run, hold: Hold) -> None:
    if hold.kind == "tests_lost":
        run.approved_losses += run.lost_tests
    elif hold.kind == "tests_changed":
        run.approved_edits += run.changed_tests
    else:
        run.approved_holds.append(hold.kind)


def _decide(step: Step) -> None:
    run, tests = step.run, step.run.tests
    if not tests or not run.interfaces:
        return
    if tests.error:
        step.finish("failed", tests.error)
    elif complaint := complaint_about(tests, run.interfaces):
        if not _send_back(step, f"{complaint}\n\n{tests.output if tests.new_failures else ''}"):
            step.finish("failed", complaint)
    elif revision.step_is_unjudged(run):
        step.send("U:Qa", _verification(step))
    elif hold := hold_for_tests(run):
        advice = "Bring them back and make them pass, unless the request removes them."
        if hold.kind != "tests_lost" or not _send_back(step, f"{hold.reasons[0]}\n{advice}"):
            step.wait_for(hold)
    elif tests.files_for_proof and _may_ask_for_proof(step):
        _ask_for_proof(step, tests)
    else:
        conclude(step)


def hold_for_tests(run: Run) -> Hold | None:
    if lost := run.lost_tests:
        reason = f"Tests that ran at the base commit are now skipped or gone: {listed(lost, _NAMES_SHOWN)}"
        return Hold(kind="tests_lost", reasons=[reason])
    edits = run.changed_tests
    return Hold(kind="tests_changed", reasons=[_describe(edit) for edit in edits]) if edits else None


def conclude(step: Step) -> None:
    run = step.run
    if run.options.require_proof and not run.verified:
        step.finish("failed", f"{run.proof.reason if run.proof else 'Not proven.'} The run was to require proof.")
    elif breaks := growth.unapproved_breaks(run):
        step.wait_for(Hold.for_breaks(breaks))
    elif run.options.review and "review" not in run.approved_holds:
        step.wait_for(Hold(kind="review", reasons=["The change is ready for review"]))
    else:
        if not run.landing and _only_tests_were_written(run):
            run.warnings.append(_ONLY_TESTS)
        step.finish("succeeded")


def complaint_about(tests: TestsChecked, interfaces: InterfacesChecked) -> str:
    """What an agent must mend. Empty if there is nothing."""
    if interfaces.faults:
        return "\n".join(interfaces.faults[:_NAMES_SHOWN])
    lines = []
    if tests.new_failures:
        names = listed(tests.new_failures, _NAMES_SHOWN, tests.total("new_failures"))
        lines.append(f"Tests that must pass do not: {names}")
    if tests.findings:
        lines.append("The compiler or the project's checks find what they did not at the base commit:")
        lines += tests.findings[:_FINDINGS_SHOWN]
    return "\n".join(lines)


def _describe(edit: ChangedExpectation) -> str:
    verb = "passes" if len(edit.tests) == 1 else "pass"
    tests = listed(edit.tests, _NAMES_SHOWN)
    return f"{tests} no longer {verb} as written at the base commit; {edit.path} was changed"


def _may_ask_for_proof(step: Step) -> bool:
    run = step.run
    is_by_agent = step.engine.open_ended and not run.is_drafted
    return is_by_agent and not run.proof_task and run.tokens < step.settings.token_budget


def _ask_for_proof(step: Step, tests: TestsChecked) -> None:
    run = step.run
    assert run.assessment
    assert tests.proof
    wanted = _TEST_OF_BEHAVIOUR if run.assessment.keeps_behaviour else _TEST_OF_THE_CHANGE
    run.proof_task = run.free_task_id()
    spec = AgentTask(
        task_id=run.proof_task,
        description="Add a test that proves the change",
        target_files=tests.files_for_proof,
        agent_type="U:Qa",
        priority=len(run.tasks) + 1,
    )
    run.tasks[spec.task_id] = Task(spec=spec, feedback=f"{tests.proof}\n{wanted}")
    schedule.dispatch(step)


def _only_tests_were_written(run: Run) -> bool:
    authors = {run.tasks[patch.task_id].spec.agent_type for patch in run.patches}
    return authors == {"U:Qa"} and any(task.spec.agent_type == "U:Cd" for task in run.tasks.values())


def _send_back(step: Step, feedback: str) -> bool:
    """Queues the tasks that are to blame again. False when that is out of budget, or was fruitless last time."""
    run = step.run
    fruitless = run.patches_at_last_repair == len(run.patches)
    if not step.engine.open_ended or fruitless or run.repairs >= step.settings.repair_rounds:
        return False
    owners = [task for task in _suspects(run, feedback) if task.attempts < step.settings.attempts]
    if not owners:
        return False
    for task in owners:
        task.status, task.feedback = "pending", feedback
    run.repairs, run.patches_at_last_repair = run.repairs + 1, len(run.patches)
    schedule.dispatch(step)
    return True


def _suspects(run: Run, complaint: str) -> list[Task]:
    """The tasks whose files the complaint names. A failed assertion names only the test, so code is never cleared."""
    authors = _authors(run)
    coders = [task for task in authors if task.spec.agent_type != "U:Qa"]
    if run.tests and run.tests.new_failures and run.patches[-1].task_id == run.proof_task:
        return coders  # The test that was asked for shows the change to be wrong. Its author could only weaken it.
    named = [task for task in authors if any(path in complaint for path in task.spec.target_files)]
    if not named:
        return authors
    if any(task in coders for task in named):
        return named
    return [task for task in authors if task in named or task in coders]


def _authors(run: Run) -> list[Task]:
    """The tasks that could be asked to mend the change."""
    ids = {patch.task_id for patch in run.patches}
    if run.assessment and run.assessment.later_engine:  # A step of the draft would only give the same again.
        not_drafted = {task.id for task in run.tasks.values() if not task.spec.step}
        ids = not_drafted if run.is_drafted else ids & not_drafted
    if _only_tests_were_written(run):  # Else U:Qa alone would be asked, and could only weaken its test.
        ids |= {task.id for task in run.tasks.values() if task.spec.agent_type == "U:Cd"}
    return [task for task in run.tasks.values() if task.id in ids]
