"""Turns a message into an `Intent`."""

import re
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from orchestrator.site.content.fields import role_of
from orchestrator.site.content.names import comparable
from orchestrator.site.language.details import COMMON_TECHNOLOGIES, read_details, read_list
from orchestrator.site.language.intent import QUESTIONS, Entities, Intent, SiteIntentType
from orchestrator.site.language.matching import Match, Phrase, best_match
from orchestrator.site.language.patterns import CHANGES, Patterns

MAX_REQUEST_LENGTH = 2_000
"""Of the first paragraph. Later paragraphs are the body of a post or page, and may be longer."""

NOT_UNDERSTOOD = "This is not a request that Volks knows for a site."
NEGATED = "This says what not to do, so nothing is changed."
SEVERAL = "This asks for more than one thing. Ask for one at a time."

_COURTESY = re.compile(
    r"^(?:(?:please|kindly|hi|hey|ok|now|also|just|(?:can|could|would|will) you|let['’]?s|help me|go ahead and"
    r"|(?:i|we)(?: would|['’]d)? (?:want|like|need)(?: you)? to)\b[,!]? )+|,? (?:please|thanks|thank you)[.!?]*$",
    re.IGNORECASE,
)
_ASKS_A_FAVOUR = re.compile(r"(?:\w+[,!]? )?(?:can|could|would|will) you ", re.IGNORECASE)
_SHORT_TOPIC = re.compile(r"\bproject about \S+(?: \S+){0,3}$", re.IGNORECASE)
_NEGATION = re.compile(r"\b(?:not|never|\w+n['’]t|dont|no need|avoid|stop|without|except)\b", re.IGNORECASE)
_LEADING_NEGATION = re.compile(rf"(?:\w+['’]?\w* ){{0,3}}?{_NEGATION.pattern},? ", re.IGNORECASE)
_RETRACTION = re.compile(r"(?:\b(?:but|actually|and)|[.,;]) (?i:do not|don['’]?t|never ?mind|not yet|not now)\b")
_VERB = "(?i:add|remove|delete|drop|update|rename|set|change|mark|create|write|replace)"
_NEXT_REQUEST = re.compile(rf"(?:,? and|[,;.]|,? then)(?: then| also)? (?={_VERB} )")
_NEXT_CHANGE = re.compile(
    rf"{_NEXT_REQUEST.pattern}|(?:,? and|[,;]) (?=(?:its |the )?(?:status|category|url|link|description)(?: to|:))"
)
_PLAINLY_A_REQUEST = re.compile(
    rf"{_NEXT_REQUEST.pattern}{_VERB} (?:it|its|the (?:project|status|category)|a (?:new )?project)\b"
)
_NAMES_TECHNOLOGIES = re.compile(r"\b(?:tags?|tech\w*|stack|use)\b", re.IGNORECASE)
_PROSE = ("description", "text", "body", "old", "changes", "details", "page", "project", "title", "query")


@dataclass(frozen=True)
class Vocabulary:
    """What the site calls things. Names help to find where they end, as in "rename Road to Rust to ..."."""

    projects: Collection[str] = ()
    pages: Collection[str] = ()
    technologies: Collection[str] = ()
    categories: Collection[str] = ()


class _UnclearError(Exception):
    pass


def parse(message: str, patterns: Patterns, vocabulary: Vocabulary) -> Intent:
    request, *rest = re.split(r"\n[ \t\r]*\n", message.strip(), maxsplit=1)
    try:
        intent_type, entities = _understand(" ".join(request.split()), "".join(rest).strip(), patterns, vocabulary)
        problem = None
    except _UnclearError as unclear:
        intent_type, entities, problem = SiteIntentType.UNKNOWN, Entities(), str(unclear)
    found = sum(map(bool, (entities.name or entities.query, entities.technologies or entities.fields or entities.text)))
    return Intent(
        type=intent_type,
        confidence=0 if problem else (0.5, 0.85, 0.95)[found],
        entities=entities,
        raw_query=message,
        timestamp=time.time(),
        problem=problem,
    )


def _understand(request: str, body: str, patterns: Patterns, vocabulary: Vocabulary) -> tuple[SiteIntentType, Entities]:
    if len(request) > MAX_REQUEST_LENGTH:
        raise _UnclearError(f"A request's first paragraph may have at most {MAX_REQUEST_LENGTH:,} characters.")
    request = _COURTESY.sub("", request.removesuffix("?") if _ASKS_A_FAVOUR.match(request) else request)
    projects, pages = (
        {name.casefold() for name in names if name and name.casefold() in request.casefold()}
        for names in (vocabulary.projects, vocabulary.pages)
    )
    phrase = Phrase.of(request, projects | pages)
    match = best_match(phrase, patterns, projects, pages)
    if _is_negated(phrase, match):
        raise _UnclearError(NEGATED)
    if not match:
        raise _UnclearError(NOT_UNDERSTOOD)
    if match.type == SiteIntentType.QUERY_GRAPH:
        return match.type, Entities(query=request)
    entities = Entities()
    for groups in _clauses(match, vocabulary):
        entities = _with(entities, groups, projects | pages)
    if match.type == SiteIntentType.UPDATE_PROJECT and not _NAMES_TECHNOLOGIES.search(request):
        # "Add screenshots to Pantry" does not ask for a tag.
        unknown = {comparable(name) for name in entities.technologies if name.islower()} - COMMON_TECHNOLOGIES
        if unknown - set(vocabulary.technologies):
            raise _UnclearError(NOT_UNDERSTOOD)
    if match.type == SiteIntentType.ADD_PROJECT and not entities.name:
        entities = _named_for_its_topic(entities, request)
    if body:
        entities = entities.model_copy(update={"text": "\n\n".join(filter(None, (entities.text, body)))})
    is_search = match.type == SiteIntentType.SEARCH_PROJECTS and "project" not in match.groups
    return match.type, _as_search(entities) if is_search else entities


def _named_for_its_topic(entities: Entities, request: str) -> Entities:
    """A project about tide prediction is called Tide prediction, as a post about it would be."""
    fields = dict(entities.fields)
    topic = fields.pop("description", "").rstrip(".")
    if not topic or not _SHORT_TOPIC.search(request.partition(f" {topic}")[0] + f" {topic}"):
        return entities
    return entities.model_copy(update={"name": topic[0].upper() + topic[1:], "fields": fields})


def _as_search(entities: Entities) -> Entities:
    filters = {role: value.rstrip("?.") for role, value in entities.fields.items()}
    words = (entities.query, entities.name, filters.pop("description", None))
    query = " ".join(filter(None, words)).rstrip("?") or None
    return entities.model_copy(update={"query": query, "name": None, "fields": filters})


def _is_negated(phrase: Phrase, match: Match | None) -> bool:
    if not match:
        return bool(_LEADING_NEGATION.match(phrase.masked))
    scope = phrase.masked if match.type in QUESTIONS else phrase.masked[: match.start]
    is_prose = bool(match.groups.keys() & {"text", "body", "value"}) or match.type == SiteIntentType.ADD_CONTENT
    return bool(_NEGATION.search(scope) or (not is_prose and _RETRACTION.search(phrase.masked)))


def _clauses(match: Match, vocabulary: Vocabulary) -> list[Mapping[str, Phrase]]:
    """The pattern's own groups, then those of each clause in its `details` or `changes`."""
    clauses: list[Mapping[str, Phrase]] = [match.groups]
    if details := match.groups.get("details"):
        if match.type == SiteIntentType.ADD_PROJECT and _PLAINLY_A_REQUEST.search(details.masked):
            raise _UnclearError(SEVERAL)
        if match.type in (SiteIntentType.ADD_PROJECT, SiteIntentType.ADD_CONTENT, SiteIntentType.SEARCH_PROJECTS):
            named, article = "title" in match.groups, match.type == SiteIntentType.ADD_CONTENT
            placed = {} if article else _category_in(details, vocabulary.categories)
            rest = placed.pop("details", details)
            found = placed | read_details(rest, vocabulary.technologies, named=named, article=article)
            if "exception" in found:
                raise _UnclearError(NEGATED)
            clauses.append({{"name": "title", "technologies": "add"}.get(role, role): found[role] for role in found})
        else:
            clauses.append({"page" if match.type == SiteIntentType.UPDATE_CONTENT else "project": details})
    if changes := match.groups.get("changes"):
        clauses += map(_change, changes.split(_NEXT_CHANGE))
    return clauses


def _category_in(details: Phrase, categories: Collection[str]) -> dict[str, Phrase]:
    """In "called Hop in Games using Godot", one of the site's categories, as it spells it, ends the name."""
    names = "|".join(map(re.escape, categories)) or "(?!)"
    found = re.search(rf",? (?:in|under) ({names})(?=[.,]?$|,| (?:using|with|built|made|that|which) )", details.masked)
    if not found:
        return {}
    rest = Phrase(*(text[: found.start()] + text[found.end() :] for text in (details.text, details.masked)))
    return {"category": details[slice(*found.span(1))], "details": rest}


def _change(phrase: Phrase) -> Mapping[str, Phrase]:
    matches = filter(None, (re.fullmatch(pattern, phrase.masked, re.IGNORECASE) for pattern in CHANGES))
    if best := min(matches, key=lambda found: sum(len(part or "") for part in found.groups()), default=None):
        return phrase.groups(best)
    raise _UnclearError(f'It is not clear what "{phrase.text}" should change.')


def _with(entities: Entities, groups: Mapping[str, Phrase], known: Collection[str]) -> Entities:
    found = entities.model_dump()
    field = groups["field"].value().lower() if "field" in groups else "description"
    for group, part in groups.items():
        is_prose = group in _PROSE or (group == "value" and role_of(field) == "description")
        next_request = _PLAINLY_A_REQUEST if is_prose else _NEXT_REQUEST
        if group not in ("changes", "text", "body", "details") and next_request.search(part.masked):
            raise _UnclearError(SEVERAL)
        match group:
            case "project" | "page":
                found["name"] = part.subject(known) or None
            case "title":
                found["name"] = part.value()
            case "add" | "drop":
                found["technologies" if group == "add" else "dropped_technologies"] += read_list(part)
            case "labels":
                found["labels"] = part.text.split()
            case "value" | "name" | "status" | "category" | "url" | "description":
                found["fields"][field if group == "value" else group] = part.value(",;" if is_prose else ".,;")
            case "text" | "body" | "old" | "query":
                found[{"body": "text", "old": "old_text"}.get(group, group)] = part.value("")
    return Entities(**found | {"kind": _kind(groups) or entities.kind, "replaces_body": "body" in groups})


def _kind(groups: Mapping[str, Phrase]) -> str | None:
    if kind := groups.get("kind"):
        return "page" if kind.text.lower() == "page" else "post"
    words = groups["page"].masked.lower().split() if "page" in groups else []
    return next((word for word in (*words[-1:], *words) if word in ("page", "post")), None)
