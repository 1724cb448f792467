"""How a requirement names its story."""

import re


def story_of(requirement_id: str) -> str | None:
    """REQ-001-US2-003 belongs to US-002."""
    found = re.search(r"-US([0-9]{1,9})-", requirement_id)
    return f"US-{int(found[1]):03}" if found else None
