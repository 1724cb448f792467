"""Whether two types, as written before and after a change, are the same one."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from orchestrator.impact.interfaces.compatibility import compatibility_of
from orchestrator.impact.interfaces.successors import Successors
from orchestrator.impact.interfaces.surface import MAX_ALIAS_HOPS, Surface
from orchestrator.index.records import Symbol

_TOKEN = re.compile(r"\w+(?:(?:\.|::)\w+)*|\S")
_TYPE_PARAMETER = re.compile(r"[A-Z][A-Z\d]?")
_COMMENT_OR_STRING = re.compile(r'(?s)//[^\n]*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*"')


class _Name(NamedTuple):
    name: str
    qualifier: str = ""
    """The part before the name, for a type from outside the repository."""


Type = list[_Name]


class TypeReader:
    """Reads the types of one declaration. `plain` removes what a language lets one spell in several ways."""

    def __init__(self, successors: Successors, surface: Surface, user: Symbol, plain: Callable[[str], str]) -> None:
        self._successors, self._surface, self._user, self._plain = successors, surface, user, plain
        self._type_parameters: dict[str, str] = {}

    def read(self, written: str | None) -> Type:
        return self._read(written or "", self._user, hops=0)

    def _read(self, written: str, user: Symbol, hops: int) -> Type:
        names: Type = []
        for token in _TOKEN.findall(re.sub(r",\s*(?=[)>\]])", "", self._plain(code_of(written)))):
            meant = self._definition(user, token.replace("::", "."))
            aliased = compatibility_of(meant.path).aliased_type(self._surface, meant) if meant else None
            if meant and aliased and hops < MAX_ALIAS_HOPS:
                names += self._read(aliased, meant, hops + 1)
            elif meant:
                # A type that is renamed or moved is one break, and not one for each signature that has it.
                successor = self._successors.symbol(meant) if self._surface is self._successors.before else None
                names.append(_Name((successor or meant).short_name))
            elif _TYPE_PARAMETER.fullmatch(token):
                names.append(_Name(self._type_parameters.setdefault(token, f"#{len(self._type_parameters)}")))
            else:
                *qualifiers, name = re.split(r"(?<=\w)(?:\.|::)", token)
                _, original = self._surface.source(user.path).imports.get(token, ("", None))
                names.append(_Name(original or name, "".join(qualifiers[-1:])))
        return names

    def _definition(self, user: Symbol, dotted: str) -> Symbol | None:
        if dotted == "Self":
            return self._surface.holder(user)
        meant = self._surface.symbol(user.path, dotted) if dotted[0].isalpha() else None
        return meant if meant and meant.kind == "class" else None


def is_same(old: Sequence[_Name], new: Sequence[_Name]) -> bool:
    """An import can take the place of a qualifier."""
    return len(old) == len(new) and all(
        was.name == now.name and (was.qualifier == now.qualifier or not (was.qualifier and now.qualifier))
        for was, now in zip(old, new, strict=True)
    )


def spelled(type_: Type) -> str:
    return " ".join(each.name for each in type_)


def code_of(text: str) -> str:
    """On one line, without comments, and with empty strings."""
    return " ".join(_COMMENT_OR_STRING.sub(lambda found: '""' if found[0][0] == '"' else " ", text).split())


def in_brackets(text: str) -> str:
    """What the round bracket that starts the text encloses."""
    depth = 0
    for position, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if not depth:
            return text[1:position]
    return text[1:]


def split_list(text: str) -> list[str]:
    """At the commas outside brackets."""
    items, depth = [""], 0
    for token in re.findall(r"->|<-|.", text):
        depth += (token in "([{<") - (token in ")]}>")
        if token == "," and not depth:
            items.append("")
        else:
            items[-1] += token
    return [item.strip() for item in items if item.strip()]
