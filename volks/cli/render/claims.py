"""A stored analysis and its reviews, for a terminal."""

from orchestrator.correlation import labels
from orchestrator.correlation.faults import Document
from orchestrator.text import printable
from volks.cli.common import console
from volks.evidence import Review, StoredAnalysis

_STYLES = {"proposed": "yellow", "confirmed": "green", "rejected": "red", "superseded": "dim"}
_LABEL_WIDTH = 100


def print_claims(stored: StoredAnalysis, reviews: list[Review]) -> None:
    analysis = stored.analysis
    names = labels(stored.packet) | {intent["id"]: intent["title"] for intent in analysis["intentProposals"]}
    names = {ref: f"{name[:_LABEL_WIDTH]}…" if len(name) > _LABEL_WIDTH else name for ref, name in names.items()}
    latest = {review.claim_id: review for review in reviews}
    _line(f"Proposed by {stored.analyzer}. These are claims, not observations.", style="dim")
    for intent in analysis["intentProposals"]:
        _heading(intent["title"])
        _line(intent["summary"])
        for claim in analysis["claims"]:
            if claim["objectRef"] == intent["id"]:
                _claim(claim, latest.get(claim["id"]), names)
    for title, lines in (
        ("Unassigned", [names[ref] for ref in analysis["unassignedRefs"]]),
        ("Open questions", [question["question"] for question in analysis["unresolved"]]),
    ):
        if lines:
            _heading(title)
        for line in lines:
            _line(line, 2)


def _claim(claim: Document, review: Review | None, names: dict[str, str]) -> None:
    status = review.status if review else "proposed"
    print()
    _line(f"{claim['id']}: {status}" + (f" by {review.reviewer}" if review else ""), 2, _STYLES[status])
    _line(f"{names[claim['subjectRef']]} → {claim['predicate']} ({claim['evidenceStrength']})", 4)
    _line(claim["reason"], 4)
    remarks = [
        "Fit: " + ", ".join(f"{axis.removesuffix('Fit')} {level}" for axis, level in claim["confidence"].items()),
        *(f"Against: {names[ref]}" for ref in claim["counterEvidenceRefs"]),
        *(f"Or {names[other['objectRef']]}: {other['reason']}" for other in claim["alternatives"]),
        *(f"Limit: {limitation}" for limitation in claim["limitations"]),
        *([f"Successor: {review.superseded_by}"] if review and review.superseded_by else []),
        *([f"Note: {review.note}"] if review and review.note else []),
    ]
    for remark in remarks:
        _line(remark, 4, "dim")


def _heading(text: str) -> None:
    print()
    _line(text, style="bold")


def _line(text: str, indent: int = 0, style: str = "") -> None:
    """On one line, so that an analyzer's text cannot pass for a line of ours."""
    console().print(" " * indent + printable(" ".join(text.split())), style=style, soft_wrap=True)
