"""An impact report as a Mermaid flowchart."""

import re

from orchestrator.impact.models import ImpactReport, ImpactSeverity
from orchestrator.text import printable
from volks.protocol.words import plain

MAX_FILES = 40
_FILLS = {
    ImpactSeverity.CRITICAL: "#f8b4b4",
    ImpactSeverity.HIGH: "#fcd9a5",
    ImpactSeverity.MEDIUM: "#c7e3fb",
    ImpactSeverity.LOW: "#d5f0d0",
}


def mermaid(report: ImpactReport, everything: bool = False) -> str:
    """An arrow leads from a file to the one it uses, and is dotted where the use is only possible."""
    files = sorted(report.files, key=lambda file: file.hops)[: None if everything else MAX_FILES]
    nodes = {file.path: f"f{number}" for number, file in enumerate(files)}
    lines = [f"{nodes[file.path]}[{_label(file.path)}]:::{file.severity.lower()}" for file in files]
    for file in files:
        onward = [place.path for place in file.via] + [target.path for target in report.targets]
        used = next((path for path in onward if path != file.path and path in nodes), None)
        if used and file.hops:
            lines.append(f"{nodes[file.path]} {'-->' if file.certainty == 'certain' else '-.->'} {nodes[used]}")
    if hidden := len(report.files) - len(files):
        lines.append(f"more([{_label(f'and {hidden} more files')}])")
    if not files:
        lines.append(f"none([{_label(plain(report.unsure or 'No existing file is affected'))}])")
    if report.plan.tasks:
        lines.append("subgraph Plan")
        lines += [f"  {t.task_id}[{_label(f'{t.agent_type} {t.description}')}]" for t in report.plan.tasks]
        lines += [f"  {earlier} --> {later}" for later, earlier in report.plan.dependencies]
        lines.append("end")
    lines += [f"classDef {severity.lower()} fill:{fill},color:#000" for severity, fill in _FILLS.items()]
    return "\n  ".join(["flowchart LR", *lines])


def _label(text: str) -> str:
    """Mermaid reads HTML and Markdown in a label, so whatever could be either becomes a character code."""
    escaped = re.sub(r"[^\w ./:,-]|(?<![^\W_])_|_(?![^\W_])", lambda found: f"#{ord(found[0])};", printable(text))
    return f'"{escaped}"'
