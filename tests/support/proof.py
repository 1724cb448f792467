"""Has the gate judge a change that is given as files, without the rest of the team."""

import threading

from orchestrator.vcs.repository import Repository
from orchestrator.vcs.workspace import Workspace
from tests.support.repos import commit_all, git, write_files
from volks.config.settings import load_settings
from volks.protocol.gate import Verify
from volks.protocol.messages import Source
from volks.qa.verification import check_tests


def judge(repo, files, settings=None, **request):
    """`files` are written over HEAD's; None deletes one. Unless `test_files` are given, the whole suite runs."""
    base, settings = git(repo, "rev-parse", "HEAD"), load_settings(repo, **settings or {})
    write_files(repo, {path: text for path, text in files.items() if text is not None})
    for path in (path for path, text in files.items() if text is None):
        (repo / path).unlink()
    branch = commit_all(repo)
    git(repo, "reset", "-q", "--hard", base)
    defaults = {"test_files": [], "full_tests": "test_files" not in request, "guard_tests": True}
    verify = Verify(source=Source(repository=repo.name, commit=base), patches=[], **defaults | request)
    workspace = Workspace(settings.home / "work", base, Repository(repo).objects_folder())
    try:
        return check_tests(verify, [workspace.patch(base, branch)], workspace, settings, threading.Event())
    finally:
        workspace.close()


def warning(checked, code):
    return next(notice.message for notice in checked.warnings if notice.code == code)
