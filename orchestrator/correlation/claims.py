"""The rules of one claim: it may say no more than its evidence shows."""

from orchestrator.correlation.faults import Document, quoted
from orchestrator.correlation.node import Node
from orchestrator.correlation.packets import Entities

CLAIM_KEYS = (
    "id",
    "subjectRef",
    "predicate",
    "objectRef",
    "evidenceRefs",
    "counterEvidenceRefs",
    "alternatives",
    "evidenceStrength",
    "confidence",
    "reason",
    "limitations",
    "reviewStatus",
)

_OF_AN_INPUT = ("creates", "refines", "constrains", "clarifies", "resumes", "verifies", "meta")
_OF_A_DELTA = ("implements", "tests", "documents", "refactors", "generated")
_OF_ANY_CHANGE = ("incidental", "preexisting")
_OF_AN_OUTCOME = ("satisfies", "partially-satisfies", "conflicts", "unverified")
PREDICATES = (*_OF_AN_INPUT, *_OF_A_DELTA, *_OF_ANY_CHANGE, *_OF_AN_OUTCOME)

_WEAKEST_FIRST = ("inferred", "correlated", "observed", "direct")
_AXES = ("semanticFit", "temporalFit", "changeFit", "acceptanceFit")


def check_claim(claim: Node, known: Entities, intents: set[str]) -> str | None:
    """Returns its subject, if the packet has that."""
    subject, predicate = claim["subjectRef"].ref(known), claim["predicate"].one_of(*PREDICATES)
    if subject and predicate:
        what, possible = _predicates_for(known[subject])
        if predicate not in possible:
            claim["predicate"].fail(
                f"{predicate} cannot be said of {what}, which takes {', '.join(possible) or 'none'}"
            )
    _check_intent(claim["objectRef"], intents)
    cited, strength = claim["evidenceRefs"].refs(known, least=1), claim["evidenceStrength"].one_of(*_WEAKEST_FIRST)
    if subject and cited:
        _check_support(claim, subject, [known[ref] for ref in cited], strength)
    claim["counterEvidenceRefs"].refs(known)
    for alternative in claim["alternatives"].objects(16, only=("objectRef", "reason")):
        _check_intent(alternative["objectRef"], intents)
        alternative["reason"].text(300)
    if claim["confidence"].is_object(only=_AXES):
        for axis in _AXES:
            claim["confidence"][axis].one_of("low", "medium", "high")
    claim["reason"].text(800)
    claim["limitations"].limitations(16, least=1)
    claim["reviewStatus"].one_of("proposed")
    return subject


def _predicates_for(subject: Document) -> tuple[str, tuple[str, ...]]:
    match subject["ref"].partition(":")[0]:
        case "input":
            return "an input", _OF_AN_INPUT
        case "change" if subject["changeState"] == "content-changed":
            return "a change", _OF_A_DELTA + _OF_ANY_CHANGE
        case "change":
            return "an edit-targeted change", _OF_ANY_CHANGE
        case "validation" if subject["outcome"] == "failed":
            return "a failed validation", _OF_AN_OUTCOME[1:]
        case "validation" | "artifact" | "commit":
            return "an outcome", _OF_AN_OUTCOME
    return "a file, slice or edge", ()


def _check_intent(node: Node, intents: set[str]) -> None:
    if (name := node.text()) and name not in intents:
        node.fail(f"{quoted(name)} is not the id of a proposal in this analysis")


def _check_support(claim: Node, subject: str, cited: list[Document], strength: str | None) -> None:
    edges = [each for each in cited if each["ref"].startswith("edge:")]
    related = [edge for edge in edges if subject in (edge["subjectRef"], edge["objectRef"], *edge["evidenceRefs"])]
    if not related and subject not in (each["ref"] for each in cited):
        claim["evidenceRefs"].fail("must cite the subject, or an edge that names it")
        return
    strengths = [edge["strength"] for edge in related] + ["observed"] * (len(cited) > len(edges))
    ceiling = max(strengths, key=_WEAKEST_FIRST.index)
    if strength and _WEAKEST_FIRST.index(strength) > _WEAKEST_FIRST.index(ceiling):
        claim["evidenceStrength"].fail(f"may be at most {ceiling}: nothing stronger that names the subject is cited")
