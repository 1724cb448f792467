"""`volks check`."""

import os
from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from volks.cli.common import EXIT_FAILED, AsJson, Repo, console, print_json

if TYPE_CHECKING:
    from orchestrator.impact import ImpactReport


class Format(StrEnum):
    TEXT = "text"
    GITHUB = "github"
    MARKDOWN = "markdown"


class FailOn(StrEnum):
    BREAKS = "breaks"
    CALLERS = "callers"


def check(
    base: Annotated[str, typer.Option(help="The commit to compare with; main... means where HEAD left main.")] = "HEAD",
    repo: Repo = Path(),
    staged: Annotated[bool, typer.Option("--staged", help="Check what would be committed, and nothing else.")] = False,
    hook: Annotated[bool, typer.Option("--hook", help="Compare what pre-commit is being run on.")] = False,
    fail_on: Annotated[
        FailOn | None, typer.Option(help="Any break, or only one that leaves a caller here broken.")
    ] = None,
    accept: Annotated[list[str] | None, typer.Option(help="A break that is meant, as NAME or PATH::NAME.")] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="List everything, not just the first of each kind.")
    ] = False,
    output_format: Annotated[Format, typer.Option("--format", help="Text, annotations or a comment.")] = Format.TEXT,
    as_json: AsJson = False,
) -> None:
    """Show what the working tree's changes touch, and exit with 1 if they break callers. Changes nothing."""
    from orchestrator.impact.check import check_ref
    from orchestrator.impact.check.hook import compared_by_hook
    from volks.agent.graph import graph_for
    from volks.cli.render.indexing import indexing_progress
    from volks.config.settings import load_settings

    settings = load_settings(repo)
    flags = {"fail_on": fail_on or settings.check.fail_on, "accept": settings.check.accept + (accept or [])}
    policy = settings.check.model_copy(update=flags)
    base, staged, head = compared_by_hook(repo, os.environ, base) if hook else (base, staged, None)
    with closing(graph_for(settings)) as graph, indexing_progress() as progress:
        report = check_ref(repo, base, graph, progress, staged=staged, head=head, policy=policy)
    if as_json:
        print_json(report.model_dump(mode="json"))
    else:
        _print(report, output_format, repo, everything)
    if not report.compatibility.is_compatible:
        raise typer.Exit(EXIT_FAILED)


def _print(report: "ImpactReport", output_format: Format, repo: Path, everything: bool) -> None:
    from orchestrator.git import git_text
    from volks.cli.render.check import github, markdown, verdict
    from volks.cli.render.report import print_report

    if output_format is Format.GITHUB:
        print(github(report, git_text(repo, "rev-parse", "--show-prefix")))
    elif output_format is Format.MARKDOWN:
        print(markdown(report, everything))
    else:
        if report.targets:
            print_report(report, console(), everything)
        console().print(verdict(report), style="green" if report.compatibility.is_compatible else "bold red")
