import pytest
from hypothesis import given
from hypothesis import strategies as st

from orchestrator.impact.classifier import classify_type

CLEAR = {
    "FEATURE": [
        "Add authentication middleware to the user service",
        "Add an option to export the calendar",
        "Implement undo for the editor",
        "feat(ui): thumbnails",
        "Could you please add support for TOML files?",
    ],
    "REFACTOR": [
        "Remove deprecated getUser method from UserService",
        "Rename a to b",
        "Rename bug to defect",
        "Rename `fix_bug` to `add_feature`",
        "Move total to billing.py",
        "Refactor the scheduler",
        "refactor: the session store",
    ],
    "BUGFIX": [
        "Fix the crash when the list is empty",
        "Fix timesince for dates in the future",
        "Paginator fails on an empty list",
        "fix: add the header",
        "[BUG] thumbnails",
        "Saving raises KeyError\n\n### Describe the bug\nTraceback (most recent call last):\nExpected: it saves",
    ],
    "NEW_SPEC": ["Write a spec for the payment gateway", "Draft a design document for fixing the crash reporter"],
    "NEW_REQUIREMENT": ["The system must log every sign-in", "The exporter shall finish within ten seconds"],
}


@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind, texts in CLEAR.items() for text in texts])
def test_a_clear_intent_is_classified_with_confidence(kind, text):
    found, confidence = classify_type(text)
    assert found == kind
    assert confidence >= 0.85


@pytest.mark.parametrize("text", ["do the thing", "users", "look at the parser", "hmm", "Something about the page"])
def test_a_vague_intent_has_low_confidence(text):
    assert classify_type(text)[1] < 0.5


@pytest.mark.parametrize("text", ["", "???", "zxqv", "ユーザー"])
def test_text_with_no_known_word_is_a_feature_by_a_blind_guess(text):
    assert classify_type(text) == ("FEATURE", 0.2)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Don’t fix the exporter, remove it", "REFACTOR"),
        ("Do not add a flag; fix the default", "BUGFIX"),
        ("It's not a bug, add a setting for it", "FEATURE"),
        ("Don't remove load, deprecate it", "REFACTOR"),
        ("Don't crash on an empty file", "BUGFIX"),
    ],
)
def test_what_is_ruled_out_does_not_decide_the_type(text, kind):
    assert classify_type(text)[0] == kind


@pytest.mark.parametrize("saved", [str.upper, str.title, "\ufeff{}\r\n".format, "## {}".format, "Please {}".format])
def test_letter_case_and_wrapping_change_nothing(saved):
    assert classify_type(saved("fix the crash in load_file")) == classify_type("fix the crash in load_file")


@given(st.text())
def test_confidence_is_a_probability_for_any_text(text):
    assert 0.2 <= classify_type(text)[1] <= 1
