"""The canonical form of a packet. It is JavaScript's, so that every implementation hashes the same bytes."""

import hashlib
import json
import math
import re
from decimal import Decimal

from orchestrator.correlation.faults import Document

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_LARGEST_EXACT_INTEGER = 2**53


def packet_digest(packet: Document) -> str:
    hashed = {key: value for key, value in packet.items() if key != "packetDigest"}
    return f"sha256:{hashlib.sha256(canonical(hashed).encode()).hexdigest()}"


def canonical(value: object) -> str:
    """Compact JSON, with keys sorted by UTF-16 code unit."""
    if isinstance(value, str):
        return _LONE_SURROGATE.sub(lambda found: f"\\u{ord(found[0]):x}", json.dumps(value, ensure_ascii=False))
    if isinstance(value, dict):
        return "{" + ",".join(f"{canonical(key)}:{canonical(value[key])}" for key in sorted(value, key=_utf16)) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(canonical, value)) + "]"
    if isinstance(value, float) or (isinstance(value, int) and abs(value) > _LARGEST_EXACT_INTEGER):
        return _number(float(Decimal(value)))
    return json.dumps(value)


def utf16_length(text: str) -> int:
    return len(_utf16(text)) // 2


def _utf16(text: str) -> bytes:
    return text.encode("utf-16-be", "surrogatepass")


def _number(value: float) -> str:
    if not math.isfinite(value):
        return "null"
    # Both languages choose the shortest digits. They differ in when they use an exponent, and how they spell it.
    digits = Decimal(repr(value + 0.0)).normalize()
    return format(digits, "f" if -7 < digits.adjusted() < 21 else "e")
