"""Tells U:PM what an engine is doing, so that it shows wherever the run does."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from bus import Bus, BusError, CXPMessage
from volks.engines.base import Meter
from volks.protocol.tasks import TaskActivity

INTERVAL = 2.0


@asynccontextmanager
async def reporting_activity(bus: Bus, order: CXPMessage, meter: Meter) -> AsyncIterator[None]:
    """Sends the meter's activity when it has changed, at most once in `INTERVAL` seconds."""

    async def report() -> None:
        sent = ""
        while True:
            await asyncio.sleep(INTERVAL)
            if meter.activity != sent:
                sent = meter.activity
                with suppress(BusError):
                    await bus.send(TaskActivity(task_id=order.payload["task_id"], text=sent).following(order, "U:PM"))

    reporter = asyncio.create_task(report())
    try:
        yield
    finally:
        reporter.cancel()
