import os

import pytest

from tests.support.studio import example_shop, running_studio


@pytest.fixture(scope="module", autouse=True)
def volks_home(tmp_path_factory):
    """As for every test, but kept for a whole module, since its tests share a server."""
    home = tmp_path_factory.mktemp("home")
    ours = [name for name in os.environ if name.startswith(("VOLKS_", "OPENAI_", "ANTHROPIC_", "OTEL_"))]
    with pytest.MonkeyPatch.context() as patch:
        for name in ours:
            patch.delenv(name)
        patch.setenv("VOLKS_HOME", str(home))
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        yield home


@pytest.fixture(scope="module")
def repos(tmp_path_factory):
    return [example_shop(tmp_path_factory.mktemp("repos") / "shop")]


@pytest.fixture(scope="module")
def coder_command():
    return None


@pytest.fixture(scope="module")
def server(volks_home, repos, coder_command):
    with running_studio(*repos, coder_command=coder_command) as studio:
        yield studio


@pytest.fixture
def studio(server):
    server.use_analyzer(None)
    return server


@pytest.fixture(scope="module")
def finished(server):
    """The id of a run that has succeeded."""
    return server.finished_run()
