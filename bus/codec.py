"""Messages to and from the JSON in a stream entry."""

import codecs
import hashlib
from datetime import UTC, datetime
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from bus.errors import InvalidMessageError
from bus.message import EXPRESS, VERSION, CXPMessage

Packed = dict[str, str]


def pack(message: CXPMessage, max_bytes: int | None = None) -> Packed:
    """A message as the Lua program takes it: the body, and beside it what routing needs."""
    try:
        body = message.model_dump_json(warnings=False)
        # model_copy skips validation, and JSON can be written deeper than it can be read.
        CXPMessage.model_validate_json(body)
    except ValueError as error:
        raise InvalidMessageError(f"the {message.subject} message cannot be sent: {_faults(error)}") from None
    if max_bytes is not None:
        _check_size(body.encode(), max_bytes)
    inbox = message.recipient + EXPRESS if message.express else message.recipient
    return {"id": message.id, "run": message.correlation_id, "to": inbox, "body": body}


def unpack(body: bytes) -> CXPMessage:
    """Reads what `pack` wrote."""
    try:
        return CXPMessage.model_validate_json(body)
    except ValidationError as error:
        raise InvalidMessageError(f"unreadable message: {_faults(error)}") from None


def read_entry(body: bytes, inbox: str, entry_id: str, max_bytes: int) -> CXPMessage:
    """Reads what any client wrote. Defaults follow from the entry's id, so every reader arrives at the same message."""
    _check_size(body, max_bytes)
    try:
        fields = from_json(body.removeprefix(codecs.BOM_UTF8), allow_inf_nan=False)
    except ValueError as error:
        raise InvalidMessageError(f"the cxp field must hold JSON in UTF-8: {error}") from None
    if not isinstance(fields, dict):
        raise InvalidMessageError("the cxp field must hold a JSON object")
    version = fields.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InvalidMessageError(f"the envelope's version is newer than {VERSION}: upgrade, then replay it")
    given = {name: value for name, value in fields.items() if value is not None}
    try:
        return CXPMessage.model_validate(_defaults(inbox, entry_id) | given)
    except ValidationError as error:
        raise InvalidMessageError(f"bad envelope: {_faults(error)}") from None


def _defaults(inbox: str, entry_id: str) -> dict[str, Any]:
    try:
        created_at = datetime.fromtimestamp(int(entry_id.partition("-")[0]) / 1000, UTC)
    except (ValueError, OverflowError, OSError):  # The writer chose an entry id that is not a time.
        created_at = datetime.now(UTC)
    return {"id": hashlib.sha256(f"{inbox} {entry_id}".encode()).hexdigest()[:32], "created_at": created_at}


def _check_size(body: bytes, max_bytes: int) -> None:
    if len(body) > max_bytes:
        raise InvalidMessageError(f"the message has {len(body):,} bytes, and the limit is {max_bytes:,}")


def _faults(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    causes = [fault for fault in error.errors() if fault["type"] != "default_factory_not_called"]
    return "; ".join(f"{'.'.join(map(str, fault['loc'])) or 'JSON'}: {fault['msg']}" for fault in causes)
