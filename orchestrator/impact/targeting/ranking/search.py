"""What every signal works from: the intent's parts and terms, and an index of the files that it may be about."""

import math
from collections import Counter, defaultdict
from itertools import pairwise, takewhile
from pathlib import PurePosixPath

from orchestrator.impact.file_kinds import is_configuration, wanted_files
from orchestrator.impact.targeting.ranking.intent import split_intent
from orchestrator.impact.targeting.ranking.scoring import top_keys
from orchestrator.impact.targeting.titles import is_input
from orchestrator.index import Codebase
from orchestrator.search.keywords import KeywordIndex, Query
from orchestrator.search.segment import Field
from orchestrator.search.terms import Tokenizer, tokenize, words

_MAX_TERMS_READ = 300
_MAX_TERMS = 50
_OPENING_TERMS = 15
_MAX_SAME_NAME = 8
_OUTSIDERS = 10
_TESTS = 5
_CODE_WEIGHT = 0.5
_FILLER_WEIGHT = 0.3
# Words that ask for a change or report a fault. They are rare in source code, so BM25 would weigh them highly.
FILLER = frozenset(
    tokenize("""
    add allow change cleanup drop fix implement improve introduce let make move refactor remove rename replace simplify
    support update use actual behavior behaviour broken bug correctly crash currently describe description expected fail
    feature happen incorrect instead issue minor need new problem properly reproduce seem step think try unexpected want
    work wrong code function method python version thanks example following
    """)
)


class Search:
    def __init__(self, codebase: Codebase, whole_index: KeywordIndex, intent: str) -> None:
        self.codebase = codebase
        self.intent = split_intent(intent)
        self.tokenizer = Tokenizer()
        places = [written for written in self.intent.paths if not is_input(self.intent.title, written)]
        self.named_files = {written: files_at(whole_index, written) for written in places}
        in_title = [paths for written, paths in self.named_files.items() if written in self.intent.title]
        self.wanted = wanted_files(codebase.files, self.intent.title).union(*in_title)
        """The kind of file that the intent would change, and any that its title names."""
        self.spelling = {term: word for word in reversed(words(self.intent.text)) for term in self.tokenizer[word]}
        """Each term of the intent, as it is first written."""
        self._filler_weight = _FILLER_WEIGHT if self._has_subject(whole_index) else 0
        rough = self._rough_scores(whole_index)
        self.wanted.update(self._settings_meant(whole_index))
        self.tests = top_keys({path: score for path, score in rough.items() if codebase.files[path].is_test}, _TESTS)
        """The test files that match best, best first."""
        outsiders = top_keys({path: score for path, score in rough.items() if path not in self.wanted}, _OUTSIDERS)
        self.index = whole_index.within(self.wanted.union(outsiders, self.tests, *self.named_files.values()))
        """The wanted files, and the few others ("outsiders") that match best or are named."""
        self.title = self._discounted(dict.fromkeys(self.terms(self.intent.title) + self._compounds(), 1.0))
        self.text = self._distinctive_terms()

    def terms(self, text: str) -> list[str]:
        return [term for word in words(text) for term in self.tokenizer[word]]

    def relative_rarity(self, term: str, field: Field = Field.TEXT) -> float:
        """Near 0 for a term that every file holds, and 1 for one that none does."""
        return self.index.rarity(term, field) / self.index.rarity("")

    def _has_subject(self, whole_index: KeywordIndex) -> bool:
        """False if the repository knows nothing of the intent but its filler, which alone must not find files."""
        subject = [term for term in reversed(self.spelling) if term not in FILLER][:_MAX_TERMS_READ]
        return not subject or any(_is_known(whole_index, term) for term in subject)

    def _rough_scores(self, whole_index: KeywordIndex) -> Counter[str]:
        """Tests and documents are many, so only the title and the opening words are searched for in them."""
        title = self.terms(self.intent.title)
        opening = list(dict.fromkeys(self.terms(self.intent.text)))[:_OPENING_TERMS]
        query = self._discounted({term: 2 if term in title else 1 for term in opening})
        scores = Counter(whole_index.score_files(query))
        scores.update(whole_index.score_files({term: weight / 2 for term, weight in query.items()}, Field.PATH))
        return scores

    def _settings_meant(self, whole_index: KeywordIndex) -> list[str]:
        """A configuration file that fits a one-line intent better than any code. A report may just be quoting one."""
        if self.intent.text.strip() != self.intent.title.strip():
            return []
        if any(is_input(self.intent.title, written) for written in self.intent.paths):
            return []
        scores = whole_index.score_files(self._discounted(dict.fromkeys(self.spelling, 1.0)))
        first = top_keys({path: scores[path] for path in scores if path in self.wanted or is_configuration(path)}, 1)
        return list(filter(is_configuration, first))

    def _compounds(self) -> list[str]:
        """The title's neighbouring words as one, since code writes "auto reload" as `autoreload` or `auto_reload`."""
        joined = [self.tokenizer[f"{first}_{second}"] for first, second in pairwise(words(self.intent.title))]
        return [terms[-1] for terms in joined if terms and _is_known(self.index, terms[-1])]

    def _distinctive_terms(self) -> Query:
        """The whole text, cut down to the terms that are frequent in it and rare in the repository."""
        in_prose, in_code = Counter(self.terms(self.intent.prose)), Counter(self.terms(self.intent.code))
        terms = [term for term in {**self.title, **in_prose, **in_code} if not term.isdigit()][:_MAX_TERMS_READ]
        self.index.load(terms)
        found = [term for term in terms if term in self.title or self.index.rarity(term) < self.index.rarity("")]
        weights = self._discounted({t: math.log2(1 + in_prose[t] + _CODE_WEIGHT * in_code[t]) or 1.0 for t in found})
        distinctive = top_keys({term: weight * self.index.rarity(term) for term, weight in weights.items()}, _MAX_TERMS)
        return {term: weights[term] for term in distinctive}

    def _discounted(self, query: Query) -> Query:
        weights = {term: weight * self._filler_weight if term in FILLER else weight for term, weight in query.items()}
        return {term: weight for term, weight in weights.items() if weight}


def _is_known(index: KeywordIndex, term: str) -> bool:
    return bool(index.counts(term, Field.PATH) or index.counts(term))


def files_at(index: KeywordIndex, written: str) -> list[str]:
    """The files whose paths share the longest ending with `written`, which may be absolute, partial or a link."""
    parts = written.lower().lstrip("./").split("/")
    terms = tokenize(PurePosixPath(written).stem)
    by_overlap = defaultdict(list)
    for path in index.counts(terms[-1], Field.PATH) if terms else index.lengths:
        if parts[-1] not in path.lower():
            continue
        own = path.lower().lstrip(".").split("/")
        if "." not in parts[-1]:
            own[-1] = own[-1].partition(".")[0]
        overlap = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(parts[::-1], own[::-1], strict=False))))
        # If the folders differ, an equal file name is chance: another project has its `utils.py` too.
        if overlap >= min(2, len(parts), len(own)):
            by_overlap[overlap].append(path)
    paths = sorted(by_overlap[max(by_overlap, default=0)])
    return paths if len(paths) <= _MAX_SAME_NAME else []
