"""`volks diff`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from volks.cli.common import AsJson, Repo, RunId, named_run, note, print_json


def diff(
    run_id: RunId,
    patch: Annotated[bool, typer.Option("--patch", help="Print a patch that `git apply` takes.")] = False,
    repo: Repo = Path(),
    as_json: AsJson = False,
) -> None:
    """Preview what a run changed, or what it will change once approved."""
    import asyncio

    run = named_run(run_id, repo)
    summary = asyncio.run(run.status())
    changes = run.folder.changes()
    if not summary.has_diff:
        note(f"Run {summary.run_id} is {summary.status}, and has no change to show")
    if as_json:
        preview = changes.preview(summary.intent, colorize=False)
        print_json({"run_id": summary.run_id, **preview.model_dump(mode="json")})
    elif patch:
        sys.stdout.buffer.write(changes.patch)
    elif summary.has_diff:
        print(changes.preview(summary.intent).formatted_output)
