"""A real Studio with a real team, in a thread of the test's process, and an analyzer that a test can steer."""

import asyncio
import json
import shutil
import threading
import time
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path

import httpx2

import volks
from orchestrator.errors import VolksError
from tests.support.processes import eventually
from tests.support.repos import commit_all
from tests.support.team import UNITTEST
from volks.config.settings import settings_for_serving
from volks.studio.app import create_app
from volks.studio.guard import Access
from volks.studio.repositories import Repositories
from volks.studio.server import listen, serving, team_for

TOKEN = "a-token-only-for-tests"
RENAME = "Rename calc_total in shop/pricing.py to order_total"


def example(folder):
    """A repository with the example that the folder is named after."""
    shutil.copytree(Path(volks.__file__).parent / "examples" / folder.name, folder)
    commit_all(folder)
    return folder


class Studio:
    def __init__(self, repos):
        self.repos = repos
        self._repositories = Repositories(settings_for_serving(repos))
        self._listener = listen("127.0.0.1", 0)
        self.address = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        headers = {"Authorization": f"Bearer {TOKEN}"}
        self.api = httpx2.Client(base_url=f"{self.address}/api", headers=headers, timeout=120, trust_env=False)
        self.use_analyzer(None)

    def use_analyzer(self, analyzer, token=TOKEN):
        self._app = create_app(self._repositories, Access("127.0.0.1", token), analyzer)
        return analyzer

    @contextmanager
    def another_token(self):
        """As after a restart."""
        self.use_analyzer(None, token := "the-token-of-the-next-start")
        try:
            yield token
        finally:
            self.use_analyzer(None)

    def submit(self, intent=RENAME, **fields):
        response = self.api.post("/runs", json={"intent": intent, **fields})
        assert response.status_code == 202, response.text
        return response.json()["run_id"]

    def wait(self, run_id, *, until=lambda run: run["status"] != "running"):
        def look():
            time.sleep(0.4)  # Every look costs the server, which shares this process, a connection.
            run = self.api.get(f"/runs/{run_id}").json()
            return until(run) and run

        return eventually(look)

    def finished_run(self, intent=RENAME, **fields):
        run = self.wait(self.submit(intent, allow_breaking=True, **fields))
        assert run["status"] == "succeeded", run["reason"]
        return run["run_id"]

    async def serve(self, started, commands):
        async def app(scope, receive, send):
            await self._app(scope, receive, send)

        stop, loop = asyncio.Event(), asyncio.get_running_loop()
        try:
            async with team_for(self._repositories, commands, on_ray=False), serving(app, self._listener):
                started.set_result(lambda: loop.call_soon_threadsafe(stop.set))
                await stop.wait()
        except Exception as error:
            started.set_exception(error)


@contextmanager
def running_studio(*repos, coder_command=None):
    commands = {"test_command": UNITTEST, "coder_command": coder_command}
    studio, started = Studio(list(repos)), Future()
    thread = threading.Thread(target=lambda: asyncio.run(studio.serve(started, commands)))
    thread.start()
    stop = started.result()
    try:
        yield studio
    finally:
        studio.api.close()
        stop()
        thread.join()


class StandInAnalyzer:
    """Claims that every change refactors one intent. Clear `may_answer` to make it wait."""

    name = "stand-in"

    def __init__(self, *, fails=False, **claim_fields):
        self.packets = []
        self.may_answer = threading.Event()
        self.may_answer.set()
        self._fails, self._claim_fields = fails, claim_fields

    def correlate(self, packet_json):
        packet = json.loads(packet_json)
        self.packets.append(packet)
        assert self.may_answer.wait(120)
        if self._fails:
            raise VolksError("The analyzer ran out of time")
        first = packet["inputs"][0]["ref"]
        proposal = {
            "id": "intent:proposed:rename",
            "title": "Give the total a clearer name",
            "summary": "The function and its callers move to the new name.",
            "sourceRefs": [first],
            "reviewStatus": "proposed",
        }
        analysis = {
            "kind": "IntentCorrelationAnalysisV1",
            "schemaVersion": 1,
            "packetDigest": packet["packetDigest"],
            "intentProposals": [proposal],
            "claims": [self._claim(at, change["ref"]) for at, change in enumerate(packet["changeUnits"][:3])],
            "unassignedRefs": [],
            "unresolved": [{"id": "question:1", "question": "Do others call it?", "evidenceRefs": [first]}],
        }
        return json.dumps(analysis)

    def _claim(self, number, ref):
        return {
            "id": f"claim:{number}",
            "subjectRef": ref,
            "predicate": "refactors",
            "objectRef": "intent:proposed:rename",
            "evidenceRefs": [ref],
            "counterEvidenceRefs": [],
            "alternatives": [],
            "evidenceStrength": "observed",
            "confidence": {"semanticFit": "high", "temporalFit": "high", "changeFit": "medium", "acceptanceFit": "low"},
            "reason": "The hunk touches only the name.",
            "limitations": ["The hunk's lines are not in the packet."],
            "reviewStatus": "proposed",
        } | self._claim_fields
