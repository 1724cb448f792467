"""What each part of an impact report says."""

import shlex
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from rich.text import Text

from orchestrator.errors import NoticeKind
from orchestrator.impact.commands import LIKELIEST_FILES
from orchestrator.impact.models import (
    AffectedFile,
    AgentTask,
    BreakingChange,
    ChosenTest,
    ImpactReport,
    ImpactSeverity,
    Target,
)
from orchestrator.index.languages import conventions_of
from orchestrator.text import counted
from volks.protocol.words import BREAKS, DISTANCES, KINDS, plain

_FOLDERS_SHOWN = 5
COLOURS = {
    ImpactSeverity.CRITICAL: "red",
    ImpactSeverity.HIGH: "yellow",
    ImpactSeverity.MEDIUM: "cyan",
    ImpactSeverity.LOW: "green",
}


@dataclass
class Section:
    title: Text
    rows: list[Text]
    share: float = 1
    """Its claim on the screen, beside the other sections."""

    def lines(self, count: int, width: int | None) -> list[Text]:
        """The first `count` rows. `width` is given when longer lines will be cut."""
        hidden = len(self.rows) - count
        lines = [self.title.copy(), *(Text("  ") + row for row in self.rows[:count])]
        if hidden:
            lines[0].append(f"  ({counted(hidden, 'line')} hidden)", "dim")
        return lines


@dataclass
class Warnings(Section):
    def lines(self, count: int, width: int | None) -> list[Text]:
        """Warnings are wrapped, as their advice is at the end."""
        title, *rows = super().lines(count, width)
        lines = [title]
        for row in rows:
            parts = textwrap.wrap(row.plain, width, subsequent_indent="    ", max_lines=4) if width else [row.plain]
            lines += (Text(part, "yellow") for part in parts)
        return lines


@dataclass
class FileTree(Section):
    """A branch for each severity, beside its first file. Every severity keeps its count, however few rows fit."""

    files: Sequence[AffectedFile] = ()

    def lines(self, count: int, width: int | None) -> list[Text]:
        lines = [self.title]
        groups = [
            (severity, list(rows)) for severity, rows in groupby(enumerate(self.files), lambda row: row[1].severity)
        ]
        for severity, rows in groups:
            is_last = severity == groups[-1][0]
            shown = [self.rows[at] for at, _ in rows if at < count]
            if hidden := len(rows) - len(shown):
                shown.append(Text(f"and {hidden} more" if shown else counted(hidden, "file"), "dim"))
            branch = Text.assemble("└─ " if is_last else "├─ ", (f"{DISTANCES[severity]:<9}", "cyan"))
            trunk = Text(("   " if is_last else "│  ") + " " * 9)
            lines += [(trunk if at else branch) + row for at, row in enumerate(shown)]
        return lines


@dataclass
class Tests(Section):
    commands: Sequence[tuple[str, int]] = ()
    """One for each runner, with the number of files at its end."""

    command_lines: int = 1
    """How many lines of a terminal a command may take."""

    def lines(self, count: int, width: int | None) -> list[Text]:
        is_whole = count == len(self.rows) and self.command_lines == 1
        room = width or (None if is_whole else 200)
        commands = [_fitted(*command, room, self.command_lines) for command in self.commands]
        return super().lines(count, width) + [Text(line, "cyan") for lines in commands for line in lines]


@lru_cache(maxsize=16)
def _fitted(command: str, total: int, room: int | None, height: int) -> list[str]:
    """A command that is cut would not run, so a long one loses whole files from its end instead."""
    if not room or len(f"  $ {command}") <= room:
        return [f"  $ {command}"]
    words = [shlex.quote(word) for word in shlex.split(command)]
    lines = [f"  $ {command}"]
    for kept in range(min(total, room * height // 8), 0, -1):
        rest = [f" # and {total - kept} more"] if kept < total else []
        shown = words[: len(words) - total + kept] + rest
        lines = _continued(shown, room)
        if len(lines) <= height and not lines[-1].lstrip().startswith("#"):
            break
        lines = [" ".join(["  $", *shown])]
    return lines


def _continued(words: Sequence[str], room: int) -> list[str]:
    """With a backslash where the command goes on in the next line."""
    lines = ["  $"]
    for word in words:
        if len(f"{lines[-1]} {word} \\") > room:
            lines[-1:] = [f"{lines[-1]} \\", "   "]
        lines[-1] += f" {word}"
    return lines


def heading(report: ImpactReport) -> list[Text]:
    classification, scope = report.classification, report.scope
    line = Text()
    if classification.confidence:
        line = Text.assemble((KINDS[classification.type], "bold"), (f" {classification.confidence:.0%}  ", "dim"))
    if report.targets:
        others = f" and {len(report.targets) - 1} more" if len(report.targets) > 1 else ""
        line.append(f"{report.targets[0]}{others}  ")
        line.append(f"{scope.severity.lower()} impact", COLOURS[scope.severity])
    lines = [line]
    if report.unsure:
        lines.append(Text.assemble(("Unsure: ", "bold yellow"), plain(report.unsure)))
    for warning in report.warnings:
        if warning.code == "REFUSED":
            lines.append(Text.assemble(("Cannot be done: ", "bold red"), warning.message))
    return lines


def sections(report: ImpactReport, everything: bool = False) -> list[Section]:
    tests = _tests(report, everything)
    parts = [_candidates(report), _files(report), _breaks(report), tests, _plan(report), _warnings(report)]
    return [part for part in parts if part.rows]


def _title(name: str, remark: str = "") -> Text:
    return Text.assemble((name, "bold"), f"  {remark}" if remark else "")


def _row(name: str, reason: str, is_possible: bool = False) -> Text:
    doubt = " (possible)" if is_possible else ""
    return Text.assemble(name, (doubt, "magenta"), (f"  {reason}" if reason else "", "dim"))


def _candidates(report: ImpactReport) -> Section:
    """Left out when the intent itself names its targets."""
    if report.choices or report.needs_other_words:
        return Section(_title("Candidates"), [Text(str(choice)) for choice in report.choices])
    is_settled = bool(report.targets) and bool(report.candidates) and report.candidates[0].score == 1
    rows = [
        Text(f"{candidate.score:>4.0%} ")
        + _row(str(Target(path=candidate.path, symbol=candidate.symbol)), candidate.reason)
        for candidate in report.candidates
    ]
    return Section(_title("Candidates"), [] if is_settled else rows)


def _files(report: ImpactReport) -> Section:
    order = list(COLOURS)
    files = sorted(report.files, key=lambda file: order.index(file.severity))
    return FileTree(_title("Affected", _tally(files)), [_file(file) for file in files], share=2.5, files=files)


def _file(file: AffectedFile) -> Text:
    """The line number says where, which leaves the room to what the reason says happens there."""
    if not file.via:
        return _row(file.path, file.reason, file.certainty == "possible")
    reason = file.reason.removeprefix(f"{file.via[0].symbol} ")
    return _row(f"{file.path}:{file.via[0].line}", reason, file.certainty == "possible")


def _tally(files: Sequence[AffectedFile | ChosenTest]) -> str:
    possible = sum(file.certainty == "possible" for file in files)
    return counted(len(files), "file") + (f", {possible:,} only possibly" if possible else "")


def _breaks(report: ImpactReport) -> Section:
    changes = report.breaking_changes
    rows = [_break(change) for change in changes]
    for change in changes:
        if change.migration:
            rows.append(Text(f"{change.entity}: {change.migration}" if len(changes) > 1 else change.migration))
    rows += [
        _row(f"{site.path}:{site.line}", f"uses {change.entity}", site.certainty == "possible")
        for change in changes
        for site in change.call_sites
    ]
    title = _title("Breaking", counted(len(changes), "change"))
    return Section(title, rows, share=2 if len(changes) > 2 else 0.9)


def _break(change: BreakingChange) -> Text:
    detail = change.detail.removeprefix(f"`{change.entity}` {BREAKS[change.type]}").lstrip(" ,;:")
    remark = "; ".join(filter(None, (detail, change.uses_in_words(), change.excuse)))
    return Text.assemble(change.entity, (f" {BREAKS[change.type]}", COLOURS[change.severity])) + _row("", remark)


def _tests(report: ImpactReport, everything: bool) -> Section:
    """Of a long list, the likeliest files are shown, and the rest are counted by folder."""
    is_folded = bool(report.short_test_command) and not everything
    shown = report.tests[:LIKELIEST_FILES] if is_folded else report.tests
    rows = [_row(test.path, test.reason, test.certainty == "possible") for test in shown]
    rows += _by_folder(report.tests[len(shown) :])
    return Tests(_title("Tests", _tally(report.tests)), rows, 0.7, _commands(report), 3 if is_folded else 1)


def _by_folder(tests: Sequence[ChosenTest]) -> list[Text]:
    """Each folder is as deep as it can be without making many rows."""
    for depth in (3, 2, 1, 0):
        folders: dict[str, list[ChosenTest]] = {}
        for test in tests:
            folders.setdefault("/".join(test.path.split("/")[:-1][:depth]) or ".", []).append(test)
        if len(folders) <= _FOLDERS_SHOWN:
            break
    return [_row(f"{folder}/", f"another {_tally(files)}") for folder, files in folders.items()]


def _commands(report: ImpactReport) -> list[tuple[str, int]]:
    """Each with the number of files that end it. A runner may spell them its own way, as Django's does."""
    paths = {name for test in report.tests for name in (test.path, *test.tests)}
    parts = groupby(shlex.split(report.test_command or ""), lambda word: word == "&&")
    commands = [[*words] for is_joint, words in parts if not is_joint]
    counts = [len(paths.intersection(words)) for words in commands]
    # Where several commands respell theirs, the shares are unknown, and none is shortened.
    as_arguments = sum(bool(conventions_of(test.path).runners) for test in report.tests)
    respelled = as_arguments - sum(counts) if counts.count(0) == 1 else 0
    return [(shlex.join(words), count or respelled) for words, count in zip(commands, counts, strict=True)]


def _plan(report: ImpactReport) -> Section:
    plan = report.plan
    tasks = plan.ordered_tasks
    widest = max(Counter(task.priority for task in tasks).values(), default=0)
    remark = counted(len(tasks), "task")
    if widest > 1:
        remark += f", up to {widest} at once, speed-up {plan.estimated_speedup:.1f}x"
    if len(tasks) > 1 and report.starts_with_lead:
        remark += "; a run starts with one lead task instead"
    return Section(_title("Plan", remark), [_task(task, plan.dependencies) for task in tasks], share=1.2)


def _task(task: AgentTask, dependencies: Sequence[tuple[str, str]]) -> Text:
    waits = [earlier for task_id, earlier in dependencies if task_id == task.task_id]
    owned = ", ".join(task.target_files)
    remarks = [] if owned in task.description else [owned]
    if waits:
        remarks.insert(0, f"after {waits[0]}-{waits[-1]}" if len(waits) > 1 else f"after {waits[0]}")
    remark = "; ".join(remarks)
    return Text.assemble(f"{task.task_id:<4}", (task.agent_type, "blue"), " ") + _row(task.description, remark)


def _warnings(report: ImpactReport) -> Section:
    shown = [warning for warning in report.warnings if warning.message.rstrip(".") not in (report.unsure or "")]
    shown = [each for each in shown if each.kind is not NoticeKind.NOTHING_PARALLEL and each.code != "REFUSED"]
    return Warnings(_title("Warnings"), [Text(plain(warning.message)) for warning in shown])
