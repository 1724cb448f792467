import pytest

from tests.support.landing import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
async def team(project):
    """The project, with a team at work on it."""
    async with project.working():
        yield project
