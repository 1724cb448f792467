"""The connection to Redis: the Lua program, waiting out short outages, and errors in the bus's own terms."""

import asyncio
import hashlib
import re
import time
from collections.abc import Mapping
from importlib import resources
from typing import Any, Self
from urllib.parse import urlsplit

from pydantic_core import to_json
from redis import exceptions
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from bus.errors import BusError, BusFullError, BusUnavailableError
from bus.policy import Policy, backoff

_LUA_FILES = ("base", "runs", "inboxes", "consumers")
_DISPATCH = "return operations[ARGV[1]](cjson.decode(ARGV[3]))"
_CONNECT_TIMEOUT = 2.0
_REPLY_TIMEOUT = 5.0
_PATIENT_REPLY_TIMEOUT = 60.0
_LONGEST_BLOCK = 2.0

Entry = tuple[bytes, dict[bytes, bytes]]


def milliseconds(seconds: float) -> int:
    return max(1, round(seconds * 1000))


class RedisLink:
    """One namespace on one Redis."""

    def __init__(self, client: Redis, address: str, namespace: str, policy: Policy) -> None:
        if not re.fullmatch(r"[A-Za-z0-9_.:-]{1,64}", namespace):
            raise BusError(f"A namespace has 1 to 64 letters, digits or any of _.:- and {namespace[:80]!r} does not")
        self.address = address
        self.policy = policy
        self._client = client
        self._prefix = f"{{{namespace}}}:"
        folder = resources.files("bus") / "lua"
        self._program = "".join((folder / f"{name}.lua").read_text("utf-8") for name in _LUA_FILES) + _DISPATCH
        self._digest = hashlib.sha1(self._program.encode(), usedforsecurity=False).hexdigest()
        self._limits = to_json(_limits(policy))

    @classmethod
    def to(cls, url: str, namespace: str, policy: Policy) -> Self:
        try:
            address = _address(url)
            client = Redis.from_url(url, **_client_options())
            # Refuses unknown options now, without connecting.
            client.connection_pool.make_connection()  # type: ignore[no-untyped-call]
        except (ValueError, TypeError, exceptions.RedisError):
            # The parser's own text may quote the password.
            raise BusUnavailableError(
                "The Redis URL is malformed: use redis://[user:password@]host[:port][/db], rediss://... or "
                "unix:///path, and percent-encode the password"
            ) from None
        return cls(client, address, namespace, policy)

    @classmethod
    def in_memory(cls, namespace: str, policy: Policy) -> Self:
        from fakeredis import FakeAsyncRedis, FakeServer

        return cls(FakeAsyncRedis(server=FakeServer(), **_client_options()), "memory", namespace, policy)

    def key(self, *parts: str) -> str:
        return self._prefix + ":".join(parts)

    async def command(self, *words: str | bytes | int, patient: bool = True) -> Any:
        """Runs a command. Unless `patient` is false it must be safe to repeat, for an outage is waited out."""
        deadline = time.monotonic() + (self.policy.patience if patient else 0)
        failures = 0
        while True:
            try:
                async with asyncio.timeout(_PATIENT_REPLY_TIMEOUT if patient else _REPLY_TIMEOUT):
                    return await self._execute(words)
            except (exceptions.RedisError, OSError) as cause:
                error = self._explain(cause)
                if not isinstance(error, BusUnavailableError) or time.monotonic() >= deadline:
                    raise error from None
            failures += 1
            await asyncio.sleep(backoff(failures, 0.05, longest=self.policy.heartbeat))

    async def run(self, operation: str, request: Mapping[str, Any], *attachments: bytes, patient: bool = True) -> Any:
        """Runs one of the Lua program's operations."""
        arguments = (operation.encode(), self._limits, to_json(request), *attachments)
        return await self.command("EVALSHA", self._digest, 1, self.key("format"), *arguments, patient=patient)

    async def read(self, stream: str, after: str | bytes, *, wait: float = 0, count: int = 0) -> list[Entry]:
        """Entries later than `after`. If there are none, waits for up to `wait` seconds. A `count` of 0 means all."""
        deadline = time.monotonic() + wait
        limit = ("COUNT", count) if count else ()
        while True:
            left = min(deadline - time.monotonic(), _LONGEST_BLOCK)
            block = ("BLOCK", milliseconds(left)) if left > 0 else ()
            reply = await self.command("XREAD", *limit, *block, "STREAMS", stream, after)
            if reply or not block:
                return list(reply[0][1]) if reply else []

    async def close(self) -> None:
        await self._client.aclose()

    async def _execute(self, words: tuple[str | bytes | int, ...]) -> Any:
        execute: Any = self._client.execute_command
        try:
            return await execute(*words)
        except exceptions.NoScriptError:
            return await execute("EVAL", self._program, *words[2:])

    def _explain(self, cause: Exception) -> BusError:
        text = " ".join(str(cause).split()) or "it does not answer"
        if isinstance(cause, exceptions.AuthenticationError):
            return BusUnavailableError(f"Redis at {self.address} refused the user name or password")
        if isinstance(cause, exceptions.OutOfMemoryError) or "OOM command" in text:
            return BusFullError(f"Redis at {self.address} is out of memory: raise its maxmemory, or shorten retention")
        if "MISCONF" in text:
            return BusFullError(f"Redis at {self.address} cannot write to its disk, which may be full: {text}")
        if isinstance(cause, exceptions.ResponseError) and not isinstance(cause, exceptions.ReadOnlyError):
            return BusError(f"Redis at {self.address} refused a command: {text}")
        return BusUnavailableError(f"Cannot reach Redis at {self.address}: {text}")


def _client_options() -> dict[str, Any]:
    return {
        "protocol": 2,
        # The client's own retries would repeat a write whose reply was lost.
        "retry": Retry(NoBackoff(), 0),
        "socket_connect_timeout": _CONNECT_TIMEOUT,
        # Its own timeout costs a task per command, and on Python 3.11 can swallow a cancellation.
        "socket_timeout": None,
        "max_connections": 10_000,
    }


def _limits(policy: Policy) -> dict[str, Any]:
    return {
        "keep_for": milliseconds(policy.keep_for),
        "marker_for": milliseconds(policy.marker_for),
        "reclaim_after": milliseconds(policy.reclaim_after),
        "queue_limit": policy.queue_limit,
        "history_limit": policy.history_limit,
        "dead_letter_limit": policy.dead_letter_limit,
        "inbox_cap": policy.inbox_cap,
        "capped": dict.fromkeys(policy.capped_inboxes, True),
    }


def _address(url: str) -> str:
    """The URL without its credentials and options."""
    parts = urlsplit(url)
    if parts.scheme != "unix" and (not parts.hostname or "@" in parts.path + parts.query + parts.fragment):
        raise ValueError("no host, or an unescaped character has cut the password in two")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
