"""What a title is after: to report a symptom, to ask for a feature, or to have a place edited."""

import re
from pathlib import PurePosixPath

from orchestrator.impact.file_kinds import is_configuration, is_program

_ORDER_VERBS = """
    add allow avoid catch change check convert document do don't drop ensure export extend fix give handle have
    implement improve let log make move optimise optimize prevent raise refactor remove rename replace return rewrite
    simplify speed stop support test update use validate warn write
"""
# Such as "feat(cli): ", "[BUG] " and "Please ".
_LEAD_IN = r"(?:\[[^\]]{1,30}\] ?|[\w()/! -]{1,30}: |please ){0,2}"
_ORDER = re.compile(rf"{_LEAD_IN}(?:{'|'.join(_ORDER_VERBS.split())}) ", re.IGNORECASE)
_SYMPTOM = re.compile(
    r"\b(?:fail(?:s|ed|ing|ure)?|crash\w*|break(?:s|ing)?|broken?|bug|hangs?|leaks?|ignores|loses|raises|throws|gives"
    r"|returns|wrong\w*|incorrect\w*|unexpected\w*|inconsistent\w*|regression|not|cannot|no longer)\b|n['’]t\b",
    re.IGNORECASE,
)
_WISH = re.compile(r"\b(?:should|must|needs? to|please|so that)\b", re.IGNORECASE)
_HANDLES = r"(?:support|allow|let|implement|read|load|pars|honou?r|respect)(?:e|e?s|ing)?"
_NEW_BEHAVIOUR = re.compile(rf"^{_LEAD_IN}{_HANDLES} |\bsupport for\b|^\[?feat(?:ure)?\b", re.IGNORECASE)
_ADDITION = re.compile(rf"{_LEAD_IN}(?:add|create|introduce|provide|offer)(?:s|e?d)? ", re.IGNORECASE)
_INTO_SET_UP = re.compile(
    r"\b(?:to|in|as)(?: \S+){0,3} (?:dependenc(?:y|ies)|requirements?|extras?|classifiers|CI|workflows?|matrix)\b",
    re.IGNORECASE,
)
_ABOUT_DOCUMENTS = re.compile(r"\b(?:docs?|document\w*|guide|tutorial|section|note|example)s?\b", re.IGNORECASE)


def is_order(title: str) -> bool:
    """Whether it starts with a verb that asks for an edit."""
    return _ORDER.match(title) is not None


def states_symptom(title: str) -> bool:
    """Like "Cart.total is wrong", and unlike "Fix Cart.total" or "Cart.total should not round"."""
    return _SYMPTOM.search(title) is not None and not (is_order(title) or _WISH.search(title))


def is_input(title: str, name: str) -> bool:
    """In "Read the settings from pyproject.toml" the file is what the program handles, and not the place to edit."""
    before, found, after = title.partition(name)
    if not (found and is_configuration(name)) or re.search(r"(?i)\b(?:to|in|into)(?: the)? \W?$", before):
        return False
    is_handled = re.search(rf"(?i)\b{_HANDLES} (?!.*\b(?:and|then)\b)", before)
    return bool(is_handled or re.match(r"\W? support\b", after))


def needs_code(title: str, path: str) -> bool:
    """Whether the title asks for a feature that an edit to `path`, which is no code, is unlikely to give."""
    if is_program(path) or _INTO_SET_UP.search(title):
        return False
    stem = PurePosixPath(path).name.lstrip(".").partition(".")[0]
    is_spoken_of = re.search(rf"(?i)\b{re.escape(stem)}\b", title) is not None
    if not is_configuration(path) and (is_spoken_of or _ABOUT_DOCUMENTS.search(title)):
        return False
    return bool(_NEW_BEHAVIOUR.search(title) or (_ADDITION.match(title) and not is_spoken_of))
