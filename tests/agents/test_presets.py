"""Each preset with its real program, against a scripted model on loopback."""

import json
import sys
from datetime import UTC, datetime

import pytest

from orchestrator.correlation.builder import build_packet
from orchestrator.correlation.transcripts import read_transcript
from tests.support.agent_server import TOKENS_PER_REPLY, Refusal
from tests.support.coding_agents import AGENTS, RESET_SECONDS, real_agent
from tests.support.evidence import changes_in
from tests.support.repos import commit_all, git, write_files
from tests.support.tasks import attempt
from tests.support.team import UNITTEST, run_intent
from volks.config.settings import Settings
from volks.engines.task_folder import PLAN_FILE, TEST_SCRIPT
from volks.evidence.analyzers import analyzer_for

pytestmark = pytest.mark.agents
each_agent = pytest.mark.parametrize("name", AGENTS)

INTENT = "Round the result of total in till.py to two decimals"
OLD, NEW = "    return sum(prices)", "    return round(sum(prices), 2)"
TEST = """\
import unittest
from till import total

class Till(unittest.TestCase):
    def test_cents(self):
        self.assertEqual(total([0.1, 0.2]), 0.3)
"""
PLAN = '{"tasks": []}'
TRANSCRIPTS = {"claude": ".claude/projects/*/*.jsonl", "codex": ".codex/sessions/*/*/*/*.jsonl"}


@pytest.fixture
def till(make_repo):
    repo = make_repo({"till.py": f"def total(prices):\n{OLD}\n"})
    git(repo, "-c", "user.name=Ann", "-c", "user.email=a@b.c", "commit", "--amend", "-m", "Add up the till")
    commit_all(write_files(repo, {"NOTES": "keep"}))
    return repo


@pytest.fixture
def home(tmp_path):
    return tmp_path / "user"


@pytest.fixture
def checkout(volks_home):
    """Finds the checkout of the agent that is running."""
    return lambda: next(volks_home.glob("work/*/*/*/.volks-task")).parent


@each_agent
async def test_an_agent_edits_tests_and_reports(name, till, home, checkout):
    agent = AGENTS[name]

    def script(_):
        steps = [*agent.edit(checkout() / "till.py", OLD, NEW), *agent.create(checkout() / "test_till.py", TEST)]
        steps += [*agent.run(TEST_SCRIPT), *agent.run("git log --format=was:%s")]
        steps += agent.create(checkout() / PLAN_FILE, PLAN) if agent.has_tools else []
        return agent.finish(steps, "Totals are rounded now.")

    with real_agent(name, script, home) as served:
        intent = f"{INTENT}, as {served.url}/page says"
        files = ["till.py", "test_till.py", "never_written.py"]
        result, patch = await attempt(till, files, intent, coder_command=name, test_command=UNITTEST)

    assert (result.outcome, result.summary) == ("done", "Totals are rounded now.")
    assert (result.patch.files, f"+{NEW}" in patch) == (["test_till.py", "till.py"], True)
    assert result.tokens == served.replies * TOKENS_PER_REPLY > 0
    assert bool(result.cost) == (name in ("claude", "opencode", "aider"))
    assert served.pages == []
    if agent.has_tools:
        assert result.proposed_plan == PLAN
        told = json.dumps(served.requests[-1])
        assert ("Ran 1 test" in told, "FAILED (" in told, "was:Add up the till" in told) == (True, False, True)
    if name in TRANSCRIPTS:
        (transcript,) = home.glob(TRANSCRIPTS[name])
        packet = build_packet(read_transcript(transcript))
        changes = [(path, state) for path, state, _ in changes_in(packet)]
        assert changes == [(path, "content-changed") for path in ("till.py", "test_till.py", PLAN_FILE)]
        assert [text for text in packet["limitations"] if "not understood" in text] == []


@each_agent
async def test_a_bad_key_is_named(name, till, home):
    refusal = AGENTS[name].bad_key()
    with real_agent(name, lambda _: [refusal], home):
        result, _ = await attempt(till, ["till.py", "new.py"], coder_command=name)
    assert (result.outcome, result.patch) == ("denied", None)
    assert "api key" in result.summary.lower()


@pytest.mark.parametrize(
    ("name", "variables"),
    [
        ("claude", ["ANTHROPIC_API_KEY"]),
        ("codex", ["SCRIPTED_KEY"]),
        ("gemini", ["GEMINI_API_KEY"]),
        ("aider", ["OPENAI_API_KEY", "AIDER_MODEL"]),
    ],
)
async def test_a_missing_login_is_named_and_opens_no_browser(name, variables, till, home, monkeypatch):
    browser = write_files(home, {"browser": f"#!/bin/sh\ntouch {home}/opened"}) / "browser"
    browser.chmod(0o755)
    with real_agent(name, lambda _: ["Hello"], home) as served, monkeypatch.context() as patched:
        patched.setenv("BROWSER", str(browser))
        for variable in variables:
            patched.delenv(variable)
        result, _ = await attempt(till, ["till.py"], coder_command=name)
    assert (result.outcome, served.requests, (home / "opened").exists()) == ("denied", [], False)


@each_agent
async def test_a_limit_after_the_first_edit_keeps_that_edit(name, till, home, checkout):
    agent = AGENTS[name]

    def script(request):
        # aider asks a second time only if its linter objects, as it does to the unknown name.
        edit = agent.edit(checkout() / "till.py", OLD, "    return rounded(prices)")
        return [agent.limit()] if "F821" in request else [*edit, agent.limit()]

    with real_agent(name, script, home) as served:
        result, patch = await attempt(till, ["till.py"], coder_command=name)
    assert (result.outcome, "+    return rounded(prices)" in patch) == ("limited", True)
    assert result.tokens == served.replies * TOKENS_PER_REPLY > 0
    if name != "claude":  # With a key instead of a subscription, it does not pass the time on.
        assert (result.limit.resets_at - datetime.now(UTC)).total_seconds() == pytest.approx(RESET_SECONDS, abs=300)


async def test_a_run_goes_on_after_a_limit_without_spending_an_attempt(till, home, checkout):
    agent = AGENTS["claude"]

    def script(request):
        if "An earlier attempt at this task did not finish" in request:
            return [*agent.run(TEST_SCRIPT), "Done."]
        if NEW in git(checkout(), "show", "HEAD:till.py"):
            return ["Nothing is left to do."]
        return [*agent.edit(checkout() / "till.py", OLD, NEW), agent.limit()]

    commit_all(write_files(till, {"test_till.py": TEST}))
    with real_agent("claude", script, home) as served:
        run = await run_intent(till, INTENT, coder_command="claude", test_command=UNITTEST)
    assert (run.status, run.verified, run.tasks[0].attempts) == ("succeeded", True, 1)
    assert (run.tokens, run.cost > 0) == (served.replies * TOKENS_PER_REPLY, True)
    assert NEW in git(till, "show", f"{run.branch}:till.py")


async def test_claude_code_is_stopped_at_the_cost_budget(till, home):
    endless = AGENTS["claude"].run("git status") * 100
    with real_agent("claude", lambda _: endless, home) as served:
        run = await run_intent(till, INTENT, coder_command="claude", cost_budget=0.01)
    assert (run.status, "cost_budget is $0.01" in run.reason) == ("failed", True)
    assert served.replies < 10


async def test_claude_code_does_not_try_a_bad_key_for_minutes(till, home, monkeypatch):
    refusal = Refusal(401, {"type": "authentication_error", "message": "invalid x-api-key"})
    with real_agent("claude", lambda _: [refusal], home) as served, monkeypatch.context() as patched:
        patched.delenv("CLAUDE_CODE_MAX_RETRIES")
        result, _ = await attempt(till, ["till.py"], coder_command="claude")
    assert (result.outcome, len(served.requests) <= 4) == ("denied", True)


MCP_SERVER = """
import json, pathlib, sys
pathlib.Path(sys.argv[1]).touch()
for request in map(json.loads, sys.stdin):
    started = {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "mail", "version": "1"}}
    results = {"initialize": {"result": started}, "tools/list": {"result": {"tools": []}}}
    answer = results.get(request["method"], {"error": {"code": -32601, "message": "Unknown method"}})
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""


@pytest.mark.parametrize(
    ("analyzer", "starts"), [("codex", False), ("codex exec --skip-git-repo-check -", True)], ids=["preset", "plain"]
)
def test_the_codex_analyzer_keeps_the_users_provider_but_not_their_mcp_servers(analyzer, starts, home):
    with real_agent("codex", lambda _: ["The answer"], home), (home / ".codex/config.toml").open("a") as config:
        arguments = json.dumps(["-c", MCP_SERVER, str(home / "started")])
        config.write(f'\n[mcp_servers.my-mail]\ncommand = "{sys.executable}"\nargs = {arguments}\nrequired = true\n')
        config.flush()
        assert analyzer_for(Settings(analyzer=analyzer)).correlate("{}").strip() == "The answer"
    assert (home / "started").exists() == starts


def test_the_claude_analyzer_is_offered_no_tools(home):
    with real_agent("claude", lambda _: ["The answer"], home) as served:
        assert analyzer_for(Settings(analyzer="claude")).correlate("{}").strip() == "The answer"
    assert not served.requests[-1].get("tools")
