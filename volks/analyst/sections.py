"""Finds the sections of an analyst's reply under the Markdown that models dress it in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

_HEADER = re.compile(
    r"(?:(?P<PROJECT_TYPE>project[ _-]?type)"
    r"|(?P<TECHNOLOGY>tech(?:nology|nologies)?(?:[ _-](?:stack|decisions))?)"
    r"|(?P<SPEC_METADATA>(?:spec(?:ification)?[ _-]?)?metadata)"
    r"|(?P<USER_STORIES>user[ _-]?stor(?:ies|y))"
    r"|(?P<REQUIREMENTS>(?:functional[ _-])?requirements)"
    r"|(?P<NON_FUNCTIONAL>non[ _-]?functional(?:[ _-]requirements)?(?: \(nfrs?\))?|nfrs))"
    r"(?= ?[:=]|$)",
    re.IGNORECASE,
)
_LEAD = re.compile(r"(?:> ?)*(?P<heading>#{1,6} ?|={2,} )?(?P<bullet>(?:[-*+•] |\d{1,3}[.)] )+)?(?:\[[ xX]\] )?")
# Strict about its neighbours, so that `**kwargs` and `2**10` stay.
_BOLD = re.compile(r"(?<![^\s\[(])\*\*(?=[\w\[(`])([^*]{1,500})(?<![\s(])\*\*(?!\w)")
_LABEL_MARKS = re.compile(r"\A(\*\*|\*|`|_(?!_))([\w ()\[\]-]{1,40}:?)\1(?=[\s:]|\Z)")
_FILLER = re.compile(r"(?:```|~~~).*|[-=*_|: ]*")
_HYPHENS = str.maketrans({"\u2010": "-", "\u2011": "-", "\ufeff": ""})


@dataclass(frozen=True)
class Line:
    text: str
    """Without list marks and emphasis. Empty for a blank line, a rule or a fence."""
    bullet: bool = False
    heading: bool = False
    indented: bool = False


def blocks(output: str, section: str) -> list[list[Line]]:
    """The lines under each occurrence of a section's header."""
    found: list[list[Line]] = []
    current: list[Line] = []
    for line in _lines(output):
        header = _HEADER.match(line.text)
        rest = line.text[header.end() :].lstrip(" :=") if header else ""
        # "Requirements: see below" inside a story is prose, but "Project type: cli" is the section.
        if header and (not rest or line.heading or header[0].isupper() or header["PROJECT_TYPE"]):
            current = [Line(rest)] if rest else []
            if header.lastgroup == section:
                found.append(current)
        else:
            current.append(line)
    return found


def _lines(output: str) -> Iterator[Line]:
    for raw, following in pairwise([*output.translate(_HYPHENS).splitlines(), ""]):
        text = " ".join(raw.split())
        is_table_head = text.startswith("|") and following.lstrip("| :").startswith("---") and "|" in following
        if is_table_head or _FILLER.fullmatch(text):
            yield Line("")
        else:
            yield _line(text, indented=raw[:1].isspace())


def _line(text: str, indented: bool) -> Line:
    if text.startswith("|"):
        text = ": ".join(cell.strip() for cell in text.strip("|").split("|"))
    text = _BOLD.sub(r"\1", text.replace("\\_", "_"))
    lead = _LEAD.match(text)
    assert lead
    text = _LABEL_MARKS.sub(r"\2", text[lead.end() :])
    if lead["heading"]:
        text = text.rstrip("= ")
    return Line(text, bullet=bool(lead["bullet"]), heading=bool(lead["heading"]), indented=indented)
