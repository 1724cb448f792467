"""What the classifier sees of a text. Fit the weights again after any change here or in cues.py."""

import math
import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from orchestrator.impact.classifier.cues import CUES, PREFIXES

MAX_CLASSIFIED_CHARACTERS = 10_000

_PREFIX = re.compile(r"\[([a-z -]{3,20})\]:?|([a-z -]{3,20})(?:\([^)\n]{0,60}\))?!?:")
_OPENER = re.compile(
    r"(?:(?:please|kindly|just|instead|only|so|now|also|let's|(?:can|could|would) (?:you|we)|todo:?"
    r"|(?:i|we)(?: would|'d)? (?:need|want|like|have)(?: you)? to|we should)[ ,]+){1,4}"
)
_RENAMED = re.compile(r"(?<=\brename )\w+ to \w+")
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_URL = re.compile(r"https?://\S+")
_TOKEN = re.compile(r"`[^`\n]{1,200}`|\w+(?:[./']\w+)*(?:\(\))?")
_CLAUSE_END = re.compile(r"[;:!?\n]|[.,](?:\s|$)| - | but ")
_SENTENCE_END = re.compile(r"\n|(?<=\w{3})[.!?] ")
_FORBIDS = re.compile(
    r"(?:don't|dont|do not|never|no need to|rather than|instead of|(?:this is |it's |it is )?not an?) "
)
_NEGATORS = frozenset({"not", "no", "never", "without", "cannot", "dont"})
_SUFFIX = re.compile(r"(?<=\w{3})(?:ations?|ing|ies|ied|ed|es|e|y|(?<!s)s)$")


def features(text: str) -> dict[str, float]:
    """Feature names and their values. Letter case makes no difference."""
    text = (
        unicodedata.normalize("NFKC", text[:MAX_CLASSIFIED_CHARACTERS])
        .casefold()
        .replace("’", "'")
        .lstrip('\ufeff#*->"“ \t\r\n')
    )
    declared, text = _split_prefix(text)
    title, *rest = _SENTENCE_END.split(_URL.sub(" ", text), maxsplit=1)
    title, body = _without_forbidden(title), rest[0] if rest else ""
    words = _words(_RENAMED.sub("code_ to code_", title))
    lead = words[:1]
    cues = _cues(words)
    return {
        **_group("prefix", declared, 6.0),
        **_group("lead", map(_stem, lead), 0.7),
        **_group("lead-cue", _cues(lead), 1.0),
        **dict.fromkeys((f"cue:{cue}" for cue in cues), 1.0),
        **_group("word", map(_stem, words), 1.3),
        **_group("pair", (f"{_stem(a)} {_stem(b)}" for a, b in pairwise(words)), 0.8),
        **_group("body-cue", _cues(_words(body)), 1.2),
        **_group("body", map(_stem, _words(_FENCED.sub(" ", body))), 1.0),
    }


def _group(name: str, members: Iterable[str], length: float) -> dict[str, float]:
    """Features whose vector has this length however many they are, so that a long text is no surer for it."""
    distinct = dict.fromkeys(members)
    return {f"{name}:{member}": length / math.sqrt(len(distinct)) for member in distinct}


def _split_prefix(text: str) -> tuple[list[str], str]:
    found = _PREFIX.match(text)
    if found and (kind := PREFIXES.get((found[1] or found[2]).strip())):
        return [kind], text[found.end() :].lstrip()
    return [], text


def _without_forbidden(title: str) -> str:
    """Drops what is ruled out when something else is asked for: "don't remove it, deprecate it"."""
    clauses = [_without_courtesy(clause) for clause in _CLAUSE_END.split(title) if clause.strip()]
    asked = [clause for clause in clauses if not _FORBIDS.match(clause)]
    if any(_cues(_words(clause)[:1]) for clause in asked):
        return ", ".join(asked)
    return ", ".join(clauses)


def _without_courtesy(clause: str) -> str:
    clause = clause.strip()
    found = _OPENER.match(clause)
    return clause[found.end() :] if found else clause


def _words(text: str) -> list[str]:
    """Code becomes the word "code_", so that `fix_path` says nothing of fixing. Negators become "not"."""
    return [_word(token) for token in _TOKEN.findall(text)]


def _word(token: str) -> str:
    if token in _NEGATORS or token.endswith("n't"):
        return "not"
    if token.endswith(("error", "exception", "warning")) and token.isalpha():
        return "error"
    if token.isdigit():
        return "0"
    return token if token.replace("'", "").isalnum() else "code_"


def _stem(word: str) -> str:
    return _SUFFIX.sub("", word.replace("is", "iz") if len(word) > 7 else word)


_CUE_OF = {tuple(map(_stem, phrase.split())): cue for cue, phrases in CUES.items() for phrase in phrases.split(", ")}


def _cues(words: list[str]) -> list[str]:
    """The cues among the words. The longest phrase wins, so "not change" is no "change"."""
    stems = [_stem(word) for word in words]
    found = []
    start = 0
    while start < len(stems):
        phrase = next((p for size in (3, 2, 1) if (p := tuple(stems[start : start + size])) in _CUE_OF), ())
        if phrase:
            found.append(_CUE_OF[phrase])
        start += len(phrase) or 1
    return found
