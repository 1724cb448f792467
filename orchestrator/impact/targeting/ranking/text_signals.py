"""Signals from shared words: BM25 on whole files, passages, defined names and paths."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from orchestrator.impact.targeting.ranking.scoring import Evidence, top_keys
from orchestrator.impact.targeting.ranking.search import Search
from orchestrator.index.languages import all_conventions
from orchestrator.search.segment import Field, Passage

_PASSAGES_COUNTED = 3
_WORDS_SHOWN = 4
_OUTSIDER_DISCOUNT = 0.7


class FileScores:
    """BM25 on each field, for every file of the search's index."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self._queries = {
            "title_in_file": (search.title, Field.TEXT, "contains"),
            "text_in_file": (search.text, Field.TEXT, "contains"),
            "title_in_names": (search.title, Field.NAME, "defines names with"),
            "text_in_path": (search.text, Field.PATH, "its path has"),
        }
        self._scores = {
            signal: _relative(search, search.index.score_files(query, field))
            for signal, (query, field, _) in self._queries.items()
        }

    def totals(self) -> defaultdict[str, float]:
        totals = defaultdict[str, float](float)
        for scores in self._scores.values():
            for path, score in scores.items():
                totals[path] += score
        return totals

    def evidence(self, paths: Sequence[str]) -> Iterator[Evidence]:
        index, spelling = self._search.index, self._search.spelling
        for signal, (query, field, verb) in self._queries.items():
            distinctive = top_keys(
                {term: query[term] * index.rarity(term) for term in query if term in spelling}, len(query)
            )
            holders = [(term, index.counts(term, field)) for term in distinctive]
            for path in filter(self._scores[signal].__contains__, paths):
                shared = self._as_written([term for term, held in holders if path in held])[:_WORDS_SHOWN]
                yield Evidence(
                    signal, path, self._scores[signal][path], f"{verb} {', '.join(shared)}" if shared else ""
                )

    def _as_written(self, terms: Sequence[str]) -> list[str]:
        """A file that has "handle" does not contain `HandleLogin`."""
        spelling, tokenizer = self._search.spelling, self._search.tokenizer
        words = dict.fromkeys(spelling[term] for term in terms)
        held = set(terms)
        return [word if tokenizer[word][-1] in held else f"part of {word}" for word in words]


def matching_passages(search: Search, paths: Sequence[str]) -> Iterator[Evidence]:
    """A few definitions that match well say more than the same words spread over a long file."""
    scores = {path: found for path, found in search.index.score_passages(paths, search.text).items() if found}
    tops = {path: sum(sorted(found.values())[-_PASSAGES_COUNTED:]) for path, found in scores.items()}
    for path, value in _relative(search, tops).items():
        passage = max(scores[path], key=scores[path].__getitem__)
        where = passage.symbol or f"the text from line {passage.line}"
        yield Evidence("text_in_passages", path, value, f"{where} fits the wording", passage.symbol)
    for path, value in _relative(search, {path: max(found.values()) for path, found in scores.items()}).items():
        yield Evidence("text_in_one_passage", path, value)


def title_in_one_passage(search: Search, paths: Sequence[str]) -> Iterator[Evidence]:
    """How much of the title a single passage holds."""
    weights = {term: weight * search.index.rarity(term) for term, weight in search.title.items()}
    tops = {}
    for path in paths:
        held = defaultdict[Passage, float](float)
        for term, weight in weights.items():
            for passage in search.index.passages_with(path, term):
                held[passage] += weight
        if held:
            tops[path] = max(held.values())
    return (Evidence("title_in_one_passage", path, value) for path, value in _relative(search, tops).items())


def share_of_words(search: Search, paths: Sequence[str]) -> Iterator[Evidence]:
    """The file's share of all occurrences of the words: the home of a concept has most of them, however long it is."""
    shares = dict.fromkeys(paths, 0.0)
    for term, weight in search.text.items():
        counts = search.index.counts(term)
        weight *= search.index.rarity(term) / (sum(counts.values()) + 2)
        for path in filter(counts.__contains__, paths):
            shares[path] += weight * counts[path]
    return (Evidence("share_of_words", path, value**0.5) for path, value in _relative(search, shares).items() if value)


def file_names(search: Search, paths: Sequence[str]) -> Iterator[Evidence]:
    for path in paths:
        *parts, whole = search.terms(stem := _stem_of(path)) or [""]
        if whole in search.text or (parts and all(part in search.text for part in parts)):
            yield Evidence("file_name", path, search.relative_rarity(whole, Field.PATH), f"the intent speaks of {stem}")


def named_like_tests(search: Search, paths: Sequence[str]) -> Iterator[Evidence]:
    """`test_cart.py` tests `cart.py`, even if it imports only the package."""
    tests = [(test, set(search.terms(test))) for test in search.tests]
    for path in filter(search.wanted.__contains__, paths):
        *parts, whole = search.terms(_stem_of(path)) or [""]
        for rank, (test, terms) in enumerate(tests, 1):
            if terms.issuperset(parts or [whole]):
                value = search.relative_rarity(whole, Field.PATH) / rank
                yield Evidence("named_like_test", path, value, f"is named like the matching test {test}")
                break


def _stem_of(path: str) -> str:
    """The name that people use for the file: that of its folder, if it is the folder's entry point."""
    folder, _, name = path.rpartition("/")
    stem = name.partition(".")[0]
    is_entry_point = any(stem in each.entry_stems for each in all_conventions())
    return folder.rpartition("/")[2] if is_entry_point else stem


def _relative(search: Search, scores: Mapping[str, float]) -> dict[str, float]:
    """As shares of the best, so that one set of weights serves any repository and any length of intent.

    A test often repeats a report's words better than the code does, so an outsider must be well ahead to set the scale.
    """
    wanted = max(map(scores.__getitem__, search.wanted.intersection(scores)), default=0)
    top = max(wanted, _OUTSIDER_DISCOUNT * max(scores.values(), default=0)) or 1
    return {path: score / top if score < top else 1.0 for path, score in scores.items()}
