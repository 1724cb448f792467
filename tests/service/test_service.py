import asyncio
import json
import shutil
import socket
import subprocess
from datetime import UTC, datetime

import pytest
from redis.asyncio import Redis

from bus import CXPMessage, QueueFullError
from orchestrator.errors import InputError
from orchestrator.vcs.repository import Repository
from tests.support.command import in_background
from tests.support.manual import python_examples
from tests.support.parts import program
from tests.support.redis import eventually, private_server
from tests.support.repos import git
from volks.broker import Broker, Options
from volks.cli.commands.service import replay, scale
from volks.client.archive import Launch, RunFolder
from volks.client.discovery import service_url
from volks.client.runs import open_run
from volks.client.sending import replay_letter
from volks.client.sync import collect
from volks.config.settings import TEAM, load_settings, settings_for_serving
from volks.runtime.connection import Connection, connect_bus
from volks.runtime.private_ray import confine_ray_to_this_machine
from volks.runtime.ray_actors import ray_session
from volks.runtime.team import full_team, start_team
from volks.service.serve import serve, set_replicas

RENAME = "Rename _old to _new"
FILES = {"a.py": "def _old():\n    return 1\n"}


@pytest.fixture
def repo(make_repo):
    program("redis-server")
    return make_repo(FILES)


async def xadd(settings, **payload):
    """As any Redis client would."""
    entry = {"sender": "U:Ox", "recipient": "U:BA", "subject": "implement", "payload": payload}
    async with Redis.from_url(service_url(settings)) as redis:
        await redis.xadd("{volks}:inbox:U:BA", {"cxp": json.dumps(entry)})


async def archived_end(service, settings):
    folder = RunFolder(settings.home, (await eventually(service.bus.runs))[0])
    await eventually(lambda: folder.state() and folder.state().is_final, 120)
    return folder.state()


async def test_a_bare_xadd_gives_a_branch_in_the_named_repository_and_runs_no_command(repo, make_repo, tmp_path):
    other = make_repo(FILES, "other")
    settings = settings_for_serving([repo, other])
    async with serve(settings, on_ray=False) as service:
        await xadd(settings, requirements=RENAME, repository="other", test_command=f"touch {tmp_path}/ran")
        run = await archived_end(service, settings)
    assert "_new" in git(other, "show", f"{run.branch}:a.py")
    assert (git(repo, "branch"), (tmp_path / "ran").exists()) == ("* main", False)


@pytest.mark.parametrize(
    ("payload", "words"),
    [({"requirements": RENAME, "repository": "/etc"}, "The team serves repo"), ({"requirements": " "}, "is required")],
)
async def test_a_bad_request_ends_as_a_failed_run(repo, payload, words):
    settings = load_settings(repo)
    async with serve(settings, on_ray=False) as service:
        await xadd(settings, **payload)
        run = await archived_end(service, settings)
    assert (run.status, words in run.reason) == ("failed", True)


@pytest.mark.parametrize(
    ("name", "run_id", "words"), [("other", "one", "The team serves repo"), ("repo", "one.two", "batch.0.run_id")]
)
async def test_a_batch_that_cannot_be_started_fails_and_the_service_goes_on(repo, name, run_id, words):
    settings = load_settings(repo)
    async with serve(settings, on_ray=False) as service:
        commit = git(repo, "rev-parse", "HEAD")
        snapshot = await service.bus.put_blob("batch", Repository(repo).snapshot(commit))
        source = {"repository": name, "commit": commit, "snapshot": snapshot}
        payload = {"requirements": "Batch", "source": source, "batch": [{"run_id": run_id, "intent": RENAME}]}
        await service.bus.send(
            CXPMessage(sender="U:Ox", recipient="U:PM", subject="implement", correlation_id="batch", payload=payload)
        )
        folder = RunFolder(settings.home, "batch")
        await eventually(lambda: service.failure.done() or folder.has_ended(), 120)
        assert not service.failure.done()
    assert (folder.state().status, words in folder.state().reason) == ("failed", True)


async def test_an_unforeseen_fault_with_one_run_does_not_stop_the_service(repo, monkeypatch):
    settings, faults = load_settings(repo), [KeyError("unforeseen")]

    async def failing_once(*arguments):
        if faults:
            raise faults.pop()
        return await collect(*arguments)

    monkeypatch.setattr("volks.service.operator.collect", failing_once)
    async with serve(settings, on_ray=False) as service:
        for _ in range(2):
            await xadd(settings, requirements=" ")
        await eventually(lambda: service.failure.done() or RunFolder.all(settings.home), 120)
        assert (service.failure.done(), faults) == (False, [])


async def test_the_documented_client_example_works(repo, monkeypatch):
    example = python_examples()["Start a run"]
    git(repo, "mv", "a.py", "shop.py")
    (repo / "shop.py").write_text("def calc_total(): ...\n")
    git(repo, "commit", "-qam", "Open the shop")
    monkeypatch.chdir(repo)
    async with serve(load_settings(repo), on_ray=False):
        await asyncio.to_thread(exec, example, {})
    assert "order_total" in git(repo, "show", f"{git(repo, 'branch', '--list', 'volks/*')}:shop.py")


async def test_a_task_with_no_worker_waits_and_says_so_and_the_queue_has_a_limit(repo):
    settings = load_settings(repo, replicas={"U:Cd": 0}, queue_limit=2)
    (repo / "volks.toml").write_text("queue_limit = 2")
    async with serve(settings, on_ray=False) as service, Broker.connect(repo) as broker:
        first, second = await broker.submit(RENAME), await broker.submit(RENAME)

        async def says_so():
            return any(w.code == "ERR-009" and "U:Cd" in w.message for w in (await broker.status(first)).warnings)

        await eventually(says_so, 120)

        async def shows_it_queued():
            return [task.status for task in (await broker.status(first)).tasks] == ["queued"]

        await eventually(shows_it_queued, 120)
        with pytest.raises(QueueFullError):
            await broker.submit(RENAME)
        await set_replicas(service.bus, {"U:Cd": 1})
        assert [(await broker.wait(run_id)).status for run_id in (first, second)] == ["succeeded", "succeeded"]


async def test_a_service_is_announced_only_once_its_volks_are_at_work(repo):
    async with serve(load_settings(repo), on_ray=False) as service:
        assert all(inbox.consumers for inbox in (await service.bus.inboxes(TEAM)).values())


async def test_a_second_service_for_one_repository_is_refused(repo):
    async with serve(load_settings(repo), on_ray=False):
        with pytest.raises(InputError, match="already running"):
            async with serve(load_settings(repo), on_ray=False):
                pass


async def test_a_run_whose_team_cannot_be_reached_is_shown_as_it_was_last_seen(make_repo, volks_home):
    repo, folder = make_repo(FILES), RunFolder(volks_home, "run")
    folder.create(
        Launch(run_id="run", created_at=datetime.now(UTC), intent=RENAME, repo=repo, runtime="ray", served=True)
    )
    run = await open_run(folder, load_settings(repo)).status()
    assert (run.status, [warning.code for warning in run.warnings]) == ("running", ["STALE"])
    assert "volks up" in run.warnings[0].message


async def test_a_waiting_run_survives_a_restart_of_the_service(repo):
    async with serve(load_settings(repo), on_ray=False), Broker.connect(repo) as broker:
        run = await broker.wait(await broker.submit(RENAME, Options(review=True)))
    async with serve(load_settings(repo), on_ray=False), Broker.connect(repo) as broker:
        await broker.approve(run.run_id)
        assert (run.status, (await broker.wait(run.run_id)).status) == ("blocked", "succeeded")


async def test_workers_need_no_disk_in_common_with_the_submitter(repo, tmp_path, monkeypatch):
    with private_server(tmp_path / "redis") as server:
        monkeypatch.setenv("VOLKS_REDIS_URL", server.url)
        async with Broker.connect(repo) as broker:
            run_id = await broker.submit(RENAME)
            hidden = shutil.move(repo, tmp_path / "out-of-reach")
            elsewhere = load_settings(home=tmp_path / "other-node")
            async with (
                connect_bus(server.url, elsewhere) as bus,
                start_team(elsewhere, Connection(bus, server.url), full_team(elsewhere), on_ray=False, log_file=None),
            ):

                async def finished():
                    return (await bus.log(run_id))[-1].subject == "run_finished"

                await eventually(finished, 120)
            shutil.move(hidden, repo)
            run = await broker.wait(run_id)
    assert "_new" in git(repo, "show", f"{run.branch}:a.py")


async def test_replaying_the_dead_letter_of_an_ended_run_starts_its_intent_once_more(repo, monkeypatch):
    settings = load_settings(repo, attempts=1)
    async with serve(settings, on_ray=False) as service, Broker.connect(repo) as broker:
        with monkeypatch.context() as fault:
            fault.setattr("volks.architect.agent.assess", lambda *_: 1 / 0)
            failed = await broker.wait(await broker.submit(RENAME))
        [letter] = RunFolder(settings.home, failed.run_id).dead_letters()
        with monkeypatch.context() as cut_short:
            cut_short.setattr(service.bus, "discard", lambda _: 1 / 0)
            with pytest.raises(ZeroDivisionError):
                await replay_letter(service.bus, letter["id"])
        again = await replay_letter(service.bus, letter["id"])
        assert (len(await service.bus.runs()), await service.bus.dead_letters()) == (2, [])
        assert (failed.status, (await broker.wait(again)).status) == ("failed", "succeeded")


@pytest.fixture
def idle_redis(repo, tmp_path, monkeypatch):
    """The user's Redis, with no team on it."""
    with private_server(tmp_path / "redis") as server:
        monkeypatch.setenv("VOLKS_REDIS_URL", server.url)
        yield server.url


async def test_with_no_team_the_advice_is_to_start_one(repo, idle_redis):
    async with Broker.connect(repo) as broker:
        [warning] = (await broker.status(await broker.submit(RENAME))).warnings
    assert (warning.code, "volks up" in warning.message) == ("ERR-009", True)
    with pytest.raises(InputError, match="volks up"):
        await asyncio.to_thread(scale, ["U:Cd=8"], repo)


def test_a_misspelt_option_is_refused():
    with pytest.raises(ValueError, match="reveiw"):
        Options.model_validate({"reveiw": True})


async def test_following_a_log_says_why_nothing_happens(repo, idle_redis):
    async with Broker.connect(repo) as broker:
        run_id = await broker.submit(RENAME)
    with in_background("log", run_id, "--follow", "--repo", repo, stderr=subprocess.PIPE) as follower:
        assert follower.stderr.readline().startswith("ERR-009")


async def test_a_run_that_redis_no_longer_has_is_not_waited_for(repo, idle_redis):
    settings = load_settings(repo)
    async with Broker.connect(repo) as broker, connect_bus(idle_redis, settings) as bus:
        run_id = await broker.submit(RENAME)
        await bus.destroy()
        with pytest.raises(InputError, match="does not have run"):
            await broker.wait(run_id)
    assert [
        warning.code for warning in (await open_run(RunFolder(settings.home, run_id), settings).status()).warnings
    ] == ["STALE"]


async def test_a_newer_teams_bus_is_refused_untouched(repo, idle_redis):
    settings = load_settings(repo)
    async with connect_bus(idle_redis, settings) as bus:
        await bus.put_value("team", '{"version": 2}')
        with pytest.raises(InputError, match="upgrade Volks"):
            async with serve(settings, on_ray=False):
                pass
        assert (await bus.value("team"), await bus.value("replicas:U:Cd")) == ('{"version": 2}', None)


async def test_a_letter_that_cannot_be_replayed_is_named_stops_no_other_and_can_be_discarded(repo, capsys):
    settings = load_settings(repo)
    async with serve(settings, on_ray=False) as service:
        await service.bus.link.command("XADD", "{volks}:inbox:U:BA", "*", "cxp", "garbage")
        [letter] = await eventually(service.bus.dead_letters)
        with pytest.raises(InputError, match=f"{letter.id}: .*JSON"):
            await asyncio.to_thread(replay, [letter.id], repo=repo)
        with pytest.raises(InputError, match="no dead letter '1-1'"):
            await asyncio.to_thread(replay, ["1-1", letter.id], discard=True, repo=repo)
        assert await service.bus.dead_letters() == []
    assert f"{letter.id} is discarded" in capsys.readouterr().out


def test_a_ray_address_where_nothing_listens_is_refused():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings = load_settings(ray_address=f"127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(InputError, match="Cannot reach Ray"), ray_session(settings, actors=0, forward_logs=False):
            pass


@pytest.mark.slow
def test_a_ray_that_times_out_while_it_starts_is_an_error_and_no_traceback(monkeypatch):
    def time_out(**_):
        raise Exception("The current node timed out during startup")

    confine_ray_to_this_machine()
    monkeypatch.setattr("ray.init", time_out)
    session = ray_session(load_settings(), actors=0, forward_logs=False)
    with pytest.raises(InputError, match="--in-process needs none"), session:
        pass
