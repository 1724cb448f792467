"""What the release stored still opens, and its unfinished runs can be finished. record_stored.py made the files."""

import hashlib
import json
import os
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from orchestrator.graph import KGDesignStore, open_graph
from tests.release.project import FREE_POSTAGE, RECORDED_IN
from tests.support.command import in_background, volks_json
from tests.support.parts import program
from tests.support.repos import git
from volks.broker import Broker

RENAMED = "from shop import cart, pricing; assert pricing.order_total([1]) == cart.checkout([1]) == 1"
POSTAGE_IS_FREE = "from shop.shipping import postage; assert (postage(99), postage(100)) == (0, 5)"


@pytest.fixture
def record(tmp_path, monkeypatch):
    """Unpacks the release's files as if it had written them here, and enters the repository."""
    root = tmp_path.resolve()
    with tarfile.open(Path(__file__).with_name("stored.tar.xz")) as archive:
        archive.extractall(root, filter="data")
    for file in [root / "record.json", *root.glob("home/runs/*/launch.json")]:
        file.write_text(file.read_text().replace(RECORDED_IN, str(root)))
    with closing(sqlite3.connect(root / "home/graph.sqlite")) as graph, graph:
        graph.execute("UPDATE snapshot SET repository = ?", [str(root / "shop")])
    # The release names a service's folder after the repository's path and the namespace.
    (service,) = root.glob("home/services/*")
    service.rename(service.with_name(hashlib.sha256(bytes(root / "shop") + b"\0volks").hexdigest()[:12]))

    monkeypatch.setenv("VOLKS_HOME", str(root / "home"))
    # The stored commands call `python3`.
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.chdir(root / "shop")
    return json.loads((root / "record.json").read_text())


def without_additions(current, released):
    """`current`, less the keys that the release did not print."""
    if isinstance(current, dict) and isinstance(released, dict):
        return {key: without_additions(value, released[key]) for key, value in current.items() if key in released}
    if isinstance(current, list) and isinstance(released, list) and len(current) == len(released):
        return [without_additions(*pair) for pair in zip(current, released, strict=True)]
    return current


def assert_printed_as_before(record, *command):
    released = record["printed"][" ".join(command)]
    if command[0] == "diff":
        del released["formatted_output"]  # Text for people, which is free to improve.
    assert without_additions(volks_json(*command), released) == released


def assert_delivered(run, check, folder):
    """The run succeeded, its tests ran, and `check` passes on its branch."""
    assert (run["status"], run["branch"]) == ("succeeded", f"volks/{run['run_id']}"), run["reason"]
    assert run["tests"]["passed"] > 0
    checkout = folder / run["run_id"]
    git(".", "clone", "-q", "--branch", run["branch"], ".", checkout)
    subprocess.run([sys.executable, "-S", "-c", check], cwd=checkout, check=True)
    assert git(".", "status", "--porcelain", "--branch") == "## main"


@pytest.mark.parametrize("name", ["finished", "waiting refactoring", "waiting coded change"])
def test_a_run_opens_with_its_report_log_and_diff(record, name):
    for command in ("status", "log", "diff"):
        assert_printed_as_before(record, command, record["runs"][name])


def test_every_run_is_listed(record):
    assert {run["run_id"] for run in volks_json("status")} == set(record["runs"].values())


def test_an_analysis_keeps_its_reviews_and_takes_another(record):
    run_id = record["runs"]["finished"]
    assert_printed_as_before(record, "correlate", "review", run_id)
    reviews = volks_json("correlate", "review", run_id, "--confirm", "b")["reviews"]
    assert [review["status"] for review in reviews] == ["confirmed", "rejected", "confirmed"]


@pytest.mark.parametrize(
    ("name", "check"),
    [("waiting refactoring", RENAMED), ("waiting coded change", POSTAGE_IS_FREE)],
    ids=["rename", "coded"],
)
def test_a_waiting_run_is_approved_and_yields_its_branch(record, tmp_path, name, check):
    assert_delivered(volks_json("approve", record["runs"][name]), check, tmp_path)


def test_a_run_that_was_killed_while_coding_is_resumed(record, tmp_path):
    program("redis-server")
    assert_delivered(volks_json("resume", record["runs"]["interrupted"]), POSTAGE_IS_FREE, tmp_path)


async def test_a_service_finishes_the_runs_in_its_redis_data(record, tmp_path):
    program("redis-server")
    with in_background("up", "--in-process", "--json") as service:
        assert service.stdout.readline(), "the service did not start"
        async with Broker.connect() as broker:
            unfinished = await broker.wait(record["runs"]["served, unfinished"])
            await broker.approve(record["runs"]["served, waiting"])
            approved = await broker.wait(record["runs"]["served, waiting"])
    assert_delivered(unfinished.model_dump(), POSTAGE_IS_FREE, tmp_path)
    assert_delivered(approved.model_dump(), RENAMED, tmp_path)


def test_the_graph_keeps_its_stories_and_search_finds_them(record):
    with closing(open_graph()) as graph:
        items = json.loads(json.dumps([item._asdict() for item in KGDesignStore(graph, "shop").items()]))
    assert without_additions(items, record["design"]) == record["design"]

    found = volks_json("search", "free postage", "--keyword")["results"]
    expected = {("symbol", "postage"), *((kind, FREE_POSTAGE) for kind in ("intent", "story", "requirement"))}
    assert expected <= {(hit["kind"], hit["name"]) for hit in found}


def test_a_new_run_follows_the_settings_file_that_init_wrote(record, tmp_path):
    run = volks_json("run", FREE_POSTAGE, "--in-process")
    assert_delivered(run, POSTAGE_IS_FREE, tmp_path)
    assert run["tests"]["command"].startswith("python3 -S -m unittest")

    refused = volks_json("run", "Rename CODE in tools/coder.py to TEXT", "--in-process", "--allow-breaking", status=1)
    assert "protected" in refused["reason"]
