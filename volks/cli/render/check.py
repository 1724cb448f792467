"""The result of `volks check` for a pull request: annotations for GitHub Actions, or a comment in Markdown."""

import re
from collections.abc import Iterator, Sequence

from orchestrator.errors import Notice, NoticeKind
from orchestrator.impact import BreakingChange, ImpactReport
from orchestrator.text import counted, printable

# GitHub refuses a comment of more than 65,536 characters.
MAX_ROWS = 25
MAX_CALL_SITES = 5


def verdict(report: ImpactReport) -> str:
    if report.breaking_changes:
        return counted(len(report.breaking_changes), "breaking change")
    if not report.compatibility.is_compatible:
        return "Compatibility could not be verified"
    return "No breaking changes" if report.targets else "No changes"


def github(report: ImpactReport, prefix: str = "") -> str:
    """Workflow commands. GitHub counts paths from the top of the repository, so a subfolder's go after `prefix`."""
    lines = []
    for change in report.breaking_changes:
        title = f"{change.type} {change.entity}"
        message = f"{change.detail}.\n{change.migration}"
        lines.append(_command("error", message, file=prefix + change.path, line=change.line or 1, title=title))
    for change in report.breaking_changes:
        for site in change.call_sites:
            title = f"Use of {change.entity}"
            lines.append(_command("warning", f"{change.detail}.", file=prefix + site.path, line=site.line, title=title))
    for notice in _other_warnings(report):
        level = "error" if notice.kind is NoticeKind.UNVERIFIABLE_FILE else "notice"
        lines.append(_command(level, notice.message, title=notice.code))
    return "\n".join([*lines, verdict(report)])


def _other_warnings(report: ImpactReport) -> list[Notice]:
    """Without the one that only repeats the breaking changes."""
    return [notice for notice in report.warnings if notice.kind is not NoticeKind.CALLERS_BREAK]


def _command(level: str, message: str, **properties: object) -> str:
    values = {name: _escaped(str(value)).replace(":", "%3A").replace(",", "%2C") for name, value in properties.items()}
    return f"::{level} {','.join(f'{name}={value}' for name, value in values.items())}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")


def markdown(report: ImpactReport, everything: bool = False) -> str:
    limit = None if everything else MAX_ROWS
    breaks = [_break_row(change, None if everything else MAX_CALL_SITES) for change in report.breaking_changes]
    files = [[_code(file.path), file.severity, file.certainty, _prose(file.reason)] for file in report.files]
    tests = [[_code(test.path), _prose(test.reason)] for test in report.tests]
    warnings = [[notice.code, _prose(notice.message)] for notice in _other_warnings(report)]
    short = None if everything else report.short_test_command
    line = short or report.test_command
    command = f"\n\nRun {'the likeliest' if short else 'them'} with {_code(line)}" if line else ""
    blocks = [
        f"## {verdict(report)}",
        _table(["Kind", "Where", "Change", "Call sites", "To stay compatible"], breaks, limit),
        _table(["Warning", "Message"], warnings, limit),
        _folded(counted(len(files), "affected file"), _table(["File", "Severity", "Certainty", "Why"], files, limit)),
        _folded(counted(len(tests), "test file"), _table(["File", "Why"], tests, limit) + command),
    ]
    return "\n\n".join(filter(None, blocks))


def _break_row(change: BreakingChange, limit: int | None) -> list[str]:
    sites = [_code(f"{site.path}:{site.line}") for site in change.call_sites[:limit]]
    if hidden := len(change.call_sites) - len(sites):
        sites.append(f"and {hidden:,} more")
    where = _code(change.path + (f":{change.line}" if change.line else ""))
    return [change.type, where, _prose(change.detail), "<br>".join(sites) or "none here", _prose(change.migration)]


def _table(head: Sequence[str], rows: Sequence[Sequence[str]], limit: int | None) -> str:
    if not rows:
        return ""
    shown = [head, ["---"] * len(head), *rows[:limit]]
    table = "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in shown)
    hidden = len(rows) - len(rows[:limit])
    return table + (f"\n\nAnd {hidden:,} more." if hidden else "")


def _folded(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>" if body else ""


def _code(text: str) -> str:
    text = printable(text).replace("\n", " ")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _prose(text: str) -> str:
    """Keeps the code spans of our own messages. Nothing else can become a link, a tag or a mention."""
    return "".join(_pieces(printable(text).replace("\n", " ")))


def _pieces(text: str) -> Iterator[str]:
    for at, piece in enumerate(re.split("`([^`]+)`", text)):
        yield _code(piece) if at % 2 else re.sub(r"[\\`*_\[\]<>&~$]", r"\\\g<0>", piece).replace("@", "@\u200b")
