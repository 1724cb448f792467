"""Runs every signal: the cheap ones on the whole repository, then the others on a shortlist."""

import math
from collections import defaultdict
from collections.abc import Iterable

from orchestrator.impact.locator import names, neighbours, places, wording
from orchestrator.impact.locator.findings import Finding, best
from orchestrator.impact.locator.inquiry import Inquiry
from orchestrator.index import Codebase
from orchestrator.search.keywords import open_keywords

_LEADERS = 10
_SHORTLISTED = 35
_SHORTLISTED_OUTSIDERS = 5
_POINTER_WEIGHT = 0.6


def gather(codebase: Codebase, intent: str) -> dict[str, list[Finding]]:
    """The findings for each file that deserves a closer look."""
    with open_keywords(codebase) as index:
        return _examine(Inquiry(codebase, index, intent))


def _examine(inquiry: Inquiry) -> dict[str, list[Finding]]:
    scores = wording.FileScores(inquiry)
    leads = scores.totals()
    pointers = [
        *names.named_definitions(inquiry),
        *names.resolved_names(inquiry),
        *places.written_paths(inquiry),
        *places.stack_frames(inquiry),
        *places.quotations(inquiry),
    ]
    _follow(pointers, leads)
    leaders = best({path: leads[path] for path in inquiry.wanted.intersection(leads)}, _LEADERS)
    imported = [*neighbours.imported_by_leaders(inquiry, leaders), *neighbours.imported_by_tests(inquiry)]
    _follow(imported, leads)
    paths = best({path: leads[path] for path in inquiry.wanted.intersection(leads)}, _SHORTLISTED)
    paths += best({path: leads[path] for path in leads.keys() - inquiry.wanted}, _SHORTLISTED_OUTSIDERS)
    shortlist: dict[str, list[Finding]] = {path: [] for path in paths}
    for finding in (
        *pointers,
        *imported,
        *scores.findings(paths),
        *wording.matching_passages(inquiry, paths),
        *wording.title_together(inquiry, paths),
        *wording.owned_words(inquiry, paths),
        *wording.file_names(inquiry, paths),
        *neighbours.beside_leaders(leaders, paths),
        *neighbours.traits(inquiry, paths),
    ):
        if finding.path in shortlist:
            shortlist[finding.path].append(finding)
    return shortlist


def signal_values(findings: Iterable[Finding]) -> dict[str, float]:
    """A file's features. The logarithm lets ten findings of one kind count for less than ten times one."""
    totals = defaultdict[str, float](float)
    for finding in findings:
        totals[finding.signal] += finding.value
    return {signal: total if total <= 1 else 1 + math.log(total) for signal, total in totals.items()}


def _follow(findings: list[Finding], leads: defaultdict[str, float]) -> None:
    """Raises the files that are pointed at, so that they make the shortlist even if they share few words."""
    totals = defaultdict[str, float](float)
    for finding in findings:
        totals[finding.path] += finding.value
    for path, total in totals.items():
        leads[path] += _POINTER_WEIGHT * math.log1p(total)
