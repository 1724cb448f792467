"""Connects one replica of a Volk to the bus. The same code runs in a Ray actor and in a plain event loop."""

import asyncio
import time
from dataclasses import replace
from pkgutil import resolve_name

import structlog

from bus import Bus, Consumer, CXPMessage, Outcome, RejectedError
from orchestrator.errors import GraphUnavailableError, VolksError
from orchestrator.vcs.scratch import sweep_scratch
from volks.agent.base import BaseVolk
from volks.agent.workspaces import scratch_folder
from volks.config.secrets import provider_keys, redact
from volks.config.settings import Settings
from volks.runtime.tracing import configured_tracer

# By name, so that an actor imports only its own Volk.
_VOLKS = {
    "U:BA": "volks.analyst:AnalystVolk",
    "U:PM": "volks.pm:ManagerVolk",
    "U:Ar": "volks.architect:ArchitectVolk",
    "U:Cd": "volks.coder:CoderVolk",
    "U:Qa": "volks.qa:QualityVolk",
}
# These two only wait or compute briefly, so one replica can hold many messages.
_FIXED_SLOTS = {"U:BA": 8, "U:PM": 8}

log = structlog.get_logger()


class Host:
    def __init__(self, alias: str, settings: Settings, bus: Bus) -> None:
        self._volk: BaseVolk = resolve_name(_VOLKS[alias])(settings, bus)
        self._keys = provider_keys(settings)
        self._tracer = configured_tracer()
        slots = _FIXED_SLOTS.get(alias, settings.slots)
        self._consumers = [Consumer(bus, alias, self._handle, concurrency=slots, cancellable=alias != "U:PM")]
        if alias not in _FIXED_SLOTS:
            self._consumers.append(Consumer(bus, alias, self._handle, concurrency=slots, express=True))

    async def run(self) -> None:
        """Until `drain`, or until cancelled, which hands back the messages that it holds."""
        try:
            await asyncio.to_thread(sweep_scratch, scratch_folder(self._volk.settings))
            async with asyncio.TaskGroup() as lanes:
                for consumer in self._consumers:
                    lanes.create_task(consumer.run())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            await asyncio.to_thread(self._tracer.close)

    def drain(self) -> None:
        for consumer in self._consumers:
            consumer.drain()

    async def _handle(self, message: CXPMessage) -> Outcome:
        ids = {"run_id": message.correlation_id, "message_id": message.id, "volk": self._volk.alias}
        with (
            structlog.contextvars.bound_contextvars(**ids, subject=message.subject, attempt=message.attempt),
            self._tracer.handling(message) as traceparent,
        ):
            started = time.monotonic()
            try:
                outcome = await self._volk.handle(self._redacted(message))
            except Exception as error:
                raise self._fit_for_the_bus(error)  # noqa: B904 (it may be the same error)
            log.info("handled", seconds=round(time.monotonic() - started, 3))
        outgoing = [self._redacted(sent).model_copy(update={"traceparent": traceparent}) for sent in outcome.messages]
        delayed = [(seconds, self._redacted(sent)) for seconds, sent in outcome.delayed]
        return replace(outcome, messages=outgoing, delayed=delayed)

    def _redacted(self, message: CXPMessage) -> CXPMessage:
        return message.model_copy(update={"payload": redact(message.payload, self._keys)})

    def _fit_for_the_bus(self, error: Exception) -> Exception:
        """The bus keeps only an error's text, in a dead letter."""
        text = redact(str(error), self._keys)
        if isinstance(error, GraphUnavailableError):
            return type(error)(f"{error.code} {text}", error.code)
        if text == str(error):
            return error
        return RejectedError(text) if isinstance(error, RejectedError) else VolksError(text)
