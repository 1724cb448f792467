"""Live progress on standard error: a row for each Volk on a terminal, a line for each message elsewhere."""

from typing import Self

from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from bus import CXPMessage
from volks.cli.common import console
from volks.protocol.describe import describe
from volks.protocol.tasks import TaskActivity

_ROLES = {"U:BA": "analyst", "U:PM": "manager", "U:Ar": "architect", "U:Cd": "coder", "U:Qa": "quality"}
_DOING = {
    "implement": "reading",
    "assess_impact": "assessing",
    "integrate": "integrating",
    "verify": "verifying",
    "combine": "combining",
    "find_collisions": "comparing",
}


class Progress:
    def __init__(self, run_id: str, seen: int) -> None:
        """The first `seen` messages have been printed before."""
        self._run_id, self._seen = run_id, seen
        self._messages: list[CXPMessage] = []
        self._spinner = Spinner("dots", style="cyan")
        self._console = console(stderr=True)
        self._live = Live(console=self._console, get_renderable=self._table, redirect_stdout=False)

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._live.start(refresh=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def add(self, message: CXPMessage) -> None:
        self._messages.append(message)
        if not self._console.is_terminal and len(self._messages) > self._seen:
            route = f"{message.sender} -> {message.recipient} {message.subject}"
            self._console.print(f"[{self._run_id}] {route}  {describe(message)}", soft_wrap=True)

    def _table(self) -> Table:
        messages = list(self._messages)
        activities = {each.causation_id: each for each in messages if each.subject == TaskActivity.subject}
        messages = [each for each in messages if each.subject != TaskActivity.subject]
        answered = {message.causation_id for message in messages}
        resting = bool(messages) and messages[-1].subject in ("run_finished", "approval_required")
        table = Table.grid(padding=(0, 1), expand=True)
        for width in (1, 4, 9):
            table.add_column(width=width, no_wrap=True)
        table.add_column(ratio=1, no_wrap=True, overflow="ellipsis")
        for alias, role in _ROLES.items():
            waiting = [each for each in messages if each.recipient == alias and each.id not in answered]
            sent = [each for each in messages if each.sender == alias]
            if waiting and alias != "U:PM" and not resting:
                doing = "; ".join(f"{_DOING.get(each.subject, '')} {describe(each)}".strip() for each in waiting)
                table.add_row(self._spinner, alias, role, Text(doing))
                for activity in (activities[each.id] for each in waiting if each.id in activities):
                    table.add_row("", "", "", Text(describe(activity)), style="dim")
            else:
                latest = f"{sent[-1].subject.replace('_', ' ')}: {describe(sent[-1])}" if sent else ""
                table.add_row("·", alias, role, Text(latest), style="dim")
        return table
