"""The commands that take a run further: `revise`, `land`, `batch` and `publish`."""

from collections.abc import Coroutine, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from orchestrator.errors import InputError
from orchestrator.text import printable
from volks.cli.common import AsJson, IntentFile, Repo, RunId, note, print_json, read_intent, read_text, settings_near
from volks.cli.run_options import GateFlags, RunFlags, TeamFlags

if TYPE_CHECKING:
    from volks.client.requests import Requests
    from volks.protocol.messages import Implement

Onto = Annotated[str | None, typer.Option(metavar="REF", help="The branch or commit to land on; by default HEAD.")]


def revise(
    run_id: RunId,
    words: Annotated[
        str, typer.Argument(metavar="[TEXT]", help="What should be different; - reads standard input.")
    ] = "",
    repo: Repo = Path(),
    file: IntentFile = None,
    from_review: Annotated[
        bool, typer.Option("--from-review", help="Take its pull request's unresolved threads and failing checks.")
    ] = False,
    flags: RunFlags = RunFlags(),
    team: TeamFlags = TeamFlags(),
    as_json: AsJson = False,
) -> None:
    """Follow up on a run that has succeeded, has failed or waits, in a new run on top of its work."""
    text = read_intent(words, file) if words or file or not from_review else ""
    requests, team = _requests(repo, [run_id], team, inherited=("test_command", "coder_command"))
    _start(requests, requests.revision(run_id, text, flags.options(), from_review=from_review), team, as_json)


def land(
    run_ids: Annotated[list[str], typer.Argument(metavar="RUN...", help="The runs, in order.", show_default=False)],
    repo: Repo = Path(),
    onto: Onto = None,
    flags: GateFlags = GateFlags(),
    team: TeamFlags = TeamFlags(),
    as_json: AsJson = False,
) -> None:
    """Put runs onto your branch's current tip, tested together, as a branch that fast-forwards from it."""
    requests, team = _requests(repo, run_ids, team, inherited=("test_command",))
    _start(requests, requests.landing(run_ids, flags.options(), onto=onto), team, as_json)


def batch(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="A Markdown list of intents, or JSON lines; - reads standard input."),
    ] = None,
    repo: Repo = Path(),
    label: Annotated[str | None, typer.Option(help="Take the open issues that have this label.")] = None,
    onto: Onto = None,
    flags: GateFlags = GateFlags(),
    team: TeamFlags = TeamFlags(),
    as_json: AsJson = False,
) -> None:
    """Run many intents at once, and land those that succeed."""
    from orchestrator.vcs.repository import Repository
    from volks.client.landing.batch_file import read_batch

    if not (file or label):
        raise InputError("Give a file of intents, or --label")
    source = None if file == Path("-") else file
    entries = read_batch(read_text(source), str(source or "Standard input")) if file else []
    requests, team = _requests(repo, [], team)
    options = flags.options(folder=Repository(repo).folder)
    _start(requests, requests.batch(entries, options, label=label, onto=onto), team, as_json)


def publish(
    run_id: RunId,
    repo: Repo = Path(),
    into: Annotated[
        str | None,
        typer.Option(metavar="BRANCH", help="The branch to merge into; by default the one that the run began on."),
    ] = None,
    remote: Annotated[
        str | None, typer.Option(metavar="NAME", help="Push to this remote, and open the pull request there.")
    ] = None,
    fork: Annotated[bool, typer.Option("--fork", help="Push to your fork, which is made if you have none.")] = False,
    draft: Annotated[bool, typer.Option("--draft", help="A draft, even if the run is verified.")] = False,
    as_json: AsJson = False,
) -> None:
    """Push a run's branch, and open or update its pull request on GitHub or GitLab."""
    import asyncio

    from volks.client.runs import find_run

    requests, _ = _requests(repo, [run_id], TeamFlags())
    publication = asyncio.run(requests.publish(run_id, remote=remote, into=into, fork=fork, draft=draft))
    for warning in publication.warnings:
        note(warning, "yellow")
    if as_json:
        print_json(find_run(requests.settings, run_id).summary().model_dump(mode="json"))
        return
    verb = "Opened" if publication.is_new else "Updated"
    note(f"{verb} the pull request" + (", as a draft" if publication.is_draft else ""))
    print(printable(publication.url))


def _requests(
    repo: Path, names: Sequence[str], team: TeamFlags, inherited: Sequence[str] = ()
) -> "tuple[Requests, TeamFlags]":
    """In the first run's repository. An `inherited` command that no flag or setting gives is taken from that run."""
    from dataclasses import replace

    from orchestrator.vcs.repository import Repository
    from volks.client.archive import RunFolder
    from volks.client.requests import Requests
    from volks.config.settings import load_settings

    folder = RunFolder.find(settings_near(repo).home, names[0]) if names else None
    launch = folder.launch() if folder and folder.exists() else None
    root = Repository(launch.repo if launch and launch.repo and repo == Path() else repo).root
    settings = load_settings(root, **team.commands())
    stored = launch.settings if launch else {}
    # A command that held a secret was stored without it.
    missing = [name for name in inherited if not getattr(settings, name) and "[redacted" not in str(stored.get(name))]
    commands: dict[str, Any] = {name: stored.get(name) for name in missing}
    team = replace(team, **commands)
    return Requests(load_settings(root, **team.commands())), team


def _start(requests: "Requests", work: "Coroutine[Any, Any, Implement]", team: TeamFlags, as_json: bool) -> NoReturn:
    import asyncio

    from volks.cli.following import start_run
    from volks.cli.render.outcome import conclude

    request = asyncio.run(work)
    own_team, on_ray = team.need_own_team, not team.in_process
    conclude(start_run(requests.settings, request, own_team=own_team, on_ray=on_ray, ask=not as_json), as_json)
