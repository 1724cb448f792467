import json
import re
import subprocess
import sys
from datetime import UTC, datetime

import pytest
import yaml

from orchestrator.correlation.skill import SKILL
from orchestrator.errors import InputError
from tests.support.evidence import analysis_of, example, says, sealed, stand_in, write_transcript
from volks.cli import main
from volks.client.archive import Launch, RunFolder
from volks.config.settings import Settings
from volks.evidence import Case, InvalidDocumentError, analyzer_for, packet_of
from volks.evidence.analyzers import ANALYZING
from volks.evidence.store import AnalysisStore
from volks.protocol.state import Run

NOW = datetime(2026, 3, 2, tzinfo=UTC)


@pytest.fixture
def folder(volks_home):
    folder = RunFolder(volks_home, "run-1")
    folder.create(Launch(run_id="run-1", created_at=NOW, intent="Round totals", repo=None, runtime="ray"))
    return folder


@pytest.fixture
def analyze(folder, tmp_path):
    case = Case.of_run(folder, Settings())
    return lambda body="": case.analyze(analyzer_for(Settings(analyzer=stand_in(tmp_path, body))))


@pytest.fixture
def correlate(monkeypatch, capsys, tmp_path):
    """The command in this process, which gives its exit status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["volks", "correlate", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


def test_reviews_are_kept_apart_and_belong_to_one_analysis(folder, analyze):
    first, store = analyze(), AnalysisStore(folder.path)
    written = (folder.path / "analysis.json").read_bytes()
    store.review("claim:a", "confirmed")
    store.review("claim:a", "superseded", superseded_by="claim:b", analysis_id=first.id)
    assert [review.status for review in store.reviews()] == ["confirmed", "superseded"]
    assert (folder.path / "analysis.json").read_bytes() == written

    analyze("analysis['claims'][0]['reason'] = 'Half a pair: \\ud83d'")
    assert store.reviews() == []
    with pytest.raises(InputError, match="analyzed again"):
        store.review("claim:a", "rejected", analysis_id=first.id)
    assert (folder.path / f"analysis.{first.id}.json").read_bytes() == written


def test_an_invalid_answer_leaves_the_stored_analysis(folder, analyze):
    first = analyze()
    with pytest.raises(InvalidDocumentError):
        analyze("analysis['reviews'] = [{'claim_id': 'claim:a', 'status': 'confirmed'}]")
    assert (AnalysisStore(folder.path).analysis(), AnalysisStore(folder.path).reviews()) == (first, [])


def test_a_new_analysis_replaces_a_damaged_one(folder, analyze):
    (folder.path / "analysis.json").write_text('{"version": 1, "id"')
    assert analyze() == AnalysisStore(folder.path).analysis()


def test_an_analyzers_process_cannot_review(folder, analyze, monkeypatch):
    analyze()
    monkeypatch.setenv(ANALYZING, "1")
    with pytest.raises(InputError, match="Only a person"):
        AnalysisStore(folder.path).review("claim:a", "confirmed")


@pytest.mark.parametrize("name", ["analysis.json", "reviews.json"])
def test_a_newer_format_is_refused_untouched(folder, analyze, name):
    analyze()
    (folder.path / name).write_text('{"version": 2}')
    with pytest.raises(InputError, match="upgrade Volks"):
        AnalysisStore(folder.path).review("claim:a", "confirmed")
    assert (folder.path / name).read_text() == '{"version": 2}'


def test_from_a_run_to_a_reviewed_claim(folder, correlate, tmp_path):
    assert correlate("packet", "run", "-o", "packet.json")[0] == correlate("validate", "packet.json")[0] == 0
    assert correlate("analyze", "packet.json") == (2, "", correlate("analyze", "run-1")[2])
    analyzer = stand_in(tmp_path, "analysis['claims'][0]['reason'] = '[red]x\\nclaim:b: confirmed \\x9b2J'")
    assert correlate("analyze", "packet.json", "--analyzer", analyzer, "-o", "analysis.json")[0] == 0
    assert correlate("validate", "packet.json", "analysis.json", "--json")[:2] == (0, '{"valid": true, "faults": []}\n')
    assert correlate("review", "run-1", "--reject", "A", "--note", "No")[:2] == (0, "claim:a is rejected\n")
    shown = correlate("review", "run-1")[1]
    assert re.findall(r"^  (claim:\w): (\w+)", shown, re.MULTILINE) == [
        ("claim:a", "rejected"),
        ("claim:b", "proposed"),
    ]
    assert "[red]x claim:b: confirmed \\x9b2J" in shown

    assert not json.loads(correlate("review", "run-1", "--json")[1])["stale"]
    folder.save(Run(run_id="run-1", created_at=NOW, status="cancelled"), [], [], {})
    assert json.loads(correlate("review", "run-1", "--json")[1])["stale"]
    assert correlate("store", "run-1", "analysis.json")[0] == 1
    (tmp_path / "analysis.json").write_text(json.dumps(analysis_of(packet_of(folder, Settings()))))
    assert correlate("store", "run-1", "analysis.json")[0] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("packet", "Name a run"),
        ("packet nothing", "There is no run"),
        ("packet --transcript nothing.jsonl", "No such file"),
        ("analyze nothing.json", "neither a file nor a run"),
        ("analyze run-1 --analyzer no-such-analyzer", "no-such-analyzer is not installed"),
        ("validate nothing.json", "No such file"),
        ("review run-1 --confirm z", "no claim"),
        ("review run-1 --confirm a --reject b", "Give one"),
        ("review run-1 --confirm a --by b", "Only a superseded"),
        ("review run-1 --supersede a --by a", "another claim"),
        ("review run-1 --supersede a", "Say what"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(analyze, correlate, arguments, cause):
    analyze()
    status, output, errors = correlate(*arguments.split())
    assert (status, output, cause in errors) == (2, "", True)


def test_claims_about_a_packet_of_no_run_can_be_reviewed(correlate, tmp_path):
    packet = sealed(example("packet") | {"limitations": ["Half a pair: \ud83d"]})
    (tmp_path / "packet.json").write_text(json.dumps(packet))
    assert "no analysis yet" in correlate("review", "packet.json")[2]
    assert correlate("analyze", "packet.json", "--analyzer", stand_in(tmp_path), "-o", "analysis.json")[0] == 0
    assert correlate("review", "packet.json", "--confirm", "a")[0] == 0
    assert correlate("store", "packet.json", "analysis.json")[0] == 0
    assert "claim:a: confirmed" in correlate("review", "packet.json")[1]


def test_a_packet_joins_a_run_and_a_transcript(folder, correlate, tmp_path):
    transcript = write_transcript(tmp_path / "s.jsonl", says("And the tests"))
    packet = json.loads(correlate("packet", "run-1", "--transcript", transcript)[1])
    assert [asked["text"] for asked in packet["inputs"]] == ["Round totals", "And the tests"]


def test_the_copied_skill_is_whole_and_validates_without_volks_on_the_path(correlate, tmp_path):
    assert correlate("skill", "skills")[0] == correlate("skill", "skills")[0] == 0
    skill = tmp_path / "skills" / SKILL.name
    _, front_matter, text = (skill / "SKILL.md").read_text().split("---\n", 2)
    assert yaml.safe_load(front_matter).keys() == {"name", "description"}
    assert yaml.safe_load(front_matter)["name"] == skill.name
    assert [(skill / link).is_file() for link in re.findall(r"\]\((.*?)\)", text)] == [True] * 3

    (tmp_path / "bad.json").write_text(json.dumps(example("analysis") | {"score": 1, "kind": "x"}))
    command = [skill / "scripts" / "validate", skill / "examples" / "packet.json", "bad.json"]
    done = subprocess.run(command, capture_output=True, text=True, env={"PATH": "/nowhere"})
    assert (done.returncode, re.findall(r"\$\.\w+", done.stdout)) == (1, ["$.kind", "$.score"])

    (skill / "SKILL.md").write_text("mine")
    assert (correlate("skill", "skills")[0], (skill / "SKILL.md").read_text()) == (2, "mine")
