"""Runs every signal: the cheap ones on the whole repository, then the others on a shortlist."""

import math
from collections import defaultdict
from collections.abc import Mapping, Set

from orchestrator.impact.targeting.ranking import graph_signals, location_signals, name_signals, text_signals
from orchestrator.impact.targeting.ranking.scoring import Evidence, top_keys
from orchestrator.impact.targeting.ranking.search import Search
from orchestrator.index import Codebase
from orchestrator.search.keywords import open_keywords

_TOP_MATCHES = 10
_SHORTLISTED = 35
_SHORTLISTED_OUTSIDERS = 5
_BOOST_WEIGHT = 0.6


def collect_evidence(codebase: Codebase, intent: str) -> dict[str, list[Evidence]]:
    """The shortlisted files, each with the evidence for it."""
    with open_keywords(codebase) as index:
        return _run_signals(Search(codebase, index, intent))


def _run_signals(search: Search) -> dict[str, list[Evidence]]:
    bm25 = text_signals.FileScores(search)
    scores = bm25.totals()
    direct = [
        *name_signals.named_definitions(search),
        *name_signals.resolved_names(search),
        *location_signals.written_paths(search),
        *location_signals.stack_frames(search),
        *location_signals.quotations(search),
    ]
    _boost(scores, direct)
    inside = {path for path in search.codebase.files if path.startswith(search.codebase.folder)}
    top = _top_among(scores, inside & search.wanted, _TOP_MATCHES)
    imported = [*graph_signals.imported_by_top_matches(search, top), *graph_signals.imported_by_tests(search)]
    _boost(scores, imported)
    paths = _top_among(scores, inside & search.wanted, _SHORTLISTED)
    paths += _top_among(scores, inside - search.wanted, _SHORTLISTED_OUTSIDERS)
    shortlist: dict[str, list[Evidence]] = {path: [] for path in paths}
    for piece in (
        *direct,
        *imported,
        *bm25.evidence(paths),
        *text_signals.matching_passages(search, paths),
        *text_signals.title_in_one_passage(search, paths),
        *text_signals.share_of_words(search, paths),
        *text_signals.file_names(search, paths),
        *text_signals.named_like_tests(search, paths),
        *name_signals.length_of_named(search, direct),
        *graph_signals.beside_top_matches(top, paths),
        *graph_signals.file_priors(search, paths),
    ):
        if piece.path in shortlist:
            shortlist[piece.path].append(piece)
    return shortlist


def _top_among(scores: Mapping[str, float], paths: Set[str], count: int) -> list[str]:
    return top_keys({path: scores[path] for path in scores.keys() & paths}, count)


def _boost(scores: defaultdict[str, float], evidence: list[Evidence]) -> None:
    """Raises the files that have evidence, so that they make the shortlist even if they share few words."""
    totals = defaultdict[str, float](float)
    for piece in evidence:
        totals[piece.path] += piece.value
    for path, total in totals.items():
        scores[path] += _BOOST_WEIGHT * math.log1p(total)
