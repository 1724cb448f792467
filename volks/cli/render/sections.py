"""What each part of an impact report says."""

import shlex
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from rich.text import Text

from orchestrator.impact.models import (
    AffectedFile,
    AgentTask,
    BreakingChange,
    ChosenTest,
    ImpactReport,
    ImpactSeverity,
    Target,
)
from orchestrator.text import counted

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
            lines += map(Text, parts)
            lines[-len(parts)].highlight_regex(r"^ *\S+", "yellow")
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
            branch = Text.assemble("└─ " if is_last else "├─ ", (f"{severity:<9}", COLOURS[severity]))
            trunk = Text(("   " if is_last else "│  ") + " " * 9)
            lines += [(trunk if at else branch) + row for at, row in enumerate(shown)]
        return lines


@dataclass
class Tests(Section):
    commands: Sequence[tuple[str, int]] = ()
    """One for each runner, with the number of files at its end."""

    def lines(self, count: int, width: int | None) -> list[Text]:
        room = width or (None if count == len(self.rows) else 200)
        return super().lines(count, width) + [Text(_fitted(*command, room), "cyan") for command in self.commands]


def _fitted(command: str, total: int, room: int | None) -> str:
    """A command that is cut would not run, so a long one loses whole files from its end instead."""
    line, kept = f"  $ {command}", total
    while room and len(line) > room and kept > 1:
        words, kept = shlex.split(command), min(kept - 1, room // 8)
        line = f"  $ {shlex.join(words[: len(words) - total + kept])}  # and {total - kept} more"
    return line


def heading(report: ImpactReport) -> list[Text]:
    classification, scope = report.classification, report.scope
    line = Text()
    if classification.confidence:
        line = Text.assemble((classification.type, "bold"), (f" {classification.confidence:.0%}  ", "dim"))
    if report.targets:
        others = f" and {len(report.targets) - 1} more" if len(report.targets) > 1 else ""
        line.append(f"{report.targets[0]}{others}  ")
        line.append(f"{scope.severity} impact", COLOURS[scope.severity])
    return [line] + ([Text.assemble(("Unsure: ", "bold yellow"), report.unsure)] if report.unsure else [])


def sections(report: ImpactReport) -> list[Section]:
    parts = [_candidates(report), _files(report), _breaks(report), _tests(report), _plan(report), _warnings(report)]
    return [part for part in parts if part.rows]


def _title(name: str, remark: str = "") -> Text:
    return Text.assemble((name, "bold"), f"  {remark}" if remark else "")


def _row(name: str, reason: str, is_possible: bool = False) -> Text:
    return Text.assemble(name, (" (possible)" * is_possible, "magenta"), (f"  {reason}" if reason else "", "dim"))


def _candidates(report: ImpactReport) -> Section:
    """Left out when the intent itself names its targets."""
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
    rows += [
        Text(f"{change.entity}: " * (len(changes) > 1) + change.migration) for change in changes if change.migration
    ]
    rows += [
        _row(f"{site.path}:{site.line}", f"uses {change.entity}") for change in changes for site in change.call_sites
    ]
    title = _title("Breaking", counted(len(changes), "change"))
    return Section(title, rows, share=2 if len(changes) > 2 else 0.9)


def _break(change: BreakingChange) -> Text:
    remark = "; ".join(filter(None, (change.detail, counted(len(change.call_sites), "use"))))
    return Text.assemble((f"{change.type} ", COLOURS[change.severity])) + _row(change.entity, remark)


def _tests(report: ImpactReport) -> Section:
    rows = [_row(test.path, test.reason, test.certainty == "possible") for test in report.tests]
    return Tests(_title("Tests", _tally(report.tests)), rows, 0.7, _commands(report))


def _commands(report: ImpactReport) -> list[tuple[str, int]]:
    """Each with the number of files that end it. A runner may spell them its own way, as Django's does."""
    paths = {test.path for test in report.tests}
    parts = groupby(shlex.split(report.test_command or ""), lambda word: word == "&&")
    commands = [[*words] for is_joint, words in parts if not is_joint]
    counts = [len(paths.intersection(words)) for words in commands]
    # Where several commands respell theirs, the shares are unknown, and none is shortened.
    respelled = len(paths) - sum(counts) if counts.count(0) == 1 else 0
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
    after = [f"after {waits[0]}" + f"-{waits[-1]}" * (len(waits) > 1)] if waits else []
    owned = ", ".join(task.target_files)
    remark = "; ".join(after + ([] if owned in task.description else [owned]))
    return Text.assemble(f"{task.task_id:<4}", (task.agent_type, "blue"), " ") + _row(task.description, remark)


def _warnings(report: ImpactReport) -> Section:
    shown = [warning for warning in report.warnings if warning.message.rstrip(".") not in (report.unsure or "")]
    return Warnings(_title("Warnings"), [Text(f"{warning.code} {warning.message}") for warning in shown])
