"""What becomes of one stream entry: it is admitted, committed, retried or dead-lettered."""

import asyncio
from dataclasses import dataclass
from typing import Any

import structlog

from bus import codec
from bus.errors import InvalidMessageError, RejectedError
from bus.link import milliseconds
from bus.message import CXPMessage
from bus.policy import Policy, backoff
from bus.records import Handler, Outcome

_FAILURE_SUBJECT = "delivery_failed"
_LONGEST_REASON = 2000

log = structlog.get_logger()


@dataclass(frozen=True)
class Settlement:
    """An instruction to the Lua program; see `settlements` in lua/consumers.lua."""

    fields: dict[str, Any]
    state: bytes | None = None


@dataclass(frozen=True)
class Delivery:
    inbox: str
    entry: str
    body: bytes
    losses: int
    """How many consumers died or fell silent while they held it; -1 for a bare XADD, which is yet to be admitted."""
    policy: Policy

    async def process(self, handler: Handler, *, always_alone: bool) -> Settlement:
        """`always_alone` says that consumers of this inbox hold one message at a time."""
        try:
            if self.losses < 0:
                return self._admit()
            message = codec.unpack(self.body)
        except InvalidMessageError as error:
            return self._dead_letter(str(error))
        if not self.losses:
            return await self._handle(message, handler)
        attempt = message.attempt + self.losses
        # Another message may have caused a first loss. From then on the message runs alone.
        if attempt > self.policy.attempts and (always_alone or self.losses > 1):
            spent = message.model_copy(update={"attempt": attempt - 1})
            return self._dead_letter("its consumer died or fell silent while handling it", spent)
        return await self._handle(message.model_copy(update={"attempt": attempt}), handler)

    def _admit(self) -> Settlement:
        message = codec.read_entry(self.body, self.inbox, self.entry, self.policy.max_message_bytes)
        if message.recipient != self.inbox:
            raise InvalidMessageError(f"addressed to {message.recipient}, but put in the inbox of {self.inbox}")
        return Settlement({"kind": "admit", "message": codec.pack(message)})

    async def _handle(self, message: CXPMessage, handler: Handler) -> Settlement:
        try:
            return self._commit(message, await handler(message))
        except (RejectedError, InvalidMessageError) as error:
            return self._dead_letter(str(error), message)
        except (Exception, asyncio.CancelledError) as error:
            # A handler that awaited some other, cancelled task has failed like any other.
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from error
            log.warning("handler failed", inbox=self.inbox, exc_info=True, **_context(message))
            return self._retry(message, f"{type(error).__name__}: {error}")

    def _commit(self, message: CXPMessage, outcome: Outcome) -> Settlement:
        limit = self.policy.max_message_bytes
        fields = {
            "kind": "commit",
            "run": message.correlation_id,
            "messages": [codec.pack(sent, limit) for sent in outcome.messages],
            "delayed": [
                {"delay": milliseconds(seconds), "message": codec.pack(sent, limit)}
                for seconds, sent in outcome.delayed
            ],
            "finished": bool(outcome.finished),
        }
        if outcome.state is None:
            return Settlement(fields)
        return Settlement(fields | {"version": int(outcome.state.version)}, bytes(outcome.state.data))

    def _retry(self, message: CXPMessage, reason: str) -> Settlement:
        if message.attempt >= self.policy.attempts:
            return self._dead_letter(reason, message)
        # Read afresh, because the handler may have changed the payload it was given.
        again = codec.unpack(self.body).model_copy(update={"attempt": message.attempt + 1})
        delay = milliseconds(backoff(message.attempt, self.policy.backoff))
        return Settlement(
            {"kind": "retry", "run": message.correlation_id, "message": codec.pack(again), "delay": delay}
        )

    def _dead_letter(self, reason: str, message: CXPMessage | None = None) -> Settlement:
        reason = reason[:_LONGEST_REASON].encode(errors="replace").decode()
        log.warning("dead letter", inbox=self.inbox, reason=reason, **(_context(message) if message else {}))
        fields: dict[str, Any] = {"kind": "dead_letter", "reason": reason}
        if message:
            fields["run"] = message.correlation_id
            if self.policy.failure_recipient and message.subject != _FAILURE_SUBJECT:
                notice = message.follow_up(self.policy.failure_recipient, _FAILURE_SUBJECT, _failure(message, reason))
                fields["notice"] = codec.pack(notice)
        return Settlement(fields)


def _failure(message: CXPMessage, reason: str) -> dict[str, Any]:
    payload = {
        "message_id": message.id,
        "recipient": message.recipient,
        "subject": message.subject,
        "reason": reason,
        "attempts": message.attempt,
    }
    task_id = message.payload.get("task_id")
    return payload | {"task_id": task_id} if isinstance(task_id, str) else payload


def _context(message: CXPMessage) -> dict[str, Any]:
    return {"run_id": message.correlation_id, "message_id": message.id, "attempt": message.attempt}
