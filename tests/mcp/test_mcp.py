import os
import re
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from tests.support.command import VOLKS
from tests.support.repos import git, write_files
from volks.client.summary import RunSummary
from volks.mcp.answer import fit
from volks.mcp.runs import _headline
from volks.protocol import gate

FILES = {
    "rates.csv": "tea,7\n",
    "shop/__init__.py": "",
    "shop/prices.py": "def total(items):\n    return sum(items)\n",
    "shop/cart.py": "from shop.prices import total\n\n\ndef checkout():\n    return total([1])\n",
    "shop/stats.py": "def total():\n    return 0\n",
    "tests/test_cart.py": "from shop.cart import checkout\n\n\ndef test_it():\n    assert checkout() == 1\n",
}


@asynccontextmanager
async def agent_in(repo):
    """Gives the SDK's client and a function that calls a tool and returns its text."""
    server = StdioServerParameters(command=VOLKS, args=["mcp", "--in-process"], cwd=repo, env=dict(os.environ))
    async with Client(server) as client:

        async def call(tool, *, fails=False, **arguments):
            result = await client.call_tool(tool, arguments)
            assert result.is_error == fails, result.content
            return result.content[0].text

        yield client, call


async def test_an_analysis_follows_the_settings_and_lists_its_tasks_in_order(make_repo):
    repo = make_repo(FILES | {"volks.toml": "[check]\npublic = []\n"})
    async with agent_in(repo) as (_, call):
        analysis = await call("analyze_intent", intent="Rename total in shop/prices.py to amount")
    assert "Breaking changes" not in analysis
    assert re.findall(r"(?m)^T\d (\w+)", analysis) == ["Add", "Use", "Remove"]


async def test_an_agent_gets_answers_that_follow_its_edits(make_repo):
    repo = make_repo(FILES)
    async with agent_in(repo) as (_, call):
        analysis = await call("analyze_intent", intent="Rename total in shop/prices.py to amount")
        assert all(words in analysis for words in ("RENAMED shop/prices.py::total", "shop/cart.py", "test_cart.py"))
        assert "shop/stats.py::total" in await call("find_users", symbol="total", fails=True)
        assert "checkout" in await call("find_users", symbol="chekout", fails=True)
        assert "shop/cart.py:5 call in checkout" in await call("find_users", symbol="shop.prices.total")
        assert "pytest tests/test_cart.py" in await call("choose_tests", changed=["shop/prices.py"])
        assert "shop/cart.py:5 call in checkout" in await call("find_users", symbol="shop/prices.py:2")
        mixed = await call("choose_tests", changed=["shop/", "shop/deleted.py", "rates.csv"])
        assert all(words in mixed for words in ("tests/test_cart.py", "If you deleted it", "rates.csv: its language"))
        assert "shop/cart.py:4" in await call("search", query="checkout")
        assert (await call("check_diff")).startswith("Compatible")

        callers = {f"app/m{number}.py": "from shop.prices import total\ntotal([])\n" for number in range(400)}
        write_files(repo, callers | {"shop/prices.py": "def total(items, tax):\n    return tax\n"})
        assert (await call("check_diff")).startswith("BREAKING")
        short = await call("find_users", symbol="shop/prices.py::total")
        assert (len(short) <= 6000, "more left out" in short) == (True, True)
        assert "left out" not in await call("find_users", symbol="shop/prices.py::total", max_tokens=20_000)


async def test_a_symbol_may_be_spelled_as_its_language_does(make_repo):
    go = "package shop\ntype Cart int\nfunc (c *Cart) Total() { c.Total() }\n"
    repo = make_repo({"cart.go": go, "Tax.java": "class Tax { void add() { add(); } }\n"})
    async with agent_in(repo) as (_, call):
        assert "cart.go:3 call" in await call("find_users", symbol="(*Cart).Total")
        assert "Tax.java:1 call" in await call("find_users", symbol="Tax#add")


async def test_an_agent_can_run_a_change_but_cannot_approve_a_breaking_one(make_repo):
    cart = f"# coding: cp1252\n{FILES['shop/cart.py']}".replace("([1])", "([1])  # in €").encode("cp1252")
    repo = make_repo(FILES | {"shop/cart.py": cart})
    async with agent_in(repo) as (client, call):

        async def run(**arguments):
            started = await call("submit_run", intent="Rename checkout to pay", **arguments)
            return await call(
                "follow_run", run_id=re.search(r"run (\w+)", started)[1], wait_seconds=200, show_diff=True
            )

        offered = [
            word for tool in (await client.list_tools()).tools for word in (tool.name, *tool.input_schema["properties"])
        ]
        assert not [word for word in offered if re.search("approve|allow|command", word)]
        assert "waits for a person" in await run(allow_breaking=True)
        assert git(repo, "branch") == "* main"
        answer = await run(deprecate=True)
    assert ("succeeded on the branch" in answer, "+def pay" in answer, "# in €" in answer) == (True, True, True)


def test_the_output_of_tests_is_shown_only_when_they_fail():
    def shown(**found):
        return RunSummary.model_construct(tests=gate.TestsChecked(output="a\n\nb\n", **found)).failing_output()

    assert (shown(new_failures=["test_it"]), shown(old_failures=["test_it"])) == (["a", "b"], [])


def test_a_long_list_cannot_crowd_out_the_others():
    answer = fit("Head", {"Many": ["é" * 50] * 1000, "Few": ["one", "two"], "None": []}, 300)
    assert len(answer.encode()) <= 900
    assert "Few (2):\none\ntwo" in answer
    assert f"{1000 - answer.count('é' * 50)} more left out" in answer


def test_the_headline_asks_for_no_proof_of_an_edit_to_a_document_or_a_site():
    def headline(**found):
        return _headline(RunSummary.model_construct(run_id="r", status="succeeded", branch="volks/r", **found))

    start = "Run r succeeded on the branch volks/r"
    assert headline(verified=False, is_content=True) == f"{start}."
    assert headline(verified=False, is_content=False) == f"{start}, NOT verified by tests."
    assert headline(verified=True, is_content=True) == f"{start}, verified by tests."
