"""The CXP envelope."""

import base64
import hashlib
import secrets
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

VERSION = 1
EXPRESS = "+express"
"""Ends the name of an inbox's express lane."""

Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.:@-]{0,127}$")]
# Narrower than a name, because run ids become folders and git branches.
RunId = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$")]
Traceparent = Annotated[str, Field(pattern=r"^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$")]


def new_run_id() -> str:
    """Ten lower-case letters and digits."""
    return _run_id_from(secrets.token_hex(16))


def _run_id_from(seed: str) -> str:
    return base64.b32encode(hashlib.sha256(seed.encode()).digest()[:10]).decode()[:10].lower()


def _traceparent_from(run_id: str) -> str:
    digest = hashlib.sha256(run_id.encode()).hexdigest()
    return f"00-{digest[:32]}-{digest[32:48]}-01"


class CXPMessage(BaseModel):
    """One message. The default run id follows from `id`, so sending one id twice cannot start two runs."""

    model_config = ConfigDict(frozen=True)

    version: int = Field(default=VERSION, ge=1, le=VERSION, strict=True)
    id: Name = Field(default_factory=lambda: secrets.token_hex(16))
    sender: Name
    recipient: Name
    subject: Name
    correlation_id: RunId = Field(default_factory=lambda known: _run_id_from(known.get("id", "")))
    """The run id."""
    session_id: Name = Field(default_factory=lambda known: known.get("correlation_id", ""))
    causation_id: Name | None = None
    """The id of the message that led to this one."""
    attempt: int = Field(default=1, ge=1, le=1_000_000)
    created_at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    traceparent: Traceparent = Field(default_factory=lambda known: _traceparent_from(known.get("correlation_id", "")))
    express: bool = False
    """It takes the recipient's express lane, if that has a consumer."""
    payload: dict[str, Any] = Field(default_factory=dict)

    def follow_up(self, recipient: str, subject: str, payload: dict[str, Any]) -> "CXPMessage":
        """A new message from this one's recipient, in the same session, run and trace."""
        return CXPMessage(
            sender=self.recipient,
            recipient=recipient,
            subject=subject,
            payload=payload,
            correlation_id=self.correlation_id,
            session_id=self.session_id,
            causation_id=self.id,
            traceparent=self.traceparent,
        )
