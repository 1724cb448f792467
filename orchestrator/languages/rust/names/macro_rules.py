"""Which arguments a macro uses as the names of members, as in `Value::$variant` and `self.$field`."""

import re
from collections import defaultdict

from tree_sitter import Node

from orchestrator.index.resolution.syntax import Syntax, field, parts

_NAME_PARAMETER = re.compile(r"\s*\$(\w+)\s*:\s*ident\s*")
_MEMBER = re.compile(r"(?:(?<![\w$:])(?!Self\b)(?P<holder>\w+)::|::|(?<!\.)\.)\$(?P<name>\w+)")


def member_arguments(syntax: Syntax, definition: Node) -> dict[int, str]:
    """By position, the name of the type or module that holds the member. Empty where that is not known."""
    holders: dict[int, set[str]] = defaultdict(set)
    for rule in parts(definition):
        pattern, body = field(rule, "left"), field(rule, "right")
        if not pattern or not body:
            continue
        # After a repetition, positions are not fixed.
        parameters = syntax.of(pattern)[1:-1].partition("$(")[0].split(",")
        positions = {found[1]: at for at, each in enumerate(parameters) if (found := _NAME_PARAMETER.fullmatch(each))}
        for member in _MEMBER.finditer(syntax.of(body)):
            if member["name"] in positions:
                holders[positions[member["name"]]].add(member["holder"] or "")
    return {position: names.pop() if len(names) == 1 else "" for position, names in holders.items()}
