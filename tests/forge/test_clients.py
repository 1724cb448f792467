"""Both clients, against the loopback forges."""

import time

import pytest

from orchestrator.forge import failures
from orchestrator.forge.client import open_forge
from orchestrator.forge.interface import Comment, ForgeError, Head
from orchestrator.forge.projects import Project
from orchestrator.forge.tokens import Token
from tests.support.forge import schemas
from tests.support.forge.server import FORK, PROJECT, TOKEN, Reply

HEAD = Head(PROJECT, "volks/one")


def client(server, token=TOKEN):
    return open_forge(Project(server.kind, server.url, PROJECT, True), Token(token, "THE_VARIABLE"))


@pytest.fixture
def pauses(monkeypatch):
    made = []
    monkeypatch.setattr(failures, "time", type("Clock", (), {"sleep": made.append, "time": time.time}))
    return made


def test_an_issue_comes_with_every_page_of_what_people_wrote(server):
    comments = [("ana", f"Number {number}") for number in range(5)]
    server.add_issue(7, "It crashes", "", [*comments, ("bot", "Marked as stale")])
    issue = client(server).issue(7)
    assert (issue.title, issue.text, issue.url) == ("It crashes", "", server.issue_url(7))
    assert issue.comments == [Comment(*each) for each in comments]


def test_a_label_gives_its_issues_up_to_the_limit(server):
    for number in range(1, 8):
        server.add_issue(number, "Title", labels=["volks"] if number != 2 else [])
    assert client(server).labelled("volks", 5) == [1, 3, 4, 5, 6]


def test_a_pull_request_is_opened_once_even_if_the_answer_is_lost(server, pauses):
    server.fail_once("POST", Reply({"message": "Bad gateway"}, 502), after_acting=True)
    pull = client(server).open_pull_request(HEAD, "main", "Fix it", "Why", draft=False)
    assert (pull.number, len(server.pulls), len(pauses)) == (1, 1, 1)


def test_a_fork_s_branch_of_the_same_name_is_another_pull_request(server):
    forge = client(server)
    forge.open_pull_request(HEAD, "main", "Fix it", "", draft=False)
    assert forge.fork().path == forge.fork().path == FORK
    assert forge.find_pull_request(Head(FORK, HEAD.branch)) is None


def test_a_draft_becomes_ready_and_a_draft_again(server):
    forge = client(server)
    assert forge.open_pull_request(HEAD, "main", "Fix it", "One", draft=True).is_draft
    ready = forge.update_pull_request(1, "Two", draft=False)
    assert (ready.is_draft, ready.title, ready.body) == (False, "Fix it", "Two")
    assert forge.update_pull_request(1, "Three", draft=True).is_draft


def test_where_there_are_no_drafts_the_title_says_it(server):
    server.has_drafts = False
    assert client(server).open_pull_request(HEAD, "main", "Fix it", "", draft=True).title == "Draft: Fix it"
    assert client(server).update_pull_request(1, "", draft=False).title == "Fix it"


def test_feedback_is_the_unresolved_threads_and_the_failing_checks(server):
    forge = client(server)
    forge.open_pull_request(HEAD, "main", "Fix it", "", draft=False)
    for line in range(1, 6):
        server.add_thread("a.py", line, f"About {line}", resolved=line == 2)
    server.failed_checks = {"unit": "1 failed", "types": "2 errors"}
    feedback = forge.feedback(1)
    found = [(thread.path, thread.line, thread.comments) for thread in feedback.threads]
    assert found == [("a.py", line, [Comment("rene", f"About {line}")]) for line in (1, 3, 4, 5)]
    assert {check.name: check.details.splitlines()[0] for check in feedback.checks} == server.failed_checks


@pytest.mark.parametrize("server", ["github"], indirect=True)
def test_a_failing_status_is_found_on_a_later_page(server):
    forge = client(server)
    forge.open_pull_request(HEAD, "main", "Fix it", "", draft=False)
    server.statuses = {"docs": "success", "size": "pending", "deploy": "error"}
    assert [check.name for check in forge.feedback(1).checks] == ["deploy"]


@pytest.mark.parametrize("server", ["github"], indirect=True)
def test_a_rate_limit_that_comes_as_a_successful_graphql_reply_is_waited_out(server, pauses):
    forge = client(server)
    forge.open_pull_request(HEAD, "main", "Fix it", "", draft=False)
    server.add_thread("a.py", 1, "Why?")
    errors = [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]
    server.fail_once("POST", Reply({"errors": errors}, 200, {"Retry-After": 5}))
    assert (len(forge.feedback(1).threads), pauses) == (1, [5])


def test_a_bad_token_is_named_by_where_it_came_from(server):
    with pytest.raises(ForgeError, match=r"refused the token from THE_VARIABLE; set .*auth login") as caught:
        client(server, "wrong-value").project()
    assert "wrong-value" not in str(caught.value)
    assert len(server.requests) == 1


def test_a_missing_issue_says_so(server):
    with pytest.raises(ForgeError, match="has no such thing"):
        client(server).issue(404)


def test_a_short_rate_limit_is_waited_out(server, pauses):
    server.fail_once("GET", Reply({"message": "Slow down"}, 429, {"Retry-After": 7}))
    assert client(server).project().default_branch == "main"
    assert pauses == [7]


def test_a_long_rate_limit_says_when_it_ends(server, pauses):
    reset = int(time.time()) + 3_000
    status, prefix = (403, "X-RateLimit") if server.kind == "github" else (429, "RateLimit")
    headers = {f"{prefix}-Remaining": 0, f"{prefix}-Reset": reset}
    server.fail_once("GET", Reply({"message": "API rate limit exceeded"}, status, headers))
    with pytest.raises(ForgeError, match=r"rate limit .* try again after \d\d:\d\d"):
        client(server).project()
    assert pauses == []


def test_a_forge_that_is_down_is_given_up_on(server, pauses):
    server.close()
    with pytest.raises(ForgeError, match="Cannot reach"):
        client(server).project()
    assert len(pauses) == failures.ATTEMPTS - 1


def test_the_check_against_the_description_can_fail():
    wrong = schemas.filled("pull-request", number="one")
    found = schemas.violations("POST", "/repos/a/b/pulls", {"q": "1"}, {"head": "h", "titel": "t"}, 201, wrong)
    assert len(found) == 4, found
