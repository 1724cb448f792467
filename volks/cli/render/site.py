"""What `volks analyze` prints for a request about a site."""

from pathlib import Path

from orchestrator.changes.preview import ChangePreview
from orchestrator.site import SiteAssessment
from orchestrator.text import printable
from volks.cli.common import console, print_json


def print_site_report(site: SiteAssessment, repo: Path, *, as_json: bool) -> None:
    """The change is known exactly, so its preview says more than an impact report could."""
    if as_json:
        print_json({**site.report.model_dump(mode="json"), "answer": site.answer, "refusal": site.refusal})
    elif text := site.answer or site.refusal:
        print(printable(text))
    else:
        print(ChangePreview(repo).preview_plan(site.plan).formatted_output)
        for warning in site.report.warnings:
            console(stderr=True).print(f"warning: {printable(warning.message)}", style="yellow")
