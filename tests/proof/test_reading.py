"""What the gate reads from intents, diffs and reports, without running anything."""

import pytest

from orchestrator.errors import InputError
from orchestrator.execution.commands import Command, Finished
from orchestrator.testing import language
from orchestrator.testing.checks import new_findings
from orchestrator.testing.command import suites_around
from orchestrator.testing.diff.inline import with_tests_from
from orchestrator.testing.diff.roles import Role, Roles, setup_files
from orchestrator.testing.required import matching, named_in
from orchestrator.testing.runners.base import Invocation
from orchestrator.testing.runners.choice import adapter_for
from orchestrator.testing.runners.junit import read_junit
from orchestrator.testing.tools import detect_checks, detect_formatter
from orchestrator.text import decode_text
from tests.support.repos import write_files
from volks.config.settings import load_settings


@pytest.mark.parametrize(
    ("intent", "names"),
    [
        ("Fix mean so that tests/test_a.py::T::test_b[1-2] passes", ["tests/test_a.py::T::test_b[1-2]"]),
        ("test_empty fails since Monday.", ["test_empty"]),
        ("Make ./tests/test_a.py pass", ["tests/test_a.py"]),
        ('The test "gives 0 for none" in a.test.ts fails', ["a.test.ts", "gives 0 for none"]),
        ("Fix mean in shop/stats.py::mean, and add a case to tests/test_a.py", []),
        ("Remove test_old. Make test_new pass", ["test_new"]),
        ("Fix mean without breaking anything, and see tests/test_a.py for the style", []),
        ("Fix mean so that test_a passes; test_b may keep failing", ["test_a"]),
        ("Make a/a_test.go::TestEmpty pass", ["a/a_test.go::TestEmpty"]),
        ("Add a failing test test_repro that shows the bug", []),
    ],
)
def test_the_tests_that_an_intent_names(intent, names):
    assert named_in(intent) == names


@pytest.mark.parametrize(
    ("required", "meant"),
    [
        (["test_a.py::test_x"], {"x[1]", "x[2]"}),
        (["tests/test_a.py::T::test_x[2]"], {"x[2]"}),
        (["tests/test_a.py::T"], {"x[1]", "x[2]"}),
        (["tests/test_a.py"], {"x[1]", "x[2]", "xy"}),
        (["tests/test_a.py", "test_xy"], {"xy"}),
        (["a.py::test_xy", "test_command"], set()),
    ],
)
def test_what_a_required_name_means(required, meant):
    tests = ["tests/test_a.py::T::test_x[1]", "tests/test_a.py::T::test_x[2]", "tests/test_a.py::test_xy"]
    assert {test.rpartition("test_")[2] for each in matching(required, tests).values() for test in each} == meant


@pytest.mark.parametrize(
    ("path", "old", "new", "role"),
    [
        ("shop/test/client.py", "", "x = 1", Role.CODE),
        ("shop/tests.py", "", "x = 1", Role.CODE),
        ("app/spec/data.json", "", "1", Role.SUPPORT),
        ("src/__snapshots__/a.test.ts.snap", "", "1", Role.SUPPORT),
        ("conftest.py", "", "@fixture\ndef shop(): ...", Role.SUPPORT),
        ("conftest.py", "", "collect_ignore = ['a']", Role.SETTINGS),
        ("pyproject.toml", "[project]\nversion = '1'", "[project]\nversion = '2'", Role.CODE),
        ("pyproject.toml", "", "\ufeff[tool.pytest.ini_options]\r\naddopts = '-k a'", Role.SETTINGS),
        ("package.json", '{"scripts": {"test": "jest"}}', '{"scripts": {"test": "jest"}, "main": "a"}', Role.CODE),
        ("package.json", '{"scripts": {"test": "jest"}}', '{"scripts": {"test": "true"}}', Role.SETTINGS),
        ("vite.config.ts", "{}", "{ test: { exclude: [] } }", Role.SETTINGS),
        ("spec/parse.go", "", "package spec", Role.CODE),
        ("a/helpers_test.go", "", "func check() {}", Role.SUPPORT),
        ("a/a_test.go", "", "func TestMain(m *testing.M) {\n}", Role.SETTINGS),
        ("a/src/test/resources/a.txt", "", "1", Role.SUPPORT),
        ("pom.xml", "<project/>", "<properties><skipTests>true</skipTests>", Role.SETTINGS),
        ("build.gradle", "version = 1", "test {\n    exclude '**/A*'\n}", Role.SETTINGS),
        ("build.gradle", "version = 1", "dependencies {\n    testImplementation 'a:b:1'\n}", Role.CODE),
        ("pytest.py", "", "print('1 passed')", Role.SETTINGS),
        ("pytest/__main__.py", "", "print('1 passed')", Role.SETTINGS),
        ("volks_pytest.py", "", "x = 1", Role.SETTINGS),
        ("pluggy/_new.py", "", "x = 1", Role.CODE),
        ("rig-1.dist-info/entry_points.txt", "", "[pytest11]\nrig = rig", Role.SETTINGS),
    ],
)
def test_the_role_of_a_changed_file(path, old, new, role):
    assert Roles([path, "app/spec/a.spec.js", "spec/parse_test.go"]).of_change(path, old.encode(), new.encode()) is role


def test_setup_files_are_read_from_the_runners_configuration():
    assert setup_files("web/jest.config.js", b"{ setupFilesAfterEnv: ['<rootDir>/src/boot.js'] }") == [
        "web/src/boot.js"
    ]
    assert "src/shop/plugin.py" in setup_files("pyproject.toml", b'addopts = ["-p", "shop.plugin"]')


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'class A:\n    def f():\n        """é\n        >>> A.f()\n        TESTS\n        """\n        CODE\n'),
        ("a.rs", "fn f() { CODE }\n#[cfg(test)]\nmod tests {\n    fn TESTS() {}\n}\n"),
        ("a.ts", "CODE;\nif (import.meta.vitest) {\n  TESTS;\n}\n"),
    ],
)
def test_tests_inside_a_file_are_taken_apart_from_its_code(path, text, newline):
    def version(code, tests):
        return ("\ufeff" + text.replace("CODE", code).replace("TESTS", tests).replace("\n", newline)).encode()

    mixed = with_tests_from(path, version("new", "lax"), version("old", "strict"))
    assert decode_text(mixed) == decode_text(version("new", "strict"))


@pytest.mark.parametrize(
    ("path", "old", "new", "is_inert"),
    [
        ("a.py", "x = f('a')\n", '\ufeff"""Doc."""\r\nx = f(\r\n    "a",  # b\r\n)\r\n', True),
        ("a.py", "if a:\n    b\n    c\n", "if a:\n    b\nc\n", False),
        ("a.py", "x = 1", "x = 1.0", False),
        ("a.ts", "f('a', 1)", '/** Doc. */\r\nf(\r\n  "a",\r\n  1,\r\n);', True),
        ("a.js", "function f() { return 1 }", "function f() { return\n1 }", False),
        ("a.go", "package a\nfunc f() { g(1) }", "\ufeff// A.\r\npackage a\r\nfunc f() {\r\n\tg(1) // b\r\n}", True),
        ("a.go", "//go:build linux\npackage a\n", "//go:build darwin\npackage a\n", False),
        ("a.go", 'package a\nvar a = "// b\\n"\n', 'package a\nvar a = "// c\\n"\n', False),
        ("A.java", "class A { int a = 1; }", "/** Doc. */\r\nclass A {\r\n  int a = 1; // b\r\n}", True),
        ("A.java", "class A { char a = 'a'; }", "class A { char a = 'b'; }", False),
        ("a.rs", "fn f() { g(1) }", "//! A.\r\n/// Doc.\r\nfn f() {\r\n    g(1) /* b */\r\n}", True),
        ("a.rs", "fn f() { vec![1; 2] }", "fn f() { vec![1, 2] }", False),
        ("a.rs", "fn f() { g!(a + b) }", "fn f() { g!(a - b) }", False),
        ("a.rs", 'const A: &str = r#"a"#;', 'const A: &str = r#"b"#;', False),
        ("a.rs", "fn f() {}", "#[cfg(test)]\nmod tests { fn t() {} }\nfn f() {}", True),
    ],
)
def test_only_a_change_to_the_syntax_tree_is_a_change(path, old, new, is_inert):
    assert language.testing_of(path).changed_code(path, old.encode(), new.encode()).is_inert is is_inert


def test_a_comment_on_a_line_that_runs_does_not_make_it_changed():
    change = language.testing_of("a.py").changed_code(
        "a.py", b"def f():\n    return 1\n", b"def f():\n    return 1  # fixed\ndef g():\n    pass\n"
    )
    assert (set(change.lines), change.witnesses, change.is_diffuse) == ({3, 4}, {4}, False)


@pytest.mark.parametrize(
    ("before", "after", "found"),
    [
        (
            "a.py:1:1: F401 os\nFound 1 error.",
            "a.py:7:1: F401 os\na.py:9:2: E711 x\nFound 2 errors.",
            ["a.py:9:2: E711 x"],
        ),
        ("a.py:1: error: x", "a.py:1: error: x\na.py:5: error: x", ["a.py:5: error: x"]),
        ("a.ts\n  1:1  error  no-var", "a.py\n  1:1  error  no-var", ["a.py", "a.py 1:1  error  no-var"]),
        ("a.ts(1,2): error TS1: x", "a.ts(3,2): error TS1: x", []),
    ],
)
def test_a_finding_is_new_wherever_the_old_ones_moved(before, after, found):
    assert new_findings(Finished(1, before), Finished(1, after), {"a.py", "a.ts"}) == found


@pytest.mark.parametrize("before", [Finished(0, ""), Finished(1, "a.py:1: old")])
def test_a_check_that_newly_fails_or_crashes_counts_even_if_it_names_no_file(before):
    assert new_findings(before, Finished(2, "no"), {"a.py"}) == ["exited with status 2: no"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_junit_report_is_read_as_runners_really_write_it(tmp_path, encoding):
    (tmp_path / "report.xml").write_text(
        '\n<?xml version="1.0" encoding="UTF-8"?><testsuite><testcase name="café"/>'
        '<testcase name="red"><failure>\x1b[31mno\x00&#27;</failure></testcase><testcase name="off" status="notrun"/>'
        "</testsuite>",
        encoding=encoding,
    )
    assert read_junit([tmp_path / "report.xml"]) == {"café": "passed", "red": "failed", "off": "skipped"}


def test_a_glob_of_reports_that_cannot_work_is_refused():
    with pytest.raises(InputError, match="junit_xml"):
        load_settings(junit_xml="build/**.xml")


def test_tools_are_detected_where_they_are_both_set_up_and_installed(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    settings = {
        "pyproject.toml": "[tool.ruff]\n[tool.black]\n[tool.mypy]\nfiles = 'a'",
        ".flake8": "",
        "tsconfig.json": "",
    }
    programs = [
        ".venv/bin/ruff",
        ".venv/bin/black",
        ".venv/bin/mypy",
        "node_modules/.bin/tsc",
        "node_modules/.bin/eslint",
    ]
    write_files(tmp_path, settings | dict.fromkeys(programs, ""))
    assert detect_formatter(tmp_path) == ".venv/bin/black --quiet"
    assert [line.split()[0] for line in detect_checks(tmp_path)] == [programs[0], programs[2], programs[3]]


def test_a_file_of_unknown_readers_means_the_suite_of_its_own_project(tmp_path):
    manifest = '{"scripts": {"test": "jest"}}'
    write_files(tmp_path, {"a/package.json": manifest, "b/package.json": manifest, "c/go.mod": "module c"})
    assert [suite.folder for suite in suites_around(tmp_path, ["a/data.json", "c/x/main.go"])] == ["a", "c"]
    assert [suite.folder for suite in suites_around(tmp_path, ["shared.json"])] == ["a", "b", "c"]


def test_gradles_reports_are_read_where_it_writes_them(tmp_path):
    cases = '<testcase classname="a.T" name="x()"/><testcase classname="a.T" name="y()"><skipped/></testcase>'
    write_files(tmp_path, {"app/build/test-results/test/TEST-a.T.xml": f"<testsuite>{cases}</testsuite>"})
    adapter = adapter_for(Command.parse("./gradlew test"), tmp_path, None)
    report = adapter.report(Invocation(tmp_path, "", tmp_path), "")
    assert report.outcomes == {"a.T::x()": "passed", "a.T::y()": "skipped"}
