"""Runs a coroutine so that a signal unwinds it in good order."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class SignalledError(Exception):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


def run_until_signalled(work: Coroutine[Any, Any, T]) -> T:
    """The first signal cancels `work`. Later ones are ignored, so that they cannot cut its clean-up short."""

    async def guarded() -> T:
        task = asyncio.ensure_future(work)
        received: list[int] = []

        def on_signal(number: int) -> None:
            if not received:
                task.cancel()
            received.append(number)

        for number in STOP_SIGNALS:
            # nohup asks for a hang-up to be ignored.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, on_signal, number)
        await asyncio.wait([task])
        if received and (task.cancelled() or task.exception()):
            raise SignalledError(received[0])
        return task.result()

    return asyncio.run(guarded())
