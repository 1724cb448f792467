"""The gate: a change passes when no test newly fails, no test was lost and nothing breaks that was not approved."""

from orchestrator.errors import Notice
from orchestrator.impact.models import BreakingChange
from volks.pm import schedule
from volks.pm.step import Step
from volks.protocol.messages import Hold, Integrated, InterfacesChecked, TestsChecked, Verify
from volks.protocol.state import Run, Task

_NAMES_SHOWN = 10
_ONLY_TESTS = Notice(
    code="ONLY_TESTS", message="No coding task changed anything; the branch holds only the work of U:Qa"
)


def take_integration(step: Step, result: Integrated) -> None:
    run = step.run
    if result.error:
        step.finish("failed", result.error)
        return
    run.result, run.tests, run.interfaces, run.stage = result, None, None, "verification"
    step.send("U:Ar", _verification(step))


def take_interfaces(step: Step, interfaces: InterfacesChecked) -> None:
    step.run.interfaces = interfaces
    step.send("U:Qa", _verification(step))


def take_tests(step: Step, tests: TestsChecked) -> None:
    step.run.tests = tests
    _decide(step)


def _verification(step: Step) -> Verify:
    run = step.run
    assert run.assessment
    reached = run.interfaces.test_files if run.interfaces else []
    return Verify(
        source=step.source,
        patches=run.patches,
        test_files=list(dict.fromkeys([*(reached or []), *run.assessment.test_files])),
        full_tests=run.options.full_tests or reached is None,
        guard_tests=not step.engine.preserves_behaviour,
    )


def accept(step: Step, hold: Hold) -> None:
    step.run.approved_holds.append(hold.kind)
    _decide(step)


def _decide(step: Step) -> None:
    run, tests = step.run, step.run.tests
    if not tests or not run.interfaces:
        return
    if tests.error:
        step.finish("failed", tests.error)
    elif tests.new_failures or run.interfaces.faults:
        complaint = "\n".join(run.interfaces.faults[:_NAMES_SHOWN]) or (
            f"Tests fail that did not fail at the base commit: {_listed(tests.new_failures)}"
        )
        if not _send_back(step, f"{complaint}\n\n{tests.output}"):
            step.finish("failed", complaint)
    elif lost := run.lost_tests:
        complaint = f"Tests that ran at the base commit are now skipped or gone: {_listed(lost)}"
        if not _send_back(step, f"{complaint}\nBring them back and make them pass, unless the request removes them."):
            step.wait_for(Hold(kind="tests_lost", reasons=[complaint]))
    elif breaks := _unapproved(run, run.interfaces.breaks):
        step.wait_for(Hold.for_breaks(breaks))
    elif run.options.review and "review" not in run.approved_holds:
        step.wait_for(Hold(kind="review", reasons=["The change is ready for review"]))
    else:
        run.warnings += [_ONLY_TESTS] if _only_tests_were_written(run) else []
        step.finish("succeeded")


def _only_tests_were_written(run: Run) -> bool:
    authors = {run.tasks[patch.task_id].spec.agent_type for patch in run.patches}
    return authors == {"U:Qa"} and any(task.spec.agent_type == "U:Cd" for task in run.tasks.values())


def _unapproved(run: Run, breaks: list[BreakingChange]) -> list[BreakingChange]:
    if run.options.allow_breaking or "breaking" in run.approved_holds:
        return []
    return [change for change in breaks if change.entity not in run.approved_names]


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
    authors = [task for task in run.tasks.values() if any(patch.task_id == task.id for patch in run.patches)]
    if _only_tests_were_written(run):  # Else U:Qa alone would be asked, and could only weaken its test.
        authors = [task for task in run.tasks.values() if task in authors or task.spec.agent_type == "U:Cd"]
    named = [task for task in authors if any(path in complaint for path in task.spec.target_files)]
    if any(task.spec.agent_type != "U:Qa" for task in named):
        return named
    return [task for task in authors if task in named or task.spec.agent_type != "U:Qa" or not named]


def _listed(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
