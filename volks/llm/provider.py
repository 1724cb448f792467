"""What Volks asks of a model, and what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from orchestrator.errors import VolksError

# Code runs at three to four bytes a token; the lower figure keeps a budget on the safe side.
BYTES_PER_TOKEN = 3


class ModelError(VolksError):
    """The model gave no answer. The text never holds a key."""

    def __init__(self, message: str, transient: bool = False, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.transient = transient
        self.retry_after = retry_after


class KeyRefusedError(ModelError):
    """There is no key, it is wrong, or its account has no credit."""


class RateLimitedError(ModelError):
    """A limit on rate or usage, which passes by itself."""


class DeclinedError(ModelError):
    """The model or a content filter refused the request, and would again."""

    def __init__(self, message: str, tokens: int = 0) -> None:
        super().__init__(message)
        self.tokens = tokens


@dataclass(frozen=True)
class Turn:
    role: Literal["user", "assistant"]
    text: str

    def as_message(self) -> dict[str, str]:
        """As both APIs spell it."""
        return {"role": self.role, "content": self.text}


@dataclass(frozen=True)
class Reply:
    text: str
    tokens: int
    """Prompt and reply together."""
    cut_off: bool = False
    window: int | None = None
    """The tokens that the server has room for, if this reply shows that the request did not fit."""

    def as_turn(self) -> Turn:
        """Never blank, because Anthropic refuses an empty turn."""
        return Turn("assistant", self.text.strip() or "(no answer)")


class Provider(Protocol):
    name: str

    async def complete(self, system: str, turns: Sequence[Turn], max_tokens: int) -> Reply:
        """`max_tokens` limits the reply. Raises `ModelError`."""


def estimate_tokens(*texts: str) -> int:
    """An estimate that needs no tokenizer, and is seldom too low."""
    return sum(len(text.encode(errors="replace")) // BYTES_PER_TOKEN + 1 for text in texts)


def prompt_tokens(system: str, turns: Sequence[Turn]) -> int:
    return estimate_tokens(system, *(turn.text for turn in turns))
