"""Renames code where prose quotes it: in code spans, roles, directives and fenced blocks."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from orchestrator.changes.refactorings.draft import Draft
from orchestrator.changes.refactorings.text import Span, Text
from orchestrator.index import Symbol

_DOCUMENTS = (".md", ".markdown", ".mdx", ".rst")
# What they say of the past stays true.
_HISTORY = re.compile(r"(?i)(?:^|/)(?:change(?:s|log)?|history|news|release[-_]?notes|releases|whatsnew)\b")
_QUOTED_CODE = re.compile(
    r"""(?P<block>^[ \t]*(?P<fence>```|~~~).*\n(?s:.*?)^[ \t]*(?P=fence)
        |^(?P<margin>[ \t]*)(?:\.\.\ (?:code-block|code|sourcecode)::.*|(?!\.\.\ )\S.*::)\r?\n
         (?:(?:(?P=margin)[ \t]+.*|[ \t\r]*)\n)+)
    |^[ \t]*(?:\.\.\ [\w:]+::|:::|:(?:exclude-)?members:)\ .*
    |(?P<ticks>``?)[^`\n]+(?P=ticks)""",
    re.MULTILINE | re.VERBOSE,
)


def rename_in_documents(draft: Draft[Any], renamed: Collection[Symbol], new: str) -> None:
    """A name that something else has too is changed only where its class or module stands before it."""
    codebase, first = draft.codebase, min(renamed)
    old = first.short_name
    is_unique = set(codebase.named(old)) <= set(renamed)
    holders = {name for symbol in renamed for name in _holder_names(draft, symbol)}
    word = re.compile(rf"(?:(?P<holder>\w+|\))\.)?(?<![\w/-])(?P<name>{re.escape(old)})(?![\w/-])")
    for text, span, is_block in _quoted_code(draft, old):
        for found in word.finditer(text.text, *span):
            holder, line = found["holder"], text.line(text.line_of(found.start()))
            is_other_module = holder and not first.parent and holder not in holders
            is_meant = holder in holders or (is_unique and not is_other_module)
            looks_like_code = holder or text.text.startswith(("(", "."), found.end()) or "import " in line
            is_bare_member = is_block and first.parent and not holder and "def " not in line
            if is_meant and (looks_like_code or not is_block) and not is_bare_member:
                text.replace_word(found.start("name"), old, new)


def replace_in_documents(draft: Draft[Any], old: str, new: str) -> None:
    """For a dotted name or a path."""
    word = re.compile(rf"(?<![\w./-]){re.escape(old)}(?![\w-])")
    for text, span, is_block in _quoted_code(draft, old):
        for found in word.finditer(text.text, *span):
            is_sure = not old.isidentifier() or not is_block or "import " in text.line(text.line_of(found.start()))
            if is_sure and not any(map(text.is_edited, range(*found.span()))):
                text.replace_word(found.start(), old, new)


def _holder_names(draft: Draft[Any], symbol: Symbol) -> set[str]:
    codebase = draft.codebase
    if symbol.parent:
        heirs = codebase.subclasses(symbol.path, symbol.parent)
        return {symbol.parent.rpartition(".")[2], *(heir.short_name for heir in heirs)}
    return set(re.split("[./]", codebase.module_name(symbol.path)))


def _quoted_code(draft: Draft[Any], word: str) -> Iterator[tuple[Text, Span, bool]]:
    """Each stretch with its file, and whether it is a block of several lines."""
    for path in draft.codebase.files_holding(word):
        if path.endswith(_DOCUMENTS) and not _HISTORY.search(path):
            text = draft.document(path)
            prose = [Span(0, len(text.text))]
        elif draft.codebase.files[path].language == draft.language:
            text, prose = draft.file(path), draft.prose_of(path)
        else:
            continue
        for span in prose:
            for found in _QUOTED_CODE.finditer(text.text, *span):
                yield text, Span(*found.span()), bool(found["block"])
