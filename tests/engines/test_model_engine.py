from unittest.mock import Mock

import pytest

from orchestrator.changes.actions import folder_reader, outcome
from orchestrator.errors import ChangeError, GraphUnavailableError
from tests.support.models import GOOD_ANALYSIS, ScriptedModel, task_order
from tests.support.repos import git
from volks.analyst.design import parse_design
from volks.config.settings import Settings
from volks.engines.base import AttemptError, Meter
from volks.engines.model import ModelEngine, briefing, task_prompt
from volks.engines.model.engine import READ_ROUNDS
from volks.llm import ModelError, Reply
from volks.llm.provider import estimate_tokens
from volks.protocol.messages import Design, Patch

SHOP = {
    "money.py": '''
        def rounded(amount: float, *, places: int = 2) -> float:
            """Rounds half up."""
            return round(amount + 1e-9, places)


        def unrelated():
            return 0
    ''',
    "cart.py": "from money import rounded\n\n\ndef total(prices):\n    return rounded(max(prices))\n",
    "till.py": "from cart import total\n\n\ndef pay(basket):\n    return total(basket) + 1\n",
    "notes.txt": "Prices include tax.\n",
}
FIX = "FILE: cart.py\n<<<<<<< SEARCH\nmax(prices)\n=======\nsum(prices)\n>>>>>>> REPLACE\n"


def as_lead(order):
    return order.model_copy(update={"task": order.task.model_copy(update={"lead": True})})


@pytest.fixture
def shop(make_repo):
    return make_repo(SHOP)


@pytest.fixture
def meter():
    return Meter()


@pytest.fixture
def propose(shop, meter):
    async def propose(model, settings=None, **order):
        engine = ModelEngine(Settings(**settings or {}), model)
        return await engine.propose(task_order(["cart.py"], "Fix total", **order), shop, meter)

    return propose


async def test_an_edit_becomes_a_plan_and_nothing_is_written(propose, shop, meter):
    proposal = await propose(ScriptedModel(f"{FIX}SUMMARY: total adds up\x1b"))
    assert b"rounded(sum(prices))" in outcome(proposal.plan, folder_reader(shop))["cart.py"].content
    assert (proposal.summary, meter.tokens, git(shop, "status", "--short")) == ("total adds up\\x1b", 100, "")


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("I have fixed it.", "no directive"),
        (FIX.replace("sum", "max"), "leave every file as it is"),
        (FIX + FIX.replace("max", "min"), "is not in the file"),
        (FIX.replace("sum(", "sum(("), "would not parse"),
        (Reply(FIX, 100, cut_off=True), "cut off"),
    ],
)
async def test_a_bad_answer_goes_back_with_the_reason(propose, meter, reply, reason):
    model = ScriptedModel(reply, FIX)
    assert (await propose(model)).plan.targets == ["cart.py"]
    assert reason in model.calls[1]["turns"][-1]
    assert meter.tokens == 200


async def test_repairs_are_bounded_and_counted(propose, meter):
    model = ScriptedModel("All done!")
    with pytest.raises(AttemptError, match="no usable edit"):
        await propose(model, {"repair_rounds": 3})
    assert ([len(call["turns"]) for call in model.calls], meter.tokens) == ([1, 3, 3, 3], 400)


async def test_no_change_must_be_said_outright(propose):
    proposal = await propose(ScriptedModel("NO_CHANGE: it adds up already"))
    assert (proposal.plan.actions, proposal.summary) == ([], "No change needed: it adds up already")


async def test_the_model_may_read_a_file(propose):
    model = ScriptedModel("READ: notes.txt\nREAD: money.py:6-99\nREAD: ../x", FIX)
    await propose(model, {"repair_rounds": 0})
    before, after = (call["turns"][0] for call in model.calls)
    for text in ("Prices include tax.", "money.py, lines 6-7 of 7\n```\ndef unrelated", "Not shown: ../x"):
        assert (text in before, text in after) == (False, True)


async def test_reading_is_bounded(propose):
    model = ScriptedModel(*(f"READ: file{number}.py" for number in range(20)))
    with pytest.raises(AttemptError, match="no more files"):
        await propose(model, {"repair_rounds": 0})
    assert len(model.calls) == READ_ROUNDS + 1


async def test_a_lead_may_answer_with_a_plan_alone(shop, meter):
    model = ScriptedModel('PLAN: {"tasks": []}')
    proposal = await ModelEngine(Settings(), model).propose(as_lead(task_order(["cart.py"])), shop, meter)
    assert (proposal.rest, proposal.plan.actions) == ('{"tasks": []}', [])


@pytest.mark.parametrize(("transient", "error"), [(True, AttemptError), (False, ChangeError)])
async def test_only_a_passing_fault_of_the_model_is_worth_another_attempt(propose, meter, transient, error):
    with pytest.raises(error, match="HTTP"):
        await propose(ScriptedModel("Hm.", ModelError("HTTP", transient)))
    assert meter.tokens == 100


async def test_no_request_could_overspend_the_budget(propose, meter):
    model = ScriptedModel(Reply("Hm.", tokens=1500))
    with pytest.raises(ChangeError, match="token budget"):
        await propose(model, {"repair_rounds": 9}, token_budget=3500)
    costs = [estimate_tokens(call["system"], *call["turns"]) + call["max_tokens"] for call in model.calls]
    assert len(costs) == 2
    assert costs[0] <= 3500
    assert costs[1] <= 2000


@pytest.mark.parametrize(
    ("agent", "duty"), [("U:Cd", "the coder"), ("U:Qa", "tests from the acceptance"), ("U:Ar", "settle the interface")]
)
async def test_each_role_has_its_own_prompt(propose, agent, duty):
    await propose(model := ScriptedModel(FIX), agent=agent)
    assert duty in model.calls[0]["system"]


async def test_without_the_graph_the_task_goes_on_with_a_warning(propose, monkeypatch):
    monkeypatch.setattr(briefing, "graph_for", Mock(side_effect=GraphUnavailableError("down")))
    assert (await propose(ScriptedModel(FIX))).warnings[0].code == "ERR-004"


def test_the_briefing_holds_what_the_graph_and_the_run_know(shop):
    order = task_order(
        ["cart.py", "new.py"],
        design=parse_design(GOOD_ANALYSIS, "m"),
        requirements=["REQ-001-US2-001"],
        earlier=["T0: wrote the notes"],
        patches=[Patch(task_id="T0", digest="", files=["notes.txt"])],
        feedback="assert 3 == 6",
    )
    prompt, _ = briefing.Briefing(order, shop, Settings()).write(20_000)
    expected = [
        SHOP["cart.py"],
        "new.py does not exist yet",
        "function rounded(amount: float, *, places: int = 2) -> float  # Rounds half up.",
        "till.py:5: return total(basket) + 1",
        "REQ-001-US2-001: The system must report",
        "US-002: Each response has",
        "NFR-001",
        "T0: wrote the notes",
        "Prices include tax.",
        "assert 3 == 6",
    ]
    assert [text for text in expected if text not in prompt] == []
    assert [text for text in ("unrelated", "REQ-001-US1", "HTTP 429", "SEARCH") if text in prompt] == []


@pytest.mark.parametrize("budget", [2_000, 8_000])
def test_a_large_task_is_cut_to_the_budget_around_what_matters(make_repo, budget):
    filler = "".join(f"value_{number} = {number}\n" for number in range(2000))
    repo = make_repo({"big.py": f"import os\n{filler}def refund():\n    pass\n{filler}", "small.py": "SMALL = 1\n"})
    order = task_order(["big.py", "small.py"], "Fix refund", feedback="noise\n" * 20_000 + "the verdict")
    prompt, _ = briefing.Briefing(order, repo, Settings()).write(budget)
    assert budget * 0.7 < estimate_tokens(prompt) <= budget
    assert [text for text in ("def refund", "import os", "SMALL = 1", "the verdict") if text not in prompt] == []


def test_a_coding_agent_gets_callers_and_tests_but_no_files_and_no_echo_of_the_request(shop):
    echo = Design(structured_requirements=[{"id": "REQ-001", "description": "The system must fix total"}])
    order = task_order(["cart.py"], "Fix total", design=echo, test_files=["test_cart.py"], earlier=["T0: added tax"])
    prompt = task_prompt(as_lead(order), shop, Settings())
    wanted = ("till.py:5: return total(basket) + 1", "test_cart.py", "T0: added tax", "VOLKS_PLAN_FILE")
    assert [text for text in wanted if text not in prompt] == []
    assert [text for text in ("max(prices)", "REQ-001") if text in prompt] == []
