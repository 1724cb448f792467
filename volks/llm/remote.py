"""What the providers behind an HTTP API share: address, key, retries and errors."""

import asyncio
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar
from urllib.parse import unquote, urlsplit

import httpx2

from orchestrator.text import printable
from volks.config.settings import Settings
from volks.llm.provider import (
    DeclinedError,
    KeyRefusedError,
    ModelError,
    RateLimitedError,
    Reply,
    Turn,
    estimate_tokens,
    prompt_tokens,
)
from volks.llm.retries import retrying, seconds_to_wait
from volks.llm.window import window_of_cut_prompt, window_of_cut_reply

_THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>\s*|\Z)", re.DOTALL)
_NO_CREDIT = re.compile("insufficient_quota|credit balance is too low")
_TOO_LONG = re.compile("context (size|length|window)|prompt is too long|request too large", re.IGNORECASE)
_PASSING_STATUSES = (408, 409)
_MAX_DETAIL = 300


@dataclass(frozen=True)
class ServerReply:
    """The counts are 0 if the server gave none."""

    text: str
    prompt_tokens: int
    total_tokens: int
    cut_off: bool
    refusal: str | None


class RemoteProvider(ABC):
    key_variable: ClassVar[str]
    url_variable: ClassVar[str]

    def __init__(self, settings: Settings) -> None:
        self.name = settings.model
        self._model = settings.model.partition(":")[2]
        self._timeout = settings.model_timeout
        self._retry_delay = settings.retry_delay
        url = settings.model_url.get_secret_value() if settings.model_url else os.environ.get(self.url_variable, "")
        key = settings.model_key.get_secret_value() if settings.model_key else os.environ.get(self.key_variable, "")
        self._url = (url if "//" in url or not url else f"http://{url}").strip().rstrip("/")
        self._key = key.strip()

    @abstractmethod
    async def _request(self, system: str, turns: Sequence[Turn], max_tokens: int, key: str) -> ServerReply:
        """One request."""

    async def complete(self, system: str, turns: Sequence[Turn], max_tokens: int) -> Reply:
        self._check_setup()
        encodable = [Turn(turn.role, _encodable(turn.text)) for turn in turns]
        reply: ServerReply = await retrying(self._retry_delay)(self._attempt, system, encodable, max_tokens)
        estimated = prompt_tokens(system, turns)
        tokens = reply.total_tokens or estimated + estimate_tokens(reply.text)
        if reply.refusal:
            raise DeclinedError(f"{self.name} refused the request: {self._safe(reply.refusal)}", tokens)
        window = window_of_cut_prompt(reply.prompt_tokens, estimated)
        if reply.cut_off and not window:
            window = window_of_cut_reply(reply.prompt_tokens, reply.total_tokens, max_tokens)
        return Reply(_encodable(_THOUGHTS.sub("", reply.text)), tokens, reply.cut_off, window)

    def _check_setup(self) -> None:
        if not self._key and not self._url:
            raise KeyRefusedError(f"{self.name} needs a key: set VOLKS_MODEL_KEY or {self.key_variable}")
        if not (self._key.isascii() and self._key.isprintable()):
            raise KeyRefusedError(f"The key for {self.name} holds a character that no key has")
        if self._url and not _is_http(self._url):
            raise ModelError(f"The address of {self.name} is not an http or https URL")

    async def _attempt(self, system: str, turns: Sequence[Turn], max_tokens: int) -> ServerReply:
        try:
            # The SDKs' timeout starts again with every byte, so a server that trickles would never meet it.
            async with asyncio.timeout(self._timeout):
                # They also insist on a key, which a local server ignores.
                return await self._request(system, turns, max_tokens, self._key or "none")
        except TimeoutError:
            late = f"{self.name} did not answer within {self._timeout:g} s (model_timeout)"
            raise ModelError(late, transient=True) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            # The SDKs do not validate, so a web page or foreign JSON shows only when it is read.
            raise ModelError(f"The server of {self.name} sent no model's reply; check VOLKS_MODEL_URL") from None

    def _unreachable(self, error: Exception) -> ModelError:
        return ModelError(f"Cannot reach {self.name}: {self._safe(str(error.__cause__ or error))}", transient=True)

    def _refused(self, response: httpx2.Response) -> ModelError:
        status = response.status_code
        answered = f"{self.name} answered HTTP {status}"
        if status == 401:
            # Not quoted: the answer to a bad key repeats a part of it.
            return KeyRefusedError(f"{answered}: the key was refused; check VOLKS_MODEL_KEY or {self.key_variable}")
        message = f"{answered}: {self._safe(_detail(response))}"
        retry_after = seconds_to_wait(response.headers.get("retry-after"))
        if status == 402 or _NO_CREDIT.search(response.text):
            return KeyRefusedError(message)
        if _TOO_LONG.search(response.text):
            return ModelError(f"{message}; lower context_tokens, or give the server a larger context")
        if status == 429:
            return RateLimitedError(message, transient=True, retry_after=retry_after)
        return ModelError(message, transient=status in _PASSING_STATUSES or status >= 500, retry_after=retry_after)

    def _safe(self, text: str) -> str:
        password = urlsplit(self._url).password or ""
        for secret in filter(None, (self._key, self._url, password, unquote(password))):
            text = text.replace(secret, "***")
        return printable(" ".join(text.split())[:_MAX_DETAIL])


def _detail(response: httpx2.Response) -> str:
    try:
        return str(response.json()["error"]["message"])
    except (LookupError, TypeError, ValueError):
        return response.text or response.reason_phrase


def _is_http(url: str) -> bool:
    try:
        parsed = httpx2.URL(url)
    except httpx2.InvalidURL:
        return False
    return parsed.scheme in ("http", "https") and bool(parsed.host)


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
