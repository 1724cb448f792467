import pytest

from tests.support.sites import copy_example


@pytest.fixture(autouse=True)
def keyword_search_only(request, monkeypatch):
    """As if the extra were not installed, except for the tests that ask for its model."""
    if "sentence_model" not in request.fixturenames:
        monkeypatch.setattr("orchestrator.search.vector.model.find_spec", lambda name: None)


@pytest.fixture
def example(tmp_path):
    return copy_example(tmp_path / "example")
