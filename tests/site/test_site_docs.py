import re
import tomllib
from pathlib import Path

import pytest

from orchestrator.site import DEFAULT_PATTERNS, assess_site_intent
from tests.support.manual import python_examples
from tests.support.sites import EXAMPLE

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/reference/intents.md").read_text(encoding="utf-8")
REQUESTS = [
    (kind, request)
    for kind, examples in re.findall(r"^\| `([A-Z_]+)` \| (.*) \|$", PAGE, re.MULTILINE)
    for request in re.findall("`(.+?)`", examples)
]


@pytest.mark.parametrize(("kind", "example_request"), REQUESTS)
def test_each_listed_request_works_on_the_example(kind, example_request):
    assessment = assess_site_intent(EXAMPLE, example_request)
    assert (assessment.intent.type, assessment.refusal) == (kind, None)


def test_each_kind_of_intent_has_a_listed_request():
    assert {kind for kind, _ in REQUESTS} == set(DEFAULT_PATTERNS)


def test_the_listed_patterns_add_to_the_usual_ones():
    patterns = tomllib.loads(re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1])["site_patterns"]
    for request in ("Showcase Tides using Go", "Retire Pantry", "Remove Pantry"):
        assert len(assess_site_intent(EXAMPLE, request, extra_patterns=patterns).plan.actions) == 2


def test_the_python_example_holds(monkeypatch):
    monkeypatch.chdir(ROOT)
    exec(python_examples()["Work with a site"], {})
