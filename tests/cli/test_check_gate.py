"""The settings by which a team decides what fails, and the hook."""

import json

import pytest
import typer
from typer.testing import CliRunner

from orchestrator.errors import InputError
from orchestrator.impact.break_policy import BreakPolicy
from orchestrator.impact.check import check_ref
from orchestrator.impact.check.hook import compared_by_hook
from tests.cli.test_check import FILES, LIB, WITHOUT_PRICE, run
from tests.support.repos import commit_all, git, write_files
from volks.cli.commands.init import init

UNUSED = FILES | {"extra.py": "def spare(): ...\n", "api.py": "from inner import offered as offered\n"}
UNUSED["inner.py"] = "def offered(): ...\n"


@pytest.mark.parametrize(
    ("settings", "flags", "edit", "status"),
    [
        ("", [], {"extra.py": ""}, 1),
        ("public = []", [], {"extra.py": ""}, 0),
        ("public = []", [], WITHOUT_PRICE, 1),
        ('public = ["api.py"]', [], {"extra.py": ""}, 0),
        ('public = ["api.py"]', [], {"inner.py": "", "api.py": ""}, 1),
        ("", ["--fail-on", "callers"], {"extra.py": ""}, 0),
        ('fail_on = "callers"', [], WITHOUT_PRICE, 1),
        ('accept = ["extra.py::spare"]', [], {"extra.py": ""}, 0),
        ("", ["--accept", "spare"], {"extra.py": ""} | WITHOUT_PRICE, 1),
    ],
)
def test_what_fails(make_repo, settings, flags, edit, status):
    repo = write_files(make_repo(UNUSED | {"volks.toml": f"[check]\n{settings}\n"}), edit)
    assert run(repo, *flags).exit_code == status


def test_a_commit_message_accepts_a_break_which_is_still_shown(make_repo):
    repo = write_files(make_repo(UNUSED), {"extra.py": ""})
    git(repo, "commit", "-qam", "Drop spare\n\nAccept-Break: other, spare")
    result = run(repo, "--base", "HEAD~1")
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "1 breaking change, allowed")


def test_the_hook_checks_what_pre_commit_is_run_on(make_repo, monkeypatch):
    repo = make_repo(FILES)
    git(repo, "checkout", "-qb", "work")
    commit_all(write_files(repo, WITHOUT_PRICE))
    commit_all(write_files(repo, {"notes.txt": "later"}))
    assert run(repo, "--hook").exit_code == 1
    with monkeypatch.context() as committing:
        committing.setenv("GIT_INDEX_FILE", str(repo / ".git/index"))
        assert run(repo, "--hook").exit_code == 0
    write_files(repo, {"lib.py": LIB})
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "work")
    for start, status in (("main", 1), ("work~1", 0)):
        monkeypatch.setenv("PRE_COMMIT_FROM_REF", start)
        assert run(repo, "--hook").exit_code == status


def test_github_gets_the_worst_ten_and_a_count(make_repo):
    spare = "".join(f"A{number} = {number}\n" for number in range(12))
    repo = write_files(make_repo(FILES | {"a.py": spare}), {"a.py": ""} | WITHOUT_PRICE)
    errors = [line for line in run(repo, "--format", "github").stdout.splitlines() if line.startswith("::error")]
    assert (len(errors), "REMOVED price" in errors[0], "And 4 more" in errors[-1]) == (10, True, True)


@pytest.mark.parametrize(
    ("files", "kind"),
    [
        ({"pyproject.toml": "[build-system]\n"}, "library"),
        ({"pyproject.toml": "[build-system]\n", "manage.py": ""}, "application"),
        ({"package.json": '{"main": "a.js"}'}, "library"),
        ({"package.json": '{"main": "a.js", "private": true}'}, "application"),
    ],
)
def test_init_tells_an_application_from_a_library(make_repo, files, kind):
    repo, app = make_repo(files), typer.Typer()
    app.command()(init)
    assert json.loads(CliRunner().invoke(app, ["--repo", str(repo), "--json"]).stdout)["kind"] == kind
    assert ("\npublic = []" in (repo / "volks.toml").read_text()) == (kind == "application")


def test_a_new_call_that_does_not_fit_fails_and_is_named(make_repo):
    result = run(write_files(make_repo(UNUSED), {"new.py": "from extra import spare\nspare(1)\n"}))
    assert (result.exit_code, "spare is used in a way that cannot work" in result.stdout) == (1, True)


def test_the_hook_refuses_a_clone_that_has_nothing_to_compare_with(make_repo, tmp_path):
    repo = make_repo(FILES)
    commit_all(write_files(repo, WITHOUT_PRICE))
    git(tmp_path, "clone", "-q", "--depth=1", repo.as_uri(), "shallow")
    with pytest.raises(InputError, match="shallow"):
        compared_by_hook(tmp_path / "shallow", {}, "HEAD")
    assert compared_by_hook(repo, {}, "HEAD").base == "HEAD~1"
    assert compared_by_hook(repo, {}, "develop...").base == "develop..."


@pytest.mark.parametrize("pattern", ["apy.py", "", "\\"])
def test_a_public_pattern_that_matches_nothing_is_an_error(make_repo, pattern):
    with pytest.raises(InputError, match=r"check\.public"):
        check_ref(make_repo(UNUSED), "HEAD", policy=BreakPolicy(public=["api.py", "!inner.py", pattern]))
