"""The rules of `IntentCorrelationPacketV1`. Keys that they do not name are tolerated, and hashed."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, cast

from pydantic import AfterValidator, Field, PlainValidator, field_validator

from orchestrator.correlation import schema
from orchestrator.correlation.digest import packet_digest
from orchestrator.correlation.faults import Document, Fault, as_faults, quoted
from orchestrator.correlation.paths import MAX_PATH_LENGTH, is_portable
from orchestrator.correlation.schema import Entities, Info, OpenObject, Ref, Refs, Sentence, Text, once, text

PACKET_KIND = "IntentCorrelationPacketV1"
MAX_PACKET_BYTES = 1_000_000
MAX_LIMITATIONS = 64
PREFIXES = {
    "inputs": "input:",
    "executionSlices": "slice:",
    "files": "file:",
    "changeUnits": "change:",
    "commits": "commit:",
    "artifacts": "artifact:",
    "validations": "validation:",
    "observedEdges": "edge:",
}
_WITH_PATHS = ("files", "changeUnits", "artifacts")


def check_packet(packet: object) -> list[Fault]:
    """Every fault; none if it is valid."""
    if reason := schema.unreadable(packet, MAX_PACKET_BYTES):
        return as_faults("packet", [((), reason)])
    packet = cast(Document, packet)
    context = schema.RuleState(packet_digest(packet), entities(packet))
    problems = schema.model_problems(Packet, packet, context)
    if isinstance(allowed := packet.get("allowedRefs"), list):
        unlisted = context.declared - {ref for ref in allowed if isinstance(ref, str)}
        problems += [(("allowedRefs",), f"lacks {quoted(ref)}") for ref in sorted(unlisted)]
    # In a sentence, 文档/home/a.md may hold an absolute path. As a file's path it is plainly relative.
    path_fields = {(name, index, "path") for name in _WITH_PATHS for index, _ in _members(packet, name)}
    return as_faults("packet", [*problems, *schema.absolute_paths(packet, exempt=path_fields)])


def entities(packet: Document) -> Entities:
    """Whatever declares a ref, even in a packet that is not valid."""
    found: Entities = {}
    for name in PREFIXES:
        for _, member in _members(packet, name):
            if isinstance(member.get("ref"), str):
                found.setdefault(member["ref"], member)
    return found


def labels(packet: Document) -> dict[str, str]:
    """A few words for each ref of a valid packet."""
    words = {}
    for ref, entity in entities(packet).items():
        fields = ("text", "subject", "label", "path", "predicate", "sessionId")
        words[ref] = str(next(entity[field] for field in fields if field in entity))
        if ref.startswith("change:") and entity.get("summary"):
            words[ref] += f" ({entity['summary']})"
    return words


def _members(packet: Document, name: str) -> Iterator[tuple[int, Document]]:
    if isinstance(packet.get(name), list):
        yield from ((index, member) for index, member in enumerate(packet[name]) if isinstance(member, dict))


def _prefixed(prefix: str) -> AfterValidator:
    def check(ref: str) -> str:
        if not ref.startswith(prefix):
            raise ValueError(f"must begin with {prefix}")
        return ref

    return AfterValidator(check)


def _portable(path: str) -> str:
    if not is_portable(path):
        raise ValueError("must be relative to the repository, with forward slashes and no empty, . or .. part")
    return path


def _own_digest(digest: Any, info: Info) -> Any:
    if digest != info.context.digest:
        raise ValueError(f"does not match the packet, whose digest is {info.context.digest}")
    return digest


NewRef = Annotated[Text, AfterValidator(lambda ref, info: once(ref, info.context.declared, "declared"))]
AllowedRef = Annotated[Ref, AfterValidator(lambda ref, info: once(ref, info.context.listed, "listed"))]
RelativePath = Annotated[str, text(MAX_PATH_LENGTH), AfterValidator(_portable)]


class WorkspaceLabel(OpenObject):
    label: Text


class Input(OpenObject):
    ref: Annotated[NewRef, _prefixed("input:")]
    session_id: Text
    slice_ref: Annotated[Ref, _prefixed("slice:")]
    text: Annotated[str, text(1_500)]


class ExecutionSlice(OpenObject):
    ref: Annotated[NewRef, _prefixed("slice:")]
    session_id: Text
    input_ref: Annotated[Ref, _prefixed("input:")]


class PacketFile(OpenObject):
    ref: Annotated[NewRef, _prefixed("file:")]
    path: RelativePath


class ChangeUnit(OpenObject):
    ref: Annotated[NewRef, _prefixed("change:")]
    file_ref: Annotated[Ref, _prefixed("file:")]
    path: RelativePath
    kind: Literal["hunk", "blob-delta", "edit-target"]
    change_state: Literal["content-changed", "edit-targeted"]

    @field_validator("path")
    @classmethod
    def _is_that_of_its_file(cls, path: str, info: Info) -> str:
        file = info.data.get("file_ref")
        if file and info.context.entities[file].get("path") != path:
            raise ValueError(f"differs from the path of {quoted(file)}")
        return path

    @field_validator("change_state")
    @classmethod
    def _fits_its_kind(cls, state: str, info: Info) -> str:
        if state == "content-changed" and info.data.get("kind") == "edit-target":
            raise ValueError("must be edit-targeted, because an edit-target has no delta")
        return state


class Commit(OpenObject):
    ref: Annotated[NewRef, _prefixed("commit:")]
    sha: Annotated[str, text(64)]
    subject: Text


class Artifact(OpenObject):
    ref: Annotated[NewRef, _prefixed("artifact:")]
    label: Text
    path: RelativePath = ""


class Validation(OpenObject):
    ref: Annotated[NewRef, _prefixed("validation:")]
    label: Text
    outcome: Literal["passed", "failed", "unknown"]


class ObservedEdge(OpenObject):
    ref: Annotated[NewRef, _prefixed("edge:")]
    subject_ref: Ref
    object_ref: Ref
    predicate: Literal[
        "contains",
        "read",
        "edit-targeted",
        "content-changed",
        "included-in",
        "produced",
        "validated-by",
        "correlated-with",
    ]
    strength: Literal["direct", "observed", "correlated"]
    evidence_refs: Refs
    limitations: list[Sentence] | None = Field(None, max_length=16)


class Packet(OpenObject):
    kind: Literal["IntentCorrelationPacketV1"]
    schema_version: schema.SchemaVersion
    packet_digest: Annotated[str, PlainValidator(_own_digest)]
    workspace: WorkspaceLabel
    inputs: list[Input] = Field(max_length=10_000)
    execution_slices: list[ExecutionSlice] = Field(max_length=10_000)
    files: list[PacketFile] = Field(max_length=10_000)
    change_units: list[ChangeUnit] = Field(max_length=10_000)
    commits: list[Commit] = Field(max_length=10_000)
    artifacts: list[Artifact] = Field(max_length=10_000)
    validations: list[Validation] = Field(max_length=10_000)
    observed_edges: list[ObservedEdge] = Field(max_length=50_000)
    allowed_refs: list[AllowedRef] = Field(max_length=20_000)
    limitations: list[Sentence] = Field(max_length=MAX_LIMITATIONS)
