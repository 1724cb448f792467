"""The result of `volks check` for a pull request: annotations for GitHub Actions, or a comment in Markdown."""

import re
from collections.abc import Sequence

from orchestrator.errors import Notice, NoticeKind
from orchestrator.impact import BreakingChange, ImpactReport
from orchestrator.text import counted, printable

# GitHub refuses a comment of more than 65,536 characters.
MAX_ROWS = 25
MAX_CALL_SITES = 5
_ANNOTATIONS_SHOWN = 10
"""GitHub drops any more of one level."""


def verdict(report: ImpactReport) -> str:
    excused = sum(bool(change.excuse) for change in report.breaking_changes)
    if failing := len(report.breaking_changes) - excused:
        return counted(failing, "breaking change") + (f", and {excused:,} allowed" if excused else "")
    if not report.compatibility.is_compatible:
        return "Compatibility could not be verified"
    if excused:
        return f"{counted(excused, 'breaking change')}, allowed"
    return "No breaking changes" if report.targets else "No changes"


def github(report: ImpactReport, prefix: str = "") -> str:
    """Workflow commands. GitHub counts paths from the top of the repository, so a subfolder's go after `prefix`."""
    levels: dict[str, list[str]] = {"error": [], "warning": [], "notice": []}
    for notice in _other_warnings(report):
        level = "error" if notice.kind is NoticeKind.UNVERIFIABLE_FILE else "notice"
        levels[level].append(_command(level, notice.message, title=notice.code))
    changes = _worst_first(report.breaking_changes)
    for change in changes:
        level = "notice" if change.excuse else "error"
        title = f"{change.type} {change.entity}"
        message = f"{change.detail} ({change.excuse or change.uses_in_words()}).\n{change.migration}"
        levels[level].append(_command(level, message, file=prefix + change.path, line=change.line or 1, title=title))
    sites = [(site, change) for change in changes for site in change.call_sites if not change.excuse]
    for site, change in sorted(sites, key=lambda pair: pair[0].certainty):
        title = f"{'Use' if site.certainty == 'certain' else 'Possible use'} of {change.entity}"
        place = {"file": prefix + site.path, "line": site.line}
        levels["warning"].append(_command("warning", f"{change.detail}.", **place, title=title))
    shown = [line for level, lines in levels.items() for line in _shown(level, lines)]
    return "\n".join([*shown, verdict(report)])


def _worst_first(changes: Sequence[BreakingChange]) -> list[BreakingChange]:
    return sorted(changes, key=lambda it: (bool(it.excuse), -len(it.certain_sites), -len(it.call_sites), it.severity))


def _shown(level: str, annotations: list[str]) -> list[str]:
    if len(annotations) <= _ANNOTATIONS_SHOWN:
        return annotations
    kept = _ANNOTATIONS_SHOWN - 1
    message = f"And {len(annotations) - kept:,} more. `volks check --all` lists them."
    return [*annotations[:kept], _command(level, message, title="More than GitHub shows")]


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
    breaks = [
        _break_row(change, None if everything else MAX_CALL_SITES) for change in _worst_first(report.breaking_changes)
    ]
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
    sites = [
        _code(f"{site.path}:{site.line}") + (" (possibly)" if site.certainty == "possible" else "")
        for site in change.call_sites[:limit]
    ]
    if hidden := len(change.call_sites) - len(sites):
        sites.append(f"and {hidden:,} more")
    where = _code(change.path + (f":{change.line}" if change.line else ""))
    kind = change.type + (f" ({change.excuse})" if change.excuse else "")
    uses = "<br>".join(sites) or _prose(change.uses_in_words())
    return [kind, where, _prose(change.detail), uses, _prose(change.migration)]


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
    pieces = re.split("`([^`]+)`", printable(text).replace("\n", " "))
    return "".join(_code(piece) if at % 2 else _inert(piece) for at, piece in enumerate(pieces))


def _inert(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&~$]", r"\\\g<0>", text).replace("@", "@\u200b")
