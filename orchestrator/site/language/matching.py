"""Finds the pattern that explains most of a request."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from orchestrator.site.language.intent import SiteIntentType
from orchestrator.site.language.patterns import MY, PLACEHOLDERS, Patterns

_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]+"|“[^”]+”|'(?:[^']|'(?=\w))+'|‘[^’]+’|`[^`]+`)(?!\w)|「[^」]+」""")
_FILLER = "\ue000"
_KNOWN_NAME_BONUS = 10
_AROUND_A_NAME = re.compile(
    rf"{MY}?(?:(?:project|(?:blog )?post|page|article|content(?: (?:of|on|for|in))?)\b:? ?"
    r"(?:called |named |titled |about )?(?:the )?)?(?P<name>.*?)(?: (?:project|entry|(?:blog )?post|page|article))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Phrase:
    """Text in which patterns see quoted words as filler, so that a name or description cannot be read as a command."""

    text: str
    masked: str

    @classmethod
    def of(cls, text: str, known: Collection[str] = ()) -> "Phrase":
        """`known` holds the case-folded names that stay visible in quotes."""

        def mask(found: re.Match[str]) -> str:
            inside = found[0][1:-1]
            return found[0] if inside.casefold() in known else f'"{_FILLER * len(inside)}"'

        return cls(text, _QUOTED.sub(mask, text))

    def __getitem__(self, part: slice) -> "Phrase":
        return Phrase(self.text[part], self.masked[part])

    def groups(self, found: re.Match[str]) -> dict[str, "Phrase"]:
        return {name: self[slice(*found.span(name))] for name, text in found.groupdict().items() if text}

    def split(self, separator: re.Pattern[str]) -> list["Phrase"]:
        edges = [0, *(edge for found in separator.finditer(self.masked) for edge in found.span()), len(self.text)]
        return [self[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]

    def value(self, trailing: str = ".,;") -> str:
        """Without the quotes around it, or else without `trailing` punctuation."""
        bare = self.text.strip().rstrip(".,;!?")
        return bare[1:-1].strip() if _QUOTED.fullmatch(bare) else self.text.strip().rstrip(trailing).strip()

    def subject(self, known: Collection[str]) -> str:
        """The name in "the project X" or "my X page". A known name keeps words such as "The" and "Project"."""
        starts = [0, *(gap.end() for gap in re.finditer(" ", self.masked))][:4]
        for end in (len(self.text), self.masked.rfind(" ")):
            for start in starts:
                wrapping = _AROUND_A_NAME.fullmatch(f"{self.masked[:start]}{_FILLER}{self.masked[end:]}")
                if wrapping and wrapping["name"] == _FILLER and self[start:end].value("").casefold() in known:
                    return self[start:end].value("")
        found = _AROUND_A_NAME.fullmatch(self.masked)
        return (self[slice(*found.span("name"))] if found else self).value()


@dataclass(frozen=True)
class Match:
    type: SiteIntentType
    start: int
    groups: dict[str, Phrase]
    explained: int
    """How many characters the pattern spells out or recognises, rather than just captures."""


def best_match(phrase: Phrase, patterns: Patterns, projects: Collection[str], pages: Collection[str]) -> Match | None:
    """`projects` and `pages` are case-folded names. Of equal matches, the first counts."""
    return max(_matches(phrase, patterns, projects, pages), key=lambda match: match.explained, default=None)


def _matches(phrase: Phrase, patterns: Patterns, projects: Collection[str], pages: Collection[str]) -> Iterator[Match]:
    known = {"project": projects, "page": pages}
    placeholders = {
        name: pattern.replace("{known}", _any_of(known.get(name.strip("{}"), ())))
        for name, pattern in PLACEHOLDERS.items()
    }
    for intent_type, choices in patterns.items():
        for pattern in choices:
            for name, meaning in placeholders.items():
                pattern = pattern.replace(name, meaning)
            if not (found := re.search(pattern, phrase.masked, re.IGNORECASE)):
                continue
            groups = phrase.groups(found)
            explained = len(found[0]) - sum(_unexplained(name, part, known) for name, part in groups.items())
            if not found.re.groupindex and intent_type != SiteIntentType.QUERY_GRAPH:
                groups = {"details": phrase[found.end() :]}
            yield Match(SiteIntentType(intent_type), found.start(), groups, explained)


def _unexplained(group: str, part: Phrase, known: dict[str, Collection[str]]) -> int:
    if group in known:
        name = part.subject(known[group])
        return -_KNOWN_NAME_BONUS if name.casefold() in known[group] else len(name)
    return 0 if group == "kind" else len(part.text)


def _any_of(names: Collection[str]) -> str:
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return f"[\"“'‘`「]?(?:{choices})[\"”'’`」]??"
