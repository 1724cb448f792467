"""Runs the steps of targeting in order. Each runs only if those before it left something open."""

import builtins
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from orchestrator.errors import Notice
from orchestrator.impact.context import Context
from orchestrator.impact.file_kinds import belongs_to_tests, is_program
from orchestrator.impact.models import Candidate, Target
from orchestrator.impact.requests import Reference, Request, extract_entities, parse_requests
from orchestrator.impact.targeting import lookup
from orchestrator.impact.targeting.matching import MatchedRequests, RequestMatcher
from orchestrator.impact.targeting.named import NamedPlaces, find_named_places, narrow_to_definitions
from orchestrator.impact.targeting.ranking import locate
from orchestrator.impact.targeting.ranking.scoring import MAX_CANDIDATES
from orchestrator.impact.targeting.titles import is_input, needs_code
from orchestrator.impact.wording import headline
from orchestrator.index import Codebase
from orchestrator.ports import Reranker

# A runner-up becomes a target too when the ranker gives it this probability.
_LIKELY_ENOUGH = 0.3


@dataclass(frozen=True)
class Resolution:
    requests: MatchedRequests
    candidates: list[Candidate]
    warnings: list[Notice]
    targets: list[Target] = field(default_factory=list)
    """Empty when a request has no single meaning."""
    named: list[Target] = field(default_factory=list)
    """The targets that the user named, as opposed to those that the ranker chose."""
    new_files: list[str] = field(default_factory=list)
    name_warnings: list[Notice] = field(default_factory=list)
    """About names that the ranker had to guess at. Unlike `warnings`, these never stop a plan."""


def resolve_targets(codebase: Codebase, intent: str, context: Context, reranker: Reranker | None = None) -> Resolution:
    # Ranking is slow, so it runs on first use: a plain rename never needs it.
    ranking = cache(lambda: locate(codebase, intent, reranker))

    # 1. Explicit requests, and the `--target` that settles what they mean.
    parsed = parse_requests(intent)
    if context.deprecate:
        parsed.requests = [replace(request, deprecate=True) for request in parsed.requests]
    chosen, warnings = _given_target(codebase, context.target)
    matcher = RequestMatcher(codebase, chosen, lambda: [each.path for each in ranking().candidates])
    requests = matcher.match(parsed, has_agent=context.has_agent)
    requests.unsure[:0] = [warning.message for warning in warnings]
    warnings += requests.warnings
    named = requests.targets
    if requests.unsure:
        candidates = _candidates(named, requests.choices, ranking().candidates)
        return Resolution(requests, candidates, warnings + ranking().warnings)
    if not requests.needs_model:
        return Resolution(requests, _candidates(named, [], []), warnings, targets=named, named=named)

    # 2. Places that the rest of the intent names.
    places = NamedPlaces()
    if not chosen and (parsed.asks_more or len(named) < len(parsed.requests) or not named):
        places = find_named_places(codebase, intent)
    requested_paths = {target.path for target in named}
    named += [target for target in chosen + places.targets if target.path not in requested_paths]

    # 3. The ranker's files. They become targets only if nothing is named.
    candidates = _candidates(named, places.choices, ranking().candidates)
    warnings += ranking().warnings + places.warnings
    targets = named
    if not (named or places.new_files or places.names_missing_file):
        targets = _likeliest(codebase, intent, candidates, only_one=bool(places.choices))
    if not (chosen or places.new_files) and _is_feature_without_code(intent, targets):
        targets = _with_code(codebase, intent, targets, candidates) or named
    if _is_about_a_failing_test(codebase, intent, targets):
        code = [candidate for candidate in candidates if not codebase.files[candidate.path].is_test]
        targets = targets + _likeliest(codebase, intent, code, only_one=True)
    resolution = Resolution(requests, candidates, warnings, targets, named, places.new_files)
    if places.is_report or warnings or requests.targets:
        return resolution
    guessed = _guessed_names(codebase, intent, parsed.requests, resolution, may_be_new=places.creates)
    return replace(resolution, name_warnings=guessed)


def _given_target(codebase: Codebase, target: str | None) -> tuple[list[Target], list[Notice]]:
    if not target:
        return [], []
    reference = Reference(target.strip().replace("\\", "/").removeprefix("./").removesuffix("()"))
    found = lookup.find(codebase, reference)
    if len(found) == 1:
        return found, []
    return [], [lookup.ambiguous(reference, found) if found else lookup.not_indexed(codebase, reference)]


def _candidates(named: Sequence[Target], choices: Sequence[Target], ranked: Sequence[Candidate]) -> list[Candidate]:
    """What is named, then the meanings of an ambiguous name, then the ranked files. Scores never rise."""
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


def _likeliest(codebase: Codebase, intent: str, candidates: Sequence[Candidate], only_one: bool) -> list[Target]:
    candidates = [each for each in candidates if not is_input(headline(intent), each.path.rpartition("/")[2])]
    if "test" not in headline(intent).lower():
        candidates = [each for each in candidates if not belongs_to_tests(codebase, each.path)] or candidates
    runners_up = [] if only_one else [candidate for candidate in candidates[1:3] if candidate.score >= _LIKELY_ENOUGH]
    targets = []
    for candidate in [*candidates[:1], *runners_up]:
        named = narrow_to_definitions(codebase, [Target(path=candidate.path)], headline(intent))
        targets += named if named[0].symbol else [Target(path=candidate.path, symbol=candidate.symbol)]
    return targets


def _is_feature_without_code(intent: str, targets: Sequence[Target]) -> bool:
    return bool(targets) and all(needs_code(headline(intent), target.path) for target in targets)


def _with_code(
    codebase: Codebase, intent: str, targets: Sequence[Target], candidates: Sequence[Candidate]
) -> list[Target]:
    """The likeliest code comes first, and the settings stay beside it. Nothing, if no code fits: it must be new."""
    code = [each for each in candidates if is_program(each.path) and not belongs_to_tests(codebase, each.path)]
    return [*_likeliest(codebase, intent, code, only_one=True), *targets] if code else []


def _is_about_a_failing_test(codebase: Codebase, intent: str, targets: Sequence[Target]) -> bool:
    """Then the fault is likelier in the code than in the test that is named."""
    only_tests = bool(targets) and all(codebase.files[target.path].is_test for target in targets)
    return only_tests and re.search(r"(?i)\b(?:fail|pass\b|broke)", headline(intent)) is not None


def _guessed_names(
    codebase: Codebase, intent: str, requests: Sequence[Request], resolution: Resolution, *, may_be_new: bool
) -> list[Notice]:
    """Warns of names in the first line that have several definitions, or none."""
    notices = []
    paths = [candidate.path for candidate in resolution.candidates]
    new_names = {request.to for request in requests}
    for name in extract_entities(headline(intent))[:5]:
        if lookup.is_path(name) or hasattr(builtins, name) or name in new_names:
            continue
        found = lookup.find(codebase, Reference(name))
        if len(found) > 1 and not resolution.named:
            notices.append(lookup.ambiguous(Reference(name), found))
        elif not (found or may_be_new or lookup.is_written_in(codebase, lookup.last_part(name), paths)):
            notices.append(lookup.not_indexed(codebase, Reference(name)))
    return notices
