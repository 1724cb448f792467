import pytest

from tests.support.refactorings import Project


@pytest.fixture
def project(tmp_path):
    return lambda files: Project(tmp_path, {"main.py": ""} | files)
