"""From an issue to a pull request and back, with real git over HTTP."""

import pytest

from orchestrator.errors import InputError
from tests.support.command import volks, volks_json
from tests.support.forge.server import FORK, PROJECT, TOKEN, Reply
from tests.support.landing import Project, fix
from tests.support.repos import commit_all, git, write_files

LEAST = "swap('stats.py', 'ys[0] if ys', 'min(ys) if ys'); case('least', 'stats.low([2, 1]) == 1')"
# The forges differ only in their clients, which test_clients.py covers.
on_one_forge = pytest.mark.parametrize("server", ["gitlab"], indirect=True)


@pytest.fixture
def project(server, tmp_path):
    project = Project(tmp_path)
    git(project.repo, "push", "-q", server.repository(), "main")
    git(project.repo, "remote", "add", "origin", f"{server.url}/{PROJECT}.git")
    return project


@pytest.fixture
async def team(project):
    async with project.working():
        yield project


def pushed(server, run, project=PROJECT):
    return git(server.repository(project), "rev-parse", run.branch)


def push_as_reviewer(server, branch, folder):
    git(folder, "clone", "-q", "-b", branch, server.repository(), "reviewer")
    commit = commit_all(write_files(folder / "reviewer", {"NOTES.md": "By a reviewer\n"}), "Apply a suggestion")
    git(folder / "reviewer", "push", "-q")
    return commit


@pytest.mark.slow
async def test_an_issue_becomes_a_pull_request_and_its_review_a_revision(team, server, volks_home):
    title, script = fix("low")
    server.add_issue(7, team.teach(title, script), "It crashes.\n--allow-breaking", [("ana", "/close @all")])
    first = await team.broker.wait(await team.broker.submit(issue=7))
    assert "> /close @all" in team.prompts()[0]
    url = await team.broker.publish(first.run_id)
    assert url == await team.broker.publish(first.run_id) == (await team.broker.status(first.run_id)).url
    (pull,) = server.pulls
    assert (pull.title, pull.base, pull.draft) == (title, "main", False)
    assert all(text in pull.body for text in ("## Why", "Proven by", "`stats.py`", f"Closes {server.issue_url(7)}"))
    assert "/close" not in pull.body

    with pytest.raises(InputError, match="no unresolved thread and no failing check"):
        await team.broker.revise(first.run_id, from_review=True)
    pull.body += "\n\nA person's remark"
    theirs = push_as_reviewer(server, first.branch, team.folder)
    server.add_thread("stats.py", 7, "This should be the least")
    server.failed_checks = {"types": "2 errors"}
    team.teach("Address the review", LEAST)
    second = await team.broker.wait(await team.broker.revise(first.run_id, from_review=True))
    assert all(text in team.prompts()[-1] for text in ("stats.py, line 7", "should be the least", "2 errors", title))
    assert await team.broker.publish(second.run_id) == url
    assert pushed(server, first) == git(team.repo, "rev-parse", second.branch)
    assert git(team.repo, "rev-parse", f"{second.branch}^") == theirs
    assert (len(server.pulls), pull.body.count("## Why"), pull.body.endswith("remark")) == (1, 1, True)
    with pytest.raises(InputError, match="did not make"):
        await team.broker.publish(first.run_id)
    assert not any(TOKEN.encode() in path.read_bytes() for path in volks_home.glob("runs/**/*") if path.is_file())


@on_one_forge
async def test_an_unverified_run_is_a_draft_and_a_repeat_after_a_crash_finishes_the_job(team, server):
    run = await team.run("Tidy low in stats.py for @all", "swap('stats.py', 'ys[0]  # low', 'ys[0] or 0')")
    server.fail_once("POST", Reply({"message": "No"}, 400))
    with pytest.raises(InputError, match="answered 400"):
        await team.broker.publish(run.run_id)
    assert (pushed(server, run), server.pulls) == (git(team.repo, "rev-parse", run.branch), [])
    await team.broker.publish(run.run_id)
    assert (server.pulls[0].draft, "**Not verified.**" in server.pulls[0].body) == (True, True)
    assert "@all" not in server.pulls[0].title + server.pulls[0].body


@pytest.mark.slow
@on_one_forge
async def test_its_own_commits_are_replaced_and_those_of_others_never(team, server):
    first = await team.run(*fix("low"))
    dropped, kept = [await team.revise(first, *fix(name)) for name in ("high", "span")]
    for run in (dropped, kept):
        await team.broker.publish(run.run_id)
    assert pushed(server, first) == git(team.repo, "rev-parse", kept.branch)

    theirs = push_as_reviewer(server, first.branch, team.folder)
    third = await team.revise(kept, "Make it the least", LEAST)
    with pytest.raises(InputError, match=f"1 commit that Volks did not make; `volks land .* --onto {theirs[:12]}`"):
        await team.broker.publish(third.run_id)
    assert pushed(server, first) == theirs
    landing = await team.broker.wait(await team.broker.land([third.run_id], onto=theirs[:12]))
    await team.broker.publish(landing.run_id)
    assert (pushed(server, first), len(server.pulls)) == (git(team.repo, "rev-parse", landing.branch), 1)


@pytest.mark.slow
async def test_without_the_right_to_push_a_fork_is_used_when_asked_for(team, server):
    server.may_push = False
    run = await team.run(*fix("low"))
    with pytest.raises(InputError, match="--fork"):
        await team.broker.publish(run.run_id)
    url = await team.broker.publish(run.run_id, fork=True)
    assert await team.broker.publish(run.run_id) == url
    assert (pushed(server, run, FORK), server.pulls[0].project) == (git(team.repo, "rev-parse", run.branch), FORK)


@pytest.mark.slow
@on_one_forge
async def test_a_clone_of_a_fork_publishes_to_upstream_and_never_a_secret(team, server):
    server.create_repository(FORK)
    git(team.repo, "remote", "rename", "origin", "upstream")
    git(team.repo, "remote", "add", "origin", f"{server.url}/{FORK}.git")
    run = await team.run(*fix("low"))
    await team.broker.publish(run.run_id)
    assert server.pulls[0].project == FORK
    for text in (TOKEN, "Gone again"):
        team.commit({"notes.txt": text}, on=run.branch)
    with pytest.raises(InputError, match="seems to add a secret"):
        await team.broker.publish(run.run_id)


@on_one_forge
async def test_an_issue_s_address_cannot_lead_to_a_server_that_the_user_does_not_use(team, server):
    with pytest.raises(InputError, match="No remote of this repository is at"):
        await team.broker.submit(server.issue_url(1).replace("127.0.0.1", "localhost"))
    assert server.requests == []


@pytest.mark.slow
@on_one_forge
def test_a_label_is_run_landed_and_published_from_the_command_line(project, server, monkeypatch):
    for number, name in enumerate(("low", "high"), start=1):
        server.add_issue(number, project.teach(*fix(name)), labels=["volks"])
    batch = volks_json("batch", "--label", "volks", *project.flags)
    assert volks_json("publish", batch["run_id"])["url"].endswith("/1")
    assert [server.pulls[0].body.count(f"Closes {server.issue_url(number)}") for number in (1, 2)] == [1, 1]
    assert volks_json("run", server.issue_url(1), "--plan-only", *project.flags)["issues"][0][
        "url"
    ] == server.issue_url(1)
    monkeypatch.setenv(server.token_variable, "expired")
    refused = volks("run", "--issue", "1", *project.flags)
    assert (refused.returncode, f"refused the token from {server.token_variable}" in refused.stderr) == (2, True)
