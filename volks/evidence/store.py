"""Analyses and reviews in a folder. They are separate files, so an analyzer's answer can never be a review."""

import getpass
import hashlib
import json
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, TypeVar

from filelock import FileLock

from orchestrator.correlation.digest import canonical
from orchestrator.correlation.faults import Document
from orchestrator.errors import InputError
from orchestrator.impact.models import Record
from volks.client.archive import DamagedError, write_atomically
from volks.evidence.analyzers import ANALYZING
from volks.protocol.versions import load_versioned

FORMAT_VERSION = 1
MAX_NOTE_CHARACTERS = 2_000

ReviewStatus = Literal["confirmed", "rejected", "superseded"]
_Stored = TypeVar("_Stored", bound=Record)


class StoredAnalysis(Record):
    version: int = FORMAT_VERSION
    id: str
    """A hash of the analysis, so that a review never applies to another's claim of the same name."""
    analyzer: str
    created_at: datetime
    packet_digest: str
    """Of the run's whole packet at that time. If the run's packet now has another, the analysis is stale."""
    packet: dict[str, Any]
    """What the analyzer was given."""
    analysis: dict[str, Any]


class Review(Record):
    analysis_id: str
    claim_id: str
    status: ReviewStatus
    note: str = ""
    superseded_by: str | None = None
    reviewer: str
    reviewed_at: datetime


class _Reviews(Record):
    version: int = FORMAT_VERSION
    reviews: list[Review] = []


class AnalysisStore:
    def __init__(self, folder: Path) -> None:
        self._analysis = folder / "analysis.json"
        self._reviews = folder / "reviews.json"
        self._lock = FileLock(folder / "ledger.lock")

    def analysis(self) -> StoredAnalysis | None:
        return _load(self._analysis, StoredAnalysis)

    def required_analysis(self) -> StoredAnalysis:
        if stored := self.analysis():
            return stored
        raise InputError("There is no analysis yet; `volks correlate analyze` makes one")

    def store(self, packet: Document, analysis: Document, analyzer: str, packet_digest: str) -> StoredAnalysis:
        """`analysis` must be valid. The one that it replaces is kept beside it, because reviews may name that."""
        name = hashlib.sha256(canonical(analysis).encode()).hexdigest()[:12]
        stored = StoredAnalysis(
            id=name,
            analyzer=analyzer,
            created_at=datetime.now(UTC),
            packet_digest=packet_digest,
            packet=_encodable(packet),
            analysis=_encodable(analysis),
        )
        self._analysis.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with self._lock:
            with suppress(DamagedError):
                if earlier := self.analysis():
                    _save(self._analysis.with_name(f"analysis.{earlier.id}.json"), earlier)
            _save(self._analysis, stored)
        return stored

    def reviews(self) -> list[Review]:
        """Those of the stored analysis, oldest first. The last one of a claim counts."""
        stored = self.analysis()
        return [review for review in self._all_reviews() if stored and review.analysis_id == stored.id]

    def review(
        self,
        claim_id: str,
        status: ReviewStatus,
        *,
        note: str = "",
        superseded_by: str | None = None,
        analysis_id: str | None = None,
    ) -> Review:
        """`analysis_id` is the analysis that the person saw. A claim is superseded by another claim, or by a note."""
        if os.environ.get(ANALYZING):
            raise InputError("Only a person can review a claim, and this is an analyzer's process")
        if len(note) > MAX_NOTE_CHARACTERS:
            raise InputError(f"A note may have {MAX_NOTE_CHARACTERS:,} characters")
        stored = self.required_analysis()
        if analysis_id not in (None, stored.id):
            raise InputError("The run has been analyzed again since; look at the new claims first")
        _check_review(stored, claim_id, status, note, superseded_by)
        review = Review(
            analysis_id=stored.id,
            claim_id=claim_id,
            status=status,
            note=_encodable(note.strip()),
            superseded_by=superseded_by,
            reviewer=_user(),
            reviewed_at=datetime.now(UTC),
        )
        with self._lock:
            _check_no_cycle([*self.reviews(), review])
            _save(self._reviews, _Reviews(reviews=[*self._all_reviews(), review]))
        return review

    def _all_reviews(self) -> list[Review]:
        return (_load(self._reviews, _Reviews) or _Reviews()).reviews


def _check_review(stored: StoredAnalysis, claim_id: str, status: str, note: str, successor: str | None) -> None:
    claims = {claim["id"] for claim in stored.analysis["claims"]}
    for name in (claim_id, successor):
        if name is not None and name not in claims:
            raise InputError(f"The analysis has no claim {name[:240]!r}")
    if successor and (status != "superseded" or successor == claim_id):
        raise InputError("Only a superseded claim has a successor, and that is another claim")
    if status == "superseded" and not successor and not note.strip():
        raise InputError("Say what supersedes the claim: another claim, or a note")


def _check_no_cycle(reviews: list[Review]) -> None:
    """Else every claim of the cycle would be struck out, and nothing would hold instead."""
    successors = {review.claim_id: review.superseded_by for review in reviews}
    newest = reviews[-1].claim_id
    claim = successors.pop(newest)
    while claim is not None:
        if claim == newest:
            raise InputError("That claim is itself superseded by this one; change its verdict first")
        claim = successors.pop(claim, None)


def _load(path: Path, model: type[_Stored]) -> _Stored | None:
    try:
        return load_versioned(model, path.read_bytes(), str(path))
    except FileNotFoundError:
        return None
    except ValueError:
        raise DamagedError(path) from None


def _save(path: Path, record: Record) -> None:
    write_atomically(path, record.model_dump_json(indent=2).encode())


def _encodable(value: Any) -> Any:
    """The format allows half a surrogate pair, and UTF-8 cannot carry one."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
