"""The rules of `IntentCorrelationPacketV1`. Keys that they do not name are tolerated, and hashed."""

from collections.abc import Callable

from orchestrator.correlation.digest import packet_digest
from orchestrator.correlation.faults import Document, Fault, quoted
from orchestrator.correlation.node import Node
from orchestrator.correlation.paths import MAX_PATH_LENGTH, is_portable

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
_EDGE_PREDICATES = (
    "contains",
    "read",
    "edit-targeted",
    "content-changed",
    "included-in",
    "produced",
    "validated-by",
    "correlated-with",
)

Entities = dict[str, Document]
"""Entities and edges, by ref."""


def check_packet(packet: object) -> list[Fault]:
    """Every fault; none if it is valid."""
    root = Node(packet, "packet", [])
    if not root.is_document(MAX_PACKET_BYTES):
        return root.faults
    root.check_kind(PACKET_KIND)
    if root["packetDigest"].value != (digest := packet_digest(root.value)):
        root["packetDigest"].fail(f"does not match the packet, whose digest is {digest}")
    if root["workspace"].is_object():
        root["workspace"]["label"].text()
    members = {name: root[name].objects(50_000 if name == "observedEdges" else 10_000) for name in PREFIXES}
    known = _declared(members)
    _check_allowed_refs(root["allowedRefs"], known)
    for name, nodes in members.items():
        for node in nodes:
            _CHECKS[name](node, known)
    root["limitations"].limitations(MAX_LIMITATIONS)
    # In a sentence, 文档/home/a.md may hold an absolute path. As a file's path it is plainly relative.
    root.check_for_absolute_paths(besides={node["path"].path for name in _WITH_PATHS for node in members[name]})
    return root.faults


def entities(packet: Document) -> Entities:
    """`packet` must be valid."""
    return {entity["ref"]: entity for name in PREFIXES for entity in packet[name]}


def labels(packet: Document) -> dict[str, str]:
    """A few words for each ref of a valid packet."""
    words = {}
    for ref, entity in entities(packet).items():
        fields = ("text", "subject", "label", "path", "predicate", "sessionId")
        words[ref] = str(next(entity[field] for field in fields if field in entity))
        if ref.startswith("change:") and entity.get("summary"):
            words[ref] += f" ({entity['summary']})"
    return words


def _declared(members: dict[str, list[Node]]) -> Entities:
    known: Entities = {}
    for name, nodes in members.items():
        for node in nodes:
            if ref := node["ref"].text():
                if ref in known:
                    node["ref"].fail(f"{quoted(ref)} is declared twice")
                if not ref.startswith(PREFIXES[name]):
                    node["ref"].fail(f"must begin with {PREFIXES[name]}")
                known.setdefault(ref, node.value)
    return known


def _check_allowed_refs(allowed: Node, known: Entities) -> None:
    listed = set()
    for item in allowed.items(20_000):
        if ref := item.ref(known):
            if ref in listed:
                item.fail(f"{quoted(ref)} is listed twice")
            listed.add(ref)
    for ref in known if isinstance(allowed.value, list) else ():
        if ref not in listed:
            allowed.fail(f"lacks {quoted(ref)}")


def _input(node: Node, known: Entities) -> None:
    node["sessionId"].text()
    node["sliceRef"].ref(known, "slice:")
    node["text"].text(1_500)


def _slice(node: Node, known: Entities) -> None:
    node["sessionId"].text()
    node["inputRef"].ref(known, "input:")


def _file(node: Node, _: Entities) -> None:
    _path(node["path"])


def _change(node: Node, known: Entities) -> None:
    path, file = _path(node["path"]), node["fileRef"].ref(known, "file:")
    if path and file and known[file].get("path") != path:
        node["path"].fail(f"differs from the path of {quoted(file)}")
    kind = node["kind"].one_of("hunk", "blob-delta", "edit-target")
    if node["changeState"].one_of("content-changed", "edit-targeted") == "content-changed" and kind == "edit-target":
        node["changeState"].fail("must be edit-targeted, because an edit-target has no delta")


def _commit(node: Node, _: Entities) -> None:
    node["sha"].text(64)
    node["subject"].text()


def _artifact(node: Node, _: Entities) -> None:
    node["label"].text()
    if "path" in node.value:
        _path(node["path"])


def _validation(node: Node, _: Entities) -> None:
    node["label"].text()
    node["outcome"].one_of("passed", "failed", "unknown")


def _edge(node: Node, known: Entities) -> None:
    node["subjectRef"].ref(known)
    node["objectRef"].ref(known)
    node["predicate"].one_of(*_EDGE_PREDICATES)
    node["strength"].one_of("direct", "observed", "correlated")
    node["evidenceRefs"].refs(known)
    if node.value.get("limitations") is not None:
        node["limitations"].limitations(16)


def _path(node: Node) -> str | None:
    if (path := node.text(MAX_PATH_LENGTH)) and not is_portable(path):
        node.fail("must be relative to the repository, with forward slashes and no empty, . or .. part")
        return None
    return path


_CHECKS: dict[str, Callable[[Node, Entities], None]] = {
    "inputs": _input,
    "executionSlices": _slice,
    "files": _file,
    "changeUnits": _change,
    "commits": _commit,
    "artifacts": _artifact,
    "validations": _validation,
    "observedEdges": _edge,
}
