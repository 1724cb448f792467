"""`volks status`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.text import printable
from volks.cli.common import AsJson, Repo, console, named_run, note, print_json, settings_near

if TYPE_CHECKING:
    from volks.client.summary import RunSummary


def status(
    run_id: Annotated[str | None, typer.Argument(metavar="[RUN]", help="A run id, or the start of one.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="How many runs to list.")] = 50,
    repo: Repo = Path(),
    as_json: AsJson = False,
) -> None:
    """Show how a run stands, or list the runs, newest first."""
    import asyncio

    from volks.cli.render.outcome import show
    from volks.client.runs import archived_runs, collect_newest, unreadable_runs

    if run_id:
        show(asyncio.run(named_run(run_id, repo).status()), as_json)
        return
    settings = settings_near(repo)
    asyncio.run(collect_newest(settings, limit))
    runs = archived_runs(settings, limit)
    for reason in unreadable_runs(settings):
        note(reason, "yellow")
    if as_json:
        print_json([run.model_dump(mode="json") for run in runs])
    else:
        _print_table(runs)


def _print_table(runs: "list[RunSummary]") -> None:
    from rich.table import Table
    from rich.text import Text

    from volks.cli.render.outcome import STATUS_STYLES

    if not runs:
        console().print('No runs yet. Start one with `volks run "..."`, or try `volks demo`.')
        return
    table = Table(box=None, pad_edge=False, expand=True)
    for title in ("Run", "Started", "Status", "Repository"):
        table.add_column(title, no_wrap=True)
    table.add_column("Intent", ratio=1, no_wrap=True, overflow="ellipsis")
    for run in runs:
        lacks_proof = run.branch and not (run.verified or run.is_content)
        state = "interrupted" if run.interrupted else "unverified" if lacks_proof else run.status
        intent = f"(on {run.parent}) {run.intent[:300]}" if run.parent else run.intent[:300]
        table.add_row(
            Text(run.run_id),
            f"{run.created_at.astimezone():%b %d %H:%M}",
            Text(state, STATUS_STYLES.get(state, "")),
            Text(printable(run.repo.name[:20]) if run.repo else ""),
            Text(printable(" ".join(intent.split()) or "(no intent)")),
        )
    console().print(table)
