import re

from prompts import ANALYST_SYSTEM_PROMPT as PROMPT
from prompts import load_prompt
from volks.analyst.design import faults, parse_design


def test_req_019_041_asks_for_the_project_type():
    assert re.search(r"^PROJECT_TYPE: <", PROMPT, re.MULTILINE)
    assert "classify the project" in PROMPT


def test_req_019_042_asks_for_the_technology():
    assert re.search(r"TECHNOLOGY:\nlanguage: .*\nframework: .*\npackaging: .*\ntesting: .*\ndeployment: ", PROMPT)


def test_req_019_043_asks_for_spec_metadata():
    assert "\nSPEC_METADATA:\ntitle: " in PROMPT


def test_req_019_044_fixes_the_story_ids():
    assert "US-NNN, a zero-padded three-digit integer" in PROMPT


def test_req_019_045_demands_acceptance_criteria():
    assert "Each user story has at least one acceptance criterion" in PROMPT


def test_req_019_046_fixes_the_requirement_ids():
    assert "format REQ-NNN-USn-NNN" in PROMPT


def test_req_019_047_fixes_the_nfr_ids_and_demands_a_category():
    assert "format NFR-NNN, and every NFR has a category label" in PROMPT


def test_the_template_parses_once_it_is_filled_in_and_not_before():
    template = PROMPT.partition("Rules:")[0]
    assert faults(parse_design(re.sub("[<>]", "", template), "m"), "") == []
    assert any("not filled in" in fault for fault in faults(parse_design(template, "m"), ""))


def test_a_value_is_never_expanded():
    assert "$faults ${HOME}" in load_prompt("analyst_repair", faults="$faults ${HOME}")
