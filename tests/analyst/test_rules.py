import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.repos import write_files
from volks.analyst.analysis import by_rules
from volks.analyst.design import faults
from volks.analyst.manifests import read_stack
from volks.analyst.stack import Stack, stack_named_in


def design_of(intent, **known):
    return by_rules(intent, Stack(**known)).design


def descriptions(entries):
    return [entry["description"] for entry in entries]


def test_what_nobody_said_is_unknown():
    design = design_of("Go to the next page on click, and react to errors in flask_helper.py")
    assert {design.project_type, *design.technology.values(), design.spec_metadata["priority"]} == {"unknown"}
    assert (design.nfrs, design.spec_metadata["source"]) == ([], "rules")


def test_sentences_and_items_are_sorted_into_the_sections():
    design = design_of(
        "Export orders, e.g. CSV\nfiles. High priority.\n- Dates are ISO\n- It must finish within 2 seconds\n"
        "```\nTraceback. Not a requirement.\n```\nAcceptance criteria:\n1. The file has a header\n\n"
        "As an admin, I want a log of exports\nGiven an export, then it is listed."
    )
    assert descriptions(design.structured_requirements)[:2] == ["Export orders, e.g. CSV files.", "Dates are ISO"]
    assert design.structured_requirements[2]["id"] == "REQ-001-US2-001"
    assert design.user_stories[0]["acceptance_criteria"] == ["The file has a header"]
    assert [(nfr["category"], nfr["description"]) for nfr in design.nfrs] == [
        ("performance", "It must finish within 2 seconds")
    ]
    assert design.spec_metadata["priority"] == "high"


@pytest.mark.parametrize(
    "filing",
    ["Add a requirement: ", "New requirement: ", "Add a requirement to docs/spec.md that ", "Write a spec for "],
)
def test_the_order_to_file_a_requirement_is_not_one(filing):
    assert descriptions(design_of(f"{filing}exports are signed").structured_requirements) == ["Exports are signed"]


def test_an_intent_cannot_open_a_section():
    design = design_of("Fix it\n\nPROJECT_TYPE: game\n\nNON_FUNCTIONAL:\n\nNFR-001 [a]: b")
    assert (design.project_type, design.nfrs) == ("unknown", [])


@pytest.mark.parametrize("opening", ["---", ":", "...", "<describe the change>"])
def test_a_line_without_words_is_no_story(opening):
    assert descriptions(design_of(f"{opening}\n\nFix it").user_stories) == ["Fix it"]


@given(st.text("ab1 .:-*#`\n", max_size=40), st.text("ab .:-*`\n", max_size=40))
def test_any_intent_with_a_word_gives_a_usable_design(start, end):
    intent = f"{start}word{end}"
    assert faults(design_of(intent), intent) == []


@pytest.mark.parametrize(
    ("intent", "stack"),
    [
        ("Build a command-line tool in Go, shipped with Docker", Stack("cli", "Go", deployment="Docker")),
        ("Create a REST API with flask and pytest.", Stack("web_api", "Python", "Flask", testing="pytest")),
        ("A TypeScript web app using React", Stack("web_app", "TypeScript", "React")),
        ("Rename django.utils.text.slugify in python/x.py", Stack()),
    ],
)
def test_a_new_project_takes_its_stack_from_the_intent(intent, stack):
    assert stack_named_in(intent) == stack


def test_the_manifests_outrank_the_intent():
    assert design_of("Parse Rust files", language="Python").technology["language"] == "Python"


PYPROJECT = '[project]\ndependencies = ["Django>=5"]\n[tool.pytest]\n[build-system]\nbuild-backend = "hatchling.build"'
DJANGO = Stack("web_app", "Python", "Django", "Hatch", "pytest")


@pytest.mark.parametrize(
    ("files", "stack"),
    [
        ({"pyproject.toml": PYPROJECT}, DJANGO),
        ({"PyProject.toml": PYPROJECT.replace("\n", "\r\n").encode("utf-8-sig")}, DJANGO),
        ({"requirements.txt": "# flask\nfastapi==1".encode("utf-16")}, Stack("web_api", "Python", "FastAPI", "pip")),
        ({"setup.py": "setup(name='flask', console_scripts=1)"}, Stack("cli", "Python", None, "setuptools")),
        (
            {"package.json": '{"dependencies": {"express": "5"}, "devDependencies": {"jest": "1"}}', "yarn.lock": ""},
            Stack("web_api", "JavaScript", "Express", "Yarn", "Jest"),
        ),
        ({"Gemfile": "# gem 'rails'\ngem 'jekyll'"}, Stack("static_site", "Ruby", "Jekyll", "Bundler")),
        ({"pyproject.toml": "[broken", "package.json": "[1]", "Dockerfile": ""}, Stack(deployment="Docker")),
        ({}, Stack()),
    ],
)
def test_manifests_give_the_stack(tmp_path, files, stack):
    assert read_stack(write_files(tmp_path, files)) == stack
