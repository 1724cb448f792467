"""Whole runs through each compiled language's own toolchain."""

import pytest

from tests.support.team import coder_script, run_intent
from tests.support.toolchains import GO, MAVEN, RUST

pytestmark = pytest.mark.slow


@pytest.fixture(params=[GO, MAVEN, RUST], ids=lambda project: project.program)
def project(request):
    return request.param.installed()


async def run_agent(repo, project, files, folder):
    coder = coder_script(folder, f"for path, text in {files!r}.items(): Path(path).write_text(text)")
    intent = f"Fix {project.function} in {project.code}: it crashes on an empty list, and should give 0"
    return await run_intent(repo, intent, coder_command=coder, repair_rounds=0)


async def test_a_rename_is_preserved(make_repo, project):
    intent = f"Rename {project.function} to {project.function}One"
    result = await run_intent(make_repo(project.files), intent, {"allow_breaking": True})
    assert (result.status, result.proof and result.proof.level) == ("succeeded", "preserved"), result
    assert result.tests.passed == 1


async def test_an_agents_fix_is_proven(make_repo, project, tmp_path):
    result = await run_agent(make_repo(project.files), project, project.fixed(), tmp_path)
    assert (result.status, result.verified) == ("succeeded", True), result
    assert result.proof.tests == [project.proof_name]


async def test_a_change_that_does_not_compile_fails_with_the_compilers_words(make_repo, project, tmp_path):
    files = project.fixed() | project.broken()
    result = await run_agent(make_repo(project.files), project, files, tmp_path)
    assert (result.status, result.verified) == ("failed", False)
    assert f"{project.untested}:" in result.reason
    assert "missing" in result.reason
