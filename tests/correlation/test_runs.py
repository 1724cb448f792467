import asyncio
import json
import shutil

import pytest

from orchestrator.correlation import check_packet, labels
from orchestrator.git import git
from tests.support.evidence import changes_in
from tests.support.team import UNITTEST, coder_script, run_intent
from volks.client.archive import RunFolder
from volks.config.settings import load_settings
from volks.evidence import packet_of

SHOP = {
    "pricing.py": "def calc_total(prices):\n    return sum(prices)\n",
    "cart.py": "from pricing import calc_total\n\n\ndef checkout():\n    return calc_total([1, 2])\n",
    "test_cart.py": "import unittest\nfrom cart import checkout\n\n\nclass Test(unittest.TestCase):\n"
    "    def test_total(self):\n        self.assertEqual(checkout(), 3)\n",
}
RENAME, FIX = "Rename calc_total in pricing.py to order_total", "Fix the rounding bug in calc_total in pricing.py"


@pytest.fixture
def evidence_of(make_repo, tmp_path):
    repo = make_repo(SHOP)

    def run(intent, options=None, coder=None, **settings):
        if coder:
            settings["coder_command"] = coder_script(tmp_path, f"if agent != 'U:Cd': sys.exit()\n{coder}")
        summary = asyncio.run(run_intent(repo, intent, options, test_command=UNITTEST, **settings))
        packet = packet_of(RunFolder(load_settings().home, summary.run_id), load_settings())
        assert check_packet(packet) == []
        assert str(tmp_path) not in json.dumps(packet)
        return summary, packet

    return run


def outcomes(packet):
    return {check["label"].partition(":")[0]: check["outcome"] for check in packet["validations"]}


def test_a_delivered_run_links_each_hunk_to_its_task_and_commit(evidence_of, tmp_path, volks_home):
    summary, packet = evidence_of(RENAME, {"allow_breaking": True})
    assert packet["inputs"][0]["text"] == RENAME
    assert len(packet["inputs"]) == 1 + len(summary.tasks)
    assert {change[:2] for change in changes_in(packet)} == {
        (path, "content-changed") for path in ("pricing.py", "cart.py")
    }
    history = git(tmp_path / "repo", "log", "--format=%H %s", f"HEAD..{summary.branch}").decode().splitlines()
    assert sorted(f"{commit['sha']} {commit['subject']}" for commit in packet["commits"]) == sorted(history)
    assert outcomes(packet) == {"Tests": "passed", "Behaviour is preserved": "passed", "Interfaces": "passed"}
    assert f"Branch {summary.branch}" in labels(packet).values()
    strengths = {
        (labels(packet)[edge["subjectRef"]].split()[0], edge["strength"])
        for edge in packet["observedEdges"]
        if edge["predicate"] == "included-in"
    }
    # Two tasks wrote pricing.py: one added the new name, and one removed the old.
    assert strengths == {("cart.py", "observed"), ("pricing.py", "correlated")}
    assert "sum(prices)" not in json.dumps(packet)

    shutil.rmtree(tmp_path / "repo")
    moved = shutil.copytree(volks_home / "runs", tmp_path / "elsewhere" / "runs").parent
    assert packet_of(RunFolder(moved, summary.run_id), load_settings()) == packet


def test_a_run_that_waits_before_its_work_has_only_planned_files(evidence_of):
    summary, packet = evidence_of(RENAME)
    assert (summary.status, packet["changeUnits"], packet["commits"]) == ("blocked", [], [])
    assert [file["path"] for file in packet["files"]] == ["cart.py", "pricing.py"]
    assert any("a later packet may differ" in text for text in packet["limitations"])


def test_a_run_that_failed_its_gate_changed_no_content(evidence_of):
    coder = "Path('pricing.py').write_text('def calc_total(prices):\\n    return 0\\n')"
    _, packet = evidence_of(FIX, coder=coder, repair_rounds=0)
    assert changes_in(packet) == [("pricing.py", "edit-targeted", "Edited, but not delivered")]
    assert (packet["commits"], outcomes(packet)["Tests"]) == ([], "failed")


def test_a_refused_edit_stays_a_target_after_a_later_attempt_succeeds(evidence_of, tmp_path):
    coder = (
        f"first = Path({str(tmp_path / 'tried')!r})\n"
        "with open('pricing.py' if first.exists() else 'volks.toml', 'a') as file: file.write('# x\\n')\nfirst.touch()"
    )
    summary, packet = evidence_of(FIX, coder=coder)
    assert summary.status == "succeeded"
    delivered, refused = changes_in(packet)
    assert (delivered[:2], refused[:2]) == (("pricing.py", "content-changed"), ("volks.toml", "edit-targeted"))
    assert refused[2].startswith("Attempt 1 failed")


def test_a_run_that_a_refused_key_ended_has_a_packet(evidence_of):
    summary, packet = evidence_of(FIX, coder="sys.exit('Invalid API key')")
    assert (summary.status, summary.tasks[0].attempts, changes_in(packet)) == ("failed", 1, [])


def test_what_a_repair_took_back_was_never_delivered(evidence_of):
    coder = (
        "file = Path('pricing.py')\ntext = file.read_text()\n"
        "file.write_text(text.replace('-sum', 'sum') if '-sum' in text else text.replace('sum', '-sum'))\n"
        "Path('notes.txt').write_text('rounded')"
    )
    _, packet = evidence_of(FIX, coder=coder)
    assert [change for change in changes_in(packet) if not change[2].startswith("Attempt")] == [
        ("notes.txt", "content-changed", "Created"),
        ("pricing.py", "edit-targeted", "Edited, but later taken back"),
    ]
