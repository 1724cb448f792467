"""A run's folder in `VOLKS_HOME`: what is known about the run when no server is there to ask."""

import hashlib
import json
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from filelock import FileLock, Timeout
from pydantic import Field

from bus import CXPMessage
from orchestrator.changes.changeset import ChangeSet
from orchestrator.errors import InputError
from orchestrator.impact.models import ImpactReport, Record
from orchestrator.text import counted
from volks.protocol.messages import ApprovalRequired, Hold, Implement, RunFinished
from volks.protocol.state import Run
from volks.protocol.versions import load_versioned

FORMAT_VERSION = 1

Runtime = Literal["ray", "in-process"]

_RUN_ID = re.compile(r"[A-Za-z0-9][\w.:-]*", re.ASCII)

T = TypeVar("T")


class DamagedError(InputError):
    """A file of the archive is torn, or missing."""

    def __init__(self, path: Path, consequence: str = "") -> None:
        super().__init__(f"{path} is damaged{consequence}")


class Launch(Record):
    """How a run was started."""

    version: int = FORMAT_VERSION
    run_id: str
    created_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    intent: str
    repo: Path | None
    """Where the branch goes."""
    runtime: Runtime
    served: bool = False
    """Its team is a running `volks up`, and not one of its own."""
    request: Implement | None = None
    """Kept for a run with a team of its own, which starts when a process first connects to it."""
    settings: dict[str, Any] = {}
    variables: list[str] = []
    """Settings that may hold a password, and so must be given again to continue the run."""


class RunFolder:
    def __init__(self, home: Path, run_id: str) -> None:
        if not _RUN_ID.fullmatch(run_id):
            raise InputError(f"{run_id!r} is not a run id; `volks status` lists the runs")
        self.run_id = run_id
        self.path = home / "runs" / run_id
        self.removal_mark = home / "removed" / run_id
        """Left by `volks clean`, so that a run which Redis still has is not archived again."""
        self.cancel_request = self.path / "cancel"
        self.log_file = self.path / "volks.log"
        self._whole_blobs: set[str] = set()

    @classmethod
    def all(cls, home: Path) -> list[Self]:
        names = [launch.parent.name for launch in home.glob("runs/*/launch.json")]
        return [cls(home, name) for name in names if _RUN_ID.fullmatch(name)]

    @classmethod
    def find(cls, home: Path, name: str) -> Self:
        """`name` is a run's id, its branch, or the start of its id. The folder may not exist."""
        folder = cls(home, name.strip().removeprefix("volks/"))
        if folder.exists():
            return folder
        matches = [run for run in cls.all(home) if run.run_id.startswith(folder.run_id.lower())]
        if len(matches) > 1:
            raise InputError(f"{name} could be any of {', '.join(sorted(run.run_id for run in matches)[:5])}")
        return matches[0] if matches else folder

    def exists(self) -> bool:
        return (self.path / "launch.json").exists()

    def create(self, launch: Launch) -> None:
        self.path.mkdir(parents=True, exist_ok=True, mode=0o700)
        write_atomically(self.path / "launch.json", launch.model_dump_json(indent=2).encode(), durable=True)

    def launch(self) -> Launch:
        if not self.exists():
            raise InputError(f"There is no run {self.run_id}; `volks status` lists the runs")
        try:
            return load_versioned(Launch, (self.path / "launch.json").read_bytes(), f"Run {self.run_id}")
        except ValueError:
            raise DamagedError(self.path / "launch.json", f"; `volks clean {self.run_id}` removes the run") from None

    def state(self) -> Run | None:
        """If the file is damaged, only how the run ended or why it waits is known, from its log."""
        try:
            return self._stored_state()
        except DamagedError:
            return self._state_from_log()

    def state_or_start(self) -> Run:
        return self.state() or Run(run_id=self.run_id, created_at=self.launch().created_at)

    def note_revision(self, run_id: str) -> None:
        if self.exists():
            (self.path / "revisions").mkdir(exist_ok=True)
            (self.path / "revisions" / run_id).touch()

    def revisions(self) -> list[str]:
        """The runs that build on this one, oldest first."""
        return [mark.name for mark in sorted(self.path.glob("revisions/*"), key=lambda mark: mark.stat().st_mtime)]

    def has_ended(self) -> bool:
        run = self.state()
        return run is not None and run.is_final

    def log(self) -> list[CXPMessage]:
        """The lines that are whole."""
        return _whole(self._lines("log.jsonl"), CXPMessage.model_validate_json)

    def dead_letters(self) -> list[dict[str, Any]]:
        return _whole(self._lines("dead.jsonl"), _dead_letter)

    def damage(self) -> list[str]:
        """What cannot be read, as a sentence for each file."""
        found = []
        for name, whole in (("log.jsonl", self.log()), ("dead.jsonl", self.dead_letters())):
            if torn := len(self._lines(name)) - len(whole):
                found.append(f"{self.path / name} is damaged; {counted(torn, 'line')} cannot be read")
        try:
            run = self._stored_state()
        except DamagedError as error:
            return [*found, str(error)]
        lost = [digest for digest in sorted(run.digests() if run else ()) if not self.has_blob(digest)]
        return found + [str(DamagedError(self._blob_path(digest))) for digest in lost]

    def blob(self, digest: str) -> bytes:
        """Raises `DamagedError` unless it is there, and has that hash."""
        with suppress(FileNotFoundError):
            data = self._blob_path(digest).read_bytes()
            if hashlib.sha256(data).hexdigest() == digest:
                self._whole_blobs.add(digest)
                return data
        raise DamagedError(self._blob_path(digest))

    def check_can_go_on(self) -> None:
        """Raises `DamagedError` if the run could not. It can do without its report and its preview."""
        consequence = ", so the run cannot go on; cancel it and start it again"
        run = self._stored_state(consequence)
        needed = run.digests() - {run.changes, run.assessment and run.assessment.report} if run else set()
        for digest in sorted(needed):
            if not self.has_blob(digest):
                raise DamagedError(self._blob_path(digest), consequence)

    def changes(self) -> ChangeSet:
        """What the run changed, or else what it would; empty if that is not known."""
        run = self.state()
        return ChangeSet.load(self.blob(run.changes)) if run and run.changes else ChangeSet()

    def report(self, run: Run) -> ImpactReport | None:
        """None if the run has none, or its file is damaged."""
        digest = run.assessment.report if run.assessment else None
        return ImpactReport.model_validate_json(self.blob(digest)) if digest and self.has_blob(digest) else None

    def blobs(self) -> dict[str, bytes]:
        """Those that are whole."""
        digests = [path.name for path in self.path.glob("blobs/[0-9a-f]*")]
        return {digest: self.blob(digest) for digest in digests if self.has_blob(digest)}

    def has_blob(self, digest: str) -> bool:
        if digest not in self._whole_blobs:
            with suppress(DamagedError):
                self.blob(digest)
        return digest in self._whole_blobs

    def save(
        self, run: Run | None, log: list[CXPMessage], dead: Iterable[Mapping[str, Any]], blobs: Mapping[str, bytes]
    ) -> None:
        """The state is written last, so all that it names is there. An older view never replaces a newer one."""
        with FileLock(self.path / "save.lock"):
            is_older = len(log) < len(self._lines("log.jsonl")) and len(log) < len(self.log())
            if is_older or self.has_ended():
                return
            # Once a run is at rest its bus may be deleted, and then this is the only copy.
            durable = run is not None and run.status != "running"
            (self.path / "blobs").mkdir(exist_ok=True)
            for digest, data in blobs.items():
                write_atomically(self._blob_path(digest), data, durable=True)
            self._write_lines("log.jsonl", [message.model_dump_json() for message in log], durable)
            self._write_lines("dead.jsonl", [json.dumps(letter) for letter in dead], durable)
            if run:
                write_atomically(self.path / "state.json", run.model_dump_json().encode(), durable=durable)

    def owner_lock(self) -> FileLock:
        """Held by the process whose team works on the run."""
        return FileLock(self.path / "owner.lock", timeout=1, thread_local=False)

    def has_owner(self) -> bool:
        try:
            with self.owner_lock().acquire(timeout=0):
                return False
        except Timeout:
            return True

    def _stored_state(self, consequence: str = "") -> Run | None:
        try:
            return Run.load((self.path / "state.json").read_bytes())
        except FileNotFoundError:
            return None
        except ValueError:
            raise DamagedError(self.path / "state.json", consequence) from None

    def _state_from_log(self) -> Run | None:
        orders = [message for message in self.log() if message.sender == "U:PM" and message.recipient != "U:PM"]
        if not orders:
            return None
        last = orders[-1]
        run = Run(run_id=self.run_id, created_at=last.created_at)
        if last.subject == RunFinished.subject:
            finished = RunFinished.read(last)
            run.status, run.reason = finished.status, finished.reason
        elif last.subject == ApprovalRequired.subject:
            run.status, run.hold = "blocked", Hold(**dict(ApprovalRequired.read(last)))
            run.holds = sum(message.subject == last.subject for message in orders)
        else:
            return None
        return run

    def _blob_path(self, digest: str) -> Path:
        return self.path / "blobs" / Path(digest).name

    def _lines(self, name: str) -> list[bytes]:
        try:
            return (self.path / name).read_bytes().splitlines()
        except FileNotFoundError:
            return []

    def _write_lines(self, name: str, lines: list[str], durable: bool) -> None:
        if lines:
            write_atomically(self.path / name, "".join(f"{line}\n" for line in lines).encode(), durable=durable)


def write_atomically(path: Path, data: bytes, *, durable: bool = False) -> None:
    """A crash or a full disk leaves the old content whole. With `durable`, so does a power cut."""
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=".")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def _whole(lines: list[bytes], parse: Callable[[bytes], T]) -> list[T]:
    parsed = []
    for line in lines:
        with suppress(ValueError):
            parsed.append(parse(line))
    return parsed


def _dead_letter(line: bytes) -> dict[str, Any]:
    letter = json.loads(line)
    if not isinstance(letter, dict):
        raise ValueError("not an object")
    return letter
