"""The file, function and class names that a text mentions, recognised by their form and by the words beside them."""

import re
from collections.abc import Collection, Sequence

from orchestrator.impact.requests.parser import parse_requests
from orchestrator.impact.requests.words import KINDS, Word, is_prose, split_words

_CALLED = frozenset({"called", "named"})
# After one of these, "module", "class" and the like are what the sentence is about, and the next word is no name.
_DETERMINERS = frozenset({"a", "an", "any", "each", "every", "no", "this", "that", "its", "their"})
_VERB_FORM = re.compile(r"(?:[^s]s|ed|ing|ly)$")


def extract_entities(text: str, known: Collection[str] = ()) -> list[str]:
    """Each name once, in order, without quotes or parentheses. `path::name` gives the path and the name.

    `known` are names that count even where they look like ordinary words.
    """
    words, names = split_words(text), set(known)
    for request in parse_requests(text).requests:
        if request.action == "rename" or request.subject.is_code:
            names.update((request.subject.name, *request.subject.within, request.to or ""))
    named = (word for at, word in enumerate(words) if word.is_code or word.text in names or _is_introduced(words, at))
    return list(dict.fromkeys(part for word in named for part in word.text.split("::") if part))


def _is_introduced(words: Sequence[Word], at: int) -> bool:
    """Whether an ordinary word is marked as a name, as in "the total function" and "class Cart"."""
    word = words[at]
    if not word.text.isidentifier() or word.key in KINDS or is_prose(word.key):
        return False
    earlier, before, after = (words[i].key if 0 <= i < len(words) else "" for i in (at - 2, at - 1, at + 1))
    if before in _CALLED:
        return earlier in KINDS
    if _introduces(after):
        follows_name = at + 2 < len(words) and (words[at + 2].is_code or words[at + 2].key in _CALLED)
        is_verb = before in ("", ".", "\n", "please")
        return not (follows_name or is_verb or before in _DETERMINERS or word.key.endswith(("ed", "ing")))
    if _introduces(before):
        is_named_already = at >= 2 and words[at - 2].is_code
        is_verb = word.text.islower() and _VERB_FORM.search(word.key) is not None
        return not (is_named_already or is_verb or earlier in _DETERMINERS or _is_introduced_before(words, at - 2))
    return False


def _is_introduced_before(words: Sequence[Word], at: int) -> bool:
    return at >= 0 and _is_introduced(words[max(0, at - 1) : at + 2], min(at, 1))


def _introduces(key: str) -> bool:
    return key in ("function", "method", "class", "module", "decorator")
