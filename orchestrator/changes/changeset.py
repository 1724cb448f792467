"""The difference between two trees, in a form that can be stored and shown without either."""

import zlib
from typing import Self

from pydantic import BaseModel, ConfigDict

from orchestrator.changes.preview import ChangePreview, Preview
from orchestrator.vcs.tree import File, Tree
from orchestrator.vcs.workspace import Workspace


class ChangeSet(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")

    version: int = 1
    patch: bytes = b""
    before: dict[str, File | None] = {}
    after: dict[str, File | None] = {}
    """None is a file that does not exist."""

    @classmethod
    def between(cls, workspace: Workspace, before: str, after: str) -> Self:
        old, new, paths = Tree(workspace, before), Tree(workspace, after), workspace.changed(before, after)
        return cls(
            patch=workspace.patch(before, after),
            before={path: old.read(path) for path in paths},
            after={path: new.read(path) for path in paths},
        )

    @classmethod
    def load(cls, data: bytes) -> Self:
        return cls.model_validate_json(zlib.decompress(data))

    def preview(self, intent: str, *, colorize: bool | None = None) -> Preview:
        return ChangePreview(self.before.get, colorize=colorize).preview_files(self.after, intent)

    def dump(self) -> bytes:
        return zlib.compress(self.model_dump_json().encode())
