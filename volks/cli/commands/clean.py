"""`volks clean`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.text import counted, printable
from volks.cli.common import EXIT_FAILED, AsJson, Repo, note, print_json, settings_near

if TYPE_CHECKING:
    from volks.client.cleaning.leftovers import Cleaning


def clean(
    run_ids: Annotated[list[str] | None, typer.Argument(metavar="[RUN]...", help="Only these, at any age.")] = None,
    older_than: Annotated[float, typer.Option(metavar="DAYS", min=0, help="The age from which a run is old.")] = 14,
    unmerged: Annotated[bool, typer.Option("--unmerged", help="Also take work that was never merged.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Remove without asking.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", "-n", help="Only say what would be removed.")] = False,
    repo: Repo = Path(),
    as_json: AsJson = False,
) -> None:
    """Remove old ended runs, their refs, merged volks/* branches and unused indexes. Lists them first, and asks."""
    from volks.client.cleaning.survey import Survey

    survey = Survey(settings_near(repo), unmerged=unmerged)
    cleaning = survey.of_runs(run_ids) if run_ids else survey.of_everything(older_than)
    if not as_json:
        _print(cleaning)
    can_ask = not as_json and sys.stdin.isatty() and sys.stdout.isatty()
    goes_ahead = bool(cleaning.leftovers) and not dry_run and (yes or (can_ask and typer.confirm("Remove these?")))
    errors = cleaning.carry_out() if goes_ahead else []
    if as_json:
        leftovers = [{"kind": each.kind, "name": each.name, "detail": each.detail} for each in cleaning.leftovers]
        spared = [asdict(each) for each in cleaning.spared]
        print_json({"leftovers": leftovers, "spared": spared, "removed": goes_ahead, "errors": errors})
    elif goes_ahead:
        print(f"Removed {counted(len(cleaning.leftovers) - len(errors), 'item')}")
    else:
        print("Nothing was removed; --yes removes these" if cleaning.leftovers else "There is nothing to remove")
    for error in errors:
        note(f"Could not remove {error}", "red")
    if errors:
        raise typer.Exit(EXIT_FAILED)


def _print(cleaning: "Cleaning") -> None:
    for spared in cleaning.spared:
        print(printable(f"keep    {spared.name}: {spared.reason}"))
    for leftover in cleaning.leftovers:
        print(printable(f"remove  {leftover.kind} {leftover.name}: {leftover.detail}"), flush=True)
