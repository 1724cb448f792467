"""Gives a Volk the code of a run, whether or not the repository is on its machine."""

import hashlib
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path

from bus import Bus, RejectedError
from orchestrator.execution.commands import Command
from orchestrator.execution.preparation import Preparation
from orchestrator.vcs.repository import Repository
from orchestrator.vcs.workspace import Workspace
from volks.agent.sandbox import sandbox_for
from volks.agent.threads import in_thread
from volks.config.secrets import project_environment
from volks.config.settings import Settings
from volks.protocol.messages import Digest, Patch, Source


class Blobs:
    """Collects what blocking code produces for the bus, to be uploaded before the message that names it is sent."""

    def __init__(self) -> None:
        self.by_digest: dict[Digest, bytes] = {}

    def add(self, data: bytes) -> Digest:
        digest = hashlib.sha256(data).hexdigest()
        self.by_digest[digest] = data
        return digest

    async def upload(self, bus: Bus, run_id: str) -> None:
        for data in self.by_digest.values():
            await bus.put_blob(run_id, data)


def scratch_folder(settings: Settings) -> Path:
    return settings.home / "work"


@asynccontextmanager
async def open_workspace(settings: Settings, bus: Bus, run_id: str, source: Source) -> AsyncIterator[Workspace]:
    """The workspace is removed on the way out, however that is. Only a large checkout may be kept, as a spare."""
    snapshot = await bus.blob(run_id, source.snapshot) if source.snapshot else None
    opened: list[Workspace] = []

    def create() -> None:
        objects = snapshot or _objects(settings, source)
        opened.append(Workspace(scratch_folder(settings), source.commit, objects, source.ignore_rules))

    try:
        await in_thread(create)
        yield opened[0]
    finally:
        for workspace in opened:
            await in_thread(workspace.close)


async def read_patches(bus: Bus, run_id: str, patches: Sequence[Patch]) -> list[bytes]:
    return [await bus.blob(run_id, patch.digest) for patch in patches]


def preparation_for(settings: Settings, source: Source, timeout: float) -> Preparation:
    repository = settings.local_repository(source.repository)
    return Preparation(
        repository=repository,
        copy_paths=settings.copy_paths,
        link_paths=settings.link_paths,
        setup=Command.parse(settings.setup_command) if settings.setup_command else None,
        environment=project_environment(settings),
        timeout=timeout,
        sandbox=sandbox_for(settings, repository),
    )


@cache
def _objects_of(folder: Path) -> Path:
    return Repository(folder).objects_folder()


def _objects(settings: Settings, source: Source) -> Path:
    if folder := settings.local_repository(source.repository):
        return _objects_of(folder)
    raise RejectedError(f"the repository {source.repository!r} is not on this machine, and no snapshot was sent")
