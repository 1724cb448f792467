"""A test named for a number checks that requirement of REQ-019; docs/capabilities.md lists them."""

import inspect
import subprocess
import sys
from contextlib import closing
from unittest.mock import AsyncMock, Mock

import pytest
from structlog.testing import capture_logs

from bus import Bus, RejectedError
from orchestrator.errors import GraphUnavailableError
from orchestrator.graph import KGDesignStore, open_graph
from tests.support.models import GOOD_ANALYSIS, ScriptedModel, intent_message
from volks.agent.base import BaseVolk
from volks.analyst import ANALYST_SYSTEM_PROMPT, AnalystVolk, agent, parsers
from volks.config.settings import Settings, load_settings
from volks.llm import ModelError, Reply
from volks.protocol.messages import ScopeReview


@pytest.fixture
async def bus():
    async with Bus.in_memory() as bus:
        yield bus


@pytest.fixture
def model():
    return ScriptedModel(GOOD_ANALYSIS)


@pytest.fixture
def analyst(bus, model):
    return AnalystVolk(Settings(), bus, model)


@pytest.fixture
async def escalation(analyst):
    (message,) = await analyst.process(intent_message(session_id="s1"))
    return message


def stored(session_id):
    with closing(open_graph()) as graph:
        return {item.id: item for item in KGDesignStore(graph, "").items(session_id)}


async def review_by(bus, model, **settings):
    (message,) = await AnalystVolk(Settings(**settings), bus, model).process(intent_message())
    return ScopeReview.read(message)


def test_req_019_001_has_its_alias_and_role():
    assert (AnalystVolk.alias, AnalystVolk.role) == ("U:BA", "Business Analyst")


async def test_req_019_002_keeps_the_contract_of_a_volk(analyst):
    assert isinstance(analyst, BaseVolk)
    assert not inspect.isabstract(AnalystVolk)
    assert len((await analyst.handle(intent_message())).messages) == 1
    with pytest.raises(RejectedError, match="does not handle"):
        await analyst.process(intent_message(subject="task"))


@pytest.mark.parametrize("subject", ["implement", "analyze_requirements"])
async def test_req_019_003_and_req_019_004_route_to_the_analysis(analyst, subject):
    analyst._handle_analysis = AsyncMock(return_value=["sent"])
    message = intent_message(subject=subject)
    assert await analyst.process(message) == ["sent"]
    analyst._handle_analysis.assert_awaited_once_with(message)


async def test_req_019_005_takes_the_requirements_from_the_payload(analyst, model):
    await analyst.process(intent_message("Export orders as CSV", subject="analyze_requirements"))
    assert model.calls[0]["turns"][0].endswith("Export orders as CSV")
    with pytest.raises(RejectedError, match="Intent text is required"):
        await analyst.process(intent_message(" \n"))


def test_req_019_006_context_names_alias_role_and_session(escalation, model):
    assert "Agent: U:BA\nRole: Business Analyst\nSession: s1" in model.calls[0]["turns"][0]


async def test_req_019_007_history_reaches_the_model_and_outlives_the_actor(escalation, bus, model):
    successor = AnalystVolk(Settings(), bus, model)
    await successor.process(intent_message("Also per route", session_id="s1"))
    await successor.process(intent_message("Something else", session_id="s2"))
    first, second, other = (call["turns"][0] for call in model.calls)
    assert "Request: Limit requests per client\nUS-001: As an operator" in second
    assert "Earlier" not in first + other


def test_req_019_008_sends_the_system_prompt(escalation, model):
    assert [call["system"] for call in model.calls] == [ANALYST_SYSTEM_PROMPT]


def test_req_019_009_user_message_is_context_then_requirements(escalation, model):
    (text,) = model.calls[0]["turns"]
    assert text.startswith("Agent: U:BA")
    assert text.endswith("Limit requests per client")


async def test_req_019_010_runs_all_six_parsers_on_the_raw_reply(analyst, monkeypatch):
    spies = {name: Mock(wraps=parser) for name, parser in vars(parsers).items() if name.startswith("parse_")}
    for name, spy in spies.items():
        monkeypatch.setattr(parsers, name, spy)
    await analyst.process(intent_message())
    assert [spy.call_args.args for spy in spies.values()] == [(GOOD_ANALYSIS,)] * 6


def test_req_019_011_stores_stories_and_requirements(escalation):
    assert stored("s1").keys() >= {"US-001", "US-002", "REQ-001-US1-001", "REQ-001-US2-001"}


@pytest.mark.parametrize("error", [GraphUnavailableError("Knowledge graph unavailable"), OSError("bolt://u:secret@db")])
@pytest.mark.parametrize("failing", ["graph_for", "KGDesignStore"])
async def test_req_019_012_and_req_019_033_a_storage_failure_is_logged_and_escalated(
    analyst, monkeypatch, failing, error
):
    monkeypatch.setattr(agent, failing, Mock(side_effect=error))
    with capture_logs() as logs:
        (message,) = await analyst.process(intent_message())
    assert (message.recipient, message.payload["warnings"][0]["code"]) == ("U:PM", "DESIGN_NOT_STORED")
    assert [entry["event"] for entry in logs] == ["design_not_stored"]
    assert "secret" not in f"{logs}{message}"


async def test_req_019_030_opens_the_store_on_first_use(bus, model, monkeypatch):
    monkeypatch.setattr(agent, "KGDesignStore", store := Mock())
    monkeypatch.setattr(agent, "graph_for", opened := Mock())
    analyst = AnalystVolk(Settings(), bus, model)
    assert (store.called, opened.called) == (False, False)
    await analyst.process(intent_message())
    await analyst.process(intent_message())
    assert (store.called, opened.call_count) == (True, 1)


def test_req_019_031_each_story_is_a_node(escalation):
    story = stored("s1")["US-002"]
    assert (story.kind, story.acceptance_criteria) == ("story", ("Each response has a Remaining header",))


def test_req_019_032_each_requirement_is_linked_to_its_story(escalation):
    parents = {item.id: item.parent for item in stored("s1").values() if item.kind == "requirement"}
    assert parents == {"REQ-001-US1-001": "US-001", "REQ-001-US2-001": "US-002"}


def test_req_019_034_stores_under_the_session(escalation):
    assert "REQ-001-US1-001" in stored("s1")
    assert not stored(escalation.correlation_id)


def test_req_019_035_escalates_to_the_pm_alone(escalation):
    assert (escalation.sender, escalation.recipient) == ("U:BA", "U:PM")


def test_req_019_036_subject_is_scope_review(escalation):
    assert escalation.subject == "scope_review"


async def test_req_019_037_carries_the_raw_requirements(analyst):
    text = "  Limit **requests**\r\n" + "x" * 20_000
    (message,) = await analyst.process(intent_message(text))
    assert message.payload["requirements"] == text


def test_req_019_038_summarises(escalation):
    expected = "Rate limits (stories: 2, requirements: 2, non-functional: 1; by openai:scripted)"
    assert escalation.payload["task_summary"] == expected


def test_req_019_039_carries_prolog_facts(escalation):
    fact = "requirement('REQ-001-US2-001', 'US-002', 'The system must report the quota')."
    assert fact in escalation.payload["prolog_facts"].splitlines()


def test_req_019_040_carries_every_section_and_the_reply(escalation):
    payload = escalation.payload
    assert (payload["project_type"], payload["analyst_output"]) == ("web_api", GOOD_ANALYSIS)
    sections = ("technology", "spec_metadata", "user_stories", "structured_requirements", "nfrs")
    assert [len(payload[name]) for name in sections] == [5, 2, 2, 2, 1]


async def test_the_submission_is_carried_on(analyst):
    given = {"repository": "shop", "options": {"plan_only": True}, "warnings": [{"code": "A", "message": "b"}]}
    (message,) = await analyst.process(intent_message().model_copy(update={"payload": {"requirements": "x", **given}}))
    review = ScopeReview.read(message)
    assert (review.repository, review.options.plan_only, review.warnings[0].code) == ("shop", True, "A")


async def test_a_repeated_delivery_is_remembered_once(analyst, bus):
    message = intent_message(session_id="s1")
    await analyst.process(message)
    await analyst.process(message)
    assert len(await bus.history("s1")) == 1


async def test_an_unusable_reply_is_repaired_once(bus):
    model = ScriptedModel("Sure! Here is some code.", GOOD_ANALYSIS)
    review = await review_by(bus, model)
    assert (review.provider, review.tokens, review.warnings) == ("openai:scripted", 200, [])
    assert "USER_STORIES has no US-NNN entry" in model.calls[1]["turns"][-1]


@pytest.mark.parametrize(
    ("reply", "calls", "reason"), [("No.", 2, "no usable analysis"), (ModelError("Cannot reach it"), 1, "Cannot reach")]
)
async def test_rules_take_over_with_a_warning(bus, reply, calls, reason):
    model = ScriptedModel(reply)
    review = await review_by(bus, model)
    assert (review.provider, len(model.calls), review.warnings[0].code) == ("rules", calls, "MODEL_FALLBACK")
    assert reason in review.warnings[0].message
    assert review.structured_requirements[0]["description"] == "Limit requests per client"


async def test_a_cut_off_reply_loses_its_half_line_and_warns(bus):
    review = await review_by(bus, ScriptedModel(Reply(GOOD_ANALYSIS.removesuffix(" 5 ms\n"), 9, cut_off=True)))
    assert (review.nfrs, len(review.user_stories), review.warnings[0].code) == ([], 2, "MODEL_CUT_OFF")


async def test_the_model_is_not_asked_past_the_token_budget(bus, model):
    review = await review_by(bus, model, token_budget=100)
    assert (model.calls, review.provider) == ([], "rules")


async def test_rules_read_the_repository_and_say_that_they_are_rules(bus, make_repo):
    settings = load_settings(make_repo({"go.mod": "module shop"}))
    (message,) = await AnalystVolk(settings, bus).process(intent_message())
    review = ScopeReview.read(message)
    assert (review.technology["language"], review.provider, review.tokens, review.warnings) == ("Go", "rules", 0, [])
    assert "by rules" in review.task_summary


def test_rules_import_no_sdk():
    script = (
        "import sys, volks.analyst, volks.llm, volks.config.settings;"
        "volks.llm.provider_for(volks.config.settings.Settings());"
        "print(sys.modules.keys() & {'openai', 'anthropic', 'httpx2'})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
