"""How a run stands: what changed, what the tests showed, and what to do next."""

from collections.abc import Iterator
from typing import NoReturn

import typer

from orchestrator.text import counted, dollars, printable
from volks.cli.common import EXIT_FAILED, EXIT_WAITING, console, print_json
from volks.cli.render.landing import batch_table, lineage_lines, next_commands
from volks.cli.render.proof import proof_lines
from volks.client.summary import RunSummary
from volks.protocol.words import plain

STATUS_STYLES = {"succeeded": "green", "planned": "cyan", "blocked": "yellow", "failed": "red", "cancelled": "red"}

_EXIT_STATUS = {"succeeded": 0, "planned": 0, "blocked": EXIT_WAITING}
_LINES_SHOWN = 12

Line = tuple[str, str]
"""Text and its style."""


def conclude(summary: RunSummary, as_json: bool) -> NoReturn:
    show(summary, as_json)
    if summary.rejected and not summary.hold:
        raise typer.Exit(EXIT_FAILED)
    raise typer.Exit(_EXIT_STATUS.get(summary.status, EXIT_FAILED))


def show(summary: RunSummary, as_json: bool) -> None:
    if as_json:
        print_json(summary.model_dump(mode="json"))
        return
    out = console()
    for part in (_headline, _tasks, _changes, _tests, _proof, _warnings, lineage_lines, _next_steps):
        if part is lineage_lines and summary.batch:
            out.print("", batch_table(summary), sep="\n")
        if lines := list(part(summary)):
            out.print()
            for text, style in lines:
                out.print(printable(text), style=style, soft_wrap=True)


def _headline(run: RunSummary) -> Iterator[Line]:
    state = {"blocked": "waits for approval", "running": "is running"}.get(run.status, run.status)
    if run.hold and run.hold.kind == "unsure":
        state = "needs to know what you mean"
    proof = ""
    if run.branch and run.verified:
        proof = ", verified by tests"
    elif run.branch and not run.is_content:
        proof = ", but is NOT verified by tests"
    yield f"Run {run.run_id} {state}{proof}", f"bold {STATUS_STYLES.get(run.status, '')}"
    reasons = [plain(reason) for reason in run.hold.reasons] if run.hold else []
    for text in filter(None, [plain(run.reason or ""), run.answer, *_capped(reasons)]):
        yield text, ""
    if run.hold and run.hold.kind == "breaking":
        yield "If you approve, code outside this repository that relies on the old form will break.", ""


def _tasks(run: RunSummary) -> Iterator[Line]:
    for task in run.tasks:
        attempts = f" ({task.attempts} attempts)" if task.attempts > 1 else ""
        style = {"failed": "red", "skipped": "dim"}.get(task.status, "")
        yield f"  {task.task_id:<3} {task.agent_type} {task.status:<7} {task.description}{attempts}", style
        if task.activity:
            yield f"      {task.activity}", "dim"
    if run.tasks:
        spent = f"; {run.tokens:,} tokens spent" if run.tokens else ""
        spent += f"; cost {dollars(run.cost)}" if run.cost else ""
        analyst = "rules (no model)" if run.analyst == "rules" else run.analyst
        yield f"  Requirements by {analyst}{spent}", "dim"


def _changes(run: RunSummary) -> Iterator[Line]:
    if run.changed_files:
        where = f"on {run.branch}" if run.branch else "on no branch"
        yield f"Changed {counted(len(run.changed_files), 'file')}, {where}:", "bold"
        yield from ((f"  {path}", "") for path in _capped(run.changed_files))


def _tests(run: RunSummary) -> Iterator[Line]:
    tests = run.tests
    if not tests or not tests.command or not (tests.output or tests.passed):
        return
    scope = counted(len(tests.test_files), "affected file") if tests.test_files else "all that the command runs"
    took = "" if tests.seconds is None else f"; the proof took {tests.seconds:g} s"
    failures = counted(tests.total("new_failures"), "new failure")
    yield f"Tests ({scope}): {tests.passed} passed, {failures}{took}", "bold"
    yield from ((f"  {line}", "dim") for line in run.failing_output()[-_LINES_SHOWN:])


def _proof(run: RunSummary) -> Iterator[Line]:
    return proof_lines(run, console().width)


def _warnings(run: RunSummary) -> Iterator[Line]:
    yield from ((line, "yellow") for line in _capped([plain(each.message) for each in run.notable_notices()]))


def _next_steps(run: RunSummary) -> Iterator[Line]:
    steps = {}
    if run.has_diff:
        steps["See the change"] = f"volks diff {run.run_id}"
    steps |= next_commands(run)
    if run.hold and run.report and run.report.needs_other_words:
        steps["Drop it, and say it in other words"] = f"volks cancel {run.run_id}"
    elif run.hold:
        label, flag = {
            "unsure": ("Say which", " --target PATH::NAME"),
            "refused": ("Deprecate it", " --deprecate"),
        }.get(run.hold.kind, ("Go ahead", ""))
        steps[label] = f"volks approve {run.run_id}{flag}"
        if _could_deprecate(run):
            steps["Keep the old name too"] = f"volks approve {run.run_id} --deprecate"
        steps["Drop it"] = f"volks cancel {run.run_id}"
    if run.status == "failed":
        steps["See what happened"] = f"volks log {run.run_id}"
    width = max(map(len, steps), default=0) + 1
    yield from ((f"{label + ':':<{width}}  {command}", "") for label, command in steps.items())


def _could_deprecate(run: RunSummary) -> bool:
    breaking = run.hold is not None and run.hold.kind == "breaking" and run.stage == "assessment"
    return breaking and bool(run.report and run.report.refactorings and run.report.can_deprecate)


def _capped(lines: list[str]) -> list[str]:
    rest = len(lines) - _LINES_SHOWN
    return lines if rest <= 1 else [*lines[:_LINES_SHOWN], f"... and {rest} more; --json has them all"]
