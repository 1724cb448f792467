"""Adds a design's stories and requirements to a spec, continuing its numbering."""

import re
from typing import Any

from orchestrator.graph.design import story_of
from volks.engines.spec.document import Document, Series
from volks.protocol.messages import Design

_STORIES = ("US",)
_REQUIREMENTS = ("REQ", "FR", "R")
_NFRS = ("NFR",)
_BY_STORY = re.compile(r"\bREQ-([0-9]{1,6})-US([0-9]{1,6})-")


def write_spec(path: str, existing: str, design: Design) -> tuple[str, list[str]]:
    """The new text, and the ids added. What the document says already is not added again."""
    document = Document(existing if existing.strip() else existing + _opening(design))
    writer = _SpecWriter(document, path)
    for story in design.user_stories:
        entries = design.structured_requirements
        writer.add_story(story, [entry["description"] for entry in entries if story_of(entry["id"]) == story["id"]])
    for nfr in design.nfrs:
        writer.add_nfr(nfr)
    return document.text, writer.added


def _opening(design: Design) -> str:
    facts = {"project type": design.project_type, **design.technology, **design.spec_metadata}
    title = facts.pop("title", "Specification")
    facts.pop("source", None)
    known = {name: value for name, value in facts.items() if value and value.lower() != "unknown"}
    lines = [f"- {name.replace('_', ' ').capitalize()}: {_as_text(value)}\n" for name, value in known.items()]
    author = "rules, from the words of the request" if design.provider == "rules" else design.provider
    return f"# {_as_text(title)}\n\n{''.join(lines)}- Drafted by: {author}\n"


class _SpecWriter:
    def __init__(self, document: Document, path: str) -> None:
        self.added: list[str] = []
        self._document = document
        linked = _BY_STORY.findall(document.text)
        numbered = re.findall(r"(?:\A|/)([0-9]{3})[-_]", path)
        numbers = [spec for spec, _ in linked] or numbered or ["001"]
        self._spec = numbers[-1]
        self._stories = document.series(*_STORIES) or Series("US-", lead="### ", gap=":")
        self._stories.last = max([self._stories.last, *(int(story) for _, story in linked)])
        self._requirements = document.series(*_REQUIREMENTS)
        self._by_story = not self._requirements or bool(_BY_STORY.match(self._requirements.prefix))
        self._nfrs = document.series(*_NFRS) or Series("NFR-")

    def add_story(self, story: dict[str, Any], requirements: list[str]) -> None:
        description = _as_text(story["description"])
        criteria = [_as_text(text) for text in story["acceptance_criteria"]]
        required = [_as_text(text) for text in requirements]
        new = [text for text in required if not self._document.says(text)]
        if not new and (required or self._document.says(description)):
            return
        series = self._requirements or Series("")
        # Where requirements stand on their own, a story that only repeats them is noise.
        if self._by_story or not {description, *criteria} <= set(required):
            lines = self._story_lines(description, criteria)
            self._document.add("User stories", r"\b(?:stories|scenarios)\b", _STORIES, lines)
        if self._by_story:
            series.prefix, series.last = f"REQ-{self._spec}-US{self._stories.last}-", 0
        for text in new:
            heading = r"\A(?!.*non.?functional).*\brequirements\b"
            self._document.add("Requirements", heading, _REQUIREMENTS, [self._entry(series, text)])

    def add_nfr(self, nfr: dict[str, Any]) -> None:
        label = "" if nfr["category"] == "unknown" else f"[{nfr['category']}] "
        text = _as_text(label + nfr["description"])
        if not self._document.says(text):
            line = self._entry(self._nfrs, text)
            self._document.add("Non-functional requirements", r"non.?functional", _NFRS, [line])

    def _story_lines(self, description: str, criteria: list[str]) -> list[str]:
        if self._stories.columns:
            return [self._entry(self._stories, f"{description} (accepted when: {'; '.join(criteria)})")]
        line = self._entry(self._stories, description)
        if line.startswith("#"):
            return [line, "", "Acceptance criteria:", "", *(f"- {text}" for text in criteria)]
        return [line, *(f"  - {text}" for text in criteria)]

    def _entry(self, series: Series, text: str) -> str:
        self.added.append(series.next_id())
        return series.line(self.added[-1], text)


def _as_text(text: str) -> str:
    """On one line, and with no HTML tag outside a code span, which a renderer would obey or hide."""
    parts = re.split(r"(`[^`]*`)", " ".join(text.split()))
    return "".join(part if at % 2 else re.sub(r"<(?=[A-Za-z/!?])", "&lt;", part) for at, part in enumerate(parts))
