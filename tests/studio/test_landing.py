"""Revisions, landings and batches over HTTP."""

import pytest

from tests.support.repos import git

pytestmark = pytest.mark.slow


def started(studio, path, **body):
    response = studio.api.post(path, json=body)
    assert response.status_code == 202, response.text
    return studio.wait(response.json()["run_id"])


def test_a_batch_is_revised_and_landed(studio):
    batch = started(studio, "/batches", intents=["Rename revenue to turnover"], allow_breaking=True)
    revision = started(
        studio, f"/runs/{batch['run_id']}/revise", intent="Rename turnover to takings", allow_breaking=True
    )
    landing = started(studio, "/landings", run_ids=[revision["run_id"]], onto="HEAD")
    assert (revision["parent"], landing["landed"]) == (batch["run_id"], [revision["run_id"]])
    assert "def takings" in git(studio.repos[0], "show", f"{landing['branch']}:shop/report.py")

    refused = studio.api.post(f"/runs/{landing['run_id']}/publish", json={})
    assert (refused.is_client_error, "has no remote" in refused.text) == (True, True)


def test_no_request_can_give_a_command_or_name_a_stranger_s_run(studio):
    assert studio.api.post("/batches", json={"intents": ["A"], "test_command": "x"}).status_code == 422
    assert studio.api.post("/landings", json={"run_ids": ["nosuchrun"]}).status_code == 404
