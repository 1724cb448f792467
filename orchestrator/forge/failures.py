"""One policy for both forges: what is worth waiting for, and what a refusal means to the user."""

import functools
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from datetime import datetime
from http import HTTPStatus
from typing import Concatenate, ParamSpec, TypeVar

from orchestrator.forge.interface import ForgeError
from orchestrator.forge.projects import Project
from orchestrator.forge.tokens import Token, token_advice

ATTEMPTS = 4
LONGEST_WAIT = 90
TIMEOUT = 30
_FIRST_PAUSE = 0.5
# What GitHub asks for when a limit names no time.
_UNSTATED_WAIT = 60


class RequestFailedError(Exception):
    """A client library's error, in terms that both share. `status` is None if no answer came."""

    def __init__(self, status: int | None, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(" ".join(message.split())[:300])
        self.status = status
        self.headers = {name.lower(): str(value) for name, value in (headers or {}).items()}

    @property
    def is_rate_limit(self) -> bool:
        return self.status == HTTPStatus.TOO_MANY_REQUESTS or "rate limit" in str(self).lower()

    def seconds_to_reset(self) -> float:
        if self.headers.get("retry-after", "").isdigit():
            return int(self.headers["retry-after"])
        for prefix in ("x-ratelimit", "ratelimit"):
            if self.headers.get(f"{prefix}-remaining") == "0" and self.headers.get(f"{prefix}-reset", "").isdigit():
                return max(int(self.headers[f"{prefix}-reset"]) - time.time(), 0) + 1
        return _UNSTATED_WAIT


class ForgeClient(ABC):
    """What `retried` needs of an implementation."""

    def __init__(self, project: Project, token: Token | None) -> None:
        self.path = project.path
        self.description = str(project)
        self.token_source = token.source if token else None
        self.token_advice = token_advice(project)

    @abstractmethod
    def translate(self, error: Exception) -> RequestFailedError | None:
        """None for an error that is not a failed request."""


C = TypeVar("C", bound=ForgeClient)
P = ParamSpec("P")
T = TypeVar("T")


def retried(method: Callable[Concatenate[C, P], T]) -> Callable[Concatenate[C, P], T]:
    """Repeats the whole method, and not one request of it, so that it looks again before it makes something."""

    @functools.wraps(method)
    def call(client: C, /, *arguments: P.args, **options: P.kwargs) -> T:
        attempt = 1
        while True:
            try:
                return method(client, *arguments, **options)
            except Exception as error:
                failure = error if isinstance(error, RequestFailedError) else client.translate(error)
                if not failure:
                    raise
                pause = _pause_after(failure, attempt)
                if pause is None:
                    raise ForgeError(_explained(failure, client)) from None
            time.sleep(pause)
            attempt += 1

    return call


def _pause_after(failure: RequestFailedError, attempt: int) -> float | None:
    if attempt >= ATTEMPTS:
        return None
    if failure.is_rate_limit:
        return failure.seconds_to_reset() if failure.seconds_to_reset() <= LONGEST_WAIT else None
    is_passing = failure.status is None or failure.status >= HTTPStatus.INTERNAL_SERVER_ERROR
    return _FIRST_PAUSE * 2 ** (attempt - 1) if is_passing else None


def _explained(failure: RequestFailedError, client: ForgeClient) -> str:
    token = f"the token from {client.token_source}" if client.token_source else "a request without a token"
    if failure.is_rate_limit:
        reset = datetime.fromtimestamp(time.time() + failure.seconds_to_reset())
        return f"The rate limit of {client.description} is used up for {token}; try again after {reset:%H:%M}"
    if failure.status is None:
        return f"Cannot reach {client.description}: {failure}"
    if failure.status == HTTPStatus.UNAUTHORIZED:
        return f"{client.description} refused {token}; {client.token_advice}"
    if failure.status == HTTPStatus.FORBIDDEN:
        return f"{client.description} does not allow this for {token}: {failure}"
    if failure.status == HTTPStatus.NOT_FOUND:
        return f"{client.description} has no such thing, or hides it from {token}"
    return f"{client.description} answered {failure.status}: {failure}"
