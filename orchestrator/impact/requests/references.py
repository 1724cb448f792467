"""Noun phrases that name code, such as "the unused `total` method of Cart in shop/cart.py"."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from orchestrator.impact.requests.words import ADJECTIVES, ARTICLES, KINDS, Kind, Word, is_prose
from orchestrator.index.languages import NAMES

_PREPOSITIONS = frozenset({"in", "of", "from", "on", "inside", "within", "under"})
_PARTICIPLES = frozenset({"defined", "declared", "found", "located", "out", "(", ")"})


@dataclass(frozen=True)
class Reference:
    name: str
    """As written: a name, a dotted name, a path or `path::name`."""
    within: tuple[str, ...] = ()
    """What is said to hold it, innermost first. A description keeps its article: "the user service"."""
    kind: Kind | None = None
    is_code: bool = True
    """False for an ordinary word, which may be meant in its ordinary sense ("remove duplicates")."""
    language: str | None = None
    """As in "the Rust function total"."""

    def __str__(self) -> str:
        return " in ".join((self.name, *self.within, *([self.language] if self.language else [])))


def read_references(words: Sequence[Word]) -> list[Reference]:
    """Reads "a, b and c in X". Empty unless every word belongs to the phrase, so "the trailing slash" names nothing."""
    head, *holders = _innermost_first([word for word in words if word.key not in _PARTICIPLES])
    subjects = [_read_name(part) for part in split_at(head, {",", "and"}) if part]
    within = [_read_holder(part) for part in holders]
    if None in subjects or None in within:
        return []
    names = tuple(holder for holder in within if holder)
    kind = next((subject.kind for subject in subjects if subject and subject.kind), None)
    return [replace(subject, within=names, kind=subject.kind or kind) for subject in subjects if subject]


def read_reference(words: Sequence[Word]) -> Reference | None:
    references = read_references(words)
    return references[0] if len(references) == 1 else None


def split_at(words: Sequence[Word], keys: Collection[str]) -> list[list[Word]]:
    parts: list[list[Word]] = [[]]
    for word in words:
        if word.key in keys:
            parts.append([])
        else:
            parts[-1].append(word)
    return parts


def _innermost_first(words: Sequence[Word]) -> list[list[Word]]:
    """Both "total of Cart" and "Cart's total" give [total], [Cart]."""
    return [owned for part in split_at(words, _PREPOSITIONS) for owned in reversed(split_at(part, {"'s"}))]


def _read_holder(words: Sequence[Word]) -> str | None:
    if reference := _read_name(words):
        return reference.name
    keys = [word.key for word in words]
    is_description = 2 <= len(keys) <= 4 and keys[0] == "the" and all(key.isalpha() for key in keys)
    return " ".join(keys) if is_description else None


def _read_name(words: Sequence[Word]) -> Reference | None:
    """One name among articles, adjectives and words for its kind."""
    if any("*" in word.text for word in words):  # "all the get_* functions"
        words = [word for word in words if word.key not in ("all", "every")]
    has_article = len(words) > 1 and words[0].key in ARTICLES
    rest = list(words[1:] if has_article else words)
    names = [word for word in rest if word.key not in KINDS and word.key not in ADJECTIVES]
    language = next((word.key for word, after in pairwise(rest) if word.key in NAMES and after.key in KINDS), None)
    if others := [word for word in names if word.key != language]:
        names = others
    else:
        language = None  # "the go function"
    if not names and len(rest) > 1 and rest[-2].key in (*KINDS, "called", "named") and rest[-1].key not in KINDS:
        names = rest[-1:]  # "the function old"
    elif not names and (len(rest) == 1 or (len(rest) == 2 and rest[0].key in ("helper", "base", "util"))):
        names = rest[:1]
    if len(names) != 1 or not names[0].is_name:
        return None
    name = names[0]
    rest.remove(name)
    kind = next((KINDS[word.key] for word in rest if word.key in KINDS), None)
    is_code = name.is_code or name.is_quoted or kind is not None
    is_described = has_article or bool(rest)
    is_ordinary = is_described and name.text.islower() and not _is_helper(rest)
    if not is_code and (is_ordinary or _is_grammar(name)):
        return None
    return Reference(name.text, kind=kind, is_code=is_code, language=language)


def _is_helper(words: Sequence[Word]) -> bool:
    return any(word.key in ("helper", "utility", "util") for word in words)


def _is_grammar(word: Word) -> bool:
    return is_prose(word.key) and word.key not in ADJECTIVES and word.key not in ("a", "i", "main", "first", "name")
