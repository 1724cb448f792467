"""Finds the JSON object in a file as people save it, or in an answer as models write it."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NoReturn

from orchestrator.correlation.faults import Document, DocumentName, Fault, InvalidDocumentError, quoted
from orchestrator.text import decode, with_lf

MAX_DOCUMENT_BYTES = 10_000_000
MAX_DEPTH = 100
TOO_DEEP = f"is nested more than {MAX_DEPTH} deep"

_FENCE = re.compile(r"```(?:json)?(.*?)```", re.DOTALL | re.IGNORECASE)
_EXACT_DIGITS = 20


def read_document(source: bytes | str, name: DocumentName) -> Document:
    """Tries the whole text, then its first code fence, then all from the first `{` to the last `}`.

    Raises `InvalidDocumentError`. A key that appears twice is refused, because readers disagree on which one counts.
    """
    try:
        if len(source) > MAX_DOCUMENT_BYTES:
            raise ValueError(f"is larger than {MAX_DOCUMENT_BYTES:,} bytes")
        document = _first_json(source.removeprefix("\ufeff") if isinstance(source, str) else decode_json(source))
        if not isinstance(document, dict):
            raise ValueError("must be an object")
        if is_too_deep(document):
            raise ValueError(TOO_DEEP)
    except (ValueError, RecursionError) as error:
        message = TOO_DEEP if isinstance(error, RecursionError) else str(error)
        raise InvalidDocumentError([Fault(document=name, path="$", message=message)]) from None
    return document


def decode_json(data: bytes) -> str:
    """JSON starts with an ASCII character, so its UTF-16 can be told even without a byte-order mark."""
    return with_lf(decode(data, (json.detect_encoding(data).removesuffix("-sig"),)).text)


def is_too_deep(value: object) -> bool:
    level: list[Any] = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        members = (each.values() if isinstance(each, dict) else each for each in level)
        level = [inner for group in members for inner in group if isinstance(inner, (dict, list))]
    return bool(level)


def _first_json(text: str) -> object:
    reason = "is empty" if not text.strip() else "holds no JSON object"
    for start, end in _spans(text):
        try:
            return json.loads(text[start:end], object_pairs_hook=_object, parse_int=_integer, parse_constant=_constant)
        except json.JSONDecodeError as error:
            if text[start:end].lstrip().startswith("{") and not reason.startswith("is not JSON"):
                reason = f"is not JSON: {json.JSONDecodeError(error.msg, text, start + error.pos)}"
    raise ValueError(reason)


def _spans(text: str) -> Iterator[tuple[int, int]]:
    yield 0, len(text)
    if fence := _FENCE.search(text):
        yield fence.span(1)
    if 0 <= (start := text.find("{")) < (end := text.rfind("}")):
        yield start, end + 1


def _object(pairs: list[tuple[str, Any]]) -> Document:
    members = dict(pairs)
    if len(members) < len(pairs):
        [(repeated, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"has the key {quoted(repeated)} twice in one object")
    return members


def _integer(digits: str) -> int | float:
    return int(digits) if len(digits) <= _EXACT_DIGITS else float(digits)


def _constant(word: str) -> NoReturn:
    raise ValueError(f"holds {word}, which is not JSON")
