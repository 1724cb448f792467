"""Reads a run's state from the bus, and hands the next one back with the messages. flow.py decides."""

from datetime import UTC, datetime

from bus import CXPMessage, Outcome, RunState, backoff
from volks.agent.base import BaseVolk
from volks.config.settings import TEAM
from volks.pm import backlog
from volks.pm.flow import advance
from volks.protocol.messages import Deadline
from volks.protocol.state import Run


class ManagerVolk(BaseVolk):
    alias = "U:PM"
    role = "Project Manager"

    async def process(self, message: CXPMessage) -> list[CXPMessage]:
        """What would be sent at once. Only `handle` gives the state that must be committed with it."""
        return list((await self.handle(message)).messages)

    async def handle(self, message: CXPMessage) -> Outcome:
        stored = await self.bus.state(message.correlation_id)
        run = Run.load(stored.data) if stored else None
        if run and message.subject == Deadline.subject and (later := await self._later_deadline(run, message)):
            return Outcome(delayed=[later])
        step = advance(run, message, self.settings)
        retries = map(backlog.in_its_lane, step.retries)
        delayed = [(backoff(retry.attempt - 1, self.settings.retry_delay), retry) for retry in retries]
        delayed += [(max(0, (time - datetime.now(UTC)).total_seconds()), timer) for time, timer in step.timers]
        if step.deadline:
            activity = await self.bus.activity(message.correlation_id, TEAM)
            delayed.append((self.settings.run_timeout, backlog.counting_from(step.deadline, activity)))
        return Outcome(
            messages=[backlog.in_its_lane(sent) for sent in step.messages],
            delayed=delayed,
            state=RunState(stored.version if stored else 0, step.run.model_dump_json().encode()),
            finished=step.run.is_final,
        )

    async def _later_deadline(self, run: Run, message: CXPMessage) -> tuple[float, CXPMessage] | None:
        deadline, activity = Deadline.read(message), await self.bus.activity(run.run_id, TEAM)
        seconds = backlog.extension(run, deadline, activity, self.settings.run_timeout)
        return (seconds, deadline.following(message, self.alias)) if seconds else None
