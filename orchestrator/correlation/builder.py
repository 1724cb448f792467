"""From a trace to its packet. The same trace always gives the same bytes."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from orchestrator.correlation.bounds import WHOLE, Bounds, bounded
from orchestrator.correlation.credentials import SECRET
from orchestrator.correlation.digest import canonical, packet_digest
from orchestrator.correlation.faults import Document
from orchestrator.correlation.packets import MAX_LIMITATIONS, MAX_PACKET_BYTES, PACKET_KIND, PREFIXES
from orchestrator.correlation.redaction import PATH, Redactor
from orchestrator.correlation.schema import Entities
from orchestrator.correlation.trace import FileEvent, SessionTurn, Trace

_REF_DIGITS = 12
_SHARED = "Several tasks changed this file, and which of them wrote this part is not recorded."
_PLANNED = "The plan gave the task this file. No edit of it is recorded."
_REDACTIONS = {
    "cuts": "Texts cut short, each ending in …",
    "paths": f"Absolute paths replaced by {PATH}",
    "secrets": f"Likely secrets replaced by {SECRET}",
}


def build_packet(trace: Trace, bounds: Bounds = WHOLE, secrets: Sequence[str] = ()) -> Document:
    """`secrets` are values to remove besides those that look like one. The bounds tighten until the packet fits."""
    while True:
        redactor = Redactor(trace.roots, secrets)
        packet = _PacketBuilder(redactor).build(bounded(trace, bounds, redactor))
        if len(canonical(packet).encode()) <= MAX_PACKET_BYTES:
            return packet
        bounds = bounds.tighter()


class _PacketBuilder:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._members: dict[str, Entities] = {name: {} for name in PREFIXES}

    def build(self, trace: Trace) -> Document:
        for turn in trace.turns:
            self._add_turn(turn)
        for turn in trace.turns:
            if turn.parent and (plan := _turn_ref("executionSlices", turn.parent)) in self._members["executionSlices"]:
                self._add_edge(plan, "produced", _turn_ref("inputs", turn))
        collections = {name: list(members.values()) for name, members in self._members.items()}
        collections["files"].sort(key=lambda file: file["path"])
        packet = {
            "kind": PACKET_KIND,
            "schemaVersion": 1,
            "packetDigest": "",
            "workspace": {"label": self._label(trace.label)},
            **collections,
            "allowedRefs": sorted(ref for members in self._members.values() for ref in members),
            "limitations": self._limitations(trace.limitations),
        }
        return packet | {"packetDigest": packet_digest(packet)}

    def _add_turn(self, turn: SessionTurn) -> None:
        asked, done = _turn_ref("inputs", turn), _turn_ref("executionSlices", turn)
        session, start = self._label(turn.session), _time(turn.start)
        text = self._redactor.clean(turn.text, 1_500)
        self._add("inputs", asked, sessionId=session, sliceRef=done, turnIndex=turn.index, text=text, observedAt=start)
        self._add("executionSlices", done, inputRef=asked, sessionId=session, startAt=start, endAt=_time(turn.end))
        self._add_edge(asked, "contains", done, strength="direct")
        commit = None
        if turn.commit:
            sha, subject = turn.commit
            commit = self._add("commits", _ref("commits", sha), sha=sha, subject=self._label(subject))
            self._add_edge(done, "produced", commit)
        for link in turn.links:
            self._add_link(link, done, commit)
        for label in turn.artifacts:
            artifact = self._add("artifacts", _ref("artifacts", done, label), label=self._label(label))
            self._add_edge(done, "produced", artifact)
        for label, outcome in turn.validations:
            check = self._add(
                "validations", _ref("validations", done, label), label=self._label(label), outcome=outcome
            )
            self._add_edge(done, "validated-by", check)

    def _add_link(self, link: FileEvent, done: str, commit: str | None) -> None:
        file = self._add("files", _ref("files", link.path), path=link.path)
        if link.kind == "read":
            self._add_edge(done, "read", file)
        elif link.kind == "planned":
            self._add_edge(done, "correlated-with", file, doubt=_PLANNED)
        else:
            state, doubt = "content-changed" if link.is_delta else "edit-targeted", _SHARED if link.shared else None
            change, summary = _ref("changeUnits", link.event, link.path, link.summary), self._label(link.summary)
            fields = {"fileRef": file, "path": link.path, "kind": link.kind, "changeState": state, "summary": summary}
            self._add_edge(done, state, self._add("changeUnits", change, **fields), doubt=doubt)
            if commit and link.is_delta:
                self._add_edge(change, "included-in", commit, doubt=doubt)

    def _add_edge(
        self, subject: str, predicate: str, target: str, strength: str = "observed", doubt: str | None = None
    ) -> None:
        self._add(
            "observedEdges",
            _ref("observedEdges", subject, predicate, target),
            subjectRef=subject,
            predicate=predicate,
            objectRef=target,
            strength="correlated" if doubt else strength,
            evidenceRefs=[subject, target],
            limitations=[doubt] if doubt else [],
        )

    def _add(self, collection: str, ref: str, **fields: Any) -> str:
        self._members[collection][ref] = {"ref": ref, **fields}
        return ref

    def _label(self, text: str) -> str:
        return self._redactor.clean(text, 240)

    def _limitations(self, given: list[str]) -> list[str]:
        texts = [self._redactor.clean(text, 500) for text in dict.fromkeys(given)]
        texts = [f"{what}: {n}." for name, what in _REDACTIONS.items() if (n := self._redactor.counts[name])] + texts
        if len(texts) > MAX_LIMITATIONS:
            texts[MAX_LIMITATIONS - 1 :] = [f"Further limitations left out: {len(texts) - MAX_LIMITATIONS + 1}."]
        return texts


def _turn_ref(collection: str, turn: SessionTurn) -> str:
    return _ref(collection, turn.session, str(turn.index))


def _ref(collection: str, *identity: str) -> str:
    return PREFIXES[collection] + hashlib.sha256(canonical(list(identity)).encode()).hexdigest()[:_REF_DIGITS]


def _time(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z") if moment else None
