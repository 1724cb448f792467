import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from bus import CXPMessage
from tests.support.command import volks_json
from tests.support.processes import eventually, is_alive, written_pid
from tests.support.repos import git
from tests.support.studio import RENAME, TOKEN, StandInAnalyzer, example
from tests.support.team import UNITTEST, run_intent
from volks.client.archive import RunFolder
from volks.client.discovery import connect_to_service
from volks.client.preparation import prepare
from volks.client.runs import new_run
from volks.config.settings import load_settings
from volks.evidence import analyzer_for
from volks.protocol.messages import Options
from volks.studio.routes import records

pytestmark = pytest.mark.xdist_group("studio")


def send_bare(studio, message):
    async def send():
        async with connect_to_service(load_settings(studio.repos[0])) as bus:
            await bus.send(message)

    asyncio.run(send())


def test_impact_is_reported_and_starts_no_run(studio):
    before = studio.api.get("/runs").json()
    report = studio.api.post("/impact", json={"intent": RENAME}).json()["report"]
    assert [change["entity"] for change in report["breaking_changes"]] == ["calc_total"]
    assert studio.api.get("/runs").json() == before
    assert studio.api.post("/impact", json={"intent": " "}).json()["code"] == "ERR-001"


def test_an_approval_counts_only_for_the_hold_that_it_names(studio):
    run_id = studio.submit(review=True)
    assert studio.wait(run_id)["hold"]["kind"] == "breaking"
    assert studio.api.post(f"/runs/{run_id}/approve", json={}).status_code == 422
    assert studio.api.post(f"/runs/{run_id}/approve", json={"hold": 1}).status_code == 202
    studio.wait(run_id, until=lambda run: run["holds"] == 2)

    assert studio.api.post(f"/runs/{run_id}/approve", json={"hold": 1}).status_code == 409
    assert studio.wait(run_id)["hold"]["kind"] == "review"

    assert studio.api.post(f"/runs/{run_id}/cancel").status_code == 202
    assert studio.wait(run_id, until=lambda run: not run["hold"])["status"] == "cancelled"
    assert studio.api.post(f"/runs/{run_id}/cancel").status_code == 409


def test_a_run_with_a_team_of_its_own_can_be_approved(studio):
    repo = studio.repos[0]
    run_id = volks_json("run", RENAME, "--repo", repo, "--in-process", "--test-command", UNITTEST, status=3)["run_id"]
    assert studio.api.get("/runs").json()[0]["run_id"] == run_id

    # As when `volks run` is still asking on its terminal.
    with RunFolder(load_settings().home, run_id).owner_lock():
        refused = studio.api.post(f"/runs/{run_id}/approve", json={"hold": 1})
    assert (refused.status_code, refused.json()["detail"]) == (400, f"Another command is working on run {run_id}")

    assert studio.api.post(f"/runs/{run_id}/approve", json={"hold": 1}).status_code == 202
    run = studio.wait(run_id)
    assert run["verified"]
    assert "def order_total" in git(repo, "show", f"{run['branch']}:shop/pricing.py")


def test_a_run_whose_own_team_is_gone_can_be_cancelled(studio):
    ours = load_settings(studio.repos[0])
    unstarted = new_run(ours, None, on_ray=False)
    asyncio.run(unstarted.start(prepare(ours, RENAME, Options())))
    run_id = unstarted.run_id
    assert studio.api.get("/runs").json()[0]["interrupted"]
    assert studio.api.post(f"/runs/{run_id}/cancel").status_code == 202
    assert studio.api.get(f"/runs/{run_id}").json()["status"] == "cancelled"


def test_the_runs_of_another_repository_are_out_of_reach_even_if_it_has_the_same_name(studio, tmp_path):
    run_id = asyncio.run(run_intent(example(tmp_path / "shop"), RENAME)).run_id
    studio.use_analyzer(StandInAnalyzer())
    answers = [studio.api.get(f"/runs/{run_id}{part}") for part in ("", "/timeline", "/diff", "/inputs", "/claims")]
    answers += [studio.api.get(f"/runs/{run_id}{part}") for part in ("/options", "/verdicts")]
    answers += [
        studio.api.post(f"/runs/{run_id}/approve", json={"hold": 1}),
        studio.api.post(f"/runs/{run_id}/cancel"),
        studio.api.post("/intent-analysis", json={"run_id": run_id}),
    ]
    assert {answer.status_code for answer in answers} == {404}
    assert run_id not in studio.api.get("/runs").text


def test_the_timeline_marks_escalations_and_can_be_read_in_parts(studio, finished):
    events = studio.api.get(f"/runs/{finished}/timeline").json()
    assert [event["subject"] for event in events if event["escalation"]] == ["scope_review"]
    assert studio.api.get(f"/runs/{finished}/timeline?after=3").json() == events[3:]


def test_a_diff_past_the_limit_names_the_files_that_it_leaves_out(studio, finished, monkeypatch):
    whole = [file["filepath"] for file in studio.api.get(f"/runs/{finished}/diff").json()["files"]]
    monkeypatch.setattr(records, "MAX_DIFF_LINES", 12)
    cut = studio.api.get(f"/runs/{finished}/diff").json()
    assert cut["files"]
    assert cut["too_long"]
    assert sorted([file["filepath"] for file in cut["files"]] + cut["too_long"]) == sorted(whole)


def test_health_shows_the_volks_and_a_dead_letter(studio):
    send_bare(studio, CXPMessage(sender="U:Ox", recipient="U:BA", subject="implement", payload={"requirements": " "}))
    (team,) = eventually(lambda: (teams := studio.api.get("/health").json())[0]["dead_letters"] and teams)
    assert {volk["alias"]: volk["consumers"] for volk in team["volks"]}["U:Cd"] == 2
    assert "Intent text is required" in team["dead_letters"][0]["reason"]


def test_without_an_analyzer_the_inputs_are_whole_and_analysis_is_a_capability_error(studio, finished):
    inputs = studio.api.get(f"/runs/{finished}/inputs").json()
    assert "shop/pricing.py" in {change["path"] for change in inputs["packet"]["changeUnits"]}
    response = studio.api.post("/intent-analysis", json={"run_id": finished})
    assert (response.status_code, response.json()["code"]) == (501, "NO_ANALYZER")


def test_analysis_calls_the_analyzer_once_and_leaves_the_observed_links_alone(studio, finished):
    analyzer, observed = studio.use_analyzer(StandInAnalyzer()), studio.api.get(f"/runs/{finished}/inputs").json()
    assert studio.api.post("/intent-analysis", json={"run_id": finished, "packet": {}}).status_code == 422
    assert studio.api.post("/intent-analysis", headers={"Origin": "http://elsewhere.test"}).status_code == 403
    response = studio.api.post("/intent-analysis", json={"run_id": finished})
    assert (response.status_code, response.headers["cache-control"]) == (200, "no-store")
    assert [packet["packetDigest"] for packet in analyzer.packets] == [
        response.json()["stored"]["analysis"]["packetDigest"]
    ]
    assert studio.api.get(f"/runs/{finished}/inputs").json() == observed


@pytest.mark.parametrize(
    ("behaviour", "code", "said"),
    [
        ({"reviewStatus": "confirmed"}, "INVALID_RESULT", "claims[0].reviewStatus"),
        ({"fails": True}, "ANALYZER_FAILED", "out of time"),
    ],
)
def test_a_bad_result_is_a_502_and_is_neither_kept_nor_asked_for_again(studio, finished, behaviour, code, said):
    analyzer = studio.use_analyzer(StandInAnalyzer(**behaviour))
    before = studio.api.get(f"/runs/{finished}/claims").json()
    response = studio.api.post("/intent-analysis", json={"run_id": finished})
    assert (response.status_code, response.headers["cache-control"], len(analyzer.packets)) == (502, "no-store", 1)
    assert (response.json()["code"], said in response.text) == (code, True)
    assert studio.api.get(f"/runs/{finished}/claims").json() == before | {"failure": response.json()}


def test_a_second_analysis_is_refused_while_one_is_under_way(studio, finished):
    analyzer = studio.use_analyzer(StandInAnalyzer())
    analyzer.may_answer.clear()
    with ThreadPoolExecutor() as pool:
        first = pool.submit(studio.api.post, "/intent-analysis", json={"run_id": finished})
        eventually(lambda: analyzer.packets)
        second = studio.api.post("/intent-analysis", json={"run_id": finished})
        analyzer.may_answer.set()
    assert (first.result().status_code, second.status_code, len(analyzer.packets)) == (200, 409, 1)


def test_cancelling_an_analysis_ends_its_command(studio, finished, tmp_path):
    started = tmp_path / "pid"
    settings = load_settings(studio.repos[0], analyzer=f"sh -c 'echo $$ > {started}; exec sleep 100'")
    studio.use_analyzer(analyzer_for(settings))
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(studio.api.post, "/intent-analysis", json={"run_id": finished})
        pid = written_pid(started)
        review = {"analysis_id": "any", "claim_id": "claim:0", "status": "rejected"}
        assert studio.api.post(f"/runs/{finished}/reviews", json=review).status_code == 409
        assert not studio.api.post(f"/runs/{finished}/claims/cancel").json()["running"]
    assert (asked.result().status_code, asked.result().json()["detail"]) == (409, "The analysis was cancelled")
    eventually(lambda: not is_alive(pid))


def test_a_review_is_kept_beside_the_analysis_that_was_read(studio, finished):
    studio.use_analyzer(StandInAnalyzer())
    stored = studio.api.post("/intent-analysis", json={"run_id": finished}).json()["stored"]
    review = {"analysis_id": stored["id"], "claim_id": "claim:0", "status": "rejected"}
    claims = studio.api.post(f"/runs/{finished}/reviews", json=review).json()
    assert (claims["stored"], claims["reviews"][-1]["status"]) == (stored, "rejected")
    assert studio.api.post(f"/runs/{finished}/reviews", json=review | {"analysis_id": "older"}).status_code == 400


@pytest.mark.slow
def test_generated_requests_get_only_documented_answers(studio, finished):
    studio.use_analyzer(StandInAnalyzer())
    schema = schemathesis.openapi.from_dict(studio.api.get(f"{studio.address}/openapi.json").json())
    statuses = set()
    for operation in (result.ok() for result in schema.get_all_operations()):
        for mode in schemathesis.GenerationMode:
            # Each accepted submission is a whole run.
            examples = 3 if (operation.label, mode.value) == ("POST /api/runs", "positive") else 10
            if mode.value == "positive" or operation.body or operation.path_parameters or operation.query:
                statuses |= probe(studio, operation.as_strategy(generation_mode=mode), examples, finished)
    assert {200, 202, 404, 422} <= statuses


def probe(studio, cases, examples, run_id):
    statuses = []

    @given(cases)
    @settings(max_examples=examples, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    def call(case):
        # A made-up id never gets past the look-up, so every other case is given a real one.
        if "run_id" in (case.path_parameters or {}) and len(statuses) % 2:
            case.path_parameters["run_id"] = run_id
        response = case.call(base_url=studio.address, headers={"Authorization": f"Bearer {TOKEN}"}, timeout=120)
        case.validate_response(response, checks=[status_code_conformance, response_schema_conformance])
        assert response.status_code not in (500, 503), response.text
        statuses.append(response.status_code)

    call()
    return set(statuses)
