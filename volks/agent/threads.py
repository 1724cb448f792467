"""Blocking work, kept off the event loop so that heartbeats go on."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")

# The slots limit the work. In the loop's own few threads, short steps would queue behind agents that take minutes.
_THREADS = ThreadPoolExecutor(max_workers=4096, thread_name_prefix="volks")


async def in_thread(work: Callable[[], T]) -> T:
    """When cancelled, waits for `work` to end, so that the caller can safely remove what it was using."""
    return await stoppable(lambda _: work())


async def stoppable(work: Callable[[threading.Event], T]) -> T:
    """Like `in_thread`, but cancelling also sets the event, which tells `work` to end early."""
    stop = threading.Event()
    running = asyncio.get_running_loop().run_in_executor(_THREADS, copy_context().run, work, stop)
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        stop.set()
        with suppress(Exception):
            await asyncio.shield(running)
        raise
