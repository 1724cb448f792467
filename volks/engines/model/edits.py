"""Turns an answer's edits into the files' new bytes, or into the reasons why they cannot be."""

import re
from collections.abc import Collection

from orchestrator.errors import ChangeError
from volks.engines.model.directives import Answer, Edit
from volks.engines.model.files import VisibleFiles
from volks.engines.model.matching import replace_lines
from volks.engines.model.syntax import syntax_fault
from volks.engines.textfile import TextFile

_ELISION = re.compile(
    r"^[ \t]*(?:#|//|/\*|<!--) ?(?:(?:\.\.\.|…) ?(?:\*/|-->)?$|(?:\.\.\.|…)? ?\(?(?:the )?"
    r"(?:rest of (?:the )?|existing |remaining |other |previous )(?:code|file|methods|functions|tests|imports)\b"
    r"(?=\)?$|.{0,40}(?:\.\.\.|…|unchanged|the same|here)))",
    re.IGNORECASE | re.MULTILINE,
)
_DEFINITION = re.compile(r"^(?:[ \t]*|export |pub )(?:async )?(?:def|class|function|func|fn) (\w+)", re.MULTILINE)
_LEAST_KEPT = 0.8


def changed_files(
    answer: Answer, files: VisibleFiles, seen: Collection[str]
) -> tuple[dict[str, bytes | None], list[str]]:
    """The files that differ afterwards (None: deleted), and the faults. `seen` are those that were shown whole."""
    changed: dict[str, bytes | None] = {}
    faults = []
    for path in dict.fromkeys([*(edit.path for edit in answer.edits), *answer.deletions]):
        edits = [edit for edit in answer.edits if edit.path == path]
        try:
            if path in answer.deletions:
                _check_deletion(path, edits, files)
                changed[path] = None
            elif (content := _edited(path, edits, files.open(path), path in seen)) is not None:
                changed[path] = content
        except ChangeError as error:
            faults.append(str(error) if str(error).startswith(path) else f"{path}: {error}")
    return changed, faults


def _check_deletion(path: str, edits: list[Edit], files: VisibleFiles) -> None:
    if edits:
        raise ChangeError("it is both edited and deleted")
    if path not in files.paths or not files.read(path):
        raise ChangeError("there is no such file to delete")


def _edited(path: str, edits: list[Edit], file: TextFile | None, seen: bool) -> bytes | None:
    """None if the edits change nothing."""
    before = text = file.text if file else ""
    if file is None and edits[0].old:
        raise ChangeError("there is no such file; to create it, give its complete content")
    if sum(edit.old is None for edit in edits) > 1:
        raise ChangeError("its complete content is given twice")
    for edit in edits:
        text = _rewritten(text, edit, seen) if edit.old is None else replace_lines(text, edit.old, edit.new)
    if file and text == before:
        return None
    if len(_ELISION.findall(text)) > len(_ELISION.findall(before)):
        raise ChangeError("a comment stands in for code that was left out; write the code itself")
    if fault := syntax_fault(path, before, text):
        raise ChangeError(f"it would not parse: {fault}")
    return (file or TextFile(path)).encode(text)


def _rewritten(text: str, edit: Edit, seen: bool) -> str:
    """Models often show only the part that they changed, and taking that for the file would lose the rest."""
    if not text.strip():
        return edit.new
    if not seen:
        raise ChangeError("you have not seen all of it, so change it with SEARCH and REPLACE")
    lost = set(_DEFINITION.findall(text)) - set(_DEFINITION.findall(edit.new))
    starts_elsewhere = edit.guessed and text.split()[:1] != edit.new.split()[:1]
    if lost or starts_elsewhere or _size(edit.new) < _LEAST_KEPT * _size(text):
        what = ", ".join(sorted(lost)) or "a part of it"
        raise ChangeError(f"as its complete content, that block would drop {what}; use SEARCH and REPLACE")
    return edit.new if text.endswith("\n") else edit.new.removesuffix("\n")


def _size(text: str) -> int:
    return sum(bool(line.strip()) for line in text.split("\n"))
