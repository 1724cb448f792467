"""Rules a pattern out without compiling it. Compiling every phrase would be a twentieth of a whole question."""

import re
from functools import cache

_TOKEN = re.compile(r"\\.|\[[^]]*\]|\(\?:|[()|]|[^\\[()|]+")
_PLAIN_CHOICE = re.compile(r"\(\?:([a-z |>-]+)\)")
_PLAIN_WORD = re.compile(r"(?<!\S)[a-z>-]+(?!\S)")


def may_match(pattern: str, text: str) -> bool:
    return all(any(word in text for word in choice) for choice in _choices(pattern))


@cache
def _choices(pattern: str) -> list[list[str]]:
    """Each holds words of which any match has one. Only plain words outside other groups are looked at."""
    parts, depth = [""], 0
    for token in _TOKEN.findall(pattern):
        if depth == 0:
            parts.append("")
        parts[-1] += token
        depth += token.startswith("(") - (token == ")")
    if "|" in parts:
        return []
    choices = []
    for part, following in zip(parts, [*parts[1:], ""], strict=True):
        group = _PLAIN_CHOICE.fullmatch(part)
        if group and not following.startswith(("?", "*", "{")):
            choices.append(group[1].split("|"))
        elif not part.startswith(("(", "[", "\\")):
            choices += [[word] for word in _PLAIN_WORD.findall(part)]
    return choices
