import asyncio
import json

import pytest

from tests.support.processes import eventually, is_alive, no_timeout_before_sleep, written_pid
from tests.support.repos import git
from tests.support.team import PYTEST, UNITTEST, coder_script, run_intent, working_team
from volks.engines.presets import PRESETS

INTENT = "Round the result of total in till.py to two decimals"
TEST = """
import unittest
from till import total

class Till(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total([1, 2]), 3)

    def test_nothing(self):
        self.assertEqual(total([]), 0)
"""
WRITE = "def write(result, name='total'): Path('till.py').write_text(f'def {name}(prices):\\n    return {result}\\n')\n"
GOOD = "write('round(sum(prices), 2)')"


def message_of(run, code):
    return next(warning.message for warning in run.warnings if warning.code == code)


@pytest.fixture
def till(make_repo):
    return make_repo({"till.py": "def total(prices):\n    return sum(prices)\n", "test_till.py": TEST, "NOTES": "keep"})


@pytest.fixture
def coder(tmp_path):
    """A coder command that does this as U:Cd, and nothing in another role."""
    return lambda body: coder_script(tmp_path, f"{WRITE}if agent != 'U:Cd': sys.exit()\n{body}")


@pytest.fixture
def run_with(till, coder):
    return lambda body, **settings: run_intent(
        till, INTENT, **{"coder_command": coder(body), "test_command": UNITTEST, "attempts": 2, **settings}
    )


async def test_without_a_model_or_a_coder_the_run_is_only_planned(till):
    run = await run_intent(till, INTENT)
    assert (run.status, run.branch, run.tasks[0].target_files) == ("planned", None, ["till.py"])


async def test_the_diff_counts(till, run_with):
    usage = json.dumps({"type": "result", "usage": {"input_tokens": 30, "output_tokens": 12}})
    run = await run_with(f"assert 'two decimals' in prompt\n{GOOD}\nprint({usage!r})")
    assert (run.status, run.verified, run.tokens, run.tasks[0].tokens) == ("succeeded", False, 42, 42)
    assert "round(" in git(till, "show", f"{run.branch}:till.py")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("print('Done!')", "No task changed anything"),
        (f"{GOOD}; sys.exit('out of memory')", "exited with status 1: out of memory"),
        ("write(0)", "test_total"),
        ("write('((')", "till"),
        (f"{GOOD}; Path('NOTES').unlink()", "NOTES may not be deleted"),
        (f"{GOOD}; Path('volks.toml').write_text('')", "protected"),
        (f"{GOOD}; Path('link').symlink_to('/')", "symlink"),
        (f"{GOOD}; Path('TILL.py').touch()", "letter case"),
        (f"{GOOD}; open(b'caf\\xe9', 'w')", "caf? was changed"),
    ],
)
async def test_bad_work_fails_the_run_and_leaves_nothing(till, run_with, volks_home, body, words):
    run = await run_with(body)
    assert (run.status, run.verified, git(till, "branch")) == ("failed", False, "* main")
    assert words in run.reason
    assert list((volks_home / "work").iterdir()) == []


async def test_code_that_does_not_parse_is_caught_where_there_are_no_tests(make_repo, coder):
    repo = make_repo({"till.py": "def total(prices): ..."}, "untested")
    run = await run_intent(repo, INTENT, coder_command=coder("write('((')"))
    assert (run.status, "till.py" in run.reason) == ("failed", True)


async def test_a_failure_goes_back_with_its_output_and_the_repair_joins_the_tasks_commit(till, run_with):
    run = await run_with(f"{GOOD} if 'AssertionError: 0 != 3' in prompt else write(0)")
    assert (run.status, run.tasks[0].attempts) == ("succeeded", 2)
    assert git(till, "rev-list", "--count", f"main..{run.branch}") == "1"


async def test_work_outside_the_guess_is_kept_with_one_call(run_with):
    run = await run_with(f"{GOOD}; Path('money.py').write_text('CENTS = 2')")
    assert (run.status, run.changed_files, run.tasks[0].attempts) == ("succeeded", ["money.py", "till.py"], 1)


async def test_a_guess_that_is_protected_does_not_stop_the_lead(till, coder):
    run = await run_intent(
        till, "Add a flag that skips the .env file", coder_command=coder(GOOD), test_command=UNITTEST
    )
    assert (run.status, run.changed_files) == ("succeeded", ["till.py"])


async def test_one_refused_file_does_not_cost_the_rest_of_the_work(run_with):
    run = await run_with(f"if 'protected' not in prompt: {GOOD}; Path('volks.toml').touch()")
    assert (run.status, run.changed_files, run.tasks[0].attempts) == ("succeeded", ["till.py"], 2)


async def test_a_file_outside_the_guess_may_be_moved(run_with):
    run = await run_with(f"{GOOD}; Path('NOTES').rename('NOTES.txt')")
    assert (run.status, run.changed_files) == ("succeeded", ["NOTES", "NOTES.txt", "till.py"])


@pytest.mark.parametrize("runner", [PYTEST, UNITTEST], ids=["pytest", "unittest"])
async def test_skipping_a_test_to_get_green_is_caught(run_with, runner):
    skip = "t.write_text(t.read_text().replace('    def test_total', '    @unittest.skip(\"\")\\n    def test_total'))"
    run = await run_with(f"write(0); t = Path('test_till.py'); {skip}", test_command=runner)
    assert (run.status, run.hold.kind, run.branch, run.verified) == ("blocked", "tests_lost", None, False)


async def test_swapping_a_test_for_another_is_caught(run_with):
    swap = "t.write_text(t.read_text().replace('test_total', 'test_other').replace(', 3)', ', 0)'))"
    run = await run_with(f"write(0); t = Path('test_till.py'); {swap}")
    assert (run.status, run.tests.changed[0].tests) == ("blocked", ["test_till.py::Till::test_total"])


async def test_the_words_of_an_agent_that_did_nothing_are_shown(run_with):
    assert message_of(await run_with("print('Please log in')"), "NO_CHANGE").endswith("Please log in")


async def test_a_file_of_the_task_that_git_ignores_is_not_dropped_in_silence(make_repo, coder):
    repo = make_repo({".gitignore": "lib/", "till.py": ""}, "ignoring")
    command = coder("os.mkdir('lib'); Path('lib/money.py').write_text('CENTS = 2')")
    run = await run_intent(repo, "Add rounding in a new module lib/money.py", coder_command=command)
    assert message_of(run, "IGNORED").startswith("lib/money.py")


async def test_placeholders_are_filled_inside_a_shell_line(till):
    command = "sh -c 'grep -q decimals {prompt_file} && for f in {files}; do echo \"# ok\" >> $f; done'"
    assert "till.py" in (await run_intent(till, INTENT, coder_command=command, test_command=UNITTEST)).changed_files


async def test_a_break_that_nobody_approved_waits(run_with):
    run = await run_with("Path('till.py').write_text('def total(amounts):\\n    return round(sum(amounts), 2)')")
    assert (run.status, run.hold.kind) == ("blocked", "breaking")


async def test_a_timeout_is_retried_and_ends_the_agents_children(run_with, tmp_path, monkeypatch):
    no_timeout_before_sleep(monkeypatch)
    agent = f"os.system('echo Log in; sleep 200 & echo $! > {tmp_path}/pid; sleep 100')"
    run = await run_with(agent, task_timeout=0.2)
    assert (run.status, run.tasks[0].attempts, "ERR-010" in run.reason) == ("failed", 2, True)
    assert run.reason.endswith("(task_timeout): Log in")
    assert not is_alive(written_pid(tmp_path / "pid"))


async def test_cancel_stops_work_under_way(till, coder, tmp_path, volks_home):
    command = coder(f"Path('{tmp_path}/pid').write_text(str(os.getpid())); time.sleep(100)")
    async with working_team(till, coder_command=command) as broker:
        run_id = await broker.submit(INTENT)
        pid = await asyncio.to_thread(written_pid, tmp_path / "pid")
        await broker.cancel(run_id)
        assert (await broker.wait(run_id)).status == "cancelled"
        await asyncio.to_thread(eventually, lambda: not is_alive(pid) and not any((volks_home / "work").iterdir()), 30)


async def test_a_key_reaches_the_agent_but_not_the_tests_the_log_or_the_archive(run_with, monkeypatch, volks_home):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-0123456789")
    for name in ("VOLKS_MODEL_KEY", "MY_GATEWAY"):
        monkeypatch.setenv(name, "gateway-0123456789")
    run = await run_with(GOOD, test_command="env")
    assert "PATH=" in run.tests.output
    assert "ANTHROPIC_API_KEY" not in run.tests.output
    assert "MY_GATEWAY" not in run.tests.output
    told = await run_with("sys.exit(os.environ['ANTHROPIC_API_KEY'])")
    assert "[redacted]" in told.reason
    written = await run_with("write(repr(os.environ['ANTHROPIC_API_KEY']))")
    assert "provider's key" in written.reason
    assert not [path for path in volks_home.rglob("*") if path.is_file() and b"0123456789" in path.read_bytes()]


async def test_what_prepares_a_checkout_is_no_part_of_the_change(till, run_with):
    (till / "local.cfg").write_text("x")
    run = await run_with(
        f"assert Path('built').exists(); {GOOD}", copy_paths=["local.cfg"], setup_command="cp local.cfg built"
    )
    assert (run.status, run.changed_files) == ("succeeded", ["till.py"])


@pytest.mark.parametrize("preset", PRESETS)
async def test_a_preset_hands_the_prompt_to_its_program(till, tmp_path, monkeypatch, preset):
    """With a stand-in for the program: this shows the wiring, and not that the real one takes these flags."""
    program = tmp_path / preset
    prompt = '"$2"' if preset == "aider" else "-"
    program.write_text(
        f"#!/bin/sh\n[ $VOLKS_TASK_AGENT != U:Cd ] || (grep -q decimals {prompt} && echo '# ok' >> till.py)"
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    assert (await run_intent(till, INTENT, coder_command=preset, test_command=UNITTEST)).status == "succeeded"
