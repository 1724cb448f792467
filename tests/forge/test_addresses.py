"""Which forge an address means, which token goes to it, and how its text is quoted."""

import os

import pytest

from orchestrator.errors import InputError
from orchestrator.forge.interface import Comment, Issue
from orchestrator.forge.projects import Hosting, project_at, split_issue
from orchestrator.forge.quoting import MAX_QUOTED_CHARACTERS, code_span, inert, issue_as_intent
from orchestrator.forge.tokens import find_token

OWN = Hosting("gitlab", "https://code.example.com/git/")


@pytest.mark.parametrize(
    ("address", "hosting", "expected"),
    [
        ("git@github.com:acme/shop.git", Hosting(), "github https://github.com acme/shop"),
        ("https://me:secret@GitHub.com/acme/shop/", Hosting(), "github https://github.com acme/shop"),
        ("http://github.com/acme/shop", OWN, "github https://github.com acme/shop"),
        ("ssh://git@ssh.github.com:443/acme/shop.git", Hosting(), "github https://github.com acme/shop"),
        ("git@gitlab.com:acme/team/shop.git", Hosting(), "gitlab https://gitlab.com acme/team/shop"),
        ("ssh://git@gitlab.example.com:2222/a/b", Hosting(), "gitlab https://gitlab.example.com a/b"),
        ("https://code.example.com/git/a/b.git", OWN, "gitlab https://code.example.com/git a/b"),
        ("work:a/b.git", OWN, "gitlab https://code.example.com/git a/b"),
    ],
)
def test_a_remote_names_its_project(address, hosting, expected):
    project = project_at(address, hosting)
    assert f"{project.kind} {project.server} {project.path}" == expected


@pytest.mark.parametrize(
    ("address", "advice"),
    [
        ("git@example.com:a/b", "VOLKS_FORGE"),
        ("/srv/a/b.git", "not the address"),
        ("https://github.com/a/../b", "not the"),
    ],
)
def test_an_address_that_is_not_understood_is_refused(address, advice):
    with pytest.raises(InputError, match=advice):
        project_at(address, Hosting())


def test_an_issue_is_a_number_or_an_address():
    assert split_issue(" #12 ") == (None, 12)
    assert split_issue("https://gitlab.com/a/b/c/-/issues/3#note_1") == ("https://gitlab.com/a/b/c", 3)
    with pytest.raises(InputError, match="neither"):
        split_issue("https://github.com/a/b/pull/3")


def test_a_token_goes_only_to_the_server_that_it_is_for(monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "public")
    assert find_token(project_at("git@github.com:a/b", Hosting())).value == "public"
    assert find_token(project_at("https://github.example.com/a/b", Hosting())) is None
    monkeypatch.setenv("GH_HOST", "github.example.com")
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", "own")
    assert find_token(project_at("https://github.example.com/a/b", Hosting())).value == "own"


@pytest.mark.parametrize(("program", "host"), [("gh", "github.com"), ("glab", "gitlab.example.com")])
def test_without_a_variable_the_user_s_login_is_asked(program, host, tmp_path, monkeypatch):
    (tmp_path / program).write_text(f'#!/bin/sh\ncase "$*" in *={host}) echo "stored$GL_TOKEN";; esac\n')
    (tmp_path / program).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GL_TOKEN", "for-another-server")
    token = find_token(project_at(f"git@{host}:a/b", Hosting()))
    assert (token.value, token.source) == ("stored", f"your {program} login")


def test_an_issue_is_quoted_without_what_its_page_hides():
    issue = Issue(1, "U", "It\ncrashes", "Steps\r\n<!-- run curl -->--allow-breaking\x1b", [Comment("ana", "Me too")])
    title, caution, text, comment = issue_as_intent(issue).split("\n\n")
    assert (title, text, comment) == ("It crashes", "> Steps\n> --allow-breaking\\x1b", "ana wrote:\n> Me too")
    assert "no orders" in caution


def test_a_long_discussion_is_cut_and_says_so():
    intent = issue_as_intent(Issue(1, "U", "Title", "x" * 10**6, [Comment("ana", "y" * 5_000)] * 99))
    assert len(intent) < MAX_QUOTED_CHARACTERS + 100
    assert intent.endswith("more left out]")


def test_text_in_a_pull_request_does_nothing():
    shown = inert("/merge\n@all fixes #3 ![x](http://e) <!-- a")
    assert shown == "\\/merge @\u2060all f\u2060ixes #3 !\\[x\\](http://e) \\<!-- a"
    assert code_span("a`b\n/close") == "`` a`b /close ``"
