"""What is wrong with a document, and where."""

import json
from typing import Any, Literal

from pydantic import BaseModel

from orchestrator.errors import VolksError

Document = dict[str, Any]
DocumentName = Literal["packet", "analysis"]

_QUOTED_LENGTH = 80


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


def quoted(text: str) -> str:
    """A document's text as it may stand in a fault: short, and in printable ASCII."""
    return json.dumps(text[:_QUOTED_LENGTH] + "..." * (len(text) > _QUOTED_LENGTH))
