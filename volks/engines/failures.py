"""Tells apart the errors of a coding agent: one that only the user can mend, a limit that passes, and any other."""

import re
from datetime import UTC, datetime

from volks.engines.base import AccessError, AttemptError
from volks.engines.resets import reset_time
from volks.protocol.tasks import Limit

# These are whole phrases, because the last lines of a crash may quote the user's code about logins or rate limits.
_NO_ACCESS = re.compile(
    r"(invalid|incorrect|missing|no) (x-)?api[ _-]key|api key (is )?(not valid|invalid|missing|expired)"
    r"|not logged in|please (run /login|log ?in|sign in)|(log|sign) in again|401 unauthorized"
    r"|litellm\.AuthenticationError|ProviderAuthError|authentication_error|oauth token (has expired|revoked)"
    r"|missing environment variable|must specify the \w+_KEY|please set an auth method",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|credits|balance)|credit balance is too low|check your plan and billing", re.IGNORECASE
)
_LIMIT = re.compile(
    r"rate[ -]limit(ed| reached| exceeded)|rate_limit_(error|exceeded)|litellm\.RateLimitError|too many requests"
    r"|(usage|hour|daily|weekly|session) limit|hit your (\w+ )?limit|(status|error|http|code|rejected)\W{1,3}429\b"
    r"|(exceeded|exhausted) your [\w ]{0,20}(quota|capacity)|resource[_ ](has been )?exhausted|overloaded_error",
    re.IGNORECASE,
)
# It comes as HTTP 429, and no wait would make the request fit.
_TOO_LARGE = re.compile("request too large", re.IGNORECASE)


def cause_of(
    ending: str, http_status: int | None = None, resets_at: datetime | None = None
) -> AccessError | Limit | AttemptError:
    resets_at = resets_at or reset_time(ending, datetime.now(UTC))
    # Google words a limit as OpenAI words an empty account, but says when it ends.
    has_no_credit = http_status == 402 or (_NO_CREDIT.search(ending) and not resets_at)
    if has_no_credit or http_status == 401 or _NO_ACCESS.search(ending):
        return AccessError(ending)
    if (http_status in (429, 529) or _LIMIT.search(ending)) and not _TOO_LARGE.search(ending):
        return Limit(reason=ending, resets_at=resets_at)
    return AttemptError(ending)
