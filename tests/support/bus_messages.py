"""Messages and handlers for the bus's tests, whose inbox is "A"."""

import asyncio

from bus import CXPMessage, Outcome
from tests.support.redis import eventually


def message(subject="go", to="A", run=None, **fields):
    known = {"correlation_id": run} if run else {}
    return CXPMessage(sender="U:Ox", recipient=to, subject=subject, **known, **fields)


async def xadd(bus, body, inbox="A", field="cxp"):
    """Writes as any Redis client could."""
    await bus.link.command("XADD", bus.link.key("inbox", inbox), "*", field, body)


async def status(bus, alias="A"):
    return (await bus.inboxes([alias]))[alias]


async def emptied(bus, alias="A"):
    async def is_empty():
        inbox = await status(bus, alias)
        return inbox.waiting == inbox.in_progress == 0

    await eventually(is_empty)


async def _group_command(bus, name, *arguments):
    """In a script, because the client would parse the reply as that of another form of the command."""
    script = f"return redis.call('{name}', KEYS[1], 'volks', unpack(ARGV))"
    return await bus.link.command("EVAL", script, 1, bus.link.key("inbox", "A"), *arguments)


async def _holds(bus):
    return await _group_command(bus, "XPENDING", "-", "+", 100)


async def age_holds(bus, seconds=3600):
    """As if whoever holds a message had been silent for that much longer."""
    for entry, owner, idle, _ in await _holds(bus):
        await _group_command(bus, "XCLAIM", owner, 0, entry, "IDLE", idle + seconds * 1000, "JUSTID")


async def holds_renewed(bus, seconds=3600):
    """Waits until every hold is younger than that."""

    async def are_young():
        return all(idle < seconds * 1000 for _, _, idle, _ in await _holds(bus))

    await eventually(are_young)


async def subjects(bus, run):
    return [logged.subject for logged in await bus.log(run)]


class Recorder:
    """A handler that notes what it is given, and answers each message to "B". If held, it waits for `go`."""

    def __init__(self, held=False):
        self.seen = []
        self.cancelled = []
        self.go = asyncio.Event()
        if not held:
            self.go.set()

    async def __call__(self, received):
        self.seen.append(received)
        try:
            await self.go.wait()
        except asyncio.CancelledError:
            self.cancelled.append(received)
            raise
        return Outcome([received.follow_up("B", "done", {})])

    async def has_seen(self, count):
        await eventually(lambda: len(self.seen) >= count)
