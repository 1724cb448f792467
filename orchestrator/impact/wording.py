"""Short forms of intents and lists, for descriptions and warnings."""

import re
from collections.abc import Sequence


def headline(intent: str) -> str:
    return " ".join(intent.strip().partition("\n")[0].lstrip("#*->• ").split())


def subject_of(intent: str) -> str:
    """The intent's first sentence, without "please" or a prefix such as "fix(core):"."""
    sentence = re.split(r"(?<=[a-z]{2})[.!?] +(?=[A-Z])", headline(intent)[:500])[0].rstrip(".!?:")
    sentence = re.sub(
        r"(?i)^(?:\w+(?:\(\S+\))?: +|(?:please|can you|could you|we need to|i want to),? +)+", "", sentence
    )
    return sentence or "the change"


def listed(items: Sequence[object], limit: int = 3, total: int | None = None) -> str:
    """`total` is for items that are only the first of that many."""
    total = total or len(items)
    more = f" and {total - limit} more" if total > limit else ""
    return ", ".join(map(str, items[:limit])) + more
