"""When to ask a model again."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt, wait_random_exponential

from volks.llm.provider import ModelError

ATTEMPTS = 3
LONGEST_WAIT = 60.0


def retrying(first_delay: float) -> AsyncRetrying:
    """Waits as long as Retry-After says, else backs off with jitter. Asked to wait over a minute, it gives up."""
    backoff = wait_random_exponential(multiplier=first_delay, max=LONGEST_WAIT)

    def wait(state: RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        asked = error.retry_after if isinstance(error, ModelError) else None
        return backoff(state) if asked is None else asked

    return AsyncRetrying(
        retry=retry_if_exception(_is_worth_retrying), wait=wait, stop=stop_after_attempt(ATTEMPTS), reraise=True
    )


def _is_worth_retrying(error: BaseException) -> bool:
    return isinstance(error, ModelError) and error.transient and (error.retry_after or 0) <= LONGEST_WAIT


def seconds_to_wait(retry_after: str | None) -> float | None:
    """Reads a Retry-After header, which holds either seconds or a date."""
    if not retry_after:
        return None
    try:
        return max(0.0, float(retry_after))
    except ValueError:
        pass
    try:
        return max(0.0, (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError):
        return None
