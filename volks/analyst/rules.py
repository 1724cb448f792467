"""The analyst without a model. It sorts the intent's own sentences into the sections, and invents nothing."""

import re
import textwrap
from dataclasses import dataclass, field

from volks.analyst.items import is_blank
from volks.analyst.parsers import UNKNOWN
from volks.analyst.stack import Stack, stack_named_in

RULES = "rules"

_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)]|#{1,6}) (?:\[[ xX]\] )?")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.) (?=[A-Z`])")
_STORY = re.compile(r"as an? [^,]{1,80},? (?:i|we) (?:want|need|can|would like)\b", re.IGNORECASE)
_CRITERIA_LABEL = re.compile(r"(?:acceptance criteri(?:a|on)|done when|ac)(?:: ?|$)", re.IGNORECASE)
_SCENARIO = re.compile(r"given\b.*\bthen\b", re.IGNORECASE)
_FILING = re.compile(
    r"(?:please )?(?:(?:add|write|create|draft|record|define) )?(?:an? |the )?(?:new )?(?:(?:non-)?functional )?"
    r"(?:requirements?|spec(?:ification)?|nfr)(?: document)?(?: (?:to|in|into) (?:the spec|\S+\.(?:md|markdown)))?"
    r"(?:: | that | for | about | on )(?=\S)",
    re.IGNORECASE,
)
_OBLIGATION = re.compile(r"\b(?:must|shall|should|never|needs? to|has to)\b", re.IGNORECASE)
_QUALITIES = {
    "performance": r"(?:within|under|less than|at most|below) \d[\d.,]{0,9} ?(?:ms|s|milliseconds?|seconds?|[mg]b)"
    r"|latency|throughput|per second",
    "security": r"encrypted|tls|owasp|plain ?text",
    "reliability": r"uptime|availability|failover",
    "accessibility": r"wcag|screen readers?",
    "compatibility": r"backwards?[- ]compatib(?:le|ility)",
}
_PRIORITY = re.compile(r"\bpriority:? (critical|high|medium|low)\b|\b(critical|high|medium|low)[- ]priority\b", re.I)


@dataclass
class _Story:
    description: str
    requirements: list[str] = field(default_factory=list)
    criteria: list[str] = field(default_factory=list)


def analyse_by_rules(intent: str, known: Stack) -> str:
    """A reply in the format that a model is asked for. `known` comes from the manifests, and outranks the intent."""
    technology = known.or_else(stack_named_in(intent))._asdict()
    stories, nfrs = _sort(_statements(intent))
    priority = _PRIORITY.search(intent)
    lines = [
        f"PROJECT_TYPE: {technology.pop('project_type') or UNKNOWN}",
        "TECHNOLOGY:",
        *(f"{key}: {value or UNKNOWN}" for key, value in technology.items()),
        "SPEC_METADATA:",
        f"title: {textwrap.shorten(stories[0].description.rstrip('.:'), 72, placeholder='...')}",
        f"priority: {(priority[1] or priority[2]).lower() if priority else UNKNOWN}",
        f"source: {RULES}",
        "USER_STORIES:",
    ]
    for number, story in enumerate(stories, 1):
        lines.append(f"US-{number:03}: {story.description}")
        lines += [f"AC: {text}" for text in story.criteria or story.requirements or [story.description]]
    lines.append("REQUIREMENTS:")
    for number, story in enumerate(stories, 1):
        texts = story.requirements or [story.description]
        lines += [f"REQ-001-US{number}-{count:03}: {text}" for count, text in enumerate(texts, 1)]
    lines.append("NON_FUNCTIONAL:")
    lines += [f"NFR-{number:03} [{category}]: {text}" for number, (category, text) in enumerate(nfrs, 1)]
    return "\n".join(lines) + "\n"


def _statements(intent: str) -> list[str]:
    """Sentences and list items, each on one line. A fenced block, such as a traceback, is no statement."""
    paragraphs: list[list[str]] = [[]]
    for line in re.sub(r"(?ms)^```.*?(?:^```|\Z)", "", intent).splitlines():
        text = " ".join(line.split())
        item = _ITEM.match(text)
        if item or not text or _CRITERIA_LABEL.match(text) or _STORY.match(text):
            paragraphs.append([])
        paragraphs[-1].append(text[item.end() :] if item else text)
        if text.startswith("#") or text.endswith(":"):
            paragraphs.append([])
    sentences = [sentence for lines in paragraphs for sentence in _SENTENCE_END.split(" ".join(lines).strip())]
    worded = [text for text in map(_without_filing, sentences) if any(map(str.isalnum, text)) and not is_blank(text)]
    return list(dict.fromkeys(worded)) or [" ".join(intent.split())]


def _without_filing(sentence: str) -> str:
    """Of "Add a requirement: exports are signed", only the second half is one."""
    filing = _FILING.match(sentence)
    if not filing:
        return sentence
    first, space, rest = sentence[filing.end() :].partition(" ")
    return (first.capitalize() if first.isalpha() and first.islower() else first) + space + rest


def _sort(statements: list[str]) -> tuple[list[_Story], list[tuple[str, str]]]:
    stories: list[_Story] = []
    nfrs = []
    in_criteria = False
    for text in statements:
        label = _CRITERIA_LABEL.match(text)
        if not stories or _STORY.match(text):
            opens_a_list = text.endswith(":") or _STORY.match(text)
            stories.append(_Story(text.rstrip(":") or text, [] if opens_a_list else [text]))
            in_criteria = False
        elif label or in_criteria or _SCENARIO.match(text):
            in_criteria = in_criteria or bool(label)
            stories[-1].criteria += filter(None, [text[label.end() :] if label else text])
        elif category := _quality(text):
            nfrs.append((category, text))
        elif not text.endswith(":") and not _PRIORITY.fullmatch(text.rstrip(".")):
            stories[-1].requirements.append(text)
    return stories, nfrs


def _quality(text: str) -> str | None:
    if not _OBLIGATION.search(text):
        return None
    return next((name for name, cue in _QUALITIES.items() if re.search(rf"\b(?:{cue})\b", text, re.IGNORECASE)), None)
