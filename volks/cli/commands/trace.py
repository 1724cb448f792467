"""`volks trace`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.text import counted
from volks.cli.common import AsJson, Repo, note, print_json

if TYPE_CHECKING:
    import threading

    from volks.agent.traces import TraceSummary


def trace(
    repo: Repo = Path(),
    test_command: Annotated[str | None, typer.Option(metavar="CMD", help="Runs the whole suite.")] = None,
    as_json: AsJson = False,
) -> None:
    """Run the tests once in a checkout of HEAD and record what each one runs, so that later choices are exact."""
    from volks.agent.threads import stoppable
    from volks.cli.signals import SignalledError, run_until_signalled

    try:
        summary = run_until_signalled(stoppable(lambda stop: _trace_head(repo, test_command, stop)))
    except SignalledError as signalled:
        raise typer.Exit(128 + signalled.number) from None
    if as_json:
        print_json(summary.model_dump(mode="json"))
    else:
        print(_described(summary))
    if not summary.tests:
        note("Nothing was recorded: only pytest and unittest can be traced, with PYTHONPATH left as it is.", "yellow")


def _trace_head(repo: Path, test_command: str | None, stop: "threading.Event") -> "TraceSummary":
    from contextlib import closing

    from orchestrator.vcs.repository import Repository
    from orchestrator.vcs.workspace import Workspace
    from volks.agent.traces import trace_tests
    from volks.agent.workspaces import scratch_folder
    from volks.config.settings import load_settings
    from volks.protocol.messages import Source

    repository = Repository(repo)
    settings = load_settings(repository.root, test_command=test_command)
    source = Source(repository=repository.root.name, commit=repository.pin())
    note(f"Running the tests of {source.commit[:10]}, which takes longer than it does untraced.")
    with closing(Workspace(scratch_folder(settings), source.commit, repository.objects_folder())) as workspace:
        return trace_tests(workspace, source, settings, stop)


def _described(summary: "TraceSummary") -> str:
    lines = [
        f"{summary.passed:,} passed and {summary.failed:,} failed, in {summary.seconds} s.",
        f"Recorded {counted(summary.tests, 'test function')} in {counted(summary.test_files, 'file')},"
        f" and {counted(summary.call_sites, 'call site')}.",
    ]
    if summary.unsure_tests:
        lines.append(
            f"{summary.unsure_tests:,} of them failed or could not be followed, and are never ruled out by it."
        )
    return "\n".join(lines)
