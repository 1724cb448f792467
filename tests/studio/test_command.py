import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest

from orchestrator.errors import InputError
from tests.support.command import in_background, started_by_this_test
from tests.support.evidence import stand_in
from tests.support.processes import eventually
from volks.config.settings import settings_for_serving
from volks.service.serve import serve
from volks.studio.repositories import Repositories
from volks.studio.server import listen, team_for

pytestmark = pytest.mark.xdist_group("studio")


def ask(started, method, path, **body):
    headers = {"Authorization": f"Bearer {started['token']}"}
    url = f"{started['address']}api/{path}"
    return httpx2.request(method, url, headers=headers, json=body or None, timeout=60, trust_env=False)


def test_studio_keeps_a_team_logs_no_token_and_stops_in_the_middle_of_an_analysis(repos, tmp_path, monkeypatch):
    asked = tmp_path / "asked"
    monkeypatch.setenv("VOLKS_ANALYZER", stand_in(tmp_path, f"open({str(asked)!r}, 'x'); time.sleep(200)"))
    screen, terminal = os.openpty()
    arguments = ("studio", "--repo", repos[0], "--port", 0, "--in-process", "--json")
    with ThreadPoolExecutor() as threads, in_background(*arguments, stderr=terminal) as process:
        started = json.loads(process.stdout.readline())
        assert started["url"].startswith("http://127.0.0.1:")
        assert started["url"].endswith(f"/#token={started['token']}")
        eventually(lambda: sum(volk["consumers"] for volk in ask(started, "GET", "health").json()[0]["volks"]) == 6)
        ask(started, "POST", "runs", intent="Rename no_such_name to other", plan_only=True)
        analysis = threads.submit(ask, started, "POST", "intent-analysis")
        eventually(asked.exists)
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), analysis.result().status_code) == (0, 503)
    shown, logged = os.read(screen, 100_000).decode(), Path(os.environ["VOLKS_HOME"], "studio/volks.log").read_text()
    os.close(screen)
    os.close(terminal)
    assert '"event"' in logged
    assert '"event"' not in shown
    assert "Traceback" not in shown
    assert started["token"] not in shown + logged
    eventually(lambda: not started_by_this_test())


async def test_studio_uses_the_team_that_is_running_and_cannot_give_it_commands(repos):
    settings = settings_for_serving(repos)
    async with serve(settings, on_ray=False):
        async with team_for(Repositories(settings), {"test_command": None}, on_ray=False) as own_team:
            assert own_team is None
        with pytest.raises(InputError, match="commands of its own"):
            await team_for(Repositories(settings), {"test_command": "true"}, on_ray=False).__aenter__()


def test_a_port_in_use_is_named():
    with listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"port {port}: Address already in use"):
            listen("127.0.0.1", port)
