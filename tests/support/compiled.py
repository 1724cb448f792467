"""Small Go, Java and Rust projects, and short ways to ask what a change does to them."""

from textwrap import dedent

from orchestrator.impact.commands import command_for_tests
from orchestrator.impact.tests import choose_tests
from tests.support.breaks import compare
from tests.support.codebases import target


def edited(folder, files, *edits):
    """The report on replacing texts. Each edit is a path, the text that it has, and the text that it gets."""
    before = {path: dedent(text) for path, text in files.items()}
    after = dict(before)
    for path, old, new in edits:
        assert old in after.get(path, "")
        after[path] = None if new is None else after.get(path, "").replace(old, new)
    return compare(folder, before, after)


def details(report):
    return [change.detail for change in report.breaking_changes]


def chosen(codebase, text):
    """The single tests, and the files that are chosen whole."""
    return sorted(name for test in choose_tests(codebase, [target(text)]) for name in test.tests or [test.path])


def command(codebase, text):
    return command_for_tests(codebase, choose_tests(codebase, [target(text)]))
