import os
from importlib.util import find_spec

import pytest

from tests.support.forge.github import LoopbackGitHub
from tests.support.forge.gitlab import LoopbackGitLab
from tests.support.forge.server import TOKEN
from tests.support.parts import missing


@pytest.fixture(autouse=True)
def no_logins(monkeypatch, tmp_path):
    """Neither the developer's tokens nor their `gh` and `glab` logins are found."""
    for name in list(os.environ):
        if name.startswith(("GH_", "GITHUB_", "GITLAB_", "GL_", "CI_SERVER")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GH_CONFIG_DIR", str(tmp_path / "gh"))
    monkeypatch.setenv("GLAB_CONFIG_DIR", str(tmp_path / "glab"))


@pytest.fixture(params=["github", "gitlab"])
def server(request, tmp_path, monkeypatch, no_logins):
    if not find_spec(request.param):
        missing("The extra `forge`")
    server = {"github": LoopbackGitHub, "gitlab": LoopbackGitLab}[request.param](tmp_path / "forge")
    monkeypatch.setenv("VOLKS_FORGE", server.kind)
    monkeypatch.setenv("VOLKS_FORGE_URL", server.url)
    monkeypatch.setenv(server.token_variable, TOKEN)
    yield server
    server.close()
    assert server.violations == []
