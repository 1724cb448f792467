"""The rules of `IntentCorrelationAnalysisV1`. Every object has exactly the keys that are named here."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, field_validator

from orchestrator.correlation import schema
from orchestrator.correlation.claims import Claim, slug_after
from orchestrator.correlation.faults import Document, Fault, as_faults, quoted
from orchestrator.correlation.packets import check_packet, entities
from orchestrator.correlation.schema import ClosedObject, Info, Ref, Refs, Sentence, Text, once, text

MAX_ANALYSIS_BYTES = 4_000_000


def check_analysis(packet: Document, analysis: object) -> list[Fault]:
    """Every fault; none if both are valid. If the packet is invalid, only its faults are given."""
    if faults := check_packet(packet):
        return faults
    if reason := schema.unreadable(analysis, MAX_ANALYSIS_BYTES):
        return as_faults("analysis", [((), reason)])
    problems = schema.model_problems(Analysis, analysis, schema.RuleState(packet["packetDigest"], entities(packet)))
    return as_faults("analysis", [*problems, *schema.absolute_paths(analysis)])


def _unclaimed(ref: str, info: Info) -> str:
    if ref in info.context.subjects:
        raise ValueError(f"{quoted(ref)} is the subject of a claim, so it is not unassigned")
    return ref


ProposalId = Annotated[Text, AfterValidator(lambda name, info: once(name, info.context.intents, "used"))]


class IntentProposal(ClosedObject):
    id: Annotated[ProposalId, slug_after("intent:proposed:")]
    title: Annotated[str, text(120)]
    summary: Annotated[str, text(600)]
    review_status: Literal["proposed"]
    source_refs: Refs = Field(min_length=1)

    @field_validator("source_refs")
    @classmethod
    def _cites_an_input(cls, refs: list[str]) -> list[str]:
        if not any(ref.startswith("input:") for ref in refs):
            raise ValueError("must cite an input")
        return refs


class UnresolvedQuestion(ClosedObject):
    id: Annotated[Text, slug_after("question:")]
    question: Sentence
    evidence_refs: Refs = Field(min_length=1)


class Analysis(ClosedObject):
    kind: Literal["IntentCorrelationAnalysisV1"]
    schema_version: schema.SchemaVersion
    packet_digest: str
    intent_proposals: list[IntentProposal] = Field(max_length=200)
    claims: list[Claim]
    unassigned_refs: list[Annotated[Ref, AfterValidator(_unclaimed)]]
    unresolved: list[UnresolvedQuestion] = Field(max_length=200)

    @field_validator("packet_digest", mode="plain")
    @classmethod
    def _is_that_of_the_packet(cls, digest: Any, info: Info) -> Any:
        if digest != info.context.digest:
            raise ValueError(f"must be {info.context.digest}")
        return digest

    @field_validator("intent_proposals")
    @classmethod
    def _inputs_need_a_proposal(cls, proposals: list[IntentProposal], info: Info) -> list[IntentProposal]:
        if not proposals and any(ref.startswith("input:") for ref in info.context.entities):
            raise ValueError("must not be empty, because the packet has inputs")
        return proposals

    @field_validator("claims")
    @classmethod
    def _proposals_need_a_claim(cls, claims: list[Claim], info: Info) -> list[Claim]:
        if not claims and info.context.intents:
            raise ValueError("must not be empty, because an intent is proposed")
        return claims

    @field_validator("claims", "unassigned_refs", mode="before")
    @classmethod
    def _fits_the_size_of_the_packet(cls, items: Any, info: Info) -> Any:
        refs = len(info.context.entities)
        most = max(32, 4 * refs) if info.field_name == "claims" else min(refs, 256)
        if isinstance(items, list) and len(items) > most:
            raise ValueError(f"has {len(items):,} entries, and may have {most:,}")
        return items
