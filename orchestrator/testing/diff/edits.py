"""What a change did to the tests that were already there, read from their source."""

import textwrap
from collections.abc import Collection, Iterable

from orchestrator.testing.diff.code import differences
from orchestrator.testing.diff.roles import Role
from orchestrator.testing.diff.trees import Trees
from orchestrator.testing.language import testing_of
from orchestrator.testing.models import ChangedExpectation
from orchestrator.testing.results import file_of, function_of
from orchestrator.text import decode_text

_CHARACTERS_KEPT = 2_000
_CONTINUES = (")", "}", "]", "{")
_DECORATES = ("@", "#[")


def source_of(trees: Trees, tree: str, test: str) -> str:
    """A test's text, found by its name and its indentation. Empty if it is not written out in its file."""
    path, *names = function_of(test).split("::")
    if not names or not trees.has(tree, path):
        return ""
    lines = decode_text(trees.read(tree, path)).split("\n")
    start = 0
    for group in names[:-1]:  # Its title may be computed, so one that is not found is passed over.
        start = _line_that_opens(path, group, lines, start) or start
    opening = _line_that_opens(path, names[-1], lines, start)
    return "" if opening is None else _block_at(opening, lines)


def is_edited(trees: Trees, test: str) -> bool:
    is_in_changed_file = file_of(test) in trees.changed
    return is_in_changed_file and source_of(trees, trees.base, test) != source_of(trees, trees.branch, test)


def renamed(trees: Trees, gone: Iterable[str], added: Collection[str]) -> set[str]:
    """Those of `gone` that live on, word for word, under another name or in another file."""
    bodies = {_body(trees, trees.branch, test) for test in added} - {""}
    return {test for test in gone if _body(trees, trees.base, test) in bodies}


def side_by_side(trees: Trees, successors: dict[str, list[str]]) -> list[ChangedExpectation]:
    """`successors` gives, for each test that had to change, the tests that stand in its place on the branch."""
    tests_by_edit: dict[tuple[str, str, str], list[str]] = {}
    for test, new_tests in sorted(successors.items()):
        for edit in _edits_behind(trees, test, new_tests):
            tests_by_edit.setdefault(edit, []).append(test)
    return [
        ChangedExpectation(tests=tests, path=path, old=_shortened(old), new=_shortened(new))
        for (path, old, new), tests in tests_by_edit.items()
    ]


def _edits_behind(trees: Trees, test: str, successors: list[str]) -> list[tuple[str, str, str]]:
    """The test itself; or else what changed around it in its file, and in the helpers and data."""
    old = source_of(trees, trees.base, test)
    new = "\n\n".join(dict.fromkeys(source_of(trees, trees.branch, each) for each in successors))
    if old != new:
        return [(file_of(test), old, new)]
    with_tests = [*trees.having(Role.TEST), *trees.with_inline_tests]
    own = [path for path in with_tests if path == file_of(test)]
    paths = [*own, *trees.having(Role.SUPPORT)] or [*with_tests, *trees.having(Role.SETTINGS)]
    edits = [(path, *_changed_lines(*trees.tests_in(path))) for path in paths]
    return [edit for edit in edits if edit[1]] or edits


def _changed_lines(old: str, new: str) -> tuple[str, str]:
    """Mere additions are shown only if there is nothing else."""
    before, after = old.split("\n"), new.split("\n")
    hunks = [("\n".join(before[gone]), "\n".join(after[added])) for gone, added in differences(before, after)]
    hunks = [hunk for hunk in hunks if hunk[0].strip()] or hunks
    return "\n...\n".join(hunk[0] for hunk in hunks).strip("\n."), "\n...\n".join(hunk[1] for hunk in hunks).strip("\n")


def _line_that_opens(path: str, name: str, lines: list[str], start: int) -> int | None:
    opening = testing_of(path).opening_of(name)
    return next((number for number in range(start, len(lines)) if opening.search(lines[number])), None)


def _block_at(start: int, lines: list[str]) -> str:
    """With its decorators."""
    depth = _indent(lines[start])

    def continues(line: str) -> bool:
        return _indent(line) > depth or (_indent(line) == depth and line.lstrip().startswith(_CONTINUES))

    end = start + 1
    while end < len(lines) and (not lines[end].strip() or continues(lines[end]) or _is_in_string(lines[start:end])):
        end += 1
    for number in reversed(range(start)):
        if lines[number].lstrip().startswith(_DECORATES) and _indent(lines[number]) == depth:
            start = number
        elif not lines[number].strip() or not continues(lines[number]):
            break
    return textwrap.dedent("\n".join(lines[start:end])).strip()


def _is_in_string(lines: list[str]) -> bool:
    return any(sum(line.count(quotes) for line in lines) % 2 for quotes in ('"""', "'''"))


def _body(trees: Trees, tree: str, test: str) -> str:
    return source_of(trees, tree, test).replace(function_of(test).rpartition("::")[2], "", 1)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _shortened(text: str) -> str:
    return text if len(text) <= _CHARACTERS_KEPT else f"{text[:_CHARACTERS_KEPT]}\n[...]"
