"""Reads a run's state from the bus, and hands the next one back with the messages. The thinking is in flow.py."""

from bus import CXPMessage, Outcome, RunState, backoff
from volks.agent.base import BaseVolk
from volks.pm.flow import advance
from volks.protocol.state import Run


class ManagerVolk(BaseVolk):
    alias = "U:PM"
    role = "Project Manager"

    async def process(self, message: CXPMessage) -> list[CXPMessage]:
        """What would be sent at once. Only `handle` gives the state that must be committed with it."""
        return list((await self.handle(message)).messages)

    async def handle(self, message: CXPMessage) -> Outcome:
        stored = await self.bus.state(message.correlation_id)
        step = advance(Run.load(stored.data) if stored else None, message, self.settings)
        delayed = [(backoff(retry.attempt - 1, self.settings.retry_delay), retry) for retry in step.retries]
        if step.deadline:
            delayed.append((self.settings.run_timeout, step.deadline))
        return Outcome(
            messages=step.messages,
            delayed=delayed,
            state=RunState(stored.version if stored else 0, step.run.model_dump_json().encode()),
            finished=step.run.is_final,
        )
