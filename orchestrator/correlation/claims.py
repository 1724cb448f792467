"""The rules of one claim: it may say no more than its evidence shows."""

import re
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field, field_validator

from orchestrator.correlation.faults import Document, quoted
from orchestrator.correlation.schema import ClosedObject, Info, Ref, Refs, Sentence, Text, once, text

InputPredicate = Literal["creates", "refines", "constrains", "clarifies", "resumes", "verifies", "meta"]
DeltaPredicate = Literal["implements", "tests", "documents", "refactors", "generated"]
ChangePredicate = Literal["incidental", "preexisting"]
OutcomePredicate = Literal["satisfies", "partially-satisfies", "conflicts", "unverified"]
Strength = Literal["inferred", "correlated", "observed", "direct"]
"""Weakest first."""
Fit = Literal["low", "medium", "high"]


def slug_after(prefix: str) -> AfterValidator:
    def check(name: str) -> str:
        if not re.fullmatch(rf"{prefix}[a-z0-9][a-z0-9._-]*", name):
            raise ValueError(f"must be {prefix} and then a slug of a-z, 0-9, '.', '_' and '-'")
        return name

    return AfterValidator(check)


def _proposed(name: str, info: Info) -> str:
    if name not in info.context.intents:
        raise ValueError(f"{quoted(name)} is not the id of a proposal in this analysis")
    return name


ClaimId = Annotated[Text, AfterValidator(lambda name, info: once(name, info.context.declared, "used"))]
IntentRef = Annotated[Text, AfterValidator(_proposed)]


class Alternative(ClosedObject):
    object_ref: IntentRef
    reason: Annotated[str, text(300)]


class Confidence(ClosedObject):
    semantic_fit: Fit
    temporal_fit: Fit
    change_fit: Fit
    acceptance_fit: Fit


class Claim(ClosedObject):
    id: Annotated[ClaimId, slug_after("claim:")]
    subject_ref: Ref
    predicate: Literal[InputPredicate, DeltaPredicate, ChangePredicate, OutcomePredicate]
    object_ref: IntentRef
    evidence_refs: Refs = Field(min_length=1)
    evidence_strength: Strength
    counter_evidence_refs: Refs
    alternatives: list[Alternative] = Field(max_length=16)
    confidence: Confidence
    reason: Annotated[str, text(800)]
    limitations: list[Sentence] = Field(min_length=1, max_length=16)
    review_status: Literal["proposed"]

    @field_validator("subject_ref")
    @classmethod
    def _note_subject(cls, subject: str, info: Info) -> str:
        info.context.subjects.add(subject)
        return subject

    @field_validator("predicate")
    @classmethod
    def _fits_the_subject(cls, predicate: str, info: Info) -> str:
        if subject := info.data.get("subject_ref"):
            what, possible = _predicates_for(info.context.entities[subject])
            if predicate not in possible:
                raise ValueError(f"{predicate} cannot be said of {what}, which takes {', '.join(possible) or 'none'}")
        return predicate

    @field_validator("evidence_refs")
    @classmethod
    def _reaches_the_subject(cls, cited: list[str], info: Info) -> list[str]:
        subject = info.data.get("subject_ref")
        if subject and subject not in cited and not _edges_naming(subject, cited, info):
            raise ValueError("must cite the subject, or an edge that names it")
        return cited

    @field_validator("evidence_strength")
    @classmethod
    def _is_no_stronger_than_its_evidence(cls, strength: str, info: Info) -> str:
        subject, cited = info.data.get("subject_ref"), info.data.get("evidence_refs")
        if not subject or not cited:
            return strength
        strengths = [edge["strength"] for edge in _edges_naming(subject, cited, info)]
        if not all(ref.startswith("edge:") for ref in cited):
            strengths.append("observed")
        rank = get_args(Strength).index
        ceiling = max(strengths, key=rank, default="inferred")
        if rank(strength) > rank(ceiling):
            raise ValueError(f"may be at most {ceiling}: nothing stronger that names the subject is cited")
        return strength


def _predicates_for(subject: Document) -> tuple[str, tuple[str, ...]]:
    match subject["ref"].partition(":")[0]:
        case "input":
            return "an input", get_args(InputPredicate)
        case "change" if subject["changeState"] == "content-changed":
            return "a change", get_args(DeltaPredicate) + get_args(ChangePredicate)
        case "change":
            return "an edit-targeted change", get_args(ChangePredicate)
        case "validation" if subject["outcome"] == "failed":
            return "a failed validation", tuple(each for each in get_args(OutcomePredicate) if each != "satisfies")
        case "validation" | "artifact" | "commit":
            return "an outcome", get_args(OutcomePredicate)
    return "a file, slice or edge", ()


def _edges_naming(subject: str, cited: list[str], info: Info) -> list[Document]:
    edges = [info.context.entities[ref] for ref in cited if ref.startswith("edge:")]
    return [edge for edge in edges if subject in (edge["subjectRef"], edge["objectRef"], *edge["evidenceRefs"])]
