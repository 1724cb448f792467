"""What a run produced and proved, and what its packet cannot show."""

from orchestrator.correlation.trace import Outcome
from orchestrator.text import counted
from volks.protocol.gate import InterfacesChecked, TestsChecked
from volks.protocol.state import Run


def artifacts(run: Run) -> list[str]:
    design, assessed = run.design, run.assessment
    stories, requirements = len(design.user_stories), len(design.structured_requirements)
    made = {
        f"User stories ({stories}) and requirements ({requirements}), by {design.provider}": stories or requirements,
        "Impact report and plan": assessed and assessed.report,
        "Answer to the question": assessed and assessed.answer,
        f"Branch {run.branch}": run.branch,
    }
    return [label for label, exists in made.items() if exists]


def validations(run: Run) -> list[tuple[str, Outcome]]:
    tests = [_tests(run.tests)] if run.tests else []
    if run.proof:
        tests.append((str(run.proof), "unknown" if run.proof.level == "unproven" else "passed"))
    if run.tests and run.tests.findings:
        tests.append((f"The project's checks: {counted(len(run.tests.findings), 'new finding')}", "failed"))
    return tests + ([_interfaces(run.interfaces, approved=bool(run.branch))] if run.interfaces else [])


def limitations(run: Run) -> list[str]:
    applies = {
        "Changes are given by position and size, never by content.": run.patches,
        'An input that begins with "Task" was written by the planner, not by a person.': run.tasks,
        f"The run ({run.status}) has no branch, so none of its edits counts as a content change.": not run.branch,
        "The run has not ended, so a later packet may differ.": not run.is_final,
        "No test proves the change.": run.branch and not run.verified,
        f"Earlier verdicts of the gate left out, each of which sent the change back: {run.repairs}.": run.repairs,
    }
    return [text for text, holds in applies.items() if holds]


def _tests(tests: TestsChecked) -> tuple[str, Outcome]:
    if tests.error or not tests.command:
        return "Tests: none ran", "unknown"
    others = {"new_failures": "newly failed", "old_failures": "failed before", "lost": "skipped or gone"}
    others["flaky"] = "flaky"
    counts = [f"{tests.passed} passed"]
    counts += [f"{tests.total(name)} {what}" for name, what in others.items() if tests.total(name)]
    outcome: Outcome = "failed" if tests.new_failures else "passed" if tests.verified else "unknown"
    return f"Tests: {', '.join(counts)}", outcome


def _interfaces(checked: InterfacesChecked, *, approved: bool) -> tuple[str, Outcome]:
    if checked.faults:
        return "Interfaces: could not be compared", "failed"
    if not checked.breaks:
        return "Interfaces: no breaking change", "passed"
    names = ", ".join(dict.fromkeys(change.entity for change in checked.breaks))
    if approved:
        return f"Interfaces: approved breaks of {names}", "passed"
    return f"Interfaces: breaks {names}", "unknown"
