"""A line of a transcript, or a part of one."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any


@dataclass(frozen=True)
class JsonValue:
    """JSON of unknown shape. What is absent or of another type reads as empty."""

    value: Any

    def __getitem__(self, key: str) -> "JsonValue":
        return JsonValue(self.members().get(key))

    def members(self) -> dict[str, Any]:
        return self.value if isinstance(self.value, dict) else {}

    def items(self) -> list["JsonValue"]:
        return [JsonValue(item) for item in self.value] if isinstance(self.value, list) else []

    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    def time(self) -> datetime | None:
        try:
            moment = datetime.fromisoformat(self.text())
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
        except (ValueError, OverflowError):
            return None
