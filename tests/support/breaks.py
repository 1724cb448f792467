"""Compares two versions of a small repository."""

from orchestrator.impact.check import check_change
from tests.support.repos import write_files


def compare(folder, before, after):
    """A string stands for the file lib.py. Files of `before` stay unless `after` gives them as None."""
    before, after = ({"lib.py": side} if isinstance(side, str) else side for side in (before, after))
    kept = {path: text for path, text in (before | after).items() if text is not None}
    return check_change(write_files(folder / "before", before), write_files(folder / "after", kept))


def named(changes):
    return sorted(f"{change.type} {change.path} {change.entity}" for change in changes)


def sites(change):
    return [f"{site.path}:{site.line}" for site in change.call_sites]
