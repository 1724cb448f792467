"""The code in a Vue or Svelte component, with everything else blanked, so that every name stays at its byte."""

import re
from collections.abc import Iterator

_SCRIPT = re.compile(rb"""<script\b((?:"[^"]*"|'[^']*'|[^>"'])*)>(.*?)</script\s*>""", re.DOTALL)
_NOT_TEMPLATE = re.compile(rb"<(script|style)\b.*?</\1\s*>|<!--.*?-->", re.DOTALL)
_VUE_EXPRESSION = re.compile(rb"""\{\{(.*?)\}\}|\s(?:[:@]|v-(?!slot))[\w.:\[\]-]*="([^"]*)\"""", re.DOTALL)
_SVELTE_EXPRESSION = re.compile(rb"\{(?:[#:@]\w+)?((?:[^{}]|\{[^{}]*\})*)\}")
_TAG = re.compile(rb"</?([A-Z]\w*)")
# A string, a key or shorthand of an object, or else a chain of names. Only the last refers to the script.
_PART = re.compile(
    rb"""'[^']*'|"[^"]*"|\{\s*\w+\s*(?=[,}])|(?<=[{,])\s*\w+\s*(?=[:}])"""
    rb"""|(?<![\w$.])([A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*)"""
)
_KEYWORDS = re.compile(
    rb"as|await|catch|class|const|default|delete|else|for|function|if|in|instanceof|let|new|of|return|then|typeof|void"
)


def code_in(path: str, source: bytes) -> bytes:
    """The scripts, and each name that the template takes from them as a statement of its own."""
    code = bytearray(re.sub(rb"[^\n]", b" ", source))
    scripts = [*_SCRIPT.finditer(source)]
    spans = [script.span(2) for script in scripts]
    is_svelte = path.endswith(".svelte")
    # Without `setup`, a Vue template sees only what the component's options offer.
    if is_svelte or any(b"setup" in script[1].split() for script in scripts):
        spans += _template_names(_NOT_TEMPLATE.sub(lambda found: b" " * len(found[0]), source), is_svelte)
    for start, end in spans:
        code[start:end] = source[start:end]
        if source[end : end + 1] not in (b"", b"\n"):
            code[end] = ord(";")
    return bytes(code)


def _template_names(template: bytes, is_svelte: bool) -> Iterator[tuple[int, int]]:
    yield from (tag.span(1) for tag in _TAG.finditer(template))
    for expression in (_SVELTE_EXPRESSION if is_svelte else _VUE_EXPRESSION).finditer(template):
        start, end = expression.span(expression.lastindex or 0)
        if not (is_svelte and _is_shorthand_attribute(template, expression)) and not template.startswith(b"/", start):
            for part in _PART.finditer(template[start:end]):
                if part[1] and not _KEYWORDS.fullmatch(part[1]):
                    yield start + part.start(1), start + part.end(1)


def _is_shorthand_attribute(template: bytes, expression: re.Match[bytes]) -> bool:
    """`<Card {size}>` also names the property, which a rename must not change."""
    before = template[max(0, expression.start() - 500) : expression.start()]
    is_in_tag = before.rfind(b"<") > before.rfind(b">")
    return is_in_tag and before[-1:].isspace() and re.fullmatch(rb"\w+", expression[1]) is not None
