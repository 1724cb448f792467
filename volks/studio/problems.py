"""An error response: a status, and one line that names the cause."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from bus import BusError, InvalidMessageError, QueueFullError
from orchestrator.errors import GraphUnavailableError, VolksError
from orchestrator.impact.models import Record
from orchestrator.text import printable

_MEANINGS = {
    400: "The request cannot be carried out as it is",
    401: "The token is missing or wrong",
    403: "The Host or Origin is not Studio's own",
    404: "No such repository, run or dead letter is known here",
    409: "The request is out of date, or another is under way",
    413: "The body is too large",
    422: "The request does not fit the schema",
    429: "The team's queue is full",
    501: "No analyzer is configured",
    502: "The analyzer failed, or its result is invalid",
    503: "The team's bus or the knowledge graph cannot be reached, or Studio is stopping",
}
_STATUSES: dict[type[Exception], int] = {
    QueueFullError: 429,
    InvalidMessageError: 400,
    BusError: 503,
    GraphUnavailableError: 503,
    VolksError: 400,
}


class Problem(Record):
    detail: str
    code: str | None = None
    faults: list[str] = []
    """Each names a place in a document, and what is wrong there."""


class RefusalError(Exception):
    def __init__(self, status: int, detail: str, code: str | None = None, faults: list[str] | None = None) -> None:
        super().__init__(detail)
        self.problem = Problem(detail=printable(detail), code=code, faults=list(map(printable, faults or ())))
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
        self.response = JSONResponse(self.problem.model_dump(), status, headers)


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """For the `responses` of a route."""
    return {status: {"model": Problem, "description": _MEANINGS[status]} for status in statuses}


def handle_problems(app: FastAPI) -> None:
    for kind in (RefusalError, RequestValidationError, *_STATUSES):
        app.add_exception_handler(kind, _answer)


async def _answer(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RefusalError):
        return error.response
    if isinstance(error, RequestValidationError):
        faults = [f"{'.'.join(map(str, fault['loc']))[:200]}: {fault['msg']}" for fault in error.errors()[:20]]
        return RefusalError(422, faults[0], faults=faults).response
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return RefusalError(status, str(error), getattr(error, "code", None)).response
