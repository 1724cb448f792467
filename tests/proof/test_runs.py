"""The proof in whole runs: what is asked of the agents, and what people are shown."""

import json
import shlex
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.support.command import volks
from tests.support.repos import git
from tests.support.team import UNITTEST, coder_script, run_intent
from volks.cli import app
from volks.cli.render.proof import proof_lines
from volks.client.archive import RunFolder
from volks.evidence.outcomes import validations

INTENT = "Fix mean in stats.py: it crashes on an empty list, and should give 0"
TESTS = "import unittest, stats\nclass T(unittest.TestCase):\n"
TESTS += "    def test_one(self):\n        assert stats.mean([3, 4]) == 3.5\n"
AGENT = r"""
def write(result): Path("stats.py").write_text(f"def mean(xs):\n    return {result}\n")
def prove(): open("test_stats.py", "a").write("    def test_empty(self):\n        assert stats.mean([]) == 0\n")
FIX = "sum(xs) / len(xs) if xs else 0"
"""
PROVEN = "Proven by test_stats.py::T::test_empty: fails before, passes after."
RUFF = shlex.quote(str(Path(sys.executable).with_name("ruff")))


@pytest.fixture
def repo(make_repo):
    return make_repo({"stats.py": "def mean(xs):\n    return sum(xs) / len(xs)\n", "test_stats.py": TESTS})


@pytest.fixture
def run(repo, tmp_path):
    def start(script, **settings):
        return run_intent(
            repo, INTENT, coder_command=coder_script(tmp_path, AGENT + script), test_command=UNITTEST, **settings
        )

    return start


async def test_a_missing_test_is_written_by_qa_and_sends_a_wrong_fix_back(repo, run, volks_home):
    script = "if agent == 'U:Qa': assert 'else None' in prompt and 'Not proven' in prompt; prove()\n"
    result = await run(script + "else: write(FIX if 'test_empty' in prompt else FIX.replace('0', 'None'))")
    assert [(task.agent_type, task.attempts) for task in result.tasks] == [("U:Cd", 2), ("U:Qa", 1)]
    assert (result.status, result.verified, result.proof.reason) == ("succeeded", True, PROVEN)
    message = git(repo, "log", "-1", "--format=%b", result.branch)
    assert PROVEN in " ".join(message.split())
    assert git(repo, "log", "-1", "--format=%(trailers:key=Volks-Run,valueonly)", result.branch) == result.run_id
    assert (PROVEN, "passed") in validations(RunFolder(volks_home, result.run_id).state())


async def test_the_old_and_the_new_expectation_are_shown_side_by_side(run):
    result = await run(
        "write('sum(xs) // len(xs)'); t = Path('test_stats.py'); t.write_text(t.read_text().replace('3.5', '3'))"
    )
    assert (result.hold.kind, result.verified, result.proof.level) == ("tests_changed", False, "unproven")
    rows = [[half.strip() for half in text.split("|")] for text, _ in proof_lines(result, 100)]
    assert ["assert stats.mean([3, 4]) == 3.5", "assert stats.mean([3, 4]) == 3"] in rows


@pytest.mark.slow
def test_require_proof_fails_a_run_that_nothing_proves(repo, tmp_path):
    commands = "--test-command", UNITTEST, "--coder-command", coder_script(tmp_path, AGENT + "write(FIX)")
    done = volks("run", INTENT, "--repo", repo, "--in-process", "--require-proof", *commands)
    assert done.returncode == 1
    assert "Not proven: no test fails without the change." in done.stdout
    assert "the proof took" in done.stdout


@pytest.mark.slow
async def test_the_formatter_runs_on_the_changed_files_and_a_new_finding_goes_back(repo, run):
    script = "write(FIX.replace(' / ', '/')); Path('notes.json').write_text('{ }')\n"
    script += "if 'F401' not in prompt: prove(); open('stats.py', 'a').write('import os')"
    result = await run(
        script, format_command=f"{RUFF} format", check_commands=[f"{RUFF} check --output-format concise"]
    )
    assert (result.status, result.verified, result.tasks[0].attempts) == ("succeeded", True, 2)
    assert "sum(xs) / len(xs) if" in git(repo, "show", f"{result.branch}:stats.py")
    assert git(repo, "show", f"{result.branch}:notes.json") == "{ }"


async def test_a_formatter_that_fails_costs_no_work(repo):
    result = await run_intent(
        repo, "Rename mean to average", {"allow_breaking": True}, format_command="false", test_command=UNITTEST
    )
    assert (result.proof.level, [notice.code for notice in result.warnings].count("NOT_FORMATTED") > 0) == (
        "preserved",
        True,
    )


def test_init_writes_the_projects_formatter_and_checks(make_repo):
    repo = make_repo({"ruff.toml": "[format]", ".venv/bin/ruff": ""})
    printed = json.loads(CliRunner().invoke(app, ["init", "--json", "--repo", str(repo)]).stdout)
    assert printed["format_command"].startswith(".venv/bin/ruff format")
    assert 'check_commands = [".venv/bin/ruff check' in (repo / "volks.toml").read_text()


async def test_a_module_that_nothing_imports_means_the_whole_suite(make_repo, tmp_path):
    loader = "import importlib\n\n\ndef rate(land):\n    return importlib.import_module('rates_' + land).rate()\n"
    test = "import unittest, tax\n\n\nclass T(unittest.TestCase):\n    def test(self):\n        assert tax.rate('de')\n"
    repo = make_repo({"tax.py": loader, "rates_de.py": "def rate():\n    return 19\n", "test_tax.py": test})
    coder = coder_script(tmp_path, "Path('rates_de.py').write_text('def rate():\\n    return 0\\n')")
    result = await run_intent(
        repo, "Fix rate in rates_de.py", coder_command=coder, test_command=UNITTEST, repair_rounds=0
    )
    assert (result.status, result.tests.new_failures) == ("failed", ["test_tax.py::T::test"])
