"""`volks run`, and the commands that steer a run afterwards."""

from pathlib import Path
from typing import Annotated

import typer

from volks.cli.common import AsJson, Deprecate, Intent, IntentFile, Repo, RunId, Target, named_run
from volks.cli.run_options import Base, IncludeUncommitted, Issue, RunFlags, SplitFlags, TeamFlags


def run(
    intent: Intent = "",
    repo: Repo = Path(),
    file: IntentFile = None,
    flags: RunFlags = RunFlags(),
    split: SplitFlags = SplitFlags(),
    issue: Issue = None,
    base: Base = None,
    include_uncommitted: IncludeUncommitted = False,
    team: TeamFlags = TeamFlags(),
    as_json: AsJson = False,
) -> None:
    """Carry out a change, and leave it tested on the branch volks/RUN."""
    import asyncio

    from orchestrator.vcs.repository import Repository
    from volks.cli.following import start_run
    from volks.cli.render.outcome import conclude
    from volks.client.requests import Requests
    from volks.config.settings import load_settings

    text, chosen = split.read(intent, file, issue)
    repository = Repository(repo)
    settings = load_settings(repository.root, **team.commands())
    options = flags.options(folder=repository.folder, **chosen)
    request = asyncio.run(
        Requests(settings).run(text, options, issue=issue, base=base, include_uncommitted=include_uncommitted)
    )
    conclude(
        start_run(settings, request, own_team=team.need_own_team, on_ray=not team.in_process, ask=not as_json), as_json
    )


def approve(
    run_id: RunId,
    target: Target = None,
    deprecate: Deprecate = False,
    hold: Annotated[int | None, typer.Option(help="Only if this is still the run's count of holds.")] = None,
    repo: Repo = Path(),
    as_json: AsJson = False,
) -> None:
    """Let a waiting run go on. With --target or --deprecate it is planned again."""
    from volks.cli.following import follow
    from volks.cli.render.outcome import conclude
    from volks.protocol.messages import Approve

    approval = Approve(hold=hold, target=target, deprecate=deprecate)
    conclude(follow(named_run(run_id, repo), approval=approval, ask=not as_json), as_json)


def resume(run_id: RunId, repo: Repo = Path(), as_json: AsJson = False) -> None:
    """Go on with a run that was interrupted. Finished tasks are not done again."""
    from volks.cli.following import follow
    from volks.cli.render.outcome import conclude

    conclude(follow(named_run(run_id, repo), ask=not as_json), as_json)


def cancel(run_id: RunId, repo: Repo = Path(), as_json: AsJson = False) -> None:
    """Stop a run, and the work that is under way."""
    import asyncio

    from orchestrator.errors import InputError
    from volks.cli.following import cancel_and_wait
    from volks.cli.render.outcome import show

    summary = asyncio.run(cancel_and_wait(named_run(run_id, repo)))
    if summary.status == "running":
        raise InputError(f"Run {summary.run_id} was told to stop, but no U:PM has answered yet")
    if summary.status != "cancelled":
        raise InputError(f"Run {summary.run_id} had already ended as {summary.status}")
    show(summary, as_json)
