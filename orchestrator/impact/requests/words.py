"""An intent as a list of words, each of which knows whether it looks like code."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from orchestrator.index.languages import all_conventions

Kind = Literal["function", "method", "class", "variable", "parameter", "module"]

_KIND_WORDS: dict[Kind, str] = {
    "function": "function func fn def decorator fixture",
    "method": "method classmethod staticmethod property",
    "class": "class exception dataclass enum mixin interface struct trait",
    "variable": "constant const variable var global attribute",
    "parameter": "parameter param argument arg kwarg keyword",
    "module": "module file package script folder directory",
}
KINDS: dict[str, Kind] = {
    spelling: kind
    for kind, words in _KIND_WORDS.items()
    for word in words.split()
    for spelling in (word, word + ("es" if word.endswith("s") else "s"))
}
ARTICLES = frozenset({"the", "a", "an", "our", "my", "this", "that", "both", "its"})
_ADJECTIVES = """
    old new legacy obsolete deprecated unused unneeded dead redundant stale existing current private public internal
    helper utility util static async abstract base whole entire python own top-level module-level now-unused misnamed
    misspelled separate required optional mandatory positional now called named
"""
ADJECTIVES = frozenset(_ADJECTIVES.split())
_GRAMMAR = """
    about after all also and any are as at be because been before but by can cannot could did do does each every for
    from had has have how i if in inside instead into is it must no not of on one only or other same should so some
    than their them then there these they those to under was we were what when where whether which while will with
    within without would you main first last wrong right single level name names docstring signature
"""
_PROSE = frozenset(_GRAMMAR.split()) | ARTICLES | ADJECTIVES

_EXTENSIONS = """
    py pyi pyx js jsx mjs cjs ts tsx go rs java kt rb php c h cc cpp hpp cs swift sh sql md rst txt toml cfg ini json
    yaml yml xml html css scss csv lock proto ipynb env
"""
_FILE_EXTENSIONS = frozenset(_EXTENSIONS.split())
_PRODUCT_NAMES = """
    github gitlab javascript typescript postgresql mysql mariadb mongodb sqlite graphql oauth oauth2 openapi macos ios
    pypi pypy cpython numpy scipy fastapi latex youtube linkedin paypal websocket websockets openssl powershell iphone
    node.js vue.js next.js e.g i.e a.k.a ipv4 ipv6 openai devops wifi sqlalchemy pytorch tensorflow
"""
_NOT_CODE = frozenset(_PRODUCT_NAMES.split())

_TYPOGRAPHY = str.maketrans("‘’‚´“”„«»–—", '\'\'\'\'"""""--', "\u200b\ufeff")
_NAME = r"(?:\.{1,2}[/\\]|[/.@](?=\w)|\$(?=[A-Z_]?[a-z]))?\w+(?:(?:::|[./\\#]|-(?!>))\w+|/\.\w+)*[/$]?"
_WORD = re.compile(
    rf"""(?P<skipped>\b[a-z]{{2,8}}://\S+|\b[\w.+-]{{1,64}}@\w[\w.-]*|\*\*)
    |(?P<arrow>-{{1,2}}>|={{1,2}}>|[→⇒⟶➔➜])
    |(?<!\w)(?P<quote>`{{1,2}}|["'])(?P<quoted>{_NAME})(?:\([^()\n]{{0,200}}\))?(?P=quote)
    |(?P<negation>[A-Za-z]{{2,6}}n't)
    |(?<=[\w)`])(?P<possessive>'s)\b
    |(?P<name>{_NAME})(?P<call>\((?!e?s\))[^()\n]{{0,200}}\))?
    |(?P<mark>\n|\S)""",
    re.VERBOSE | re.IGNORECASE,
)
_PATTERN = re.compile(r"[`'\"]?(?<![\w*])(\w+\*\w*|\*\w+)(?![\w*])(?:\(\))?[`'\"]?")
_MIXED_CASE = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")


@dataclass(frozen=True)
class Word:
    text: str
    is_code: bool = False
    """Written as only code is: in backticks, with parentheses, as a path, dotted, snake_case or CamelCase."""
    is_quoted: bool = False

    @cached_property
    def key(self) -> str:
        """What the grammar matches. A quoted word is never part of the grammar, so `to` can be renamed."""
        return f"`{self.text}`" if self.is_quoted else self.text.lower()

    @property
    def is_name(self) -> bool:
        return self.text != "'s" and any(character.isalpha() or character == "_" for character in self.text)


def split_words(text: str, *, patterns: bool = False) -> list[Word]:
    """Punctuation and line ends are words too. Every kind of arrow becomes `->`; web addresses are left out.

    With `patterns`, `get_*` is one word.
    """
    text = plainly_spelled(text)
    if patterns and (found := _PATTERN.search(text)):
        before, after = split_words(text[: found.start()]), split_words(text[found.end() :], patterns=True)
        return [*before, Word(found[1], is_code=True), *after]
    words = []
    for found in _WORD.finditer(text.translate(_TYPOGRAPHY)):
        if name := found["quoted"] or found["name"]:
            name = name.replace("\\", "/").replace("#", ".").removeprefix("./").removeprefix("@")
            is_marked = found["call"] is not None or "`" in (found["quote"] or "") or found[0].endswith((")'", ')"'))
            is_code = (is_marked and not name[0].isdigit()) or _looks_like_code(name)
            words.append(Word(name, is_code, is_quoted=bool(found["quote"] or found["call"])))
        elif not found["skipped"]:
            words.append(Word("->" if found["arrow"] else found[0]))
    return words


def plainly_spelled(text: str) -> str:
    """With `Command.Execute` for the likes of `(*Command).Execute`."""
    for conventions in all_conventions():
        for pattern, plain in conventions.spellings.items():
            text = re.sub(pattern, plain, text)
    return text


def is_prose(key: str) -> bool:
    return key in _PROSE


def is_file_name(name: str) -> bool:
    stem, dot, extension = name.rpartition(".")
    return bool(dot) and extension.lower() in _FILE_EXTENSIONS and (bool(stem) or extension == "env")


def _looks_like_code(name: str) -> bool:
    if name.lower() in _NOT_CODE:
        return False
    if "::" in name or is_file_name(name) or name in ("Makefile", "Dockerfile"):
        return True
    if "/" in name:
        # "and/or" and "read/write" are prose.
        return name.endswith("/") or "_" in name or name.startswith(("src/", "tests/", "docs/", "lib/"))
    name = name.replace("$", "_")
    parts = name.lstrip(".").split(".")
    if not all(part.isidentifier() for part in parts):
        return False
    return len(parts) > 1 or ("_" in name and name.strip("_") != "") or _MIXED_CASE.search(name) is not None
