"""The words with which the terminal says how a run stands."""

import pytest

from orchestrator.errors import Notice
from volks.cli.render.outcome import show
from volks.client.archive import Launch, RunFolder
from volks.client.summary import summarize
from volks.protocol.messages import Hold


@pytest.fixture
def shown(volks_home, capsys):
    folder = RunFolder(volks_home, "run1")
    folder.create(Launch(run_id="run1", intent="Do it", repo=None, runtime="in-process"))

    def print_with(**fields):
        show(summarize(folder).model_copy(update=fields), as_json=False)
        return capsys.readouterr().out

    return print_with


def test_a_run_that_cannot_be_approved_does_not_ask_for_approval(shown):
    text = shown(status="blocked", hold=Hold(kind="unsure", reasons=["Which?"]))
    assert text.split("\n")[1] == "Run run1 needs to know what you mean"


def test_a_break_says_what_approving_does(shown):
    assert "If you approve" in shown(status="blocked", hold=Hold(kind="breaking", reasons=[]))


@pytest.mark.parametrize(("changed", "is_shown"), [([], True), (["a.py"], False)])
def test_a_doubt_about_the_kind_of_change_is_dropped_once_the_change_is_made(shown, changed, is_shown):
    doubt = Notice(code="ERR-005", message="Not sure")
    assert ("Not sure" in shown(warnings=[doubt], changed_files=changed)) == is_shown
