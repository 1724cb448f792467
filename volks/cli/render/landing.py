"""How a run stands to others: what it revises, what it landed, and how to take it in."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from rich.table import Table
from rich.text import Text

from orchestrator.impact.wording import headline
from orchestrator.text import dollars, printable
from orchestrator.vcs.refs import kept_ref
from volks.client.summary import RunSummary

_STYLES = {"landed": "green", "blocked": "yellow", "failed": "red", "rejected": "red", "skipped": "dim"}


def lineage_lines(run: RunSummary) -> Iterator[tuple[str, str]]:
    if run.chain or run.revisions:
        later = f" -> {', '.join(run.revisions)}" if run.revisions else ""
        yield f"Revisions: {' -> '.join([*run.chain, f'[{run.run_id}]'])}{later}", ""
    if run.tests and run.tests.step_proof:
        yield f"This step by itself: {run.tests.step_proof.reason}", "dim"
    if run.landed and not run.batch:
        yield f"Landed {', '.join(run.landed)}", "green"
    for each in run.rejected:
        yield f"Not landed, {each.run_id}: {each.reason}", "red"
    if run.url:
        yield f"Pull request: {run.url}", ""


def batch_table(run: RunSummary) -> Table:
    table = Table(box=None, pad_edge=False, expand=True)
    for title in ("Run", "Result", "Proof", "Cost"):
        table.add_column(title, no_wrap=True)
    table.add_column("Intent", ratio=1, no_wrap=True, overflow="ellipsis")
    for row in run.batch:
        result = Text("waits" if row.result == "blocked" else row.result, _STYLES.get(row.result, ""))
        intent = Text(printable(headline(row.intent)))
        table.add_row(row.run_id, result, row.proof or "-", _cost(row.tokens, row.cost), intent)
    if run.tokens or run.cost:
        table.add_row("In all", "", "", _cost(run.tokens, run.cost), "", style="bold")
    return table


def next_commands(run: RunSummary) -> dict[str, str]:
    """Commands, by what they do."""
    elsewhere = run.repo and not Path.cwd().is_relative_to(run.repo)
    git = f"git -C {shlex.quote(str(run.repo))}" if elsewhere else "git"
    steps = {}
    if run.branch and run.target_moved:
        steps["Land it"] = f"volks land {run.run_id}"
    elif run.branch:
        steps["Merge it"] = " && ".join(f"{git} {arguments}" for arguments in run.merge_commands)
    if run.status == "failed" and not run.rejected:
        steps["Try again from here"] = f'volks revise {run.run_id} "..."'
    if run.status == "failed" and run.changed_files:
        steps["Finish it by hand"] = f"{git} switch -c volks/{run.run_id} {kept_ref(run.run_id, 'result')}"
    return steps


def _cost(tokens: int, cost: float | None) -> str:
    return dollars(cost) if cost else f"{tokens:,} tokens" if tokens else "-"
