import re

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from orchestrator.impact.requests import phrases
from orchestrator.impact.requests.required_words import may_match


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"(?:move|shift) .+ to \S+", "shift a to b", True),
        (r"(?:move|shift) .+ to \S+", "put a to b", False),
        (r"(?:move|shift) .+ to \S+", "move a", False),
        (r"(?:please )?moves? (?:it (?:up|down)|on)", "move on", True),
        (r"(?:a|b)* c(?:d|e){0,2} [f(] \( g", " c ( ( g", True),
        ("up|down", "up", True),
    ],
)
def test_only_what_every_match_holds_is_required(pattern, text, expected):
    assert may_match(pattern, text) is expected is bool(re.fullmatch(pattern, text))


@seed(1)
@settings(max_examples=3, deadline=None)
@given(st.data())
def test_no_phrase_is_ruled_out_for_a_text_that_it_matches(data):
    for _, pattern in data.draw(st.permutations(phrases.PHRASES))[:30]:
        text = data.draw(st.from_regex(pattern, fullmatch=True, alphabet=st.characters(codec="ascii")))
        assert may_match(pattern, text), pattern
