"""The literal values in a request for a new parameter. Words would lose their quotes and brackets."""

import re
from typing import NamedTuple

_LITERAL = r"""(?:-?\d+(?:\.\d+)?|None|True|False|"[^"\\\n]*"|'[^'\\\n]*'|\(\)|\[\]|\{\})"""
_VALUE = rf"`?(?P<value>{_LITERAL})`?"
_END = r"(?=\s*(?:$|[,;]|\.(?:\s|$))| (?:to|and|keyword|parameter|param|argument|arg|kwarg) )"
_CALLS = r"(?:(?:all|every|each|the|its|existing|current) )*(?:call ?sites?|calls?|callers?)"
_PASSED = re.compile(
    rf"[,;.]? (?:and |then )?(?:{_CALLS} (?:should |must |will )?)?pass(?:ing|es)? (?:in )?(?:\w+=)?{_VALUE}"
    rf"(?: (?:for it )?(?:(?:at|in|from|to|for) {_CALLS}|everywhere))?{_END}",
    re.IGNORECASE,
)
_DEFAULT = re.compile(
    r"(?:(?:: *(?P<annotation>\w[\w.\[\], |]*?))? ?= ?|,? \(?(?:with (?:a |the )?default(?: value)?(?: of)?"
    rf"|(?:that |which )?default(?:s|ing)? to|default(?: is|:)?) ){_VALUE}\)?`?{_END}",
    re.IGNORECASE,
)
_NEW_PARAMETER = re.compile(
    r"\b(?:add|give|accept|take|require)\b.*\b(?:parameter|param|argument|arg|kwarg)\b", re.IGNORECASE
)


class Values(NamedTuple):
    passed: str | None = None
    default: str | None = None
    annotation: str | None = None


def take_values(intent: str) -> tuple[str, Values]:
    """The intent without the words that give them."""
    if "\n" in intent.strip() or not _NEW_PARAMETER.search(intent[:500]):
        return intent, Values()
    passed = _PASSED.search(intent)
    intent = _PASSED.sub("", intent, count=1)
    default = _DEFAULT.search(intent)
    if default:  # A closing backtick stays if it belongs to the name.
        before = intent[: default.start()]
        intent = before + "`" * (before.count("`") % 2) + intent[default.end() :]
    given = (default["value"], default["annotation"]) if default else ()
    return intent, Values(passed["value"] if passed else None, *given)
