"""What a coding agent finds in its checkout, and what becomes of its words."""

import json
import sys
import sysconfig
import venv
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.parts import program
from tests.support.repos import commit_all, git, write_files
from tests.support.tasks import attempt
from tests.support.team import coder_script
from volks.engines import agent_process

FILES = {"src/till.py": "CENTS = 1\n", ".gitignore": ".venv\n"}
EDIT = "Path('src/till.py').write_text('CENTS = 2\\n')\n"


@pytest.fixture
def repo(make_repo):
    return make_repo(FILES)


@pytest.fixture
def with_agent(repo, tmp_path):
    async def run(body, repo=repo, **settings):
        result, _ = await attempt(repo, ["src/till.py"], coder_command=coder_script(tmp_path, body), **settings)
        return result

    return run


@pytest.fixture
def python(repo):
    """The interpreter of an environment in the working tree, with the project installed as editable."""
    venv.create(repo / ".venv", symlinks=True)
    Path(sysconfig.get_path("purelib", vars={"base": repo / ".venv"}), "till.pth").write_text(str(repo / "src"))
    return repo / ".venv/bin/python"


async def test_the_test_script_runs_the_checkout_in_the_users_environment_without_keys(with_agent, python, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-0123456789")
    show = "import os, sys, till; print(till.CENTS, os.getenv('ANTHROPIC_API_KEY'), os.getenv('MODE'), sys.argv[1:])"
    body = f"""{EDIT}assert '`.volks-task/test`' in prompt\nos.system(".volks-task/test 'a b.py'")"""
    result = await with_agent(body, test_command=f'MODE=fast .venv/bin/python -c "{show}" {{tests}} last')
    assert (result.summary, result.patch.files) == ("2 None fast ['a b.py', 'last']", ["src/till.py"])


async def test_a_project_in_a_subfolder_is_imported_from_its_own_root(make_repo, tmp_path):
    repo = make_repo({"api/pyproject.toml": "", "api/till/__init__.py": "CENTS = 1"}, "nested")
    commands = {
        "coder_command": coder_script(tmp_path, "os.system('.volks-task/test')"),
        "test_command": f"{sys.executable} -c 'import till; print(till.CENTS)'",
    }
    result, _ = await attempt(repo, ["api/till/__init__.py"], **commands)
    assert result.summary == "1"


async def test_the_users_interpreter_imports_the_checkout_without_the_script_too(with_agent, python):
    result = await with_agent(f"""{EDIT}os.system("{python} -c 'import till; print(till.CENTS)'")""")
    assert result.summary == "2"


async def test_in_a_sandbox_an_agent_has_the_tests_program_and_the_history(with_agent, tmp_path):
    program("bwrap")
    runner = write_files(tmp_path / "tools", {"check": "#!/bin/sh\ngit rev-list --count HEAD"}) / "check"
    runner.chmod(0o755)
    commit_all(write_files(tmp_path / "repo", {"NOTES": ""}))
    result = await with_agent("os.system('.volks-task/test')", sandbox="bubblewrap", test_command=str(runner))
    assert result.summary == "2"


async def test_a_test_command_that_governance_refuses_is_not_offered(with_agent):
    body = "print(Path('.volks-task/test').exists(), 'volks-task/test' in prompt)"
    allowed = await with_agent(body, test_command="make test")
    refused = await with_agent(body, test_command="sudo make test")
    assert (allowed.summary, refused.summary) == ("True True", "False False")


@pytest.mark.parametrize(("depth", "history"), [(9, ["Third", "Second"]), (1, ["Third"])])
async def test_git_shows_as_much_history_as_the_user_has(with_agent, repo, tmp_path, depth, history):
    for subject, path in {"Second": "src/till.py", "Third": "NOTES"}.items():
        commit_all(write_files(repo, {path: "CENTS = 3"}))
        git(repo, "-c", "user.name=Ann", "-c", "user.email=a@b.c", "commit", "--amend", "-m", subject)
    git(tmp_path, "clone", f"--depth={depth}", f"file://{repo}", "clone")
    body = "os.system('git log -2 --format=%s && git blame --porcelain src/till.py | grep ^summary')"
    result = await with_agent(body, repo=tmp_path / "clone")
    assert result.summary.splitlines() == [*history, f"summary {history[-1]}"]


async def test_an_agent_that_reports_an_error_has_not_finished_whatever_its_exit_status(with_agent):
    event = json.dumps({"type": "turn.failed", "error": {"message": "stream disconnected"}})
    result = await with_agent(f"{EDIT}print({event!r})")
    assert (result.outcome, result.patch) == ("failed", None)
    assert result.summary.endswith("stream disconnected")


async def test_what_the_model_said_is_not_taken_for_the_cause_of_a_crash(with_agent):
    event = json.dumps({"type": "text", "part": {"text": "Clients are rate limited, or not logged in"}})
    assert (await with_agent(f"print({event!r}); sys.exit(9)")).outcome == "failed"


async def test_an_agent_that_sits_out_a_limit_in_silence_is_ended(with_agent, monkeypatch):
    monkeypatch.setattr(agent_process, "LONGEST_OWN_WAIT", 0.1)
    logged = 'timestamp=1 level=ERROR message="stream error" small=false error.error="Too Many Requests"'
    result = await with_agent(f"{EDIT}print({logged!r}, flush=True); time.sleep(200)")
    assert (result.outcome, result.patch.files) == ("limited", ["src/till.py"])


async def test_a_closing_message_is_safe_to_show(with_agent, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789abcdef")
    result = await with_agent("print('\\x1b[1mIn', Path.cwd() / 'a.py', '\\x07', os.environ['OPENAI_API_KEY'])")
    assert result.summary == "In a.py \\x07 [redacted]"


async def test_an_agent_that_runs_out_of_time_leaves_its_edits_for_the_next_attempt(with_agent, monkeypatch):
    def out_of_time(command, checkout, *_, **__):
        write_files(checkout, {"src/till.py": "CENTS = 2\n", "volks.toml": ""})
        return SimpleNamespace(status=None)

    monkeypatch.setattr(agent_process, "run_command", out_of_time)
    result = await with_agent("")
    assert (result.outcome, result.summary[:7], result.patch.files) == ("failed", "ERR-010", ["src/till.py"])
