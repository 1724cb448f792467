"""What proves a run's change, the lines that never ran, and the tests that had to change."""

import textwrap
from collections.abc import Iterator
from itertools import zip_longest

from orchestrator.testing.models import ChangedExpectation
from volks.client.summary import RunSummary

_FILES_SHOWN = 10
_EDITS_SHOWN = 5
_NARROWEST_COLUMN = 20


def proof_lines(run: RunSummary, width: int) -> Iterator[tuple[str, str]]:
    """Each with its style."""
    if not run.proof or not run.tests:
        return
    if run.status != "failed" and (run.verified or not run.is_content):
        yield str(run.proof), "green" if run.verified else "yellow"
        yield from ((f"  {code}", "dim") for code in run.proof.unrun[:_FILES_SHOWN])
    edits = run.tests.changed
    for edit in edits[:_EDITS_SHOWN]:
        yield f"\nChanged in {edit.path}:", "bold"
        yield from _side_by_side(edit, max((width - 5) // 2, _NARROWEST_COLUMN))
    if len(edits) > _EDITS_SHOWN:
        yield f"... and {len(edits) - _EDITS_SHOWN} more; --json has them all", ""


def _side_by_side(edit: ChangedExpectation, column: int) -> Iterator[tuple[str, str]]:
    yield f"  {'At the base':<{column}} | On the branch", "dim"
    for old, new in zip_longest(edit.old.splitlines(), edit.new.splitlines(), fillvalue=""):
        halves = (textwrap.wrap(line, column) or [""] for line in (old, new))
        for left, right in zip_longest(*halves, fillvalue=""):
            yield f"  {left:<{column}} | {right}".rstrip(), "dim" if old == new else ""
