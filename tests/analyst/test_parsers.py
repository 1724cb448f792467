"""`replies/` holds what SmolLM2-135M-Instruct really answered."""

import inspect
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.models import GOOD_ANALYSIS as GOOD
from volks.analyst.design import faults, parse_design
from volks.analyst.parsers import (
    parse_nfrs,
    parse_project_type,
    parse_requirements,
    parse_spec_metadata,
    parse_technology,
    parse_user_stories,
)

REPLIES = {path.stem: path.read_text("utf-8") for path in (Path(__file__).parent / "replies").iterdir()}
HEADER = r"(?m)^(PROJECT_TYPE|TECHNOLOGY|SPEC_METADATA|USER_STORIES|REQUIREMENTS|NON_FUNCTIONAL):"


def test_req_019_013_project_type_takes_the_output_alone():
    assert list(inspect.signature(parse_project_type).parameters) == ["output"]


@pytest.mark.parametrize(
    "text", ["PROJECT_TYPE: cli", "Hi.\n**Project type:** `cli`", "## PROJECT_TYPE\n\n- cli", "project_type = cli"]
)
def test_req_019_014_project_type_is_located(text):
    assert parse_project_type(text) == "cli"


@pytest.mark.parametrize(
    "text", ["", "A project type matters.", "PROJECT_TYPE:\nTECHNOLOGY:\na: b", "PROJECT_TYPE: <x>"]
)
def test_req_019_015_an_absent_project_type_is_empty(text):
    assert parse_project_type(text) == ""


def test_req_019_016_technology_takes_every_pair_of_its_block():
    text = "a: b\nTECHNOLOGY:\nData store: Redis: 7\nurl: http://x/y\n## Notes\nc: d\nSPEC_METADATA:\ne: f"
    assert parse_technology(text) == {"data_store": "Redis: 7", "url": "http://x/y"}


def test_req_019_017_technology_maps_the_five_keys():
    expected = {"language": "Python", "framework": "FastAPI", "packaging": "uv", "testing": "pytest"}
    assert parse_technology(GOOD) == expected | {"deployment": "Docker"}


def test_req_019_018_absent_technology_is_empty():
    assert parse_technology("language: Python") == {}


def test_req_019_019_metadata_takes_every_pair_of_its_block():
    assert parse_spec_metadata("SPEC_METADATA:\nid: 7\nrequirements: 3\nUSER_STORIES:\na: b") == {
        "id": "7",
        "requirements": "3",
    }


def test_req_019_020_metadata_is_a_dict_of_fields():
    assert parse_spec_metadata(GOOD) == {"title": "Rate limits", "priority": "high"}


def test_req_019_021_absent_metadata_is_empty():
    assert parse_spec_metadata("title: x") == {}


def test_req_019_022_every_story_of_the_block_is_found():
    assert [story["id"] for story in parse_user_stories(f"US-009: no\n{GOOD}US-008: no")] == ["US-001", "US-002"]


def test_req_019_023_criteria_stay_with_their_story():
    assert [len(story["acceptance_criteria"]) for story in parse_user_stories(GOOD)] == [2, 1]


def test_req_019_024_a_story_has_its_three_keys():
    assert parse_user_stories(GOOD)[1] == {
        "id": "US-002",
        "description": "As a client, I want to see my quota",
        "acceptance_criteria": ["Each response has a Remaining header"],
    }


def test_req_019_025_every_requirement_is_found():
    assert [entry["id"] for entry in parse_requirements(GOOD)] == ["REQ-001-US1-001", "REQ-001-US2-001"]


def test_req_019_026_a_requirement_has_its_two_keys():
    assert parse_requirements(GOOD)[1] == {"id": "REQ-001-US2-001", "description": "The system must report the quota"}


def test_req_019_027_every_nfr_is_found():
    assert [nfr["id"] for nfr in parse_nfrs(f"{GOOD}nfr-2 [security]: TLS only")] == ["NFR-001", "NFR-002"]


@pytest.mark.parametrize(
    "entry",
    [
        "NFR-001 [Security]: TLS only",
        "NFR-001 (security) - TLS only",
        "- **NFR-001**: [security] TLS only",
        "NFR-001: **Security**: TLS only",
        "NFR-001: Security - TLS only",
        "NFR-001: TLS only (category: security)",
        "NFR-001: TLS only [security]",
        "NFR-001\n  Category: security\n  Description: TLS only",
        "| ID | Category | Text |\n|---|---|---|\n| NFR-001 | Security | TLS only |",
    ],
)
def test_req_019_028_and_req_019_029_an_nfr_has_id_category_and_description(entry):
    assert parse_nfrs(f"NON_FUNCTIONAL:\n{entry}") == [
        {"id": "NFR-001", "category": "security", "description": "TLS only"}
    ]


def test_a_missing_category_is_unknown():
    assert parse_nfrs("NON_FUNCTIONAL:\nNFR-001: It is quick")[0]["category"] == "unknown"


DRESSES = {
    "headings": lambda text: re.sub(HEADER, lambda m: f"\n## {m[1].replace('_', ' ').title()}\n", text),
    "numbered bold": lambda text: re.sub(HEADER, r"1. **\1:**", text),
    "bold labels": lambda text: re.sub(r"(?m)^([^:\n]+):", r"**\1**:", text),
    "bold lines": lambda text: re.sub(r"(?m)^(.+)$", r"**\1**", text),
    "code labels": lambda text: re.sub(r"(?m)^([^:\n]+):", r"`\1`:", text),
    "bullets": lambda text: re.sub(r"(?m)^", "  - ", text),
    "lower case": lambda text: re.sub(r"(?m)^[^:\n]+:", lambda m: m[0].lower(), text),
    "crlf and bom": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "fence and chatter": lambda text: f"Here are the requirements:\n```yaml\n{text}```\nLet me know if that helps!",
    "escaped": lambda text: re.sub(HEADER, lambda m: m[0].replace("_", "\\_"), text),
    "said twice": lambda text: text + text,
    "said twice, cut off": lambda text: text + text[: text.index("429") + 2],
    "criteria as a list": lambda text: re.sub(r"(?m)^(US.*)$", r"### \1\n\n#### Acceptance Criteria\n", text).replace(
        "AC:", "- [ ]"
    ),
    "numbered criteria": lambda text: text.replace("AC:", "  AC-1.2:"),
    "wrapped": lambda text: text.replace(" so that", "\n  so that").replace(" per client", "\nper client"),
    "short ids": lambda text: text.replace("US-00", "US-").replace("-001:", "-1:").replace("US-1:", "US1."),
    "subheadings": lambda text: text.replace("REQ-001-US2", "\n### For US-002\nREQ-001-US2"),
}


@pytest.mark.parametrize("dress", DRESSES)
def test_markdown_and_habits_change_nothing(dress):
    assert parse_design(DRESSES[dress](GOOD), "m") == parse_design(GOOD, "m")


def test_a_title_is_kept_apart_from_its_story():
    (story,) = parse_user_stories("USER_STORIES:\n**US-001: Reset**\nAs a user, I want a link")
    assert story["description"] == "Reset: As a user, I want a link"


def test_code_in_a_description_is_left_alone():
    text = "Pass `**kwargs` and f(**a, **b) to __init__ when 2**10 < List<int>"
    assert parse_requirements(f"REQUIREMENTS:\nREQ-001-US1-001: {text}")[0]["description"] == text


def test_a_repeated_id_with_other_content_gets_a_free_one():
    assert [(nfr["id"], nfr["category"]) for nfr in parse_nfrs(REPLIES["gbnf_reset"])] == [
        ("NFR-001", "usability"),
        ("NFR-002", "security"),
    ]
    stories = parse_user_stories("USER_STORIES:\nUS-001: a\nUS-001: b\nUS-002: c")
    assert [story["id"] for story in stories] == ["US-001", "US-003", "US-002"]


@pytest.mark.parametrize("name", REPLIES)
def test_real_replies_are_usable_only_when_filled_in(name):
    usable = {"gbnf_refactor", "gbnf_reset", "oneshot_bug", "oneshot_csv"}
    assert (faults(parse_design(REPLIES[name], "m"), "") == []) == (name in usable)


@given(st.lists(st.sampled_from([*GOOD.splitlines(True), *"*`|#-:[(\n"]) | st.text(max_size=5)).map("".join))
def test_no_text_raises_or_yields_an_id_twice(text):
    design = parse_design(text, "m")
    ids = [entry["id"] for entry in design.user_stories + design.structured_requirements + design.nfrs]
    assert len(ids) == len(set(ids))
