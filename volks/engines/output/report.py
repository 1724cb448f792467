"""What a coding agent has said so far, in the same terms for every agent."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from volks.engines.resets import reset_time

LONGEST_OWN_WAIT = 60
"""Seconds for an agent to get past an error. A longer wait is left to U:PM, where it shows and uses up no attempt."""

_SUBJECTS = ("command", "file_path", "filePath", "path", "pattern", "description")


@dataclass
class AgentReport:
    tokens: int = 0
    """Prompts and replies, with what was read from a cache or written to one."""
    cost: float | None = None
    """In US dollars. None if the agent names no amount."""
    activity: str = ""
    closing_message: str = ""
    error: str | None = None
    """Set if the agent says that it did not finish, whatever its exit status."""
    http_status: int | None = None
    resets_at: datetime | None = None
    is_stuck: bool = False
    """It keeps trying what cannot succeed soon, so it is better ended."""

    def add_cost(self, amount: object) -> None:
        if isinstance(amount, int | float) and 0 <= amount < float("inf"):
            self.cost = (self.cost or 0) + amount

    def say(self, text: str) -> None:
        if text.strip():
            self.activity = self.closing_message = text.strip()

    def use_tool(self, name: str, arguments: Mapping[str, object]) -> None:
        subject = next((arguments[key] for key in _SUBJECTS if key in arguments), "")
        self.activity = f"{name} {subject}".strip()
        # What was said before a tool was used is no closing message.
        self.closing_message = ""

    def fail(self, error: str, http_status: object = None) -> None:
        self.error = error.strip() or "no reason given"
        self.http_status = http_status if isinstance(http_status, int) else None

    def retry_after(self, error: str) -> None:
        """An error that the agent will try to get past."""
        now = datetime.now(UTC)
        self.fail(error)
        self.activity = self.error or ""
        self.is_stuck = ((reset_time(error, now) or now) - now).total_seconds() > LONGEST_OWN_WAIT


def total(counts: object, *names: str) -> int:
    """The sum of the named counts. One that is missing, or is no count, is left out."""
    values = [counts.get(name) for name in names] if isinstance(counts, dict) else []
    return sum(value for value in values if isinstance(value, int) and value > 0)
