"""Against a real llama-server. Its model is tiny: these test the wire and the paths of failure, not quality."""

import pytest

from bus import Bus
from tests.support.models import intent_message, llama_server, task_order
from volks.analyst import AnalystVolk
from volks.config.settings import Settings
from volks.engines.base import AttemptError, Meter
from volks.engines.model import ModelEngine
from volks.llm import ModelError, Turn, provider_for
from volks.protocol.messages import ScopeReview

pytestmark = pytest.mark.xdist_group("llama")
both_apis = pytest.mark.parametrize("api", ["openai", "anthropic"])


@pytest.fixture(scope="session")
def url(tmp_path_factory):
    with llama_server(tmp_path_factory.mktemp("llama") / "log") as address:
        yield address


def settings_for(api, url, **more):
    return Settings(model=f"{api}:smollm2", model_url=url, model_timeout=250, **more)


@both_apis
async def test_a_whole_reply_is_told_from_a_cut_off_one(api, url):
    provider = provider_for(settings_for(api, url))
    question = [Turn("user", "What is the capital of France?")]
    whole, cut = [await provider.complete("Answer briefly.", question, limit) for limit in (40, 2)]
    assert "Paris" in whole.text
    assert (whole.cut_off, cut.cut_off) == (False, True)
    assert whole.tokens > cut.tokens > 15


@both_apis
async def test_a_prompt_that_is_too_long_is_not_retried(api, url):
    with pytest.raises(ModelError, match="context") as raised:
        await provider_for(settings_for(api, url)).complete("Be brief.", [Turn("user", "word " * 3000)], 5)
    assert not raised.value.transient


@both_apis
async def test_a_useless_analysis_falls_back_on_rules(api, url):
    async with Bus.in_memory() as bus:
        (message,) = await AnalystVolk(settings_for(api, url, reply_tokens=24), bus).process(intent_message())
    review = ScopeReview.read(message)
    assert (review.provider, review.warnings[0].code) == ("rules", "MODEL_FALLBACK")
    assert "no usable analysis" in review.warnings[0].message
    assert review.tokens > 1000


@both_apis
async def test_a_useless_edit_is_an_honest_failure(api, url, make_repo):
    source = "def div(a, b):\n    return a / b\n"
    repo, meter = make_repo({"calc.py": source}), Meter()
    engine = ModelEngine(settings_for(api, url, reply_tokens=16, repair_rounds=1))
    with pytest.raises(AttemptError, match=r"no usable edit \(answers: 2\)"):
        await engine.propose(task_order(["calc.py"], "Return None when b is 0"), repo, meter)
    assert meter.tokens > 600
    assert (repo / "calc.py").read_text() == source
