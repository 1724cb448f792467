"""From findings to candidates, by a weighted sum. The weights are fitted by benchmarks/locator/fit.py."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from orchestrator.impact.locator.evidence import signal_values
from orchestrator.impact.locator.findings import Finding, best
from orchestrator.impact.models import Candidate

MAX_CANDIDATES = 10
WEIGHTS_FILE = Path(__file__).with_name("weights.json")

_REASONS_SHOWN = 3
_WORDING = frozenset({"title_in_file", "text_in_file", "title_in_names", "text_in_path", "text_in_passages"})
# Every candidate shares some words. What points at this file in particular makes the better reason and symbol.
_WORDING_DISCOUNT = 0.3


def rank(shortlist: Mapping[str, list[Finding]]) -> list[Candidate]:
    """A candidate's score is its estimated chance of being the place, if the place is on the shortlist."""
    weights: dict[str, float] = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    sums = {
        path: sum(weights[signal] * value for signal, value in signal_values(findings).items())
        for path, findings in shortlist.items()
    }
    total = sum(map(math.exp, sums.values()))
    return [
        Candidate(
            path=path,
            symbol=_symbol(shortlist[path]),
            score=round(math.exp(sums[path]) / total, 4),
            reason=_reason(shortlist[path], weights),
        )
        for path in best(sums, MAX_CANDIDATES)
    ]


def _symbol(findings: list[Finding]) -> str | None:
    votes = defaultdict[str, float](float)
    for finding in findings:
        if finding.symbol and finding.symbol != "__all__":
            votes[finding.symbol] += _strength(finding)
    return next(iter(best(votes, 1)), None)


def _reason(findings: list[Finding], weights: Mapping[str, float]) -> str:
    """The strongest reasons, one of each kind."""
    reasons: dict[str, str] = {}
    for finding in sorted(findings, key=lambda finding: -weights[finding.signal] * _strength(finding)):
        if finding.reason and finding.reason not in reasons.values():
            reasons.setdefault("in_file" if finding.signal.endswith("in_file") else finding.signal, finding.reason)
    return "; ".join(list(reasons.values())[:_REASONS_SHOWN]) or "shares words with the intent"


def _strength(finding: Finding) -> float:
    return finding.value * _WORDING_DISCOUNT if finding.signal in _WORDING else finding.value
