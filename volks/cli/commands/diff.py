"""`volks diff`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from volks.cli.common import AsJson, Repo, RunId, note, print_json, settings_near


def diff(
    run_id: RunId,
    patch: Annotated[bool, typer.Option("--patch", help="Print a patch that `git apply` takes.")] = False,
    repo: Repo = Path(),
    as_json: AsJson = False,
) -> None:
    """Preview what a run changed, or what it will change once approved."""
    import asyncio

    from volks.client import runs as desk
    from volks.client.archive import RunFolder

    settings = settings_near(repo)
    folder = RunFolder.find(settings.home, run_id)
    summary = asyncio.run(desk.look_up(folder, settings))
    changes = folder.changes()
    if not summary.has_diff:
        note(f"Run {summary.run_id} is {summary.status}, and has no change to show")
    if as_json:
        print_json(
            {"run_id": summary.run_id, **changes.preview(summary.intent, colorize=False).model_dump(mode="json")}
        )
    elif patch:
        sys.stdout.buffer.write(changes.patch)
    elif summary.has_diff:
        print(changes.preview(summary.intent).formatted_output)
