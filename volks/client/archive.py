"""A run's folder in `VOLKS_HOME`: what is known about the run when no server is there to ask."""

import json
import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Self

from filelock import FileLock, Timeout
from pydantic import Field

from bus import CXPMessage
from orchestrator.changes.changeset import ChangeSet
from orchestrator.errors import InputError
from orchestrator.impact.models import Record
from volks.protocol.messages import Implement
from volks.protocol.state import Run

FORMAT_VERSION = 1

Runtime = Literal["ray", "in-process"]

_RUN_ID = re.compile(r"[A-Za-z0-9][\w.:-]*", re.ASCII)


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
        self.cancel_request = self.path / "cancel"
        self.log_file = self.path / "volks.log"

    @classmethod
    def all(cls, home: Path) -> list[Self]:
        return [cls(home, launch.parent.name) for launch in home.glob("runs/*/launch.json")]

    @classmethod
    def find(cls, home: Path, name: str) -> Self:
        """`name` is a run's id, its branch, or the start of its id. The folder may not exist."""
        folder = cls(home, name.strip().removeprefix("volks/"))
        matches = (
            [] if folder.exists() else [run for run in cls.all(home) if run.run_id.startswith(folder.run_id.lower())]
        )
        if len(matches) > 1:
            raise InputError(f"{name} could be any of {', '.join(sorted(run.run_id for run in matches)[:5])}")
        return matches[0] if matches else folder

    def exists(self) -> bool:
        return (self.path / "launch.json").exists()

    def create(self, launch: Launch) -> None:
        self.path.mkdir(parents=True, exist_ok=True, mode=0o700)
        write_atomically(self.path / "launch.json", launch.model_dump_json(indent=2).encode())

    def launch(self) -> Launch:
        if not self.exists():
            raise InputError(f"There is no run {self.run_id}; `volks status` lists the runs")
        try:
            stored = json.loads((self.path / "launch.json").read_bytes())
            if stored["version"] != FORMAT_VERSION:
                raise InputError(f"Run {self.run_id} is stored in format {stored['version']}; upgrade Volks")
            return Launch.model_validate(stored)
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{self.path / 'launch.json'} is damaged") from None

    def state(self) -> Run | None:
        try:
            return Run.load((self.path / "state.json").read_bytes())
        except FileNotFoundError:
            return None
        except ValueError:
            raise InputError(f"{self.path / 'state.json'} is damaged") from None

    def has_ended(self) -> bool:
        run = self.state()
        return run is not None and run.is_final

    def log(self) -> list[CXPMessage]:
        return [CXPMessage.model_validate_json(line) for line in self._lines("log.jsonl")]

    def dead_letters(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self._lines("dead.jsonl")]

    def blob(self, digest: str) -> bytes:
        return (self.path / "blobs" / Path(digest).name).read_bytes()

    def changes(self) -> ChangeSet:
        """What the run changed, or else what it would; empty if that is not known."""
        run = self.state()
        return ChangeSet.load(self.blob(run.changes)) if run and run.changes else ChangeSet()

    def blobs(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.path.glob("blobs/[0-9a-f]*")}

    def has_blob(self, digest: str) -> bool:
        return (self.path / "blobs" / Path(digest).name).exists()

    def save(
        self, run: Run | None, log: list[CXPMessage], dead: Iterable[Mapping[str, Any]], blobs: Mapping[str, bytes]
    ) -> None:
        """The state is written last, so all that it names is there. An older view never replaces a newer one."""
        with FileLock(self.path / "save.lock"):
            if self.has_ended() or len(log) < len(self._lines("log.jsonl")):
                return
            (self.path / "blobs").mkdir(exist_ok=True)
            for digest, data in blobs.items():
                write_atomically(self.path / "blobs" / Path(digest).name, data)
            self._write_lines("log.jsonl", [message.model_dump_json() for message in log])
            self._write_lines("dead.jsonl", [json.dumps(letter) for letter in dead])
            if run:
                write_atomically(self.path / "state.json", run.model_dump_json().encode())

    def owner_lock(self) -> FileLock:
        """Held by the process whose team works on the run."""
        return FileLock(self.path / "owner.lock", timeout=1, thread_local=False)

    def has_owner(self) -> bool:
        try:
            with self.owner_lock().acquire(timeout=0):
                return False
        except Timeout:
            return True

    def _lines(self, name: str) -> list[bytes]:
        try:
            return (self.path / name).read_bytes().splitlines()
        except FileNotFoundError:
            return []

    def _write_lines(self, name: str, lines: list[str]) -> None:
        if lines:
            write_atomically(self.path / name, "".join(f"{line}\n" for line in lines).encode())


def write_atomically(path: Path, data: bytes) -> None:
    """A crash or a full disk leaves the old content whole."""
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=".")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
