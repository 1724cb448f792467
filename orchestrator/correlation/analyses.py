"""The rules of `IntentCorrelationAnalysisV1`. Every object has exactly the keys that are named here."""

import re

from orchestrator.correlation.claims import CLAIM_KEYS, check_claim
from orchestrator.correlation.faults import Document, Fault, quoted
from orchestrator.correlation.node import Node
from orchestrator.correlation.packets import Entities, check_packet, entities

ANALYSIS_KIND = "IntentCorrelationAnalysisV1"
MAX_ANALYSIS_BYTES = 4_000_000

_KEYS = ("kind", "schemaVersion", "packetDigest", "intentProposals", "claims", "unassignedRefs", "unresolved")
_PROPOSAL_KEYS = ("id", "title", "summary", "sourceRefs", "reviewStatus")
_QUESTION_KEYS = ("id", "question", "evidenceRefs")
_MAX_UNASSIGNED = 256


def check_analysis(packet: Document, analysis: object) -> list[Fault]:
    """Every fault; none if both are valid. Nothing can rest on an invalid packet, so then only its faults are given."""
    if faults := check_packet(packet):
        return faults
    root, known = Node(analysis, "analysis", []), entities(packet)
    if not root.is_document(MAX_ANALYSIS_BYTES):
        return root.faults
    root.is_object(only=_KEYS)
    root.check_kind(ANALYSIS_KIND)
    root["packetDigest"].one_of(packet["packetDigest"])

    proposals = root["intentProposals"].objects(200, only=_PROPOSAL_KEYS)
    intents = _ids(proposals, "intent:proposed:")
    for proposal in proposals:
        _check_proposal(proposal, known)
    if packet["inputs"] and root["intentProposals"].value == []:
        root["intentProposals"].fail("must not be empty, because the packet has inputs")

    claims = root["claims"].objects(max(32, 4 * len(known)), only=CLAIM_KEYS)
    _ids(claims, "claim:")
    subjects = {check_claim(claim, known, intents) for claim in claims}
    if proposals and root["claims"].value == []:
        root["claims"].fail("must not be empty, because an intent is proposed")

    for item in root["unassignedRefs"].items(min(len(known), _MAX_UNASSIGNED)):
        if (ref := item.ref(known)) and ref in subjects:
            item.fail(f"{quoted(ref)} is the subject of a claim, so it is not unassigned")
    for question in root["unresolved"].objects(200, only=_QUESTION_KEYS):
        _ids([question], "question:")
        question["question"].text(500)
        question["evidenceRefs"].refs(known, least=1)
    root.check_for_absolute_paths()
    return root.faults


def _check_proposal(proposal: Node, known: Entities) -> None:
    proposal["title"].text(120)
    proposal["summary"].text(600)
    proposal["reviewStatus"].one_of("proposed")
    sources = proposal["sourceRefs"].refs(known, least=1)
    if sources and not any(ref.startswith("input:") for ref in sources):
        proposal["sourceRefs"].fail("must cite an input")


def _ids(nodes: list[Node], prefix: str) -> set[str]:
    ids = set()
    for node in nodes:
        if name := node["id"].text():
            if not re.fullmatch(rf"{prefix}[a-z0-9][a-z0-9._-]*", name):
                node["id"].fail(f"must be {prefix} and then a slug of a-z, 0-9, '.', '_' and '-'")
            if name in ids:
                node["id"].fail(f"{quoted(name)} is used twice")
            ids.add(name)
    return ids
