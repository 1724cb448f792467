"""The bus as its users see it: send, read what happened, and steer runs."""

import asyncio
import contextlib
import hashlib
import re
import secrets
from collections.abc import AsyncIterator, Iterable, Sequence
from typing import Self

from bus import codec, requirements
from bus.errors import BusError, BusUnavailableError, InvalidMessageError, QueueFullError
from bus.link import RedisLink
from bus.message import EXPRESS, CXPMessage
from bus.policy import Policy
from bus.records import Counters, DeadLetter, InboxStatus, RunActivity, RunState

_FORMAT = 1
_MAX_BLOB_BYTES = 500 * 2**20  # Redis hangs up on a value of 512 MiB.
_DEFAULT_POLICY = Policy()


class Bus:
    """One namespace on one Redis. Use it from a single event loop, and `close` it or use `async with`."""

    def __init__(self, link: RedisLink) -> None:
        self.link = link
        self.policy = link.policy

    @classmethod
    async def connect(cls, url: str, namespace: str = "volks", policy: Policy = _DEFAULT_POLICY) -> Self:
        """Takes redis://, rediss:// and unix:// URLs. Raises `BusError` at once if no suitable server answers."""
        bus = cls(RedisLink.to(url, namespace, policy))
        try:
            await bus._check_format()
            await requirements.check_server(bus.link)
        except BaseException:
            await bus.close()
            raise
        return bus

    @classmethod
    def in_memory(cls, namespace: str = "volks", policy: Policy = _DEFAULT_POLICY) -> Self:
        """A bus that lives and dies with this object."""
        return cls(RedisLink.in_memory(namespace, policy))

    async def close(self) -> None:
        await self.link.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def send(self, message: CXPMessage, *, limited: bool = False) -> bool:
        """Returns False, and sends nothing, if the id is known or the run has finished.

        With `limited`, which is for new work from outside, raises `QueueFullError` past `Policy.queue_limit`.
        """
        packed = codec.pack(message, self.policy.max_message_bytes)
        result = await self.link.run("send", {"message": packed, "limited": limited, "token": secrets.token_hex(8)})
        if result == b"full":
            limit = self.policy.queue_limit
            raise QueueFullError(f"The queue has reached its limit of {limit:,}: try again later, or add workers")
        return bool(result == b"sent")

    async def log(self, run_id: str, after: int = 0, *, wait: float = 0) -> list[CXPMessage]:
        """The run's messages in order, less the first `after`. If there are none, waits for up to `wait` seconds."""
        entries = await self.link.read(self.link.key("run", run_id, "log"), f"{after}-0", wait=wait)
        return [codec.unpack(fields[b"cxp"]) for _, fields in entries]

    async def tail(self, alias: str) -> AsyncIterator[CXPMessage]:
        """Follows a capped inbox from its oldest entry, through any outage. Takes nothing, and skips the unreadable."""
        cursor = "0-0"
        while True:
            try:
                entries = await self.link.read(self.link.key("inbox", alias), cursor, wait=60, count=100)
            except BusUnavailableError:
                await asyncio.sleep(self.policy.heartbeat)
                continue
            for entry_id, fields in entries:
                cursor = entry_id.decode()
                with contextlib.suppress(InvalidMessageError):
                    yield codec.read_entry(fields.get(b"cxp", b""), alias, cursor, self.policy.max_message_bytes)

    async def state(self, run_id: str) -> RunState | None:
        version, data = await self.link.command("HMGET", self.link.key("run", run_id, "state"), "version", "data")
        return None if version is None else RunState(int(version), data)

    async def runs(self) -> list[str]:
        """Run ids, newest first."""
        return [run_id.decode() for run_id in await self.link.run("runs", {})]

    async def restore(self, run_id: str, state: bytes, log: Sequence[CXPMessage]) -> bool:
        """Makes an archived run active again, sending nothing. Returns False if it is active here already."""
        request = {"run": run_id, "log": [codec.pack(message) for message in log]}
        return bool(await self.link.run("restore", request, state))

    async def cancel(self, run_id: str) -> None:
        """Stops the run's work in every cancellable consumer, within a heartbeat."""
        await self.link.run("cancel", {"run": run_id})

    async def is_cancelled(self, run_id: str) -> bool:
        return bool(await self.link.command("EXISTS", self.link.key("run", run_id, "cancelled")))

    async def put_blob(self, run_id: str, data: bytes) -> str:
        """Keeps `data` for as long as the run. Returns its SHA-256 in hex."""
        if len(data) > _MAX_BLOB_BYTES:
            raise BusError(f"A blob of {len(data):,} bytes is over the limit of {_MAX_BLOB_BYTES:,}")
        digest = hashlib.sha256(data).hexdigest()
        await self.link.run("put_blob", {"run": run_id, "digest": digest}, data)
        return digest

    async def blob(self, run_id: str, digest: str) -> bytes:
        """Raises `BusError` if the run has no such blob."""
        data: bytes | None = await self.link.command("HGET", self.link.key("run", run_id, "blobs"), digest)
        if data is None:
            raise BusError(f"Run {run_id} has no blob {digest[:64]!r}; it may have expired")
        return data

    async def blobs(self, run_id: str) -> dict[str, bytes]:
        stored = await self.link.command("HGETALL", self.link.key("run", run_id, "blobs"))
        return {digest.decode(): data for digest, data in stored.items()}

    async def remember(self, session_id: str, key: str, text: str) -> None:
        """Adds to a session's history, unless it already holds a text under `key`."""
        await self.link.run("remember", {"session": session_id, "key": key}, text.encode(errors="replace"))

    async def history(self, session_id: str) -> list[str]:
        """The newest `Policy.history_limit` texts, oldest first."""
        return [text.decode() for text in await self.link.run("history", {"session": session_id})]

    async def put_value(self, name: str, value: str) -> None:
        """Stores a small fact for every client of the namespace."""
        await self.link.command("HSET", self.link.key("values"), name, value)

    async def value(self, name: str) -> str | None:
        stored = await self.link.command("HGET", self.link.key("values"), name)
        return None if stored is None else str(stored.decode())

    async def dead_letters(self, run_id: str | None = None) -> list[DeadLetter]:
        """Oldest first."""
        return [letter for letter in await self._dead_letters("-", "+") if run_id in (None, letter.run_id)]

    async def replay(self, dead_id: str) -> CXPMessage:
        """Sends a dead letter to its recipient with a fresh budget of attempts.

        Raises `BusError`, and keeps the letter, if it is still unreadable or its run has finished.
        """
        letter = await self._dead_letter(dead_id)
        message = codec.read_entry(letter.data, letter.inbox, dead_id, self.policy.max_message_bytes)
        message = message.model_copy(update={"attempt": 1})
        if await self.link.run("replay", {"letter": dead_id, "message": codec.pack(message)}) == b"finished":
            raise BusError(f"Run {message.correlation_id} has finished, so nothing would handle this: submit it again")
        return message

    async def discard(self, dead_id: str) -> None:
        """Deletes a dead letter. Raises `BusError` if there is none of that id."""
        await self.link.command("XDEL", self.link.key("dead"), (await self._dead_letter(dead_id)).id)

    async def inboxes(self, aliases: Iterable[str]) -> dict[str, InboxStatus]:
        statuses = {}
        for alias in aliases:
            waiting, in_progress, age, consumers = await self.link.run("status", {"alias": alias})
            statuses[alias] = InboxStatus(waiting, in_progress, age / 1000, consumers)
        return statuses

    async def queued(self, run_id: str, alias: str) -> list[CXPMessage]:
        """The run's messages in an inbox that no consumer has taken."""
        bodies = []
        for inbox in _with_lanes([alias]):
            bodies += await self.link.run("queued", {"run": run_id, "alias": inbox})
        return [codec.unpack(body) for body in bodies]

    async def activity(self, run_id: str, aliases: Iterable[str]) -> RunActivity:
        """Pending messages are looked for in these inboxes."""
        worked, pending = await self.link.run("activity", {"run": run_id, "inboxes": _with_lanes(aliases)})
        return RunActivity(worked / 1000, pending)

    async def risks(self) -> list[str]:
        """How the server's configuration could lose runs. Each says what to do about it."""
        return await requirements.risks(self.link)

    async def counters(self) -> Counters:
        retries, dead = await self.link.command("HMGET", self.link.key("counters"), "retries", "dead_letters")
        return Counters(int(retries or 0), int(dead or 0))

    async def release_all(self, aliases: Iterable[str]) -> None:
        """Takes every message back from its consumer, at no cost in attempts. For when all of them are known dead."""
        for alias in _with_lanes(aliases):
            await self.link.run("release_all", {"alias": alias})

    async def destroy(self) -> None:
        """Deletes every key of the namespace. Stop its consumers first."""
        cursor = 0
        while True:
            cursor, keys = await self.link.command("SCAN", cursor, "MATCH", self.link.key("*"), "COUNT", 1000)
            if keys:
                await self.link.command("UNLINK", *keys)
            if not cursor:
                return

    async def _dead_letter(self, dead_id: str) -> DeadLetter:
        found = await self._dead_letters(dead_id, dead_id) if re.fullmatch(r"\d{1,19}-\d{1,19}", dead_id) else []
        if not found:
            raise BusError(f"There is no dead letter {dead_id[:80]!r}")
        return found[0]

    async def _dead_letters(self, first: str, last: str) -> list[DeadLetter]:
        return [
            DeadLetter(
                id=entry_id.decode(),
                inbox=fields[b"inbox"].decode(),
                reason=fields[b"reason"].decode(),
                data=fields[b"data"],
                run_id=fields[b"run"].decode() or None,
            )
            for entry_id, fields in await self.link.command("XRANGE", self.link.key("dead"), first, last)
        ]

    async def _check_format(self) -> None:
        key = self.link.key("format")
        stored = await self.link.command("GET", key, patient=False)
        if stored is None:
            await self.link.command("SETNX", key, _FORMAT, patient=False)
        elif not stored.isdigit() or int(stored) > _FORMAT:
            raise BusError(f"The data at {self.link.address} has a newer format than {_FORMAT}: upgrade to use it")


def _with_lanes(aliases: Iterable[str]) -> list[str]:
    return [inbox for alias in aliases for inbox in (alias, alias + EXPRESS)]
