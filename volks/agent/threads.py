"""Blocking work, kept off the event loop so that heartbeats go on."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")


async def in_thread(work: Callable[[], T]) -> T:
    """When cancelled, waits for `work` to end, so that the caller can safely remove what it was using."""
    return await stoppable(lambda _: work())


async def stoppable(work: Callable[[threading.Event], T]) -> T:
    """Like `in_thread`, but cancelling also sets the event, which tells `work` to end early."""
    stop = threading.Event()
    running = asyncio.ensure_future(asyncio.to_thread(work, stop))
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        stop.set()
        with suppress(Exception):
            await asyncio.shield(running)
        raise
