"""Where an intent points: first what it orders or names outright, then what the ranker finds."""

import builtins
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from orchestrator.errors import Notice
from orchestrator.impact.context import Context
from orchestrator.impact.locator import locate
from orchestrator.impact.models import Candidate, Target
from orchestrator.impact.notices import ambiguous, not_indexed
from orchestrator.impact.requests import Reference, extract_entities, parse_requests
from orchestrator.impact.targeting import lookup
from orchestrator.impact.targeting.focus import Focus, find_focus, headline, narrowed
from orchestrator.impact.targeting.reading import Reader, Reading
from orchestrator.index import Codebase
from orchestrator.ports import Reranker

MAX_CANDIDATES = 10
# A runner-up becomes a target too when the ranker gives it this probability.
_LIKELY_ENOUGH = 0.3


@dataclass(frozen=True)
class Aim:
    reading: Reading
    targets: list[Target]
    """Empty when the reading is unsure."""
    named: list[Target]
    """The targets that are no guess of the ranker's."""
    new_files: list[str]
    candidates: list[Candidate]
    warnings: list[Notice]
    focus: Focus | None = None


def take_aim(codebase: Codebase, intent: str, context: Context, reranker: Reranker | None = None) -> Aim:
    @cache
    def ranking() -> tuple[list[Candidate], list[Notice]]:
        return locate(codebase, intent, reranker)

    parsed = parse_requests(intent)
    if context.deprecate:
        parsed.requests = [replace(request, deprecate=True) for request in parsed.requests]
    chosen, doubts = _chosen(codebase, context.target)
    reading = Reader(codebase, chosen, lambda: [candidate.path for candidate in ranking()[0]]).read(parsed)
    reading.unsure[:0] = [doubt.message for doubt in doubts]
    warnings = doubts + reading.warnings
    named = reading.targets
    if not reading.needs_model and not reading.unsure:
        return Aim(reading, named, named, [], _candidates(named, [], []), warnings)

    ranked, ranker_warnings = ranking()
    warnings += ranker_warnings
    if reading.unsure:
        return Aim(reading, [], [], [], _candidates(named, reading.choices, ranked), warnings)
    focus = Focus()
    if not chosen and (parsed.asks_more or len(named) < len(parsed.requests) or not named):
        focus = find_focus(codebase, intent)
    own_paths = {target.path for target in named}
    named += [target for target in chosen + focus.targets if target.path not in own_paths]
    candidates = _candidates(named, focus.choices, ranked)
    targets = named or (
        [] if focus.new_files or focus.is_lost else _best(codebase, intent, candidates, bool(focus.choices))
    )
    if _is_about_a_failing_test(codebase, intent, targets):
        code = [candidate for candidate in candidates if not codebase.files[candidate.path].is_test]
        targets = targets + _best(codebase, intent, code, only_one=True)
    return Aim(reading, targets, named, focus.new_files, candidates, warnings + focus.warnings, focus)


def _chosen(codebase: Codebase, target: str | None) -> tuple[list[Target], list[Notice]]:
    if not target:
        return [], []
    reference = Reference(target.strip().replace("\\", "/").removeprefix("./").removesuffix("()"))
    found = lookup.find(codebase, reference)
    if len(found) == 1:
        return found, []
    return [], [ambiguous(reference, found) if found else not_indexed(codebase, reference)]


def _candidates(named: Sequence[Target], choices: Sequence[Target], ranked: Sequence[Candidate]) -> list[Candidate]:
    rank = {candidate.path: at for at, candidate in enumerate(ranked)}
    symbols = {candidate.path: candidate.symbol for candidate in ranked}
    found = [Candidate(path=t.path, symbol=t.symbol or symbols.get(t.path), score=1, reason="named") for t in named]
    found.sort(key=lambda candidate: rank.get(candidate.path, len(rank)))
    reason = f"one of {len(choices)} with that name" if len(choices) > 1 else "named"
    for choice in sorted(choices, key=lambda choice: rank.get(choice.path, len(rank))):
        found.append(Candidate(path=choice.path, symbol=choice.symbol, score=round(1 / len(choices), 3), reason=reason))
    distinct: dict[str, Candidate] = {}
    ceiling = 1.0
    for candidate in [*found, *ranked]:
        if candidate.path not in distinct:
            ceiling = min(ceiling, candidate.score)
            distinct[candidate.path] = candidate.model_copy(update={"score": ceiling})
    return list(distinct.values())[:MAX_CANDIDATES]


def _best(codebase: Codebase, intent: str, candidates: Sequence[Candidate], only_one: bool) -> list[Target]:
    if "test" not in headline(intent).lower():
        candidates = [each for each in candidates if not lookup.belongs_to_tests(codebase, each.path)] or candidates
    runners_up = [] if only_one else [candidate for candidate in candidates[1:3] if candidate.score >= _LIKELY_ENOUGH]
    targets = []
    for candidate in [*candidates[:1], *runners_up]:
        named = narrowed(codebase, [Target(path=candidate.path)], headline(intent))
        targets += named if named[0].symbol else [Target(path=candidate.path, symbol=candidate.symbol)]
    return targets


def _is_about_a_failing_test(codebase: Codebase, intent: str, targets: Sequence[Target]) -> bool:
    """Then the fault is likelier in the code than in the test that is named."""
    only_tests = bool(targets) and all(codebase.files[target.path].is_test for target in targets)
    return only_tests and re.search(r"(?i)\b(?:fail|pass\b|broke)", headline(intent)) is not None


def doubtful_names(codebase: Codebase, intent: str, aim: Aim) -> list[Notice]:
    """Says so when the ranker had to choose among namesakes, or to do without a name that is nowhere."""
    focus = aim.focus
    if not focus or focus.is_report or aim.warnings or aim.reading.targets:
        return []
    notices = []
    paths = [candidate.path for candidate in aim.candidates]
    new_names = {request.to for request in parse_requests(intent).requests}
    for name in extract_entities(headline(intent))[:5]:
        if lookup.is_path(name) or hasattr(builtins, name) or name in new_names:
            continue
        found = lookup.find(codebase, Reference(name))
        if len(found) > 1 and not aim.named:
            notices.append(ambiguous(Reference(name), found))
        elif not (found or focus.creates or lookup.is_written_in(codebase, lookup.last_part(name), paths)):
            notices.append(not_indexed(codebase, Reference(name)))
    return notices
