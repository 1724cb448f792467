import os
from collections import Counter

import pytest
from hypothesis import settings

from tests.support.repos import commit_all, write_files

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_itemcollected(item):
    item.user_properties += [("group", *mark.args) for mark in item.iter_markers("xdist_group")]


def pytest_terminal_summary(terminalreporter):
    """Shows that the tests of the largest real parts ran."""
    reports = [report for how in ("passed", "failed", "skipped") for report in terminalreporter.stats.get(how, ())]
    ran = [report for report in reports if hasattr(report, "user_properties")]  # A skipped module has none.
    for group, part in {"neo4j": "Neo4j", "llama": "llama-server"}.items():
        if outcomes := Counter(report.outcome for report in ran if ("group", group) in report.user_properties):
            terminalreporter.line(f"Against a real {part}: {', '.join(f'{n} {how}' for how, n in outcomes.items())}")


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
