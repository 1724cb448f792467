import pytest

from tests.support.models import ScriptedModel
from volks.config.settings import Settings
from volks.llm import ModelAdvisor, ModelError, advisor_for

FILES = {"a.py": "", "pkg/a.py": "", "b.py": "", "c.py": ""}


def advisor(reply):
    return ModelAdvisor(ScriptedModel(reply), reply_tokens=50)


def test_rules_have_no_advisor():
    assert advisor_for(Settings()) is None


def test_rerank_keeps_every_candidate_and_invents_none():
    ranker = advisor("Sure:\n1. `pkg/a.py`\n2. made_up.py\n3. Then c.py.")
    assert ranker.rerank("intent", FILES) == ["pkg/a.py", "c.py", "a.py", "b.py"]
    assert ranker.tokens == 100


def test_extract_keeps_only_the_fields_asked_for():
    reply = 'Here:\n```json\n{"title": "Hi {x}", "date": null, "other": 1}\n```'
    assert advisor(reply).extract("text", {"title": "", "date": ""}) == {"title": "Hi {x}"}


@pytest.mark.parametrize("reply", ["I cannot say.", '{"title": "cut', '{"a":' * 100_000], ids=["prose", "cut", "deep"])
def test_a_useless_reply_is_an_error_and_still_counted(reply):
    useless = advisor(reply)
    with pytest.raises(ModelError):
        useless.extract("text", {"title": ""})
    with pytest.raises(ModelError):
        useless.rerank("intent", FILES)
    assert useless.tokens == 200
