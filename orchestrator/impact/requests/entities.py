"""The file, function and class names that a text mentions, recognised by their form and by the words beside them."""

import re
from collections.abc import Collection, Sequence

from orchestrator.impact.requests.parser import parse_requests
from orchestrator.impact.requests.words import ADJECTIVES, KINDS, Word, is_prose, split_words

_CALLED = frozenset({"called", "named"})
# After one of these, "module", "class" and the like are what the sentence is about, and the next word is no name.
_DETERMINERS = frozenset({"a", "an", "any", "each", "every", "no", "this", "that", "its", "their"})
_INTRODUCERS = frozenset({"function", "method", "class", "module", "decorator"})
_VERB_FORM = re.compile(r"(?:[^s]s|ed|ing|ly)$")


def extract_entities(text: str, known: Collection[str] = ()) -> list[str]:
    """Each name once, in order, without quotes or parentheses. `path::name` gives the path and the name.

    `known` are names that count even where they look like ordinary words.
    """
    words = split_words(text)
    names = set(known) - {part for word in words if word.is_code for part in re.split(r"[.:]", word.text)}
    for request in parse_requests(text).requests:
        if request.action == "rename" or request.subject.is_code:
            names.update((request.subject.name, *request.subject.within, request.to or ""))
    named = (word for at, word in enumerate(words) if word.is_code or word.text in names or _is_introduced(words, at))
    return list(dict.fromkeys(part for word in named for part in word.text.split("::") if part))


def _is_introduced(words: Sequence[Word], at: int) -> bool:
    """Whether an ordinary word is marked as a name, as in "the total function" and "class Cart"."""
    word = words[at]
    if not word.text.isidentifier() or word.key in _INTRODUCERS or is_prose(word.key):
        return False
    earlier, before, after = (words[i].key if 0 <= i < len(words) else "" for i in (at - 2, at - 1, at + 1))
    if before in _CALLED:
        return earlier in KINDS
    if after in _INTRODUCERS:
        has_own_name = any(later.is_code or later.key in _CALLED for later in words[at + 2 : at + 3])
        is_pointed_at = before == "the" or before in ADJECTIVES or (earlier, before, after) == ("add", "a", "method")
        return is_pointed_at and not has_own_name and not word.key.endswith("ed")
    is_verb = word.text.islower() and _VERB_FORM.search(word.key) is not None
    is_named_already = at >= 2 and (words[at - 2].is_code or not (is_prose(earlier) or at == 2 or earlier in ".,"))
    return before in _INTRODUCERS and not (is_verb or is_named_already or earlier in _DETERMINERS)
