"""The numbered items of a section: stories, requirements and NFRs."""

import re
from dataclasses import dataclass, field

from volks.analyst.sections import Line, blocks

_PLACEHOLDER = re.compile(r"<[^<>]*>\.?|\.{3}|…")


@dataclass
class NumberedItem:
    id: str
    text: str
    details: list[Line] = field(default_factory=list)
    """The lines below it."""

    def full_text(self) -> str:
        """With the lines that it was wrapped onto, and its own list."""
        return " ".join([self.text, *(line.text for line in self.details if line.text)]).strip()


def is_blank(text: str) -> bool:
    """Also true of a template's `<placeholder>` that was never filled in."""
    return not text or bool(_PLACEHOLDER.fullmatch(text))


def read_items(output: str, section: str, id_pattern: str, id_format: str) -> list[NumberedItem]:
    """`id_pattern` captures an id's numbers, and `id_format` spells them the standard way."""
    start = re.compile(rf"(?:id: )?\[?{id_pattern}(?![\w-])\]?[ :.)–—-]*", re.IGNORECASE)
    items = []
    for block in blocks(output, section):
        item = None
        for line in block:
            if found := start.match(line.text):
                item = NumberedItem(id_format.format(*map(int, found.groups())), line.text[found.end() :])
                items.append(item)
            elif item and _belongs(line, item):
                item.details.append(line)
            else:
                item = None
    return items


def _belongs(line: Line, item: NumberedItem) -> bool:
    """False for another heading, and for the remarks that a model adds after a blank line."""
    if not line.text or re.match(r"ac\b|ac\d|acceptance\b|as an?\b|given\b|description:", line.text, re.IGNORECASE):
        return True
    if line.heading or (line.text.endswith(":") and not line.bullet and not line.indented):
        return False
    after_gap = bool(item.details) and not item.details[-1].text
    return line.bullet or line.indented or not after_gap or not item.full_text()


def without_repeats(records: list[dict[str, str]]) -> list[dict[str, str]]:
    """Drops an item that says again, whole or cut off, what its id already said. Gives any other a free id."""
    taken = {record["id"] for record in records}
    said: dict[str, list[str]] = {}
    kept = []
    for record in records:
        content = "\n".join(value for key, value in record.items() if key != "id")
        earlier = said.setdefault(record["id"], [])
        if not any(text.startswith(content) for text in earlier):
            kept.append(record | {"id": free_id(record["id"], taken)} if earlier else record)
            earlier.append(content)
    return kept


def free_id(like: str, taken: set[str]) -> str:
    """The next id of the same series that is not in `taken`, to which it is added."""
    series, _, digits = like.rpartition("-")
    number = int(digits)
    while f"{series}-{number:03}" in taken:
        number += 1
    found = f"{series}-{number:03}"
    taken.add(found)
    return found
