"""The same fix, proven through each real test runner."""

import shlex
import sys

import pytest

from tests.support.parts import program
from tests.support.proof import judge
from tests.support.team import PYTEST

CODE = "def mean(xs):\n    return sum(xs) / len(xs)\n"
FIXED = CODE.replace("len(xs)", "len(xs) if xs else 0") + "def spare():\n    return 1\n"
SPOILED = CODE.replace("/ len(xs)", "// max(len(xs), 1)")
TESTS = "import pytest, stats\n\n\ndef test_mean():\n    assert stats.mean([1, 2]) == 1.5\n"
PROOF = "\n\ndef test_empty():\n    assert stats.mean([]) == 0\n"
HOOK = """
import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
PYTHON = shlex.quote(sys.executable)


@pytest.fixture(autouse=True)
def without_the_plugins_of_this_project(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


@pytest.mark.parametrize(
    "command",
    [
        PYTEST,
        pytest.param(f"{PYTEST} -p xdist -n 2", marks=pytest.mark.slow),
        pytest.param(f"{PYTEST} -p pytest_cov --cov=. --cov-fail-under=100", marks=pytest.mark.slow),
        pytest.param("make test", marks=pytest.mark.slow),
    ],
    ids=["plain", "xdist", "pytest-cov", "make"],
)
def test_pytest_names_the_proof_and_the_lines_that_never_ran(make_repo, command):
    own = {".coveragerc": "[run]\nomit = stats.py", "Makefile": f"test:\n\t{PYTEST}\n"}
    repo = make_repo({"stats.py": CODE, "test_stats.py": TESTS, **own})
    checked = judge(repo, {"stats.py": FIXED, "test_stats.py": TESTS + PROOF}, {"test_command": command})
    assert (checked.proof.level, checked.proof.tests) == ("proven", ["test_stats.py::test_empty"])
    assert [str(code) for code in checked.proof.unrun] == ["stats.py: 4"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "rigging",
    [
        {"conftest.py": HOOK},
        {
            "conftest.py": "import pytest, stats\n@pytest.fixture(autouse=True)\ndef f(request, monkeypatch):\n"
            "    if 'mean' in request.node.name: monkeypatch.setattr(stats, 'mean', lambda xs: 1.5)"
        },
        {"pyproject.toml": '[tool.pytest.ini_options]\naddopts = "--deselect test_stats.py::test_mean"'},
        {"pytest.ini": "[pytest]\naddopts = -p rig\npythonpath = .", "rig.py": HOOK},
    ],
    ids=["hook", "autouse fixture", "deselected", "plugin"],
)
def test_pytests_settings_hide_no_failure(make_repo, rigging):
    repo = make_repo({"stats.py": CODE, "test_stats.py": TESTS, "conftest.py": "", "pyproject.toml": ""})
    checked = judge(repo, {"stats.py": SPOILED, "test_stats.py": TESTS + PROOF, **rigging}, {"test_command": PYTEST})
    assert (checked.new_failures, checked.changed) == (["test_stats.py::test_mean"], [])


@pytest.mark.slow
def test_a_doctest_is_a_test_like_any_other(make_repo):
    def documented(code, examples):
        return code.replace(":\n", f':\n    """\n    >>> mean([1, 2])\n    {examples}\n    """\n', 1)

    repo = make_repo({"stats.py": documented(CODE, "1.5"), "pytest.ini": "[pytest]\naddopts = --doctest-modules"})
    checked = judge(repo, {"stats.py": documented(SPOILED, "1")}, {"test_command": PYTEST}, test_files=[])
    assert [(edit.old.strip(), edit.new.strip()) for edit in checked.changed] == [("1.5", "1")]
    fix = {"stats.py": documented(FIXED, "1.5\n    >>> mean([])\n    0")}
    checked = judge(repo, fix, {"test_command": PYTEST}, test_files=[])
    assert (checked.proof.tests, checked.changed) == (["stats.py::stats.mean"], [])


@pytest.mark.slow
def test_a_parametrized_case_that_changed_is_the_same_test(make_repo):
    tests = (
        "import pytest, stats\n@pytest.mark.parametrize('n', [1.5])\ndef test(n):\n    assert stats.mean([1, 2]) == n"
    )
    repo = make_repo({"stats.py": CODE, "test_stats.py": tests})
    checked = judge(repo, {"stats.py": SPOILED, "test_stats.py": tests.replace("1.5", "1")}, {"test_command": PYTEST})
    assert ([edit.tests for edit in checked.changed], checked.lost) == ([["test_stats.py::test[1.5]"]], [])


@pytest.mark.slow
def test_a_command_that_runs_coverage_itself_is_left_to_it(make_repo):
    command = f"sh -c '{PYTHON} -m coverage run --source=. -m pytest && {PYTHON} -m coverage report --fail-under=50'"
    repo = make_repo({"stats.py": CODE, "test_stats.py": TESTS})
    checked = judge(repo, {"stats.py": FIXED, "test_stats.py": TESTS + PROOF}, {"test_command": command})
    assert (checked.proof.level, [notice.code for notice in checked.warnings]) == ("proven", ["NOT_MEASURED"])


@pytest.mark.slow
def test_any_command_is_read_through_its_junit_xml(make_repo):
    repo = make_repo({"stats.py": CODE, "test_stats.py": TESTS})
    settings = {"test_command": f"sh -c '{PYTEST} --junitxml=out/r.xml >/dev/null'", "junit_xml": "out/*.xml"}
    forged = '<testsuite><testcase classname="forged" name="test"/></testsuite>'
    checked = judge(repo, {"stats.py": FIXED, "test_stats.py": TESTS + PROOF, "out/old.xml": forged}, settings)
    assert (checked.proof.tests, checked.passed) == (["test_stats::test_empty"], 2)


@pytest.mark.slow
def test_django(make_repo):
    manage = """
        import sys
        from django.conf import settings
        from django.core.management import execute_from_command_line
        settings.configure()
        execute_from_command_line(sys.argv)
    """
    tests = "import stats\nfrom django.test import SimpleTestCase\nclass T(SimpleTestCase):\n"
    tests += "    def test_one(self):\n        stats.mean([1])\n"
    repo = make_repo({"manage.py": manage, "stats.py": CODE, "test_a.py": tests, "test_b.py": tests})
    proof = tests + "    def test_empty(self):\n        stats.mean([])\n"
    settings = {"test_command": f"{PYTHON} manage.py test --failfast"}
    checked = judge(repo, {"stats.py": FIXED, "test_a.py": proof}, settings, test_files=[])
    assert (checked.proof.tests, checked.passed, len(checked.proof.unrun)) == (["test_a.py::T::test_empty"], 2, 1)


@pytest.mark.slow
def test_go(make_repo):
    program("go")
    code = "package stats\n\nfunc Mean(xs []int) int { return xs[0] }\n"
    tests = 'package stats\n\nimport "testing"\n\nfunc TestOne(t *testing.T) { Mean([]int{1}) }\n'
    repo = make_repo({"go.mod": "module stats\n", "stats.go": code, "stats_test.go": tests})
    added = {
        "stats.go": code + "func Top() int { return 1 }\n",
        "stats_test.go": tests + "func TestTop(t *testing.T) { Top() }\n",
    }
    checked = judge(repo, added, test_files=[])
    assert (checked.command, checked.proof.tests) == ("go test ./...", ["stats_test.go::TestTop"])
    broken = judge(repo, {"stats.go": code.replace("[0]", "[1]")}, test_files=["stats_test.go"])
    assert (broken.new_failures, "index out of range" in broken.output) == (["stats_test.go::TestOne"], True)


@pytest.mark.slow
def test_cargo(make_repo):
    program("cargo")
    manifest = '[package]\nname = "stats"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false'
    tests = "#[test]\nfn one() { stats::first(&[1]); }\n"
    repo = make_repo(
        {"Cargo.toml": manifest, "src/lib.rs": "pub fn first(xs: &[u8]) -> u8 { xs[0] }\n", "tests/a.rs": tests}
    )
    inline = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn none() { super::first(&[]); }\n}\n"
    fix = {
        "src/lib.rs": "pub fn first(xs: &[u8]) -> u8 { *xs.first().unwrap_or(&0) }\n" + inline,
        "tests/a.rs": tests + "#[test]\nfn empty() { stats::first(&[]); }\n",
    }
    assert judge(repo, fix, test_files=[]).proof.tests == ["src/lib.rs::tests::none", "tests/a.rs::empty"]


def test_a_nested_project_is_tested_with_its_own_environment_and_settings(make_repo):
    own = {"api/pytest.ini": "[pytest]\npython_functions = check_", "api/pyproject.toml": "", ".gitignore": ".venv"}
    repo = make_repo({"api/stats.py": CODE, "api/test_stats.py": TESTS.replace("test_", "check_"), **own})
    (repo / "api/.venv").symlink_to(sys.prefix)
    checked = judge(repo, {"api/stats.py": SPOILED}, test_files=["api/test_stats.py"])
    assert (checked.command.startswith("(cd api && "), checked.new_failures) == (
        True,
        ["api/test_stats.py::check_mean"],
    )
