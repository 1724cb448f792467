"""U:Cd, which changes the code."""

from bus import CXPMessage
from volks.agent.base import BaseVolk
from volks.engines.worker import carry_out
from volks.protocol.tasks import TaskOrder


class CoderVolk(BaseVolk):
    alias = "U:Cd"
    role = "Coder"

    async def process(self, message: CXPMessage) -> list[CXPMessage]:
        if message.subject != TaskOrder.subject:
            raise self.unknown_subject(message)
        return await carry_out(message, self.settings, self.bus)
