import os

import pytest

from orchestrator.impact.check import check_ref
from tests.support.repos import commit_all, git, write_files


@pytest.fixture
def repo(make_repo):
    """The working tree says `shown` where git stores `stored`, and the filter leaves a trace when it runs."""
    root = make_repo({".gitattributes": "lib/a.py filter=words\n"})
    git(root, "config", "filter.words.clean", "touch .git/ran; sed s/shown/stored/")
    git(root, "config", "filter.words.smudge", "touch .git/ran; sed s/stored/shown/")
    write_files(
        root, {"lib/a.py": "def shown():\n    pass\n\n\ndef other():\n    pass\n", "lib/b.py": "def b():\n    pass\n"}
    )
    commit_all(root)
    (root / ".git/ran").unlink()
    yield root
    assert not (root / ".git/ran").exists()


def codes(report):
    return [warning.code for warning in report.warnings]


@pytest.mark.parametrize("folder", [".", "lib"])
def test_a_clean_tree_has_no_change(repo, folder):
    report = check_ref(repo / folder, "HEAD")
    assert (report.targets, report.breaking_changes) == ([], [])
    assert "FILTERED" not in codes(report)


def test_a_file_that_was_only_saved_again_is_named_and_breaks_nothing(repo):
    os.utime(repo / "lib/a.py", (0, 0))
    report = check_ref(repo, "HEAD")
    assert report.breaking_changes == []
    assert "FILTERED" in codes(report)


def test_real_breaks_are_still_found(repo):
    write_files(repo, {"lib/b.py": ""})
    assert [change.path for change in check_ref(repo, "HEAD").breaking_changes] == ["lib/b.py"]
    write_files(repo, {"lib/a.py": "def shown():\n    pass\n"})
    report = check_ref(repo, "HEAD")
    assert any(change.entity.endswith("other") for change in report.breaking_changes)
    assert "FILTERED" in codes(report)
