"""`volks analyze`."""

from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from orchestrator.errors import InputError
from volks.cli.common import AsJson, Deprecate, Each, Intent, IntentFile, Repo, Target, console, print_json, read_intent


class Format(StrEnum):
    TEXT = "text"
    MERMAID = "mermaid"
    PLAN = "plan"


def analyze(
    intent: Intent = "",
    file: IntentFile = None,
    repo: Repo = Path(),
    target: Target = None,
    deprecate: Deprecate = False,
    each: Each = None,
    everything: Annotated[bool, typer.Option("--all", help="List everything, not just what fits the screen.")] = False,
    output_format: Annotated[
        Format, typer.Option("--format", help="Text, a Mermaid picture, or a plan for `run --plan`.")
    ] = Format.TEXT,
    as_json: AsJson = False,
) -> None:
    """Show what an intent touches, what it breaks and how the work would be split. Changes nothing."""
    from orchestrator.changes.rehearsal import refusal
    from orchestrator.impact import ImpactAnalyzer
    from orchestrator.site import assess_site_intent
    from volks.agent.graph import graph_for
    from volks.cli.render.indexing import indexing_progress
    from volks.config.settings import analysis_context, load_settings
    from volks.llm import advisor_for

    text, settings = read_intent(intent, file), load_settings(repo)
    advisor = advisor_for(settings)
    site = assess_site_intent(
        repo, text, advisor, search_model=settings.search_model, extra_patterns=settings.site_patterns
    )
    if site and not site.open_ended and not each and output_format is Format.TEXT:
        from volks.cli.render.site import print_site_report

        print_site_report(site, repo, as_json=as_json)
        return
    with closing(graph_for(settings)) as graph, indexing_progress() as progress:
        analyzer = ImpactAnalyzer(repo, graph, advisor, progress, refusal)
        context = analysis_context(settings) | {"target": target, "deprecate": deprecate, "each": each}
        report = analyzer.analyze_intent(text, context)
    if output_format is Format.PLAN:
        from orchestrator.impact.plan_file import Plan
        from volks.protocol.words import plain

        if not report.plan.tasks:
            raise InputError(f"There is no plan: {plain(report.unsure or report.warnings[0].message)}")
        print(Plan.of(report.plan).model_dump_json(indent=2))
    elif as_json:
        print_json(report.model_dump(mode="json"))
    elif output_format is Format.MERMAID:
        from volks.cli.render.mermaid import mermaid

        print(mermaid(report, everything=everything))
    else:
        from volks.cli.render.report import print_report

        print_report(report, console(), everything=everything)
