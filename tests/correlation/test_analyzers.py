import json
import os
import shlex
from pathlib import Path

import pytest

from orchestrator.correlation.builder import build_packet
from orchestrator.correlation.skill import contract
from orchestrator.correlation.trace import SessionTurn, Trace
from tests.support.evidence import analysis_of, example, stand_in
from tests.support.models import completion, llama_server, stub_server
from volks.config.settings import Settings
from volks.evidence import (
    AnalyzerFailedError,
    AnalyzerUnavailableError,
    InvalidDocumentError,
    analyze_packet,
    analyzer_for,
)

PACKET = example("packet")


def analyze(packet=PACKET, **settings):
    return analyze_packet(packet, analyzer_for(Settings(**settings)))


@pytest.mark.parametrize("settings", [{}, {"model": "openai:m", "coder_command": "claude"}, {"analyzer": "Model"}])
def test_there_is_no_analyzer_unless_one_was_asked_for(settings):
    with pytest.raises(AnalyzerUnavailableError):
        analyze(**settings)


def test_the_qodercli_preset_gets_an_empty_folder_the_skill_and_the_packet(tmp_path, monkeypatch):
    report = tmp_path / "report.json"
    body = f"""
        after = dict(zip(sys.argv, sys.argv[1:]))
        seen = dict(cwd=os.getcwd(), listing=os.listdir(), after=after, variables=dict(os.environ), prompt=prompt)
        seen |= dict(attached=json.load(open(after['--attachment'])))
        seen |= dict(skills=os.listdir(after['--plugin-dir'] + '/skills'))
        json.dump(seen, open({str(report)!r}, 'x'))
        print('{{"level": "info"}} ```', file=sys.stderr)
    """
    program = tmp_path / "qodercli"
    program.write_text(f'#!/bin/sh\nexec {stand_in(tmp_path, body)} "$@"')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert analyze(analyzer="qodercli") == analysis_of(PACKET)
    seen = json.loads(report.read_text())
    assert (seen["listing"], Path(seen["cwd"]).exists()) == ([], False)
    assert (seen["attached"], seen["skills"]) == (PACKET, ["intent-correlation-analysis"])
    assert seen["after"]["--tools"] == "Skill"
    assert sorted(name for name in seen["variables"] if name.startswith("VOLKS_")) == [
        "VOLKS_ANALYZING",
        "VOLKS_COMMAND_ID",
    ]
    assert contract().strip() in seen["prompt"]


def test_a_relative_program_is_found_in_the_repository(tmp_path):
    (tmp_path / "ask").write_text(f"#!/bin/sh\nexec {stand_in(tmp_path)}")
    (tmp_path / "ask").chmod(0o755)
    assert analyze(analyzer="./ask", repositories={"repo": tmp_path}) == analysis_of(PACKET)


def test_an_invalid_answer_is_refused_and_not_asked_for_again(tmp_path):
    calls = tmp_path / "calls"
    body = f"open({str(calls)!r}, 'a').write('x'); analysis['claims'][0]['reviewStatus'] = 'confirmed'"
    with pytest.raises(InvalidDocumentError) as raised:
        analyze(analyzer=stand_in(tmp_path, body))
    assert ([fault.path for fault in raised.value.faults], calls.read_text()) == (["$.claims[0].reviewStatus"], "x")


def test_an_invalid_packet_reaches_no_analyzer(tmp_path):
    with pytest.raises(InvalidDocumentError, match="packet"):
        analyze(PACKET | {"limitations": ["/home/ada/x"]}, analyzer=shlex.join(["touch", str(tmp_path / "called")]))
    assert not (tmp_path / "called").exists()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"analyzer": "sh -c 'echo bad key $OPENAI_API_KEY >&2; exit 3'"}, r"status 3: bad key \[redacted\]"),
        ({"analyzer": "sleep 60", "analyzer_timeout": 0.1}, "did not answer"),
        ({"analyzer": "model", "model": "openai:m"}, "needs a key"),
        ({"analyzer": "model", "model": "openai:m", "context_tokens": 100}, "--batch"),
    ],
)
def test_an_analyzer_that_gives_no_answer_fails_with_the_cause(settings, cause, monkeypatch):
    if "model" not in settings:
        monkeypatch.setenv("OPENAI_API_KEY", "sk-1234567890")
    with pytest.raises(AnalyzerFailedError, match=cause):
        analyze(**settings)


def test_the_model_is_asked_once_and_without_tools():
    answer = f"Here it is:\n```json\n{json.dumps(analysis_of(PACKET))}\n```"
    with stub_server((200, completion(answer))) as (url, requests):
        assert analyze(analyzer="model", model="openai:m", model_url=url) == analysis_of(PACKET)
    [request] = requests
    assert "tools" not in request["body"]
    assert json.loads(request["body"]["messages"][-1]["content"]) == PACKET


@pytest.mark.xdist_group("llama")
@pytest.mark.slow
def test_a_real_model_that_is_too_small_for_the_task_fails_closed(tmp_path):
    bare = build_packet(Trace("shop", [SessionTurn("s", 1, "Round totals")]))
    with llama_server(tmp_path / "log") as url, pytest.raises((AnalyzerFailedError, InvalidDocumentError)) as raised:
        analyze(bare, analyzer="model", model="openai:smollm2", model_url=url, reply_tokens=40, model_timeout=280)
    assert raised.match("cut off|analysis is invalid")
