import os

import pytest
from hypothesis import settings

from tests.support.repos import commit_all, write_files

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def volks_home(tmp_path_factory, monkeypatch):
    """Keeps every test away from the developer's own state, settings and keys."""
    for name in list(os.environ):
        if name.startswith(("VOLKS_", "OPENAI_", "ANTHROPIC_", "OTEL_")):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("VOLKS_HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    return home


@pytest.fixture
def make_repo(tmp_path):
    """Makes a git repository with one commit from {path: text or bytes}."""

    def make(files, name="repo"):
        root = write_files(tmp_path / name, files)
        commit_all(root)
        return root

    return make
