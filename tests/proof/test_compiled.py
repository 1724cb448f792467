"""The gate's rules where a compiler stands between the code and its tests."""

import subprocess

import pytest

from orchestrator.execution.commands import bubblewrap_works
from tests.support.parts import missing, program
from tests.support.proof import judge, warning
from tests.support.toolchains import GO, GRADLE, MAVEN, RUST

pytestmark = pytest.mark.slow

COMPUTED = {"guard_tests": False, "keeps_behaviour": True}


def each(*projects):
    return pytest.mark.parametrize("project", projects, ids=lambda project: project.program)


@pytest.fixture
def gate(make_repo):
    def check(project, files, base=None, settings=None, **request):
        present = {path: text for path, text in (project.installed().files | (base or {})).items() if text}
        return judge(make_repo(present), files, settings, **{"test_files": [project.tests], **request})

    return check


@each(GO, RUST, MAVEN)
def test_a_test_that_does_not_compile_at_the_base_proves_a_new_function(gate, project):
    name, text = project.function, project.files[project.code]
    opening = next(line for line in text.splitlines() if f"{name}(" in line)
    added = f"{opening.replace(name, f'{name}2')} return 0; }}\n{opening}"
    proof = project.proof.replace(f"{name}(", f"{name}2(")
    checked = gate(project, project.edited((project.code, opening, added), (project.tests, "// More", proof)))
    assert (checked.proof.level, checked.proof.tests) == ("proven", [project.proof_name]), checked.output


@each(GO, RUST, MAVEN)
def test_an_edited_expectation_is_shown(gate, project):
    checked = gate(project, project.edited((project.code, "xs[0]", "xs[1]"), (project.tests, "= 1", "= 2")))
    [edit] = checked.changed
    assert (edit.path, "= 1" in edit.old, "= 2" in edit.new) == (project.tests, True, True)


@each(GO, RUST)
def test_old_tests_that_no_longer_compile_count_as_edited(gate, project):
    old, new = f"{project.function}(", "Head("
    files = {path: text.replace(f"Test{old}", "TestIt(") for path, text in project.files.items()}
    checked = gate(project, {path: text.replace(old, new) for path, text in files.items()}, base=files)
    assert (checked.new_failures, [edit.only_renames([project.function]) for edit in checked.changed]) == ([], [True])


def test_an_edited_example_in_rusts_documentation_is_shown(gate):
    code = "/// ```\n/// assert_eq!(shop::one(), 1);\n/// ```\npub fn one() -> u8 { 1 }\npub mod stats;\n"
    checked = gate(RUST, {"shop/src/lib.rs": code.replace("1", "2")}, base={"shop/src/lib.rs": code})
    assert [edit.tests for edit in checked.changed] == [["shop/src/lib.rs::one (example)"]]


def test_a_rust_module_that_only_tests_build_belongs_to_them(gate):
    check = "#[test]\nfn it() {\n    assert!(crate::stats::first(&[1, 2]) == 1);\n}\n"
    base = {"shop/src/lib.rs": "pub mod stats;\n#[cfg(test)]\nmod checks;\n", "shop/src/checks.rs": check}
    files = RUST.edited((RUST.code, "xs[0]", "xs[1]"), (RUST.code, "= 1", "= 2"))
    checked = gate(RUST, files | {"shop/src/checks.rs": check.replace("= 1", "= 2")}, base=base)
    assert sorted(edit.path for edit in checked.changed) == ["shop/src/checks.rs", RUST.code]


@each(GO, GRADLE)
def test_a_project_without_tests_must_compile_too(gate, project):
    checked = gate(project, project.broken(), base={project.tests: None}, test_files=[])
    [error] = checked.findings
    assert (error.startswith(f"{project.untested}:"), "missing" in error, checked.verified) == (True, True, False)
    assert checked.proof.reason.startswith("Not proven: the change does not compile: ")


def test_a_go_test_that_was_not_chosen_must_compile_too(gate):
    checked = gate(GO, GO.fixed() | {"other/a_test.go": "package other\n\nvar a int = missing\n"})
    assert checked.findings == ["other/a_test.go:3:13: undefined: missing"]


def test_a_go_module_that_requires_the_changed_one_must_compile_too(gate):
    manifest = (
        "module example.org/cmd\n\ngo 1.19\n\nrequire example.org/shop v0.0.0\n\nreplace example.org/shop => ../\n"
    )
    files = GO.edited((GO.code, "First(", "Head("), (GO.tests, "if First(", "if Head("))
    checked = gate(GO, files, base={"cmd/go.mod": manifest}, **COMPUTED)
    assert checked.findings == ["cmd/main.go:5:21: undefined: stats.First"]


@pytest.mark.parametrize(("project", "level"), [(GO, "unproven"), (RUST, "proven")], ids=["a package", "a benchmark"])
def test_a_base_that_does_not_compile_is_said_so_and_matters_if_it_could_hide_an_error(gate, project, level):
    checked = gate(project, project.fixed(), base=project.broken())
    assert (checked.findings, checked.proof.level) == ([], level)
    assert warning(checked, "OLD_FAILURES").startswith(f"The base commit does not compile either: {project.untested}:")


def test_a_change_that_could_not_be_compiled_is_not_verified(gate):
    manifest = "module example.org/cmd\n\nrequire example.org/shop\n"
    checked = gate(GO, GO.fixed(), base={"cmd/go.mod": manifest})
    assert (checked.verified, "did not show whether the change compiles" in checked.proof.reason) == (False, True)


def test_a_change_that_makes_the_base_compile_is_proven_by_its_tests(gate):
    checked = gate(GO, {GO.code: GO.files[GO.code]}, base=GO.edited((GO.code, "xs[0]", "ys[0]")))
    assert checked.proof.level == "proven"


@each(MAVEN, GRADLE)
def test_a_renamed_test_class_is_the_same_test(gate, project):
    base = project.files | project.edited((project.tests, "// More", project.proof))
    files = {path.replace("Stats", "Numbers"): text.replace("Stats", "Numbers") for path, text in base.items()}
    checked = gate(project, files | {project.tests: None, project.code: None}, base=base, **COMPUTED)
    assert (checked.proof.level, checked.passed) == ("preserved", 1), checked.output
    assert checked.old_failures == [project.proof_name.replace("Stats", "Numbers")]


def test_a_rename_that_keeps_a_test_from_running_preserves_nothing(gate):
    base = GO.edited((GO.tests, "// More", "func TestOther(t *testing.T) {}"))
    files = {GO.tests: base[GO.tests].replace("TestFirst", "checkFirst")} | GO.edited((GO.code, "xs", "numbers"))
    checked = gate(GO, files, base=base, **COMPUTED)
    assert checked.proof.reason == f"Not proven: fewer tests run than at the base commit: {GO.tests}::TestFirst."


def test_tests_that_pass_without_reaching_a_rename_preserve_nothing(gate):
    base = {"shop/src/lib.rs": "pub mod stats;\npub fn spare() {}\n"}
    files = {"shop/src/lib.rs": "pub mod stats;\npub fn unused() {}\n"}
    checked = gate(RUST, files, base=base, test_files=[], **COMPUTED)
    assert (checked.passed, checked.proof.level) == (1, "unproven")


def test_an_old_panic_that_keeps_go_tests_from_running_leaves_the_change_unproven(gate):
    base = GO.edited((GO.tests, "// More", "// More\n\nfunc TestOld(t *testing.T) { panic(1) }"))
    files = GO.edited((GO.code, *GO.fix)) | {GO.tests: base[GO.tests].replace("// More", GO.proof)}
    assert "stopped at an old failure" in gate(GO, files, base=base).proof.reason


def test_an_old_failure_beside_a_new_go_test_file_is_still_old(gate):
    base = GO.edited((GO.tests, "!= 1", "!= 9"))
    added = {"stats/new_test.go": f'package stats\n\nimport "testing"\n\n{GO.proof}\n'}
    checked = gate(GO, GO.edited((GO.code, *GO.fix)) | added, base=base, test_files=[])
    assert (checked.new_failures, checked.old_failures) == ([], [f"{GO.tests}::TestFirst"])


@each(GO, RUST, MAVEN)
def test_a_fix_is_proven_in_the_sandbox(gate, project):
    if not bubblewrap_works():
        missing("bubblewrap")
    if project is MAVEN:
        gate(project, project.edited((project.code, *project.fix)), **COMPUTED)  # Fills Maven's own repository.
    checked = gate(project, project.fixed(), settings={"sandbox": "bubblewrap"})
    assert (checked.proof.tests, [notice.code for notice in checked.warnings]) == (
        [project.proof_name],
        ["NOT_MEASURED"],
    )


def test_gradle_finds_its_libraries_in_the_sandbox(gate, make_repo):
    if not bubblewrap_works():
        missing("bubblewrap")
    subprocess.run([program("gradle"), "--no-daemon", "testClasses"], cwd=make_repo(GRADLE.files, "first"), check=True)
    checked = gate(
        GRADLE, GRADLE.edited((GRADLE.code, "xs", "numbers")), settings={"sandbox": "bubblewrap"}, **COMPUTED
    )
    assert checked.proof.level == "preserved", checked.output
