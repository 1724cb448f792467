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
    said = " ".join([str(result.proof), *result.notable_warnings()])
    assert said.count("lines ran is unknown: Volks cannot measure it") == said.count("lines ran") == 1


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


@pytest.mark.parametrize(("function", "level"), [("First", "preserved"), ("Last", "unproven")])
async def test_editing_an_unrelated_test_does_not_show_that_a_change_is_preserved(make_repo, tmp_path, function, level):
    last = {"last/last.go": "package last\n\nfunc Last(xs []int) int {\n\treturn xs[0]\n}\n"}
    base, path = GO.installed().files | last, GO.code if function == "First" else "last/last.go"
    files = {path: base[path].replace("xs[0]", "(xs[0])"), GO.tests: base[GO.tests].replace("More", "Others")}
    coder = coder_script(tmp_path, f"for path, text in {files!r}.items(): Path(path).write_text(text)")
    intent = f"refactor: simplify {function} in {path}"
    result = await run_intent(make_repo(base), intent, coder_command=coder, repair_rounds=0)
    assert result.proof.level == level, result
