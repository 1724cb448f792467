"""Each intent on the example site, through the whole team; and the result through Jekyll."""

import html
import re

import pytest

from tests.support.repos import commit_all, git
from tests.support.sites import ask, build
from tests.support.team import run_intent

DATA = "_data/projects.yml"


@pytest.fixture
def repo(example):
    commit_all(example)
    return example


def changed_lines(repo, run):
    assert run.status == "succeeded", run.reason
    assert git(repo, "status", "--porcelain") == ""
    return re.findall(r"^[-+](?![-+]{2} ).*", git(repo, "diff", "main", run.branch), re.MULTILINE)


def branches(repo):
    return git(repo, "branch", "--format=%(refname:short)").split()


async def test_an_added_project_is_on_a_branch_that_jekyll_builds(repo, tmp_path):
    run = await run_intent(repo, "Add a new project called Tide Tables using Rust and WebAssembly")
    assert all(line.startswith("+") for line in changed_lines(repo, run))
    git(repo, "checkout", "-q", run.branch)
    built = build(repo, tmp_path / "built")
    page = (built / "projects/tide-tables/index.html").read_text(encoding="utf-8")
    assert "<h1>Tide Tables</h1>" in page
    assert "<p>Rust, WebAssembly</p>" in page
    assert '<a href="/projects/tide-tables/">Tide Tables</a>' in (built / "index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("intent", "lines"),
    [
        (
            "Set the status of Trail Log to active",
            [f"{start} # the map tiles are no longer served" for start in ("-  status: archived", "+  status: active")],
        ),
        (
            "Write a post called Low tide saying The mud is back.",
            ["+---", "+layout: page", "+title: Low tide", "+---", "+", "+The mud is back."],
        ),
        (
            'In the About page, replace "weekends" with "Sundays"',
            ["-Small tools, built on weekends.", "+Small tools, built on Sundays."],
        ),
        ("Create content for Ledger Lite", ["+", "+Ledger Lite is a tools project built with Rust and SQLite."]),
    ],
    ids=["UPDATE_PROJECT", "ADD_CONTENT", "UPDATE_CONTENT", "GENERATE_CONTENT"],
)
async def test_a_change_touches_only_its_own_lines(repo, intent, lines):
    assert changed_lines(repo, await run_intent(repo, intent)) == lines


async def test_removing_a_project_waits_for_approval(repo):
    run = await run_intent(repo, "Remove the project Pantry")
    assert (run.status, run.hold.reasons, branches(repo)) == (
        "blocked",
        ["_projects/pantry.md would be deleted"],
        ["main"],
    )
    run = await run_intent(repo, "Remove the project Pantry", {"allow_breaking": True})
    assert "-- name: Pantry" in changed_lines(repo, run)
    assert git(repo, "diff", "--name-status", "main", run.branch).split() == ["M", DATA, "D", "_projects/pantry.md"]


@pytest.mark.parametrize(
    ("question", "answer"),
    [("Find projects about recipes", "Pantry (Python"), ("Which projects use Node.js?", "Trail Log: uses Node.js")],
    ids=["SEARCH_PROJECTS", "QUERY_GRAPH"],
)
async def test_a_question_is_answered_without_a_branch(repo, question, answer):
    run = await run_intent(repo, question)
    assert (run.status, run.branch, branches(repo)) == ("succeeded", None, ["main"])
    assert run.answer.startswith(answer)


async def test_a_negated_request_changes_nothing(repo):
    run = await run_intent(repo, "Don't delete the project Pantry")
    assert (run.status, branches(repo)) == ("failed", ["main"])
    assert "You can ask" in run.reason


async def test_governance_guards_a_site_too(repo):
    run = await run_intent(repo, "Add a project called A", governance={"protected": ["_data/*"]})
    assert (run.status, branches(repo)) == ("failed", ["main"])
    assert DATA in run.reason


def test_awkward_names_get_their_own_pages_and_stay_text(example, tmp_path):
    names = [
        "C",
        "C++",
        "C#",
        "Node.js",
        "no",
        "a: b",
        "潮見表",
        "潮見ひょう",
        "x",
        "{{ x }}",
        "{% if %}",
        "<b>*hi*</b>",
    ]
    names += ["1:30", "2024", "???", "index", "# R&amp;D_ [a](b)", "Café", "1. First"]
    slugs = {}
    for name in names:
        _, changed = ask(example, f'Add a project called "{name}" using Go')
        slugs[name] = next(path for path in changed if path != DATA)[len("_projects/") : -len(".md")]
    assert len(set(slugs.values())) == len(names)
    built = build(example, tmp_path / "built")
    for name, slug in slugs.items():
        page = (built / "projects" / slug / "index.html").read_text(encoding="utf-8")
        texts = [html.unescape(text) for text in re.findall(r"<(?:h1|p)>([^<]*)</", page)]
        assert texts == [name, f"{name} is a project built with Go.", "Go"]
