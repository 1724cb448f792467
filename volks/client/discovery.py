"""How a client finds the `volks up` that serves a repository."""

import hashlib
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from bus import Bus
from orchestrator.errors import InputError
from orchestrator.impact.models import Record
from volks.client.archive import Runtime, write_atomically
from volks.config.settings import Settings
from volks.protocol.versions import load_versioned
from volks.runtime.connection import connect_bus

FORMAT_VERSION = 1


class TeamInfo(Record):
    """What a running team says about itself on its bus."""

    version: int = FORMAT_VERSION
    runtime: Runtime
    repositories: list[str]
    test_command: str | None
    is_sandboxed: bool = False
    has_agent: bool | None = None
    """It has a model or a coding agent. A team of the first release does not say."""

    @classmethod
    async def read(cls, bus: Bus) -> Self | None:
        stored = await bus.value("team")
        return load_versioned(cls, stored, f"The team at {bus.link.address}") if stored else None

    async def publish(self, bus: Bus) -> None:
        await bus.put_value("team", self.model_dump_json())


def service_folder(settings: Settings, repo: Path) -> Path:
    key = hashlib.sha256(os.fsencode(repo) + b"\0" + settings.namespace.encode()).hexdigest()[:12]
    return settings.home / "services" / key


def service_url(settings: Settings) -> str | None:
    """The user's Redis, or else the private one of a `volks up` that is running for the repository."""
    if settings.redis_url:
        return settings.redis_url.get_secret_value()
    address = service_folder(settings, settings.repo) / "address" if settings.repositories else None
    if not address or not address.exists():
        return None
    try:
        with FileLock(address.with_name("owner.lock"), timeout=0):
            return None
    except Timeout:
        return address.read_text()


@asynccontextmanager
async def connect_to_service(settings: Settings) -> AsyncIterator[Bus]:
    if not (url := service_url(settings)):
        raise InputError("No team is serving this repository; start one with `volks up`, or set VOLKS_REDIS_URL")
    async with connect_bus(url, settings) as bus:
        yield bus


async def serving_team(settings: Settings) -> TeamInfo | None:
    """Also proves that a configured Redis answers, before anything is recorded."""
    if not service_url(settings):
        return None
    async with connect_to_service(settings) as bus:
        info = await TeamInfo.read(bus)
        alive = (await bus.inboxes(["U:PM"]))["U:PM"].consumers or not settings.redis_url
    return info if info and alive and settings.repo.name in info.repositories else None


@contextmanager
def claim_repositories(settings: Settings) -> Iterator[list[Path]]:
    """Two private services must not serve one repository. Gives the files in which to announce the address."""
    with ExitStack() as stack:
        addresses = []
        for repo in () if settings.redis_url else settings.repositories.values():
            folder = service_folder(settings, repo)
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            try:
                stack.enter_context(FileLock(folder / "owner.lock", timeout=1))
            except Timeout:
                raise InputError(f"`volks up` is already running for {repo}") from None
            addresses.append(folder / "address")
            addresses[-1].unlink(missing_ok=True)
        yield addresses


def announce(addresses: list[Path], url: str) -> None:
    for address in addresses:
        write_atomically(address, url.encode())
