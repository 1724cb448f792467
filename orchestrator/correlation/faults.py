"""What is wrong with a document, and where."""

import json
import re
from typing import Any, Literal

from pydantic import BaseModel

from orchestrator.errors import VolksError

Document = dict[str, Any]
DocumentName = Literal["packet", "analysis"]
Location = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""
Problem = tuple[Location, str]

MAX_FAULTS = 1_000
_QUOTED_LENGTH = 80
_PLAIN_KEY = re.compile(r"[A-Za-z_]\w{0,80}", re.ASCII)


class Fault(BaseModel, frozen=True):
    document: DocumentName = "analysis"
    path: str
    """A JSON path, such as `$.claims[0].reason`."""
    message: str

    def __str__(self) -> str:
        return f"{self.document} {self.path}: {self.message}"


class InvalidDocumentError(VolksError):
    def __init__(self, faults: list[Fault]) -> None:
        first, more = faults[0], f" (and {len(faults) - 1} more)" * (len(faults) > 1)
        super().__init__(f"The {first.document} is invalid: {first.path} {first.message}{more}")
        self.faults = faults

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.faults,)


def as_faults(document: DocumentName, problems: list[Problem]) -> list[Fault]:
    if len(problems) > MAX_FAULTS:
        problems = [*problems[:MAX_FAULTS], ((), "has more faults than are listed")]
    return [Fault(document=document, path="$" + "".join(map(_step, at)), message=message) for at, message in problems]


def _step(step: str | int) -> str:
    if isinstance(step, int):
        return f"[{step}]"
    return f".{step}" if _PLAIN_KEY.fullmatch(step) else f"[{quoted(step)}]"


def quoted(text: str) -> str:
    """A document's text as it may stand in a fault: short, and in printable ASCII."""
    return json.dumps(text[:_QUOTED_LENGTH] + "..." * (len(text) > _QUOTED_LENGTH))
