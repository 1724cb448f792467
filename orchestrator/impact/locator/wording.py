"""Signals from shared words: BM25 on whole files, passages, defined names and paths."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from orchestrator.impact.locator.findings import Finding, best
from orchestrator.impact.locator.inquiry import Inquiry
from orchestrator.impact.locator.paths import stem_of
from orchestrator.search.passages import Passage
from orchestrator.search.segment import Field

_PASSAGES_COUNTED = 3
_WORDS_SHOWN = 4
_OUTSIDER_DISCOUNT = 0.7


class FileScores:
    """BM25 on each field, for every file of the inquiry's index."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._searches = {
            "title_in_file": (inquiry.title, Field.TEXT, "contains"),
            "text_in_file": (inquiry.text, Field.TEXT, "contains"),
            "title_in_names": (inquiry.title, Field.NAME, "defines names with"),
            "text_in_path": (inquiry.text, Field.PATH, "its path has"),
        }
        self._scores = {
            signal: _relative(inquiry, inquiry.index.score_files(query, field))
            for signal, (query, field, _) in self._searches.items()
        }

    def totals(self) -> defaultdict[str, float]:
        totals = defaultdict[str, float](float)
        for scores in self._scores.values():
            for path, score in scores.items():
                totals[path] += score
        return totals

    def findings(self, paths: Sequence[str]) -> Iterator[Finding]:
        index, spelling = self._inquiry.index, self._inquiry.spelling
        for signal, (query, field, verb) in self._searches.items():
            telling = best({term: query[term] * index.rarity(term) for term in query if term in spelling}, len(query))
            holders = [(term, index.counts(term, field)) for term in telling]
            for path in filter(self._scores[signal].__contains__, paths):
                shared = self._as_written([term for term, held in holders if path in held])[:_WORDS_SHOWN]
                yield Finding(signal, path, self._scores[signal][path], f"{verb} {', '.join(shared)}" if shared else "")

    def _as_written(self, terms: Sequence[str]) -> list[str]:
        """A file that has "handle" does not contain `HandleLogin`."""
        spelling, tokenizer = self._inquiry.spelling, self._inquiry.tokenizer
        words = dict.fromkeys(spelling[term] for term in terms)
        held = set(terms)
        return [word if tokenizer[word][-1] in held else f"part of {word}" for word in words]


def matching_passages(inquiry: Inquiry, paths: Sequence[str]) -> Iterator[Finding]:
    """A few definitions that match well say more than the same words spread over a long file."""
    scores = {path: found for path, found in inquiry.index.score_passages(paths, inquiry.text).items() if found}
    tops = {path: sum(sorted(found.values())[-_PASSAGES_COUNTED:]) for path, found in scores.items()}
    for path, value in _relative(inquiry, tops).items():
        passage = max(scores[path], key=scores[path].__getitem__)
        where = passage.symbol or f"the text from line {passage.line}"
        yield Finding("text_in_passages", path, value, f"{where} fits the wording", passage.symbol)


def title_together(inquiry: Inquiry, paths: Sequence[str]) -> Iterator[Finding]:
    """How much of the title a single passage holds."""
    weights = {term: weight * inquiry.index.rarity(term) for term, weight in inquiry.title.items()}
    tops = {}
    for path in paths:
        held = defaultdict[Passage, float](float)
        for term, weight in weights.items():
            for passage in inquiry.index.passages_with(path, term):
                held[passage] += weight
        if held:
            tops[path] = max(held.values())
    return (Finding("title_in_one_passage", path, value) for path, value in _relative(inquiry, tops).items())


def owned_words(inquiry: Inquiry, paths: Sequence[str]) -> Iterator[Finding]:
    """The file's share of all occurrences of the words: the home of a concept has most of them, however long it is."""
    shares = dict.fromkeys(paths, 0.0)
    for term, weight in inquiry.text.items():
        counts = inquiry.index.counts(term)
        weight *= inquiry.index.rarity(term) / (sum(counts.values()) + 2)
        for path in filter(counts.__contains__, paths):
            shares[path] += weight * counts[path]
    return (Finding("share_of_words", path, value**0.5) for path, value in _relative(inquiry, shares).items() if value)


def file_names(inquiry: Inquiry, paths: Sequence[str]) -> Iterator[Finding]:
    for path in paths:
        *parts, whole = inquiry.terms(stem := stem_of(path)) or [""]
        if whole in inquiry.text or (parts and all(part in inquiry.text for part in parts)):
            yield Finding("file_name", path, inquiry.scarcity(whole, Field.PATH), f"the intent speaks of {stem}")


def _relative(inquiry: Inquiry, scores: Mapping[str, float]) -> dict[str, float]:
    """As shares of the best, so that one set of weights serves any repository and any length of intent.

    A test often repeats a report's words better than the code does, so an outsider must be well ahead to set the scale.
    """
    wanted = max(map(scores.__getitem__, inquiry.wanted.intersection(scores)), default=0)
    top = max(wanted, _OUTSIDER_DISCOUNT * max(scores.values(), default=0)) or 1
    return {path: score / top if score < top else 1.0 for path, score in scores.items()}
