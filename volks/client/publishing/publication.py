"""Where a run was published, as `publication.json` in its folder."""

from typing import Self

from orchestrator.impact.models import Record
from volks.client.archive import RunFolder, write_atomically
from volks.protocol.versions import load_versioned

FORMAT_VERSION = 1
_FILE = "publication.json"


class Publication(Record):
    version: int = FORMAT_VERSION
    url: str
    remote: str
    """The one whose project has the pull request."""
    head_project: str
    branch: str
    commit: str
    run_id: str
    """The run that was published. The first run of a chain has the record of the latest."""
    is_draft: bool
    is_new: bool
    """The pull request was opened, and not updated."""
    warnings: list[str] = []

    @classmethod
    def load(cls, folder: RunFolder) -> Self | None:
        path = folder.path / _FILE
        try:
            return load_versioned(cls, path.read_bytes(), str(path))
        except (FileNotFoundError, ValueError):
            return None  # The forge is asked again, which finds the same pull request.

    def save(self, folder: RunFolder) -> None:
        write_atomically(folder.path / _FILE, self.model_dump_json(indent=2).encode())
