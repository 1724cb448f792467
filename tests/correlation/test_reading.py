import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.correlation import InvalidDocumentError, check_packet, read_document
from orchestrator.correlation.reading import MAX_DOCUMENT_BYTES

DOCUMENT = {"text": "é } ``` {", "list": [1]}
PLAIN = json.dumps(DOCUMENT, indent=2, ensure_ascii=False)
PIECES = [*'{}[]":,\\\n 1a', "```", "```json", '"a"', "null", "NaN", "1e999", '"\\ud800"', "\ufeff", "\0", '{"a":']


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_a_file_is_read_however_it_was_saved(encoding):
    assert read_document(PLAIN.replace("\n", "\r\n").encode(encoding), "packet") == DOCUMENT


@pytest.mark.parametrize("around", ["```json\n%s\n```", "Here:\n```JSON\n%s```\nDone.", "Sure! %s Bye.", "\ufeff %s"])
def test_an_answer_is_found_in_a_fence_or_in_talk(around):
    assert read_document(around % PLAIN, "analysis") == DOCUMENT


def test_the_first_fence_wins_over_braces_in_the_talk():
    assert read_document('Of {a, b}:\n```\n{"a": 1}\n```\nor ```{"b": 2}```', "analysis") == {"a": 1}


REFUSED = {
    "is empty": " \n",
    "holds no JSON object": "I cannot help with that.",
    "must be an object": '[{"a": 1}]',
    "line 4 column 1": 'Here:\n```\n{"a":\n}\n```',
    '"a" twice': '{"x": {"a": 1, "\\u0061": 2}}',
    "NaN": '{"a": NaN}',
    "nested more than 100": '{"a":' * 101 + "1" + "}" * 101,
    "nested": "[" * 1_000_000,
    "larger than": b" " * (MAX_DOCUMENT_BYTES + 1),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_read_is_refused_with_its_cause(cause):
    with pytest.raises(InvalidDocumentError, match=cause):
        read_document(REFUSED[cause], "analysis")


@settings(max_examples=400)
@given(st.binary(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_any_input_gives_an_object_or_a_fault(source):
    with suppress(InvalidDocumentError):
        assert check_packet(read_document(source, "packet"))
