"""Cases that the real programs in tests/agents cannot be brought to show."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from volks.engines.base import AccessError, AttemptError
from volks.engines.failures import cause_of
from volks.engines.output import OutputReader
from volks.engines.resets import reset_time

NOW = datetime(2026, 12, 27, 13, 20, tzinfo=UTC)


@pytest.fixture
def report_of(tmp_path):
    def read(*lines):
        reader = OutputReader()
        for line in lines:
            reader.read(line if isinstance(line, str) else json.dumps(line))
        return reader.close(tmp_path / "absent")

    return read


def says(message_id, tokens, text):
    message = {"id": message_id, "usage": {"input_tokens": tokens}, "content": [{"type": "text", "text": text}]}
    return {"type": "assistant", "message": message}


def test_claude_codes_tokens_are_counted_once_even_without_a_result(report_of):
    assert report_of(says("a", 10, "One"), says("a", 10, "Two"), says("b", 5, "Three")).tokens == 15


def test_the_tokens_of_sub_agents_count(report_of):
    by_model = {"large": {"inputTokens": 10, "cacheCreationInputTokens": 5}, "small": {"outputTokens": 7}}
    assert report_of({"type": "result", "usage": {"input_tokens": 10}, "modelUsage": by_model}).tokens == 22


def test_a_subscriptions_limit_has_its_reset(report_of):
    event = {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": int(NOW.timestamp())}}
    report = report_of(event, {"type": "result", "subtype": "success", "is_error": True, "result": "Limit"})
    assert (report.error, report.resets_at) == ("Limit", NOW)


def test_an_error_that_the_agent_got_past_is_none(report_of):
    logged = 'timestamp=1 level=ERROR message="stream error" small=false error.error="Overloaded"'
    aider = ["Aider v1", "", "litellm.APIError: bad luck", "Retrying in 0.2 seconds..."]
    assert (report_of(logged).error, report_of(*aider).error) == ("Overloaded", "litellm.APIError: bad luck")
    assert report_of(logged, {"type": "step_start"}).error is None
    assert report_of(*aider, "Fixed it.", "Tokens: 1k sent, 2 received.").error is None
    assert report_of({"type": "error", "message": "Reconnecting... 1/5"}, {"type": "turn.completed"}).error is None


def test_code_that_aider_shows_is_not_taken_for_an_event(report_of):
    code = json.dumps({"type": "result", "is_error": True})
    report = report_of("Aider v1", "", "Added a case.", "cases.json", "```", code, "```", "Tokens: 1k sent")
    assert (report.error, report.closing_message) == (None, "Added a case.")


WORDS = st.sampled_from(
    [
        "type",
        "result",
        "assistant",
        "message",
        "content",
        "text",
        "usage",
        "item",
        "part",
        "tokens",
        "error",
        "name",
        "data",
        "stats",
        "status",
        "cost",
        "step_finish",
        "tool_use",
        "turn.completed",
        "turn.failed",
        "total",
        "total_cost_usd",
        "errors",
        "is_error",
        "modelUsage",
    ]
)
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | WORDS, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner)
)


@given(WORDS, st.dictionaries(WORDS, VALUES))
def test_an_event_of_any_shape_is_survived(kind, event):
    reader = OutputReader()
    reader.read(json.dumps(event | {"type": kind}))
    assert reader.report.tokens >= 0
    assert 0 <= (reader.report.cost or 0) < float("inf")


@pytest.mark.parametrize(
    ("text", "wait"),
    [
        ("Please try again in 1h2m3.5s.", timedelta(hours=1, minutes=2, seconds=3.5)),
        ("Please try again in 250ms", timedelta(milliseconds=250)),
        ("Try again in 2 days, 3 hours and 1 minute.", timedelta(days=2, hours=3, minutes=1)),
        ("Your quota will reset\nafter 20 seconds", timedelta(seconds=20)),
        (f"usage limit reached|{int(NOW.timestamp()) + 9}", timedelta(seconds=9)),
        ("You've hit your limit · resets 3pm (Europe/Berlin)", timedelta(minutes=41)),
        ("resets 12:20am (UTC)", timedelta(hours=11, minutes=1)),
        ("resets 1:19pm (UTC)", timedelta()),
        ("resets Jan 2 at 1:20pm (UTC)", timedelta(days=6, minutes=1)),
        ("Try again at Dec 28th, 2026 1:20 PM (UTC).", timedelta(days=1, minutes=1)),
        ("resets 3pm (Middle/Earth)", None),
        ("resets Feb 31 at 3pm (UTC)", None),
        ("retry in 999999999 days", None),
        ("Try again in 5 months", None),
        ("Try again later", None),
    ],
)
def test_a_reset_is_read_from_words(text, wait):
    assert reset_time(text, NOW) == (None if wait is None else NOW + wait)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("Credit balance is too low", AccessError),
        ("You exceeded your current quota, please check your plan and billing details.", AccessError),
        ("Your access token could not be refreshed. Please log out and sign in again.", AccessError),
        ("Rate limit reached: Request too large for this model", AttemptError),
        ("FAILED test_login.py::test_rate_limit - assert 429 == 401", AttemptError),
        ('File "auth.py", line 429, in check_api_key\nRecursionError: limit reached', AttemptError),
    ],
)
def test_what_no_wait_would_mend_is_no_limit(text, error):
    assert type(cause_of(text)) is error


@pytest.mark.parametrize(
    "text",
    [
        "5-hour limit reached ∙ resets 2am",
        "You exceeded your current quota, please check your plan and billing details. Please retry in 34.2s.",
        "exceeded retry limit, last status: 429 Too Many Requests",
        "You have exhausted your daily quota on this model.",
    ],
)
def test_a_limit_is_recognised(text):
    assert cause_of(text).reason == text
