"""What an intent asks for in so many words: renames, moves, removals and changes of signature.

This is grammar alone. Whether the names exist is for `orchestrator.impact.targeting.matching` to find out.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from orchestrator.impact.requests import phrases
from orchestrator.impact.requests.references import Reference, read_reference, read_references, split_at
from orchestrator.impact.requests.required_words import may_match
from orchestrator.impact.requests.values import Values, take_values
from orchestrator.impact.requests.words import Word, split_words

MAX_SENTENCE_WORDS = 80
MAX_REQUESTS = 50
_CONJUNCTIONS = frozenset({",", "and", "but", "then", "while", "-", ":", "just", "also"})
_OPENERS = frozenset({"without", "keeping", "leaving", "with", "instead", "rather", "so", "including"})
_PRONOUNS = frozenset({"it", "them"})
FAULT_REPORT = re.compile(r"traceback|to reproduce|expected (?:behaviou?r|result|output)|```", re.IGNORECASE)
_SUBSTITUTION = re.compile(
    r"""(?mi)^[ \t]*(?:(?:please|nit:) )?`?(?:sed (?:-\w+ )*['"]?)?"""
    r""":?%?s/(?:\\b)?([\w.]+)(?:\\b)?/([\w.]+)/?g?['"]?`?(?![\w/])"""
)
_PREFIXES = re.compile(
    r"(?i)\b(?:(?:change|rename|replace) the (?:prefix `?(\w+_)`?|`?(\w+_)`? prefix) (?:to|with)"
    r"|rename (?:every|all) \w+ (?:starting|that starts?) with `?(\w+_)`? to(?: start with)?) `?(\w+_)\b`?"
)
_TWO_PATTERNS = re.compile(r"(?:\w\*|\*\w)[^*]* (?:to|as|into|->|=>|→) `?(?:\w+\*|\*\w)")
_WRAPPED_LINE = re.compile(r"(?:(?<= to)|(?<= in)|(?<= and)|(?<= from)|(?<=,)) *\n *|\n *(?=(?:to|in|and|from|into) )")


@dataclass(frozen=True)
class Request:
    action: phrases.Action
    subject: Reference
    to: str | None = None
    deprecate: bool = False
    order: tuple[str, ...] = ()
    """Of the parameters that it names, if it reorders them."""
    keyword_only: bool = False
    """Of a new parameter."""


@dataclass
class ParsedIntent:
    requests: list[Request] = field(default_factory=list)
    asks_more: bool = False
    """The intent says something besides these requests."""
    is_qualified: bool = False
    """What it says besides may limit them, so they cannot be carried out apart from it."""
    values: Values = field(default_factory=Values)
    docs: bool = False
    """The documents are to follow."""
    refused: list[Request] = field(default_factory=list)
    """What it asks not to do."""
    topic: Sequence[Word] = ()
    """What "it" stands for."""


def parse_requests(intent: str) -> ParsedIntent:
    """Reading stops at the first line that is not a request, so the steps of a bug report are not taken for orders."""
    intent, values = take_values(intent)
    parsed = ParsedIntent(values=values)
    for line in _in_usual_words(_WRAPPED_LINE.sub(" ", intent)).splitlines():
        if parsed.asks_more and not (_is_list_item(line) and _is_list_item(intent)):
            parsed.is_qualified |= bool(line.strip())
            if parsed.is_qualified:
                break
        for sentence in split_at(split_words(line, patterns=bool(_TWO_PATTERNS.search(line))), {".", ";", "!", "?"}):
            if parsed.asks_more and FAULT_REPORT.search(intent):
                parsed.is_qualified = True
                break
            if len(sentence) > MAX_SENTENCE_WORDS or len(parsed.requests) >= MAX_REQUESTS:
                parsed.asks_more = parsed.is_qualified = True
            else:
                _read_sentence(_without_noise(sentence), parsed)
    contradicted = {(request.action, request.subject.name, request.deprecate) for request in parsed.refused}
    if any((request.action, request.subject.name, request.deprecate) in contradicted for request in parsed.requests):
        parsed.asks_more = True
    return parsed


def _in_usual_words(intent: str) -> str:
    intent = _SUBSTITUTION.sub(r"rename `\1` to `\2`", intent)
    return _PREFIXES.sub(lambda found: f"rename {found[1] or found[2] or found[3]}* to {found[4]}*", intent)


def _is_list_item(line: str) -> bool:
    return re.match(r"\s*(?:[-*•]|\d+[.)]) ", line) is not None


def _read_sentence(words: Sequence[Word], parsed: ParsedIntent) -> None:
    words, holder = _leading_holder(words)
    is_in_other_job = False
    while words := _trimmed(words):
        ends = [at for at, word in enumerate(words) if at and word.key in _CONJUNCTIONS | _OPENERS] + [len(words)]
        # The longest clause first: in "remove get, update and delete" the last two are names.
        end = next((end for end in reversed(ends) if _read_clause(_trimmed(words[:end]), holder, parsed)), None)
        is_in_other_job = end is None and (is_in_other_job or _match(phrases.FURTHER_ORDERS, words) is not None)
        if end is None:
            parsed.asks_more = True
            parsed.is_qualified |= not is_in_other_job
            if not (parsed.requests or re.fullmatch(phrases.OTHER_ORDERS, words[0].key)):
                return
            end = ends[0]
        words = words[end:]


def _leading_holder(words: Sequence[Word]) -> tuple[Sequence[Word], Sequence[Word]]:
    """Takes "in cart.py," off the front."""
    found = next(filter(None, (_match(pattern, words) for pattern in phrases.LEADING_HOLDERS)), None)
    return (found["it"], found["where"]) if found else (words, ())


def _read_clause(words: Sequence[Word], holder: Sequence[Word], parsed: ParsedIntent) -> bool:
    """Adds the clause to `parsed` if it is understood."""
    if parsed.requests and _match(phrases.KEEP_OLD_NAME, words) is not None:
        parsed.requests = [replace(request, deprecate=True) for request in parsed.requests]
        return True
    if parsed.requests and _match(phrases.UPDATE_DOCS, words) is not None:
        parsed.docs = True
        return True
    if (topic := _match(phrases.TOPIC, words)) and read_references(topic["it"]):
        parsed.topic = topic["it"]
        return True
    negated = _match(phrases.NEGATION, words)
    if not negated and _match("(?:just )?rename .+ to .+ (?:and|,) .+ to .+|.+ -> .+ -> .+", words) is not None:
        return _read_renames(words, holder, parsed)
    if negated:
        verb, *rest = negated["it"]
        words = [Word(phrases.GERUNDS.get(verb.key, verb.text)), *rest]
    requests = _read_requests(words, holder, parsed)
    (parsed.refused if negated else parsed.requests).extend(requests)
    return bool(requests)


def _read_renames(words: Sequence[Word], holder: Sequence[Word], parsed: ParsedIntent) -> bool:
    """Reads "rename a to b and c to d in X", where the verb and the place are said once."""
    parts = [part for part in split_at(words[words[0].key == "rename" :], {",", "and"}) if part]
    found = [_read_requests([Word("rename"), *part], holder, ParsedIntent()) for part in parts]
    if not all(len(requests) == 1 and requests[0].to for requests in found):
        return False
    last_keys = [word.key for word in parts[-1]]
    ends_with_place = last_keys[-2:-1] not in (["to"], ["->"])
    shared = found[-1][0].subject.within if ends_with_place else ()
    for (request,) in found:
        subject = replace(request.subject, within=request.subject.within or shared)
        parsed.requests.append(replace(request, subject=subject))
    return True


def _read_requests(words: Sequence[Word], holder: Sequence[Word], parsed: ParsedIntent) -> list[Request]:
    for action, pattern in phrases.PHRASES:
        if not (found := _match(pattern, words)):
            continue
        named = found["it"]
        if len(named) == 1 and named[0].key in _PRONOUNS:
            named = parsed.topic
        where = found.get("where") or holder
        subjects = read_references([*named, Word("in"), *where] if where else named)
        to = _destination(found)
        if not subjects or to == "" or (action in ("rename", "replace", "change") and len(subjects) > 1):
            continue
        if "old" in found and subjects[0].name != found["old"][0].text:
            continue
        if action in ("replace", "change") and not (subjects[0].is_code and found["to"][0].is_name):
            continue
        if "alike" in found and _parts(subjects[0].name).isdisjoint(_parts(to or "")):
            continue
        parsed.topic = named
        keyword_only = any(word.key in ("keyword-only", "kw-only") for word in words)
        return [Request(action, subject, to, "deprecate" in found, _order(found), keyword_only) for subject in subjects]
    return []


def _parts(name: str) -> set[str]:
    return {part.lower() for part in re.findall("[A-Z]?[a-z]+", name.rpartition(".")[2])}


def _order(found: dict[str, Sequence[Word]]) -> tuple[str, ...]:
    if "first" in found:
        return found["second"][0].text, found["first"][0].text
    return tuple(word.text for word in found.get("order", ()) if word.is_name and word.key not in ("and", "then"))


def _destination(found: dict[str, Sequence[Word]]) -> str | None:
    """None when the phrase has none, and empty when what stands there is no name."""
    if "place" in found:
        place = read_reference([word for word in found["place"] if word.key != "a"])
        return place.name if place and not place.within else ""
    return found["to"][0].text if "to" in found else None


def _match(pattern: str, words: Sequence[Word]) -> dict[str, Sequence[Word]] | None:
    """The words of each named group, if `pattern` matches all of `words`."""
    text = _joined(words)
    if not may_match(pattern, text) or not (found := re.fullmatch(pattern, text)):
        return None
    groups = (name for name, text in found.groupdict().items() if text is not None)
    return {name: words[slice(*_word_span(found, name))] for name in groups}


def _without_noise(words: Sequence[Word]) -> Sequence[Word]:
    for pattern in phrases.NOISE:
        spans = [_word_span(found, 0) for found in _find_whole_words(pattern, words)]
        words = [word for at, word in enumerate(words) if not any(start <= at < end for start, end in spans)]
    return words


def _find_whole_words(pattern: str, words: Sequence[Word]) -> Iterator[re.Match[str]]:
    return re.finditer(rf"(?<!\S)(?:{pattern})(?:(?<= )|(?!\S))", _joined(words))


def _word_span(found: re.Match[str], group: int | str) -> tuple[int, int]:
    start = found.string.count(" ", 0, found.start(group))
    return start, start + len(found[group].split())


def _joined(words: Sequence[Word]) -> str:
    return " ".join(word.key for word in words)


def _trimmed(words: Sequence[Word]) -> Sequence[Word]:
    kept = [at for at, word in enumerate(words) if word.key not in _CONJUNCTIONS and word.key != "instead"]
    if not kept:
        return ()
    start, end = kept[0], kept[-1] + 1
    # "instead of removing a" and "call a b instead" need the word.
    start -= start > 0 and words[start - 1].key == "instead" and words[start].key == "of"
    end += end < len(words) and words[end].key == "instead" and words[start].key in ("call", "name")
    return words[start:end]
