"""Whole runs, against what can go wrong around them: the user's git, secrets, a backlog, the sandbox, a lost Redis."""

import asyncio
import os
from contextlib import closing

import pytest

from bus import CXPMessage
from orchestrator.graph.names import design_of, origins_of
from tests.support.command import volks, volks_json
from tests.support.parts import program
from tests.support.redis import custom_redis, eventually
from tests.support.repos import git, write_files
from tests.support.team import PYTEST, UNITTEST, coder_script, run_intent, working_team
from volks.agent.graph import graph_for
from volks.broker import Options
from volks.client.sending import tell_manager
from volks.config.settings import load_settings
from volks.pm import backlog
from volks.protocol.messages import Deadline
from volks.runtime.metrics import Metrics
from volks.service.operator import Operator

FILES = {
    "core.py": "def _helper():\n    return 1\n",
    "left.py": "from core import _helper\n\nLEFT = _helper()\n",
    "test_core.py": "import unittest, left\n\n\nclass Left(unittest.TestCase):\n"
    "    def test_one(self):\n        self.assertEqual(left.LEFT, 1)\n",
}
RENAME = "Rename _helper to _assistant"
COMMENT = "Improve the comments in left.py"
APPEND = "for name in files:\n    open(name, 'a').write('# edited\\n')\n"


@pytest.fixture
def repo(make_repo):
    return make_repo(FILES)


def codes(summary):
    return [warning.code for warning in summary.warnings]


def files_holding(word, folder):
    return [path for path in folder.rglob("*") if path.is_file() and word.encode() in path.read_bytes()]


@pytest.mark.slow
@pytest.mark.parametrize("deletes_the_refs", [False, True])
async def test_pruning_while_a_run_waits_never_damages_the_repository(repo, deletes_the_refs):
    write_files(repo, {"wip.py": ""})
    async with working_team(repo) as broker:
        run_id = await broker.submit(RENAME, Options(review=True), include_uncommitted=True)
        assert (await broker.wait(run_id)).status == "blocked"
        for part in ("base", "result") if deletes_the_refs else ():
            git(repo, "update-ref", "-d", f"refs/volks/{run_id}/{part}")
        git(repo, "gc", "-q", "--prune=now")
        await broker.approve(run_id)
        run = await broker.wait(run_id)
    git(repo, "fsck", "--no-dangling")
    if deletes_the_refs:
        assert (run.status, run.branch, git(repo, "branch", "--list", "volks/*")) == ("failed", None, "")
        assert "--patch" in run.reason
        return
    assert "wip.py" in git(repo, "ls-tree", run.branch)
    git(repo, "branch", "-D", run.branch)
    assert "BRANCH_GONE" in codes(await broker.status(run_id))


@pytest.mark.slow
@pytest.mark.parametrize("is_taken_at_the_start", [True, False])
async def test_a_run_whose_branch_is_taken_reports_another_that_holds_its_change(repo, is_taken_at_the_start):
    payload = {"requirements": RENAME, "options": {"review": True}}
    request = CXPMessage(sender="U:Ox", recipient="U:BA", subject="implement", correlation_id="T-7", payload=payload)
    async with working_team(repo) as broker:
        bus = broker._bus
        operator = asyncio.create_task(Operator(bus, broker._settings, Metrics()).run())
        if is_taken_at_the_start:
            git(repo, "branch", "volks/T-7")
        await bus.send(request)
        await broker.wait("T-7")
        git(repo, "branch", "-f", "volks/T-7")
        await broker.approve("T-7")
        ending = [message async for message in broker.watch("T-7")][-1]
        run, on_the_bus = await broker.status("T-7"), (await bus.log("T-7"))[-1]
        operator.cancel()
    assert run.branch == ending.payload["branch"] == "volks/T-7-2"
    assert on_the_bus.payload["branch"] == run.branch or not is_taken_at_the_start
    assert "_assistant" in git(repo, "show", f"{run.branch}:core.py")
    assert git(repo, "rev-parse", "volks/T-7") == git(repo, "rev-parse", "main")


async def test_no_secret_reaches_the_archive_the_bus_or_a_commit(repo, tmp_path, volks_home, monkeypatch):
    monkeypatch.setenv("GOOGLE_API_KEY", "madeup-google-1")
    script = """
        said = os.environ['GOOGLE_API_KEY'] + os.environ['ACME_TOKEN']
        print(said)
        if 'secret' not in prompt:
            Path('left.py').write_text(f'LEFT = {said!r}')
        else:
            sys.exit(said)
    """
    coder = f"ACME_TOKEN=madeup-acme-2 {coder_script(tmp_path, script)}"
    async with working_team(repo, coder_command=coder, attempts=2) as broker:
        run = await broker.wait(await broker.submit(f"{COMMENT} (madeup-google-1)"))
        bus = broker._bus
        on_the_bus = [await bus.log(run.run_id), await bus.state(run.run_id), await bus.blobs(run.run_id)]
    assert (run.status, "[redacted]" in run.reason) == ("failed", True)
    assert "madeup" not in repr(on_the_bus)
    assert files_holding("madeup", volks_home) == []
    assert git(repo, "log", "--all", "-Smadeup") == ""


@pytest.mark.slow
async def test_a_secret_in_the_name_of_a_proving_test_is_stored_nowhere(repo, tmp_path, monkeypatch, volks_home):
    monkeypatch.setenv("DB_PASSWORD", "madeup-db-4")
    test = "import os, left, pytest\n\n\n@pytest.mark.parametrize('word', [os.environ['DB_PASSWORD']])\n"
    test += "def test_more(word):\n    assert left.more()\n"
    script = f"open('left.py', 'a').write('def more():\\n    return 2\\n')\nPath('test_more.py').write_text({test!r})"
    run = await run_intent(
        repo, "Add more to left.py", coder_command=coder_script(tmp_path, script), test_command=PYTEST
    )
    assert "test_more[[redacted]]" in git(repo, "log", "--format=%B", run.branch)
    assert [path for path in volks_home.glob("test-results/*") if b"madeup-db-4" in path.read_bytes()] == []


async def test_no_secret_reaches_a_dead_letter(repo, monkeypatch):
    async def fail(*_):
        raise OSError("the proxy refused madeup-proxy-3")

    monkeypatch.setenv("PROXY_PASSWORD", "madeup-proxy-3")
    monkeypatch.setattr("volks.architect.ArchitectVolk.process", fail)
    async with working_team(repo, attempts=1) as broker:
        await broker.wait(await broker.submit(RENAME))
        (letter,) = await broker._bus.dead_letters()
    assert letter.reason.endswith("the proxy refused [redacted]")


@pytest.mark.slow
async def test_a_queue_costs_a_run_no_time_and_a_small_run_passes_it(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(backlog, "_SHORTEST_EXTENSION", 600)  # So that a slow machine meets no second deadline.
    go = tmp_path / "go"
    coder = coder_script(tmp_path, f"while not Path({str(go)!r}).exists():\n    time.sleep(0.05)\n{APPEND}")
    async with working_team(repo, coder_command=coder, run_timeout=7200, slots=1, replicas={"U:Cd": 1}) as broker:
        bus = broker._bus

        async def has(alias, in_progress, waiting):
            inbox = (await bus.inboxes([alias]))[alias]
            return (inbox.in_progress, inbox.waiting) == (in_progress, waiting)

        async def worked(run_id):
            return (await bus.activity(run_id, [])).worked

        stuck = await broker.submit(COMMENT)
        await eventually(lambda: has("U:Cd", 1, 0), 120)
        queued = await broker.submit(COMMENT)
        await eventually(lambda: has("U:Cd", 1, 1), 120)
        # From here, each has one second left.
        deadlines = {run_id: Deadline(clock=1, worked=await worked(run_id) + 1 - 7200) for run_id in (queued, stuck)}
        two_seconds_later = await worked(stuck) + 2

        assert (await broker.wait(await broker.submit(RENAME))).status == "succeeded"
        while await worked(stuck) < two_seconds_later:
            await asyncio.sleep(0.1)
        for run_id, deadline in deadlines.items():
            await tell_manager(bus, run_id, deadline)
            await eventually(lambda: has("U:PM", 0, 0), 120)
        assert "run_timeout" in (await broker.wait(stuck)).reason
        go.touch()
        assert (await broker.wait(queued)).status == "succeeded"


async def test_a_run_ends_when_its_time_is_up(repo, tmp_path):
    run = await run_intent(repo, COMMENT, coder_command=coder_script(tmp_path, "time.sleep(600)"), run_timeout=0.5)
    assert (run.status, "run_timeout" in run.reason) == ("failed", True)


async def test_a_run_that_times_out_keeps_its_finished_tasks(repo, tmp_path):
    coder = coder_script(tmp_path, f"time.sleep(100 * ('core.py' in files))\n{APPEND}")
    tasks = [
        {"id": "a", "description": "A", "files": ["left.py"]},
        {"id": "b", "description": "B", "files": ["core.py"], "after": ["a"]},
    ]
    async with working_team(repo, coder_command=coder) as broker:
        run_id = await broker.submit(COMMENT, Options(plan={"tasks": tasks}))
        async for message in broker.watch(run_id):
            if message.subject == "task_result":
                await broker._bus.send(message.follow_up("U:PM", "deadline", {"clock": 1, "worked": -1e6}))
        run = await broker.status(run_id)
    assert (run.status, run.branch, run.changed_files) == ("failed", None, ["left.py"])
    assert git(repo, "show", f"refs/volks/{run_id}/result:left.py").endswith("# edited")


async def test_a_run_that_redis_has_lost_can_be_cancelled(repo):
    async with working_team(repo) as broker:
        run_id = await broker.submit(RENAME, Options(review=True))
        await broker.wait(run_id)
        await broker._bus.destroy()
        assert "STALE" in codes(await broker.status(run_id))
        await broker.cancel(run_id)
        run = await broker.wait(run_id)
    assert (run.status, run.hold) == ("cancelled", None)


@pytest.mark.slow
async def test_a_run_in_a_subfolder_names_what_it_changes_outside(make_repo):
    root = make_repo({"lib/core.py": FILES["core.py"], "app/left.py": "from lib.core import _helper\n"})
    run = await run_intent(root, RENAME, {"folder": "lib/"})
    assert [warning.message for warning in run.warnings if warning.code == "OUTSIDE"] == [
        "What changes in lib/ is also used outside it, by app/left.py.",
        "Changed outside lib/: app/left.py",
    ]


@pytest.mark.slow
def test_a_secret_in_the_command_is_asked_for_when_the_run_goes_on(repo, tmp_path, volks_home):
    coder = coder_script(tmp_path, f"assert os.environ['ACME_TOKEN'] == 'madeup-acme-2'\n{APPEND}")
    flags = "--repo", repo, "--in-process", "--review", "--coder-command", f"ACME_TOKEN=madeup-acme-2 {coder}"
    run_id = volks_json("run", COMMENT, *flags, status=3)["run_id"]
    refused = volks("approve", run_id)
    assert (refused.returncode, "Set ACME_TOKEN" in refused.stderr) == (2, True)
    assert volks_json("approve", run_id, env=os.environ | {"ACME_TOKEN": "madeup-acme-2"})["status"] == "succeeded"
    assert files_holding("madeup", volks_home) == []


@pytest.mark.slow
def test_a_sandbox_that_cannot_start_stops_the_run_and_fails_the_doctor(repo, monkeypatch):
    monkeypatch.setenv("VOLKS_SANDBOX", "no-such-wrapper")
    refused = volks("run", RENAME, "--repo", repo, "--in-process")
    assert (refused.returncode, "sandbox did not start" in refused.stderr) == (2, True)
    assert {"part": "sandbox", "health": "failed"}.items() <= volks_json("doctor", "--repo", repo, status=2)[-1].items()


@pytest.mark.slow
async def test_a_worker_whose_sandbox_cannot_start_fails_the_run(repo):
    run = await run_intent(repo, RENAME, sandbox="no-such-wrapper", attempts=1, test_command=UNITTEST)
    assert (run.status, "sandbox did not start" in run.reason) == ("failed", True)


@pytest.mark.slow
def test_init_turns_the_sandbox_on_and_a_run_works_in_it(repo, tmp_path):
    program("bwrap")
    assert volks_json("init", "--repo", repo)["sandbox"] == "bubblewrap"
    escape = f"import contextlib\nwith contextlib.suppress(OSError):\n    open({str(repo / 'escaped')!r}, 'w')\n"
    edits = "Path('left.py').write_text('LEFT = 1\\nMORE = 2\\n')\n"
    test = f"{escape}{FILES['test_core.py']}\n    def test_more(self):\n        self.assertEqual(left.MORE, 2)\n"
    coder = coder_script(tmp_path, f"{escape}{edits}Path('test_core.py').write_text({test!r})")
    flags = "--in-process", "--allow-breaking", "--coder-command", coder, "--test-command", UNITTEST
    assert volks_json("run", "Add MORE to left.py", "--repo", repo, *flags)["verified"]
    assert not (repo / "escaped").exists()


@pytest.mark.slow
def test_a_redis_that_may_evict_runs_is_named_by_a_run_and_by_the_doctor(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("VOLKS_REDIS_URL", f"unix://{tmp_path}/r.sock")
    options = "--port", 0, "--unixsocket", "r.sock", "--appendonly", "yes", "--maxmemory-policy", "allkeys-lru"
    with custom_redis(tmp_path, *options):
        ran = volks("run", RENAME, "--repo", repo, "--in-process", "--test-command", UNITTEST)
        (redis,) = [each for each in volks_json("doctor", "--repo", repo) if each["part"].lower() == "redis"]
    assert (ran.returncode, redis["health"]) == (0, "warning")
    assert "maxmemory-policy noeviction" in ran.stdout + ran.stderr
    assert "maxmemory-policy noeviction" in redis["detail"]


@pytest.mark.slow
async def test_two_repositories_of_one_name_keep_their_stories_apart(make_repo):
    repos = {word: make_repo(FILES, f"{word}/shop") for word in ("apple", "pear")}
    for word, repo in repos.items():
        await run_intent(repo, f"Rename _helper to _{word}")
    for word, repo in repos.items():
        with closing(graph_for(load_settings(repo))) as graph:
            stories = " ".join(item.description for item in design_of(graph, "shop", origins_of(repo)))
        assert [each for each in repos if each in stories] == [word]
