import logging
import socket
import traceback
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from tests.support.models import completion, stub_server
from volks.config.settings import Settings
from volks.llm import ModelError, Reply, Turn, provider_for
from volks.llm.retries import ATTEMPTS, seconds_to_wait

KEY = "sk-very-secret"
OK = (200, completion("Hello"))


@pytest.fixture(params=["openai", "anthropic"])
def api(request):
    return request.param


async def ask(api, url, text="Hi", **settings):
    provider = provider_for(Settings(model=f"{api}:tiny:1b", model_url=url, retry_delay=0.001, **settings))
    return await provider.complete("Be brief", [Turn("user", text)], 16)


@pytest.mark.parametrize("suffix", ["", "/", "/v1", "/v1/"])
async def test_a_local_server_needs_no_key_and_no_exact_path(api, suffix):
    with stub_server(OK) as (url, requests):
        assert await ask(api, url + suffix) == Reply("Hello", tokens=30)
    (request,) = requests
    assert request["path"] == {"openai": "/v1/chat/completions", "anthropic": "/v1/messages"}[api]
    assert (request["body"]["model"], request["body"]["max_tokens"]) == ("tiny:1b", 16)


async def test_the_setting_outranks_the_usual_key_variable(api, monkeypatch):
    monkeypatch.setenv(f"{api.upper()}_API_KEY", "usual\n")
    with stub_server(OK) as (url, requests):
        await ask(api, url)
        await ask(api, url, model_key=KEY)
    assert "usual" in str(requests[0]["headers"])
    assert KEY in str(requests[1]["headers"])


async def test_a_missing_key_is_named_before_any_request(api, monkeypatch):
    provider = provider_for(Settings(model=f"{api}:tiny"))
    monkeypatch.setattr(provider, "_request", lambda *_: pytest.fail("a request was made"))
    with pytest.raises(ModelError, match=f"{api.upper()}_API_KEY"):
        await provider.complete("", [], 1)


async def test_retry_after_is_honoured(api):
    with stub_server((429, {}, {"Retry-After": "0.3"}), OK) as (url, requests):
        assert (await ask(api, url)).text == "Hello"
    assert requests[1]["at"] - requests[0]["at"] >= 0.3


@pytest.mark.parametrize(
    ("response", "asked", "transient"),
    [
        ((500, {"error": {"message": f"bad luck for {KEY}"}}), ATTEMPTS, True),
        ((429, {}, {"Retry-After": "3600"}), 1, True),
        ((429, {"error": {"code": "insufficient_quota"}}), 1, False),
        ((401, {"error": {"message": "Incorrect key sk-very***"}}), 1, False),
        ((403, f"<p>{KEY}\x1b[2J</p>"), 1, False),
        ((404, {"error": {"message": "no such model"}}), 1, False),
        ((200, "<html>Welcome</html>"), 1, False),
        ((200, {"status": "ok"}), 1, False),
    ],
)
async def test_only_passing_faults_are_retried_and_no_error_holds_the_key(api, response, asked, transient, caplog):
    caplog.set_level(logging.DEBUG)
    with stub_server(response) as (url, requests), pytest.raises(ModelError) as raised:
        await ask(api, url, model_key=KEY)
    assert (len(requests), raised.value.transient) == (asked, transient)
    assert "sk-very" not in "".join(traceback.format_exception(raised.value)) + caplog.text
    assert str(raised.value).isprintable()


async def test_a_silent_server_times_out(api):
    with stub_server(None) as (url, _), pytest.raises(ModelError, match=r"did not answer within 0\.1 s"):
        await ask(api, url, model_timeout=0.1)


async def test_an_unreachable_server_is_reported_without_its_password(api):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match="Cannot reach") as raised:
            await ask(api, f"me:hunter2@127.0.0.1:{unused.getsockname()[1]}")
    assert "hunter2" not in str(raised.value)


async def test_tokens_are_estimated_when_the_server_does_not_count(api):
    with stub_server((200, completion("word " * 100, usage=None))) as (url, _):
        assert 100 < (await ask(api, url)).tokens < 250


async def test_thoughts_are_dropped_and_broken_characters_do_not_crash(api):
    with stub_server((200, completion("<think>FILE: x</think>\nDone \ud800"))) as (url, _):
        assert (await ask(api, url, "half \udc80")).text == "Done ?"


async def test_a_model_that_refuses_max_tokens_is_asked_with_its_successor():
    with stub_server((400, {"error": {"message": "Use 'max_completion_tokens'"}}), OK) as (url, requests):
        await ask("openai", url)
    assert requests[1]["body"].keys() & {"max_tokens", "max_completion_tokens"} == {"max_completion_tokens"}


def test_retry_after_may_be_a_date_or_nonsense():
    assert 0 < seconds_to_wait(format_datetime(datetime.now(UTC) + timedelta(seconds=50), usegmt=True)) <= 50
    assert [seconds_to_wait(value) for value in ("-4", "nan", "soon", None)] == [0, 0, None, None]
