import pytest

from tests.support.repos import git
from tests.support.team import UNITTEST, coder_script, run_intent

FILL_IN = """
for name in files:
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(f"# Written by {agent}\\n")
"""


async def test_a_feature_can_go_into_a_new_module(make_repo, tmp_path):
    repo = make_repo({"app/__init__.py": "", "app/main.py": "def main(): ..."})
    intent = "Add a CSV exporter in a new module app/export.py"
    run = await run_intent(repo, intent, coder_command=coder_script(tmp_path, FILL_IN), test_command=UNITTEST)
    assert run.status == "succeeded"
    assert git(repo, "show", f"{run.branch}:app/export.py") == "# Written by U:Cd"


async def test_a_project_can_start_in_a_repository_without_commits(tmp_path):
    git(tmp_path, "init", "-q", "-b", "main", "new")
    intent = "Create a Python command-line tool that converts CSV files to JSON"
    run = await run_intent(tmp_path / "new", intent, coder_command=coder_script(tmp_path, FILL_IN))
    assert (run.status, run.verified) == ("succeeded", False)
    assert run.tests.command, "the test command is found in the new project"
    git(tmp_path / "new", "merge", run.branch)
    assert (tmp_path / "new/pyproject.toml").exists()


@pytest.mark.parametrize("intent", ["Write a spec for password reset", "The system must expire a password reset link"])
async def test_a_spec_is_written_with_no_model(make_repo, intent):
    repo = make_repo({"app.py": ""})
    run = await run_intent(repo, intent)
    [document] = run.changed_files
    assert (run.status, document.endswith(".md")) == ("succeeded", True)
    assert "password reset" in git(repo, "show", f"{run.branch}:{document}").lower()
