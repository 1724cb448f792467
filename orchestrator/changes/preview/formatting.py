"""A preview as text for a terminal."""

import json
from collections.abc import Iterator
from itertools import islice

from orchestrator.changes.preview.models import FileDiff, Preview, YamlChange
from orchestrator.changes.yaml.operations import dotted
from orchestrator.text import printable

_BOLD, _DIM, _RED, _GREEN, _YELLOW, _CYAN, _PLAIN = "1", "2", "31", "32", "33", "36", ""
_LINE_STYLES = {"+": _GREEN, "-": _RED, " ": _PLAIN}
_YAML_STYLES = {"add": _GREEN, "remove": _RED, "update": _YELLOW}
_RISK_STYLES = {"low": _GREEN, "medium": _YELLOW, "high": _RED}
_LABELS = {"create": "NEW", "modify": "MODIFIED", "delete": "DELETED"}

_Styled = tuple[str, str]


def format_preview(preview: Preview, *, max_lines: int, colorize: bool) -> str:
    lines = list(_summary(preview))
    by_path = {each.filepath: each.yaml_diffs for each in preview.yaml_changes}
    for change in preview.changes:
        header = f"File: {_one_line(change.filepath)} ({_LABELS[change.change_type]})"
        lines += [(_PLAIN, ""), (_BOLD, header), (_DIM, "─" * len(header))]
        lines += [(_YELLOW, note) for note in change.notes]
        lines += _capped(_yaml_lines(by_path.get(change.filepath, [])), max_lines)
        lines += _capped(_diff_lines(change), max_lines)
    return "\n".join(
        f"\x1b[{style}m{_one_line(text)}\x1b[0m" if colorize and style else _one_line(text) for style, text in lines
    )


def _summary(preview: Preview) -> Iterator[_Styled]:
    impact = preview.summary
    if intent := preview.intent.strip():
        yield _BOLD, intent.splitlines()[0]
    added, removed = (sum(each.summary[key] for each in preview.changes) for key in ("lines_added", "lines_removed"))
    counts = f"{impact.files_created} created, {impact.files_modified} modified, {impact.files_deleted} deleted"
    yield _PLAIN, f"Files: {counts}. Lines: +{added} -{removed}."
    causes = f" ({', '.join(impact.high_risk_files)})" if impact.high_risk_files else ""
    yield _RISK_STYLES[impact.risk], f"Risk: {impact.risk}{causes}"


def _yaml_lines(changes: list[YamlChange]) -> Iterator[_Styled]:
    for change in changes:
        yield _YAML_STYLES[change.operation], f"[{change.operation.upper()}] {dotted(change.path)}"
        if change.operation != "add":
            yield _PLAIN, f"  Old: {json.dumps(change.old_value, ensure_ascii=False)}"
        if change.operation != "remove":
            yield _PLAIN, f"  New: {json.dumps(change.new_value, ensure_ascii=False)}"


def _diff_lines(change: FileDiff) -> Iterator[_Styled]:
    width = len(str(max((line.line_number for line in change.line_diff), default=0)))
    for hunk in change.hunks:
        yield _CYAN, hunk.header
        for line in hunk.lines:
            yield _LINE_STYLES[line.type], f"{line.line_number:>{width}} {line.type} {line.content}"
            if not line.ending:
                yield _DIM, "\\ No newline at end of file"


def _capped(lines: Iterator[_Styled], limit: int) -> list[_Styled]:
    shown = list(islice(lines, limit))
    hidden = sum(1 for _ in lines)
    return [*shown, (_DIM, f"... ({hidden} more lines)")] if hidden else shown


def _one_line(text: str) -> str:
    return printable(text.replace("\n", "\\n"))
