"""The gate: a change passes when no test newly fails, no test was lost and nothing breaks that was not approved."""

from orchestrator.errors import Notice
from orchestrator.impact.models import BreakingChange
from volks.messages import Hold, Integrated, InterfacesChecked, TestsChecked, Verify
from volks.pm import schedule
from volks.pm.turn import Turn
from volks.run import Run, Task

_NAMES_SHOWN = 10
_ONLY_TESTS = Notice(
    code="ONLY_TESTS", message="No coding task changed anything; the branch holds only the work of U:Qa"
)


def take_integration(turn: Turn, result: Integrated) -> None:
    run = turn.run
    assert run.assessment
    if result.error:
        turn.finish("failed", result.error)
        return
    run.result, run.tests, run.interfaces, run.stage = result, None, None, "verification"
    verify = Verify(
        source=turn.source,
        patches=run.patches,
        test_files=run.assessment.test_files,
        full_tests=run.options.full_tests,
        guard_tests=run.assessment.engine != "draft",
    )
    turn.send("U:Qa", verify)
    turn.send("U:Ar", verify)


def take_tests(turn: Turn, tests: TestsChecked) -> None:
    turn.run.tests = tests
    _decide(turn)


def take_interfaces(turn: Turn, interfaces: InterfacesChecked) -> None:
    turn.run.interfaces = interfaces
    _decide(turn)


def accept(turn: Turn, hold: Hold) -> None:
    turn.run.approved_holds.append(hold.kind)
    _decide(turn)


def _decide(turn: Turn) -> None:
    run, tests = turn.run, turn.run.tests
    if not tests or not run.interfaces:
        return
    if tests.error:
        turn.finish("failed", tests.error)
    elif tests.new_failures or run.interfaces.faults:
        complaint = "\n".join(run.interfaces.faults[:_NAMES_SHOWN]) or (
            f"Tests fail that did not fail at the base commit: {_listed(tests.new_failures)}"
        )
        if not _send_back(turn, f"{complaint}\n\n{tests.output}"):
            turn.finish("failed", complaint)
    elif lost := run.lost_tests:
        complaint = f"Tests that ran at the base commit are now skipped or gone: {_listed(lost)}"
        if not _send_back(turn, f"{complaint}\nBring them back and make them pass, unless the request removes them."):
            turn.wait_for(Hold(kind="tests_lost", reasons=[complaint]))
    elif breaks := _unapproved(run, run.interfaces.breaks):
        turn.wait_for(Hold.for_breaks(breaks))
    elif run.options.review and "review" not in run.approved_holds:
        turn.wait_for(Hold(kind="review", reasons=["The change is ready for review"]))
    else:
        run.warnings += [_ONLY_TESTS] if _only_tests_were_written(run) else []
        turn.finish("succeeded")


def _only_tests_were_written(run: Run) -> bool:
    authors = {run.tasks[patch.task_id].spec.agent_type for patch in run.patches}
    return authors == {"U:Qa"} and any(task.spec.agent_type == "U:Cd" for task in run.tasks.values())


def _unapproved(run: Run, breaks: list[BreakingChange]) -> list[BreakingChange]:
    if run.options.allow_breaking or "breaking" in run.approved_holds:
        return []
    return [change for change in breaks if change.entity not in run.approved_names]


def _send_back(turn: Turn, feedback: str) -> bool:
    """Queues the tasks that are to blame again. False when that is out of budget, or was fruitless last time."""
    run = turn.run
    assert run.assessment
    fruitless = run.patches_at_last_repair == len(run.patches)
    if run.assessment.engine in ("draft", "spec") or fruitless or run.repairs >= turn.settings.repair_rounds:
        return False
    owners = [task for task in _suspects(run, feedback) if task.attempts < turn.settings.attempts]
    if not owners:
        return False
    for task in owners:
        task.status, task.feedback = "pending", feedback
    run.repairs, run.patches_at_last_repair = run.repairs + 1, len(run.patches)
    schedule.dispatch(turn)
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
