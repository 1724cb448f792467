"""One parser for each section of the analyst's reply. None raises: what is absent or unreadable comes back empty."""

import re
from typing import Any

from volks.analyst.items import NumberedItem, free_id, is_blank, read_items, without_repeats
from volks.analyst.sections import blocks

UNKNOWN = "unknown"

_NUMBER = r"[-_ ]?([0-9]{1,6})"
_PAIR = re.compile(r"(?P<key>\w[\w /-]{0,40}?) ?[:=] ?(?P<value>.*)")
_NEXT_PAIR = re.compile(r"[,;] (?=(?:language|framework|packaging|testing|deployment) ?[:=])", re.IGNORECASE)
_WRAPPED = re.compile(r"""(["'`*])([^"'`*]*)\1,?|\[([^\[\]]*)\]""")
_CRITERION = re.compile(
    r"(?:ac[-_ ]?[\d.-]{0,12}|acceptance(?:[ _]criteri(?:a|on))?(?: \d{1,3})?)(?: ?[:.)–—] ?| - |$)", re.IGNORECASE
)
_FIELD = re.compile(r"(?:(?P<ignored>priority|status|estimate|requirements?)|description|story|title): ?", re.I)
_CATEGORY_FORMS = tuple(
    re.compile(form, re.IGNORECASE)
    for form in (
        r"\A[\[(](?:category: ?)?(?P<category>[^\[\]()]{1,40})[\])]",
        r"[\[(]?\bcategory: ?(?P<category>[\w-]{1,40})[\])]?",
        r"\A(?P<category>[\w-]{1,30}(?: [\w-]{1,30})?)(?::| [-–—|]) ",
        r"\[(?P<category>[a-z -]{1,40})\]\Z",
    )
)


def parse_project_type(output: str) -> str:
    """The value on the header's line, or on the next."""
    for block in blocks(output, "PROJECT_TYPE"):
        value = _unwrapped(next((line.text for line in block if line.text), ""))
        if not is_blank(value):
            return value
    return ""


def parse_technology(output: str) -> dict[str, str]:
    """Keys are in lower case, with underscores for spaces. The first value of a repeated key counts."""
    return _pairs(output, "TECHNOLOGY")


def parse_spec_metadata(output: str) -> dict[str, str]:
    """Keys are as in `parse_technology`."""
    return _pairs(output, "SPEC_METADATA")


def parse_user_stories(output: str) -> list[dict[str, Any]]:
    """Each with `id`, `description` and a list of `acceptance_criteria`. A story told twice is merged."""
    entries = read_items(output, "USER_STORIES", f"US{_NUMBER}", "US-{:03}")
    taken = {entry.id for entry in entries}
    told: dict[str, list[dict[str, Any]]] = {}
    stories = []
    for entry in entries:
        description, criteria = _story_parts(entry)
        earlier = told.setdefault(entry.id, [])
        if same := next((story for story in earlier if story["description"].startswith(description)), None):
            known = same["acceptance_criteria"]
            known += [new for new in criteria if not any(old.startswith(new) for old in known)]
        elif not is_blank(description):
            story_id = free_id(entry.id, taken) if earlier else entry.id
            earlier.append({"id": story_id, "description": description, "acceptance_criteria": criteria})
            stories.append(earlier[-1])
    return stories


def parse_requirements(output: str) -> list[dict[str, str]]:
    """Each with `id` and `description`."""
    entries = read_items(
        output, "REQUIREMENTS", f"REQ{_NUMBER}[-_]US{_NUMBER}[-_]([0-9]{{1,6}})", "REQ-{:03}-US{}-{:03}"
    )
    records = [{"id": entry.id, "description": _without_label(entry.full_text())} for entry in entries]
    return without_repeats([record for record in records if not is_blank(record["description"])])


def parse_nfrs(output: str) -> list[dict[str, str]]:
    """Each with `id`, `category` (in lower case; "unknown" if it has none) and `description`."""
    records = [_nfr(entry) for entry in read_items(output, "NON_FUNCTIONAL", f"NFR{_NUMBER}", "NFR-{:03}")]
    return without_repeats([record for record in records if not is_blank(record["description"])])


def _unwrapped(value: str) -> str:
    wrapped = _WRAPPED.fullmatch(value)
    return (wrapped[2] or wrapped[3] or "").strip() if wrapped else value


def _without_label(text: str) -> str:
    return re.sub(r"\Adescription: ", "", text, flags=re.IGNORECASE)


def _pairs(output: str, section: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for block in blocks(output, section):
        for line in block:
            if line.heading or (line.text.isupper() and line.text.endswith(":")):
                break
            for pair in filter(None, map(_PAIR.fullmatch, _NEXT_PAIR.split(line.text))):
                if not is_blank(value := _unwrapped(pair["value"])):
                    pairs.setdefault(re.sub("[ -]", "_", pair["key"].lower()), value)
    return pairs


def _story_parts(entry: NumberedItem) -> tuple[str, list[str]]:
    """The description, and the criteria: the lines labelled as such, and the story's list items."""
    description = [entry.text]
    criteria: list[list[str]] = []
    for line in filter(lambda line: line.text, entry.details):
        if label := _CRITERION.match(line.text):
            criteria.append([line.text[label.end() :]])
        elif named := _FIELD.match(line.text):
            if not named["ignored"]:
                description.append(line.text[named.end() :])
        elif not criteria and (not line.bullet or re.match(r"as an? |i want |so that ", line.text, re.IGNORECASE)):
            description.append(line.text)
        elif line.bullet or line.text.startswith("Given "):
            criteria.append([line.text])
        else:
            criteria[-1].append(line.text)
    texts = (" ".join(parts).strip() for parts in criteria)
    if entry.text[-1:].isalnum() and description[1:] and description[1].startswith("As a"):
        description[0] += ":"
    return " ".join(description).strip(), list(dict.fromkeys(text for text in texts if not is_blank(text)))


def _nfr(entry: NumberedItem) -> dict[str, str]:
    text, category = entry.full_text(), UNKNOWN
    if found := next(filter(None, (form.search(text) for form in _CATEGORY_FORMS)), None):
        category = UNKNOWN if is_blank(found["category"]) else found["category"].strip().lower()
        text = f"{text[: found.start()]} {text[found.end() :].lstrip(' :–—-')}".strip()
    return {"id": entry.id, "category": category, "description": _without_label(text)}
