"""Short forms of intents and lists, for descriptions and warnings."""

from collections.abc import Sequence


def headline(intent: str) -> str:
    return " ".join(intent.strip().partition("\n")[0].lstrip("#*->• ").split())


def listed(items: Sequence[object], limit: int = 3) -> str:
    more = f" and {len(items) - limit} more" if len(items) > limit else ""
    return ", ".join(map(str, items[:limit])) + more
