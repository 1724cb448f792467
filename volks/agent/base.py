"""What every Volk is: a plain async class that turns one message into the messages to send."""

from abc import ABC, abstractmethod
from typing import ClassVar

from bus import Bus, CXPMessage, Outcome, RejectedError
from volks.config.settings import Settings


class BaseVolk(ABC):
    """A message may be handled more than once, by any replica, so a Volk keeps nothing between messages.

    An exception is a fault of infrastructure, and the bus tries again. `RejectedError` sends the message to the dead
    letters. Blocking work belongs in a thread, or the heartbeat stops.
    """

    alias: ClassVar[str]
    role: ClassVar[str]

    def __init__(self, settings: Settings, bus: Bus) -> None:
        self.settings = settings
        self.bus = bus

    @abstractmethod
    async def process(self, message: CXPMessage) -> list[CXPMessage]: ...

    async def handle(self, message: CXPMessage) -> Outcome:
        """What the bus commits together with the acknowledgement."""
        return Outcome(messages=await self.process(message))

    def unknown_subject(self, message: CXPMessage) -> RejectedError:
        return RejectedError(f"{self.alias} does not handle the subject {message.subject!r}")
