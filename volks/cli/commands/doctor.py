"""`volks doctor`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from orchestrator.text import printable
from volks.cli.common import EXIT_BAD_INPUT, AsJson, Repo, console, print_json, settings_near

if TYPE_CHECKING:
    from volks.service.doctor import Diagnosis

_STYLES = {"ok": "green", "warning": "yellow", "failed": "red"}


def doctor(repo: Repo = Path(), as_json: AsJson = False) -> None:
    """Try every part that is configured, and say how to mend what is wrong."""
    import asyncio

    from volks.runtime.logs import configure_logging
    from volks.service.doctor import diagnose

    settings = settings_near(repo)
    configure_logging(settings, None)
    findings: list[Diagnosis] = []

    async def examine() -> None:
        async for finding in diagnose(settings):
            findings.append(finding)
            if not as_json:
                _print(finding)

    asyncio.run(examine())
    if as_json:
        print_json([asdict(finding) for finding in findings])
    if any(finding.health == "failed" for finding in findings):
        raise typer.Exit(EXIT_BAD_INPUT)


def _print(finding: "Diagnosis") -> None:
    out = console()
    out.print(f"{finding.health:<8}", style=_STYLES[finding.health], end="")
    out.print(f"{finding.part:<7} {printable(finding.detail)}", soft_wrap=True)
    if finding.remedy:
        out.print(f"{'':<16}{finding.remedy}", style="dim", soft_wrap=True)
