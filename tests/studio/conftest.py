import os

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, chromium
from tests.support.studio import TOKEN, example, running_studio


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
    return [example(tmp_path_factory.mktemp("repos") / "shop")]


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


@pytest.fixture(scope="module")
def tab(server):
    """One for a whole module, since opening a tab costs more than most tests."""
    with chromium() as browser:
        context = browser.new_context(base_url=server.address, reduced_motion="reduce")
        context.set_default_timeout(120_000)
        yield context.new_page()


@pytest.fixture
def errors():
    """What the console said. A test that expects an error takes it out."""
    found = []
    yield found
    assert not found


@pytest.fixture
def page(tab, studio, errors):
    """At "New change", and with nothing stored."""
    listeners = {
        "console": lambda message: message.type in ("error", "warning") and errors.append(message.text),
        "pageerror": lambda error: errors.append(error.message),
        "request": lambda request: request.url.startswith(studio.address) or errors.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size(DESKTOP)
    tab.goto(f"/#token={TOKEN}")
    expect(tab.get_by_label("What should change?")).to_be_visible()
    yield tab
    for event, listener in listeners.items():  # Signing out fails whatever the page was about to ask.
        tab.remove_listener(event, listener)
    for other in tab.context.pages[1:]:
        other.close()
    tab.evaluate("delete document.documentElement.dataset.theme")
    tab.evaluate("localStorage.clear(); sessionStorage.clear(); location.hash = '#signed-out'")
    expect(tab.get_by_text("Studio needs its token")).to_be_visible()
