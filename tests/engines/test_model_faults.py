"""What the model engine makes of a provider's refusals, limits and lack of room. The real SDKs talk to a stub."""

from datetime import UTC, datetime

import pytest

from tests.support.models import completion, stub_server
from tests.support.tasks import attempt

FIX = "FILE: cart.py\n<<<<<<< SEARCH\nmax(prices)\n=======\nsum(prices)\n>>>>>>> REPLACE\n"
CART = "def total(prices):\n    return max(prices)\n"


def reply(text, openai="stop", anthropic="end_turn", prompt=20, total=30, refusal=None):
    choice = {"message": {"role": "assistant", "content": text, "refusal": refusal}, "finish_reason": openai}
    usage = {"prompt_tokens": prompt, "total_tokens": total, "input_tokens": prompt, "output_tokens": total - prompt}
    return 200, completion(text, choices=[choice], stop_reason=anthropic, usage=usage)


EMPTY = reply("<think>Let me see", "length", "max_tokens")


@pytest.fixture(params=["openai", "anthropic"])
def served(request, make_repo):
    """The task's result, and the bodies of the requests."""

    async def run(*responses, cart=CART):
        with stub_server(*responses) as (url, requests):
            settings = {"model": f"{request.param}:m", "model_url": url, "retry_delay": 0.001}
            result, _ = await attempt(make_repo({"cart.py": cart}), ["cart.py"], order={"engine": "model"}, **settings)
        return result, [each["body"] for each in requests]

    return run


@pytest.mark.parametrize(
    "response",
    [
        reply("", "content_filter", "refusal"),
        reply("", anthropic="refusal", refusal="No."),
        reply("I’m sorry, but I can’t assist with that request."),
    ],
)
async def test_a_refusal_is_counted_and_not_repeated(served, response):
    result, requests = await served(response)
    assert (result.outcome, result.tokens, len(requests)) == ("refused", 30, 1)
    assert "refused the request" in result.summary


async def test_a_reply_that_was_all_thought_gets_more_room(served):
    result, requests = await served(EMPTY, reply(FIX))
    assert (result.outcome, [body["max_tokens"] for body in requests]) == ("done", [4096, 16_384])
    assert "raise reply_tokens" in result.warnings[0].message


async def test_a_server_that_allows_no_more_room_is_asked_as_before(served):
    too_much = 400, {"error": {"message": "max_tokens is too large"}}
    result, requests = await served(reply("FILE", "length", "max_tokens"), too_much, reply(FIX))
    assert (result.outcome, [body["max_tokens"] for body in requests]) == ("done", [4096, 16_384, 4096])


async def test_if_more_room_does_not_help_the_setting_is_named(served):
    result, requests = await served(EMPTY)
    assert (result.outcome, len(requests), "raise reply_tokens" in result.summary) == ("refused", 2, True)


@pytest.mark.parametrize(
    "cut", [reply("Hm.", prompt=2050, total=2060), reply("FILE", "length", "max_tokens", prompt=4000, total=4096)]
)
async def test_a_server_with_a_small_context_is_noticed_and_told_less(served, cut):
    long_cart = CART + "".join(f"value_{number} = {number}\n" for number in range(900))
    result, (first, second) = await served(cut, reply(FIX), cart=long_cart)
    assert (result.outcome, result.warnings[0].code) == ("done", "SMALL_CONTEXT")
    assert len(str(second)) < 4096 * 3 < len(str(first))


async def test_a_prompt_that_the_server_calls_too_long_names_the_setting(served):
    result, requests = await served((400, {"error": {"message": "the request exceeds the available context size"}}))
    assert (result.outcome, len(requests), "lower context_tokens" in result.summary) == ("refused", 1, True)


async def test_a_limit_is_waited_for(served):
    result, _ = await served((429, {}, {"Retry-After": "3600"}))
    assert (result.limit.resets_at - datetime.now(UTC)).total_seconds() == pytest.approx(3600, abs=300)


@pytest.mark.parametrize("response", [(401, {}), (429, {"error": {"code": "insufficient_quota"}})])
async def test_a_bad_key_or_an_empty_account_ends_the_run(served, response):
    result, requests = await served(response)
    assert (result.outcome, len(requests)) == ("denied", 1)
