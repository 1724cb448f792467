import subprocess
import sys
from pathlib import Path

import pytest

import volks
from orchestrator.graph import KGDesignStore, open_graph
from tests.support.repos import commit_all, git, write_files
from tests.support.team import PYTEST, UNITTEST, coder_script, log_of, run_intent, working_team
from volks.broker import Options
from volks.cli.render.outcome import show
from volks.client.archive import RunFolder

SHOP = Path(volks.__file__).parent / "examples/shop"
RENAME = "Rename calc_total in shop/pricing.py to order_total"
ALLOWED = {"allow_breaking": True}


@pytest.fixture
def shop(make_repo):
    files = [path for path in SHOP.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    return make_repo({path.relative_to(SHOP).as_posix(): path.read_bytes() for path in files})


async def test_a_rename_ends_on_a_branch_where_every_commit_passes_its_tests(shop, volks_home):
    head, index = git(shop, "rev-parse", "HEAD"), (shop / ".git/index").read_bytes()
    run = await run_intent(shop, RENAME, ALLOWED, test_command=UNITTEST)

    assert (run.status, run.verified, run.branch) == ("succeeded", True, f"volks/{run.run_id}")
    assert {task.agent_type for task in run.tasks} >= {"U:Cd", "U:Qa"}
    assert (shop / ".git/index").read_bytes() == index
    assert (git(shop, "status", "--porcelain"), git(shop, "rev-parse", "HEAD")) == ("", head)
    assert list((volks_home / "work").iterdir()) == []
    assert git(shop, "grep", "-l", "calc_total", run.branch).split() == [
        f"{run.branch}:shop/shipping.py",
        f"{run.branch}:tests/test_shipping.py",
    ]
    assert any(item.files for item in KGDesignStore(open_graph(), "repo").items(run.run_id))
    commits = git(shop, "rev-list", f"main..{run.branch}").split()
    assert len(commits) == len(run.tasks)
    for commit in commits:
        git(shop, "checkout", "-q", commit)
        subprocess.run([sys.executable, "-BS", "-m", "unittest"], cwd=shop, check=True, capture_output=True)


async def test_a_public_rename_waits_and_then_applies_exactly_what_was_previewed(shop, volks_home):
    async with working_team(shop, test_command=UNITTEST) as broker:
        run = await broker.wait(await broker.submit(RENAME))
        assert (run.status, run.hold.kind, git(shop, "branch")) == ("blocked", "breaking", "* main")
        previewed = RunFolder(volks_home, run.run_id).changes()
        await broker.approve(run.run_id)
        run = await broker.wait(run.run_id)
    assert run.status == "succeeded"
    assert RunFolder(volks_home, run.run_id).changes() == previewed


async def test_a_private_rename_needs_no_approval_and_keeps_every_other_byte(make_repo):
    source = "\ufeffdef _old( x ):\r\n\treturn 'é'  # _old\r\n".encode()
    repo = make_repo({"a.py": source, "b.py": "from a import _old\n_old(1)"})
    run = await run_intent(repo, "Rename _old to _new")
    assert (run.status, run.verified) == ("succeeded", False)
    assert "ERR-012" in [warning.code for warning in run.warnings]
    git(repo, "checkout", "-q", run.branch)
    assert (repo / "a.py").read_bytes() == source.replace(b"def _old", b"def _new")


async def test_an_ambiguous_name_waits_until_a_target_settles_it(make_repo):
    repo = make_repo({"a.py": "def load(): ...", "b.py": "def load(): ..."})
    async with working_team(repo) as broker:
        run = await broker.wait(await broker.submit("Rename load to read", Options(allow_breaking=True)))
        assert run.hold.kind == "unsure"
        await broker.approve(run.run_id, target="b.py")
        assert (await broker.wait(run.run_id)).changed_files == ["b.py"]


async def test_removing_what_is_in_use_waits_and_can_become_a_deprecation(make_repo):
    repo = make_repo({"a.py": "def old():\n    return 1\n", "b.py": "import a\na.old()\n"})
    refused = await run_intent(repo, "Remove the function old", ALLOWED)
    assert (refused.status, "b.py" in refused.reason) == ("failed", True)
    async with working_team(repo) as broker:
        run = await broker.wait(await broker.submit("Remove the function old"))
        assert run.hold.kind == "refused"
        await broker.approve(run.run_id, deprecate=True)
        run = await broker.wait(run.run_id)
    assert "DeprecationWarning" in git(repo, "show", f"{run.branch}:a.py")


async def test_a_test_that_already_failed_is_reported_and_does_not_fail_the_run(make_repo):
    tests = "from a import f\ndef test_good(): assert f()\ndef test_bad(): assert not f()\n"
    repo = make_repo({"a.py": "def f(): return 1", "test_a.py": tests})
    run = await run_intent(repo, "Rename the function f to g", ALLOWED, test_command=PYTEST)
    assert (run.status, run.verified, run.tests.old_failures) == ("succeeded", True, ["test_a.py::test_bad"])
    assert "OLD_FAILURES" in [warning.code for warning in run.warnings]


@pytest.mark.parametrize(
    ("command", "status"),
    [("no-such-runner", "failed"), (f"{sys.executable} -m no_such", "failed"), ("true", "succeeded")],
)
async def test_a_command_that_runs_no_test_never_verifies(make_repo, command, status):
    run = await run_intent(make_repo({"a.py": "def _f(): ..."}), "Rename _f to _g", test_command=command)
    assert (run.status, run.verified) == (status, False)


async def test_uncommitted_changes_are_left_out_unless_asked_for(make_repo):
    repo = write_files(make_repo({"a.py": "def _f(): ..."}), {"b.py": "from a import _f"})
    async with working_team(repo) as broker:
        without = await broker.wait(await broker.submit("Rename _f to _g"))
        including = await broker.wait(await broker.submit("Rename _f to _g", include_uncommitted=True))
    assert (without.changed_files, including.changed_files) == (["a.py"], ["a.py", "b.py"])
    assert "starts from HEAD" in without.warnings[0].message
    assert without.warnings[0].code == including.warnings[0].code == "UNCOMMITTED"


async def test_commits_are_made_despite_hooks_signing_and_a_missing_identity(make_repo, monkeypatch):
    repo = make_repo({"a.py": "def _f(): ..."})
    for hook in ("pre-commit", "reference-transaction", "post-checkout"):
        write_files(repo, {f".git/hooks/{hook}": "#!/bin/sh\nexit 1\n"})
        (repo / ".git/hooks" / hook).chmod(0o755)
    git(repo, "config", "commit.gpgSign", "true")
    run = await run_intent(repo, "Rename _f to _g")
    message = git(repo, "log", "-1", "--format=%an%n%B", run.branch)
    assert message.startswith("Volks\nRename ")
    assert f"Volks-Run: {run.run_id}" in message


async def test_an_unwritable_file_stops_the_run_before_any_task(make_repo):
    repo = make_repo({"a.py": "def _f(): ..."})
    (repo / "a.py").chmod(0o444)
    run = await run_intent(repo, "Rename _f to _g")
    assert (run.status, "ERR-013" in run.reason) == ("failed", True)
    assert "task" not in [message.subject for message in log_of(run)]


async def test_the_base_commit_is_pinned_at_submission(make_repo):
    repo = make_repo({"a.py": "def f(): ..."})
    base = git(repo, "rev-parse", "HEAD")
    async with working_team(repo) as broker:
        run = await broker.wait(await broker.submit("Rename the function f to g"))
        commit_all(write_files(repo, {"a.py": "moved = 'on'"}))
        await broker.approve(run.run_id)
        run = await broker.wait(run.run_id)
    assert git(repo, "rev-parse", f"{run.branch}~") == base


async def test_a_run_that_fails_for_want_of_the_graph_names_the_code(shop, volks_home):
    (volks_home / "graph.sqlite").mkdir()
    run = await run_intent(shop, RENAME, ALLOWED, attempts=1)
    assert (run.status, "ERR-004" in run.reason) == ("failed", True)


async def test_a_mixed_request_is_renamed_exactly_and_then_given_to_the_agent(make_repo, tmp_path):
    repo = make_repo({"a.py": "def calc_total():\n    return 1\n", "b.py": "from a import calc_total\n"})
    body = """
        assert 'order_total' in Path('b.py').read_text()
        Path('a.py').write_text(Path('a.py').read_text().replace('1', '2'))
        """
    intent = "Rename calc_total to order_total and make it return 2"
    run = await run_intent(repo, intent, ALLOWED, coder_command=coder_script(tmp_path, body))
    assert (run.status, [task.attempts for task in run.tasks if task.agent_type == "U:Cd"]) == ("succeeded", [1, 1])
    assert git(repo, "show", f"{run.branch}:a.py") == "def order_total():\n    return 2"


async def test_a_use_in_doubt_goes_to_the_agent(make_repo, tmp_path):
    repo = make_repo({"a.py": "class Cart:\n    def add(self, item): ...\n", "b.py": "def fill(x):\n    x.add(1)\n"})
    body = """
        assert files == ['b.py'] and 'b.py:2' in prompt
        Path('b.py').write_text(Path('b.py').read_text().replace('add', 'put'))
        """
    run = await run_intent(repo, "Rename Cart.add to put", ALLOWED, coder_command=coder_script(tmp_path, body))
    assert run.status == "succeeded"
    assert git(repo, "grep", "-l", "put", run.branch).split() == [f"{run.branch}:a.py", f"{run.branch}:b.py"]


async def test_a_move_that_may_lose_an_effect_of_import_waits_and_is_never_verified(make_repo):
    hooks = (
        "HOOKS = []\n\n\ndef hook(it):\n    HOOKS.append(it)\n    return it\n\n\n@hook\ndef _greet():\n    return 1\n"
    )
    test = "import unittest\nfrom hooks import HOOKS, _greet\n\n\nclass Hooks(unittest.TestCase):\n"
    test += "    def test_it(self):\n        self.assertEqual([each() for each in HOOKS], [_greet()])\n"
    repo = make_repo({"hooks.py": hooks, "test_hooks.py": test})
    async with working_team(repo, test_command=UNITTEST) as broker:
        run = await broker.wait(await broker.submit("Move _greet to greetings.py"))
        assert (run.hold.kind, "hooks.py:9 may have an effect on import" in run.hold.reasons[0]) == ("risky", True)
        await broker.approve(run.run_id)
        run = await broker.wait(run.run_id)
    assert (run.status, run.tests.passed, run.verified) == ("succeeded", 1, False)
    assert "code that ran on import may no longer run" in run.proof.reason


@pytest.mark.slow
async def test_more_failures_than_a_message_lists_are_counted_in_full(make_repo, capsys):
    tests = "import pytest, a\n@pytest.mark.parametrize('n', range(510))\ndef test_a(n): assert a.f.__name__ == 'f'\n"
    repo = make_repo({"a.py": "def f(): pass", "test_a.py": tests})
    run = await run_intent(repo, "Rename the function f to g", ALLOWED, test_command=f"{PYTEST} --tb=no")
    assert (len(run.tests.new_failures), run.tests.total("new_failures")) == (500, 510)
    assert run.reason.endswith("and 500 more")
    assert "510 tests that must pass did not" in run.proof.reason
    show(run, as_json=False)
    assert "0 passed, 510 new failures" in capsys.readouterr().out
