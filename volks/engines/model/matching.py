"""Finds the lines that a model quotes. It forgives whitespace, and never guesses between places."""

import re
from collections.abc import Callable
from difflib import get_close_matches

from orchestrator.errors import ChangeError

_LONGEST_COMPARED = 200


def replace_lines(text: str, old: str, new: str) -> str:
    """Raises `ChangeError`, with advice for the model, unless `old` fits exactly one place. A blank `old` appends."""
    if not old.strip():
        return text + new if text.endswith("\n") or not text else f"{text}\n{new}"
    lines, wanted, replacement = text.split("\n"), old.split("\n")[:-1], new.split("\n")[:-1]
    if not _places(lines, wanted, str.strip):
        wanted = old.strip("\n").split("\n")
        replacement = new.strip("\n").split("\n") if new.strip() else []
    views: tuple[Callable[[str], str], ...] = (str, str.rstrip, str.strip)
    for view in views:
        places = _places(lines, wanted, view)
        if len(places) > 1:
            numbers = ", ".join(str(place + 1) for place in places[:5])
            raise ChangeError(f"the SEARCH text fits {len(places)} places (lines {numbers}); quote more lines")
        if places:
            found = slice(places[0], places[0] + len(wanted))
            lines[found] = _reindented(replacement, wanted, lines[found])
            return "\n".join(lines)
    part = old.strip()
    if len(wanted) == len(replacement) == 1 and len(re.findall(_whole_words(part), text)) == 1:
        return re.sub(_whole_words(part), lambda _: new.strip(), text)
    raise ChangeError(
        f"the SEARCH text that starts with {wanted[0].strip()!r} is not in the file{_hint(lines, wanted)}"
    )


def _whole_words(part: str) -> str:
    """So that `x = 1` is not found in `max = 10`."""
    return rf"(?<!\w){re.escape(part)}(?!\w)"


def _places(lines: list[str], wanted: list[str], view: Callable[[str], str]) -> list[int]:
    seen, sought = list(map(view, lines)), list(map(view, wanted))
    return [at for at, line in enumerate(seen) if line == sought[0] and seen[at : at + len(sought)] == sought]


def _reindented(replacement: list[str], wanted: list[str], found: list[str]) -> list[str]:
    """Shifts the replacement by as much as the quotation was off, which must be the same on every line."""
    quoted, real = _margin(wanted), _margin(found)
    if _shifted(wanted, quoted, real, str.rstrip) == _shifted(found, real, real, str.rstrip):
        if quoted == real:
            return replacement
        if all(line.startswith(quoted) for line in replacement if line.strip()):
            return _shifted(replacement, quoted, real, str)
    raise ChangeError("the SEARCH text is indented differently from the file, which has:\n" + "\n".join(found))


def _shifted(lines: list[str], old: str, new: str, view: Callable[[str], str]) -> list[str]:
    return [view(new + line.removeprefix(old)) if line.strip() else "" for line in lines]


def _margin(lines: list[str]) -> str:
    return min((line[: len(line) - len(line.lstrip())] for line in lines if line.strip()), key=len)


def _hint(lines: list[str], wanted: list[str]) -> str:
    short = [line.strip()[:_LONGEST_COMPARED] for line in lines]
    close = get_close_matches(wanted[0].strip()[:_LONGEST_COMPARED], short, n=1)
    if not close:
        return ""
    start = short.index(close[0])
    nearest = (line[:_LONGEST_COMPARED] for line in lines[start : start + min(len(wanted) + 1, 12)])
    return "; the nearest is:\n" + "\n".join(nearest)
