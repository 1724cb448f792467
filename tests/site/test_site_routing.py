import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from orchestrator.site import assess_site_intent
from tests.support.repos import write_files
from tests.support.sites import copy_example
from volks.cli import app

CODE = {"app/models.py": "def pantry(): ...\n"}


@pytest.fixture(params=["docs", "."])
def mixed(request, tmp_path):
    copy_example(tmp_path / "repo" / request.param)
    return write_files(tmp_path / "repo", CODE)


def test_beside_code_a_request_about_the_site_goes_to_the_site(mixed):
    requests = [
        "Add a new project called Tide Tables using Rust and WebAssembly",
        "add a project called tide_tables",
        "Add a project about birds",
        "Remove the project Nope",
        "Add Docker to Pantry",
        "remove the pantry project",
        "Don't delete the project Pantry",
        "Write a post about caching",
        'Add "Hello." to the About page',
        "What projects use Rust?",
        "Find projects about cooking",
        "Generate a description for Star Atlas",
        "Add Tide Tables to my portfolio",
    ]
    assert [request for request in requests if not assess_site_intent(mixed, request)] == []


def test_beside_a_site_a_request_about_code_goes_to_the_code(mixed):
    requests = [
        "Rename pantry to larder",
        "Rename `Pantry` to `Larder`",
        "Remove pantry",
        "Add a project field to the User model",
        "Add a project settings page",
        "Add a project field to the Portfolio class",
        "Add type hints to the project",
        "Remove unused imports from the project",
        "Update the project to use Python 3.13",
        "Create a page for resetting passwords",
        "Add a post endpoint to the blog API",
        "Update the login page: show an error",
        "Fix the crash related to empty carts",
        "Don't crash when the project has no owner",
        "Write a description for the parser",
        "Search for duplicates before saving",
        "Show the project settings",
        "Add retries to the HTTP client",
    ]
    assert [request for request in requests if assess_site_intent(mixed, request)] == []


def test_a_broken_site_does_not_stop_work_on_the_code(mixed):
    next(mixed.rglob("projects.yml")).write_text("- [\n")
    assert assess_site_intent(mixed, "Rename pantry to larder") is None
    assert "line 2" in assess_site_intent(mixed, "Add a project called A").refusal


def test_documentation_without_projects_does_not_claim_them(tmp_path):
    root = write_files(tmp_path, {"docs/_config.yml": "theme: minima\n", **CODE})
    assert assess_site_intent(root, "Create a new project called Foo using Django") is None


def test_a_sites_own_scripts_are_code_only_when_they_are_named(example):
    write_files(example, {"assets/menu.js": "", "build.js": ""})
    assert assess_site_intent(example, "Make me a sandwich").open_ended
    assert assess_site_intent(example, "Rename the function openMenu to showMenu") is None


def test_analyze_previews_a_site_change_and_answers_a_question(example):
    def analyze(*arguments):
        return CliRunner().invoke(app, ["analyze", "--repo", str(example), *arguments], catch_exceptions=False).stdout

    assert "status: done" in analyze("Mark Pantry as done")
    assert json.loads(analyze("Which projects use Rust?", "--json"))["answer"] == "Ledger Lite: uses Rust"


def test_without_a_site_almost_nothing_is_imported(tmp_path):
    write_files(tmp_path, {"docs/_config.yml": "title: A Jupyter Book\n", "docs/_toc.yml": ""})
    script = (
        "import sys, pathlib, orchestrator.site as site\n"
        "assert site.assess_site_intent(pathlib.Path(sys.argv[1]), 'Add a project called A') is None\n"
        "assert not {'yaml', 'pydantic'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
