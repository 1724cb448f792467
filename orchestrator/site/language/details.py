"""Reads the clauses after "add a project" or "write a post": its name, technologies, description and so on."""

import re
from collections.abc import Container

from orchestrator.site.content.names import comparable
from orchestrator.site.language.matching import Phrase
from orchestrator.site.language.patterns import ON_SITE

_WITH = r"(?:with (?:an? |the )?|and (?:an? |the )?|its )"
_LABELLED = (
    "name|title|description|category|status|url|link|repository|repo|github|technologies|tech stack|stack|tech|tags"
    "|content|body|text"
)
_MARKER = re.compile(
    rf"(?P<site>{ON_SITE})(?=$|[,.:]| [a-z])"
    r"|(?:[,;.]? (?:and )?)(?:"
    rf"{_WITH}?(?P<label>(?i:{_LABELLED})):"
    rf"|{_WITH}(?P<labelled>{_LABELLED})(?: of| is| (?:to|at)(?= http))?(?= )"
    rf'|(?<=[,;.] )(?P<quoting>(?i:{_LABELLED}))(?= "| http)'
    r"|(?P<exception>(?:but )?(?:not|without|except))(?= )"
    r"|(?:in|under|to) (?:the )?(?P<category>\S+(?: \S+){0,2}?) category\b"
    r"|(?P<in_category>(?:in|under) (?:the )?category|categori[sz]ed (?:as|under)|(?<=[,;] )category)(?= )"
    r"|(?P<status>(?:marked as|(?<=[,;] )status))(?= )"
    r"|(?:(?:hosted |available )?at )?(?P<url>https?://\S*[^\s.,;])"
    r"|(?P<name>(?i:called|named|titled|entitled)):?(?= )"
    r"|(?:(?:that|which|[Ii]t) (?:is |was )?|[Ii]t['’]s )?"
    r"(?P<technologies>(?i:using|uses?|(?:built|made|written|developed) (?:with|in|on|using)|powered by))(?= )"
    r"|(?P<tags>tagged(?: with| as)?)(?= )"
    r"|(?P<bracket>\((?=[^()]+\)(?:\.?$|,| [a-z])))"
    r"|(?P<text>saying|that says|which says):?(?= )"
    r"|(?P<description>described as)(?= )"
    r"|(?P<preposition>with|in)(?= )"
    r"|(?P<topic>about|on|for|that|which|to|but)(?= )"
    r")"
    r"|(?P<aside>,(?= an? )| [-–—](?= [a-z]| \w+ [a-z])|\.(?= (?:It|This|An?|The)\b)|:(?= [Aa]n? \w))"
)
_ROLES = {"title": "name", "link": "url", "content": "text", "body": "text", "in_category": "category"}
_ROLES |= dict.fromkeys(("repository", "repo", "github"), "url")
_ROLES |= dict.fromkeys(("tech stack", "stack", "tech", "tags"), "technologies")
_EVERYDAY = ("technologies", "preposition", "bracket", "topic", "aside", "exception")
_ADDRESS = re.compile(r"\S*[./:]\w")
_LIST_SEPARATOR = re.compile(r", ?(?:and )?| and | & | [+/] |; ?|、", re.IGNORECASE)
_COMMON = """
    .net android angular arduino astro aws azure bash c c# c++ clojure css cuda d3 d3.js dart deno django docker
    electron elixir elm erlang express f# fastapi firebase flask flutter go godot golang graphql haskell html ios java
    javascript jekyll julia kafka keras kotlin kubernetes laravel lua matlab mongodb mysql next.js nextjs node node.js
    nodejs numpy ocaml opencv opengl pandas perl php postgres postgresql python pytorch r rails react redis ruby rust
    scala solidity sql sqlite supabase svelte swift swiftui tailwind tensorflow terraform three.js typescript unity vue
    vue.js wasm webassembly webgl zig
"""
COMMON_TECHNOLOGIES = frozenset(_COMMON.split())
"""Tells "Tide Tables in Rust" from "Alice in Wonderland" on a site that has no Rust project yet."""


def read_details(details: Phrase, technologies: Container[str], *, named: bool, article: bool) -> dict[str, Phrase]:
    """The clauses by role. What stands before the first is the name, unless the request is already `named`.

    An `article` may be called "Tips for testing in Go", so everyday words do not end its title.
    """
    clauses: dict[str, Phrase] = {}
    role, start = "description" if named else "name", 0
    for marker in _MARKER.finditer(details.masked):
        begun = bool(details.text[start : marker.start()].strip(" :,."))
        following = details.text[marker.end() :].strip()
        if article and begun and marker.lastgroup in _EVERYDAY and details.masked[marker.start() - 1] != '"':
            continue
        if not (new_role := _role(marker, role, following, technologies, begun=begun)):
            continue
        if begun:
            _keep(clauses, role, details[start : marker.start()])
        elif new_role == "site":
            new_role = role
        role, start = new_role, marker.end()
        if role in ("category", "url") and marker[role]:
            clauses[role] = details[slice(*marker.span(role))]
            role = "description"
        elif marker["topic"] in ("for", "to", "but") or (marker["preposition"] and role == "description"):
            start = marker.start()
        elif marker["bracket"]:
            end = details.masked.index(")", start)
            details = Phrase(*(f"{text[:end]} {text[end + 1 :]}" for text in (details.text, details.masked)))
        role = "description" if role == "site" else role
    _keep(clauses, role, details[start:])
    return clauses


def read_list(phrase: Phrase) -> list[str]:
    items = (item.value(".,;?!").removeprefix("the ") for item in phrase.split(_LIST_SEPARATOR))
    return list(dict.fromkeys(name for item in items if item for name in _slashed(item)))


def _slashed(item: str) -> list[str]:
    """`HTML/CSS` is two technologies, and `CI/CD` is one."""
    parts = item.split("/")
    return parts if set(map(comparable, parts)) <= COMMON_TECHNOLOGIES else [item]


def _role(marker: re.Match[str], current: str, following: str, known: Container[str], *, begun: bool) -> str | None:
    """The role of the clause that a marker opens, or None where its words belong to the current clause."""
    kind = marker.lastgroup or ""
    if current == "text" and kind != "label":
        return None
    in_prose = current == "description" and begun
    if kind in ("label", "labelled", "quoting"):
        role = _ROLES.get(marker[kind].lower(), marker[kind].lower())
        return role if kind != "labelled" or _is_a_label(marker, role, following, in_prose=in_prose) else None
    if marker.string.endswith(("called", "named", "titled"), 0, marker.start()):
        return None
    first = comparable(re.split(r"[ ,;/]", following)[0].rstrip(".?!)"))
    is_technology = first in known or first in COMMON_TECHNOLOGIES
    in_title = current in ("name", "technologies") and begun and not following[:1].islower()
    if kind in ("preposition", "bracket") and is_technology:
        return "technologies"
    if kind == "bracket":
        return None
    if kind == "exception":
        return kind if begun and (current == "technologies" or (current == "name" and not in_title)) else None
    if kind in ("preposition", "topic", "aside"):
        return None if in_prose or (in_title and kind != "aside") else "description"
    if kind == "technologies" and in_prose and following[:1].islower() and not is_technology:
        return None
    return _ROLES.get(kind, kind)


def _is_a_label(marker: re.Match[str], role: str, following: str, *, in_prose: bool) -> bool:
    """In "a chat app with text and voice", or "that shows the loans and the status of each", the word is no cue."""
    if role == "url":
        return bool(_ADDRESS.match(following))
    if not in_prose or marker[0][0] != " " or marker.string[marker.start() - 1] == '"' or following[:1] in "\"“'":
        return True
    return role in ("status", "category", "technologies") and not {"a", "the", "its", "of"} & set(marker[0].split())


def _keep(clauses: dict[str, Phrase], role: str, clause: Phrase) -> None:
    clause = clause[len(clause.text) - len(re.sub(r"^(?:[:,.](?= |$)| )+", "", clause.text)) :]
    if not clause.text.strip():
        return
    if earlier := clauses.get(role):
        joint = ", " if role == "technologies" else " "
        clause = Phrase(earlier.text + joint + clause.text, earlier.masked + joint + clause.masked)
    clauses[role] = clause
