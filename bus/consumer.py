"""One replica's loop over an inbox."""

import asyncio
import contextlib
import secrets
import time
from typing import Any

import structlog

from bus.client import Bus
from bus.delivery import Delivery, Settlement
from bus.errors import BusError
from bus.message import EXPRESS
from bus.records import Handler

# After an outage every hold looks stale. Their owners get this many heartbeats to renew them.
_GRACE_BEATS = 4
_LEAVE_TIMEOUT = 2.0

log = structlog.get_logger()


class Consumer:
    """Hands an inbox's messages to `handler`, at most `concurrency` at a time. Replicas share the inbox.

    The handler is cancelled when its message passes to another replica, when its run finishes, and, if `cancellable`,
    when its run is cancelled. It must not block the event loop, or the heartbeat stops.
    """

    def __init__(
        self,
        bus: Bus,
        alias: str,
        handler: Handler,
        concurrency: int = 1,
        cancellable: bool = True,
        *,
        express: bool = False,
    ) -> None:
        """With `express`, it serves the inbox's express lane, and nothing else."""
        if concurrency < 1:
            raise ValueError("concurrency must be at least 1")
        if alias in bus.policy.capped_inboxes:
            raise ValueError(f"{alias} is a capped inbox: follow it with Bus.tail")
        if express:
            alias += EXPRESS
        self._link = bus.link
        self._policy = bus.policy
        self._alias = alias
        self._handler = handler
        self._concurrency = concurrency
        self._identity = {"alias": alias, "name": secrets.token_hex(8), "cancellable": cancellable}
        self._held: dict[str, Delivery] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._stopping: set[asyncio.Task[None]] = set()
        self._settlements: dict[str, Settlement] = {}
        self._watch: asyncio.Task[None] | None = None
        self._wake = asyncio.Event()
        self._draining = False
        self._joined_at: float | None = None
        self._next_beat = 0.0

    def drain(self) -> None:
        """Makes `run` return once the messages it holds are done."""
        self._draining = True
        self._wake.set()

    async def run(self) -> None:
        """Consumes until drained, through any outage. If cancelled, hands back what it holds."""
        reported = None
        try:
            while self._held or not self._draining:
                try:
                    await self._idle(await self._exchange())
                    reported = None
                except BusError as error:
                    if type(error) is not reported:
                        log.warning("waiting for the bus", inbox=self._alias, reason=str(error))
                    reported, self._joined_at = type(error), None
                    await asyncio.sleep(self._policy.heartbeat)
        finally:
            await self._leave()

    async def _exchange(self) -> float:
        """One round trip: settles what is done, renews what is held, takes more. Returns how long to wait."""
        self._wake.clear()
        settled = list(self._settlements)
        request, states = self._settle_request()
        request |= self._fetch_request()
        reply = await self._link.run("exchange", request, *states, patient=False)
        lost, conflicts, deliveries, cursor, next_due = reply
        self._joined_at = self._joined_at or time.monotonic()

        for entry in settled:
            del self._settlements[entry], self._tasks[entry]
            if entry.encode() not in conflicts:
                del self._held[entry]
        for entry in lost:
            self._abandon(entry.decode())
        for entry, body, losses in deliveries:
            self._abandon(entry.decode())
            self._held[entry.decode()] = Delivery(self._alias, entry.decode(), body, losses, self._policy)
        self._start_handlers()

        if cursor:
            if self._watch is None or self._watch.done():
                self._watch = asyncio.create_task(self._wake_on_arrival(cursor))
        elif self._free_slots():
            return 0
        until_beat = self._next_beat - time.monotonic()
        return until_beat if next_due < 0 else min(until_beat, float(next_due) / 1000)

    def _settle_request(self) -> tuple[dict[str, Any], list[bytes]]:
        settlements, states = [], []
        for entry, settlement in self._settlements.items():
            settlements.append({**settlement.fields, "entry": entry})
            if settlement.state is not None:
                states.append(settlement.state)
                settlements[-1]["state"] = len(states)
        return {**self._identity, "settlements": settlements}, states

    def _fetch_request(self) -> dict[str, Any]:
        now = time.monotonic()
        request: dict[str, Any] = {
            "room": self._free_slots(),
            "alone": any(held.losses > 0 for held in self._held.values()),
        }
        if self._joined_at is None:
            request["rejoin"] = True
        else:
            request["reclaim"] = now >= self._joined_at + _GRACE_BEATS * self._policy.heartbeat
        if self._joined_at is None or now >= self._next_beat:
            request["holding"] = list(self._held)
            self._next_beat = now + self._policy.heartbeat
        return request

    def _free_slots(self) -> int:
        busy = [delivery for entry, delivery in self._held.items() if entry not in self._settlements]
        if self._draining or any(delivery.losses > 0 for delivery in busy):
            return 0
        return max(0, self._concurrency - len(busy) - len(self._stopping))

    def _start_handlers(self) -> None:
        """A message that was lost before may be what killed its consumer, so it waits until it can run alone."""
        unstarted = [delivery for entry, delivery in self._held.items() if entry not in self._tasks]
        for delivery in sorted(unstarted, key=lambda delivery: delivery.losses > 0):
            if delivery.losses <= 0 or not self._tasks:
                self._tasks[delivery.entry] = asyncio.create_task(self._process(delivery))

    async def _process(self, delivery: Delivery) -> None:
        settlement = None
        try:
            settlement = await delivery.process(self._handler, always_alone=self._concurrency == 1)
        finally:
            if self._tasks.get(delivery.entry) is asyncio.current_task():
                if settlement:
                    self._settlements[delivery.entry] = settlement
                else:  # Left unrenewed, it is reclaimed as after a crash.
                    del self._tasks[delivery.entry], self._held[delivery.entry]
                self._wake.set()

    def _abandon(self, entry: str) -> None:
        """The handler keeps its place until it has cleaned up."""
        self._held.pop(entry, None)
        self._settlements.pop(entry, None)
        if (task := self._tasks.pop(entry, None)) and task.cancel():
            self._stopping.add(task)
            task.add_done_callback(self._stopping.discard)
            task.add_done_callback(lambda _: self._wake.set())

    async def _wake_on_arrival(self, cursor: bytes) -> None:
        """Reads without claiming. The next exchange claims, so a stalled replica's read never holds a message."""
        with contextlib.suppress(BusError):
            await self._link.read(self._link.key("inbox", self._alias), cursor, wait=60, count=1)
            self._wake.set()

    async def _idle(self, seconds: float) -> None:
        if seconds > 0 and (self._held or not self._draining):
            alarm = asyncio.get_running_loop().call_later(seconds, self._wake.set)
            try:
                await self._wake.wait()
            finally:
                alarm.cancel()

    async def _leave(self) -> None:
        request, states = self._settle_request()
        for entry in list(self._held):
            self._abandon(entry)
        if self._watch and self._watch.cancel():
            self._stopping.add(self._watch)
        # If Redis is away, the messages are reclaimed later instead.
        with contextlib.suppress(BusError, TimeoutError):
            async with asyncio.timeout(_LEAVE_TIMEOUT):
                await self._link.run("leave", request, *states, patient=False)
        await asyncio.gather(*self._stopping, return_exceptions=True)
        self._stopping.clear()
        self._joined_at = None
