"""What holds for all languages, and for a repository that has them all."""

import pytest

from orchestrator.impact import ImpactAnalyzer
from orchestrator.impact.requests import parse_requests
from orchestrator.impact.targeting.ranking.intent import split_intent
from tests.support.breaks import named
from tests.support.codebases import dependents, indexed
from tests.support.compiled import details, edited
from tests.support.repos import write_files

ALL_FIVE = {
    "py/tax.py": "def total(a):\n    return 1\n",
    "py/test_tax.py": "from tax import total\n\n\ndef test_total():\n    total(1)\n",
    "web/package.json": '{"devDependencies": {"vitest": "*"}}',
    "web/tax.ts": "export function total(a: number) { return 1; }\n",
    "web/tax.test.ts": 'import { total } from "./tax";\ntest("total", () => total(1));\n',
    "api/go.mod": "module example.com/api\n",
    "api/tax.go": "package api\n\nfunc Total(a int) int { return 1 }\n",
    "api/tax_test.go": 'package api\n\nimport "testing"\n\nfunc TestTotal(t *testing.T) { Total(1) }\n',
    "app/pom.xml": "<project/>",
    "app/src/main/java/Tax.java": "public class Tax {\n    public static int total(int a) { return 1; }\n}\n",
    "app/src/test/java/TaxTest.java": "class TaxTest {\n    @Test void totals() { Tax.total(1); }\n}\n",
    "core/Cargo.toml": '[package]\nname = "taxes"\n',
    "core/src/lib.rs": "pub fn total(a: u8) -> u8 { 1 }\n",
    "core/tests/tax.rs": "#[test]\nfn totals() { taxes::total(1); }\n",
}
TESTED_BY = {
    "py/tax.py::total": "py/test_tax.py",
    "web/tax.ts::total": "web/tax.test.ts",
    "api/tax.go::Total": "api/tax_test.go",
    "app/src/main/java/Tax.java::Tax.total": "app/src/test/java/TaxTest.java",
    "core/src/lib.rs::total": "core/tests/tax.rs",
}
SOURCES = [name.partition("::")[0] for name in TESTED_BY]


def test_a_name_has_no_dependents_in_another_language(tmp_path):
    codebase = indexed(tmp_path, ALL_FIVE)
    assert {name: dependents(codebase, name) for name in TESTED_BY} == {it: {test} for it, test in TESTED_BY.items()}


def test_one_check_covers_every_language_and_gives_a_command_for_each(tmp_path):
    report = edited(tmp_path, ALL_FIVE, *[(path, "otal(", "otals(") for path in SOURCES])
    assert named(report.breaking_changes) == sorted(f"RENAMED {name.replace('::', ' ')}" for name in TESTED_BY)
    assert {test.path for test in report.tests} == {*TESTED_BY.values()}
    programs = [command.split()[0] for command in report.test_command.split(" && ")]
    assert sorted(programs) == ["cargo", "go", "mvn", "npx", "python"]


def test_a_byte_order_mark_and_other_line_ends_change_nothing(tmp_path):
    saved = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in ALL_FIVE.items()}
    edits = [(path, "otal(", "otals(") for path in SOURCES]
    clean, other = edited(tmp_path / "clean", ALL_FIVE, *edits), edited(tmp_path / "other", saved, *edits)
    assert (details(other), other.test_command) == (details(clean), clean.test_command)


def test_renaming_a_go_file_breaks_nobody(tmp_path):
    report = ImpactAnalyzer(write_files(tmp_path, ALL_FIVE)).analyze_intent("Rename api/tax.go to api/levy.go")
    assert ([str(target) for target in report.targets], report.breaking_changes) == (["api/tax.go"], [])


@pytest.mark.parametrize(
    ("intent", "path"),
    [
        ("Rename the Rust function total to sum", "core/src/lib.rs"),
        ("Rename the Python function total to sum", "py/tax.py"),
        ("Rename total in Java to sum", "app/src/main/java/Tax.java"),
    ],
)
def test_naming_the_language_settles_a_name_that_several_have(tmp_path, intent, path):
    report = ImpactAnalyzer(write_files(tmp_path, ALL_FIVE)).analyze_intent(intent)
    assert [(each.target.path, each.to) for each in report.refactorings] == [(path, "sum")]


def test_a_qualified_name_that_two_languages_have_is_ambiguous(tmp_path):
    files = ALL_FIVE | {"taxes/__init__.py": "from taxes.sums import total\n", "taxes/sums.py": "def total(): ...\n"}
    report = ImpactAnalyzer(write_files(tmp_path, files)).analyze_intent("Rename taxes.total to sum")
    assert {choice.path for choice in report.choices} == {"taxes/sums.py", "core/src/lib.rs"}


@pytest.mark.parametrize("name", TESTED_BY)
def test_an_alias_is_planned_and_offered_only_where_the_old_name_can_be_kept(tmp_path, name):
    report = ImpactAnalyzer(write_files(tmp_path, ALL_FIVE)).analyze_intent(f"Rename {name} to Sum")
    can_be_kept = not name.startswith(("api/", "core/"))
    assert (report.can_deprecate, len(report.plan.tasks)) == (can_be_kept, 3 if can_be_kept else 1)


def test_an_alias_is_advised_only_where_the_old_name_can_be_kept(tmp_path):
    analyzer = ImpactAnalyzer(write_files(tmp_path / "planned", ALL_FIVE))
    java = "app/src/main/java/Tax.java"
    [of_class] = analyzer.analyze_intent(f"Rename {java}::Tax to Levy").breaking_changes
    assert of_class.migration.startswith("Write `Levy` beside `Tax` by hand")
    made = edited(tmp_path / "made", ALL_FIVE, *[(path, "otal(", "otals(") for path in SOURCES]).breaking_changes
    assert {change.path for change in made if "alias" in change.migration} == {"py/tax.py", "web/tax.ts", java}


@pytest.mark.parametrize("manifest", ["api/go.mod", "core/Cargo.toml"])
def test_a_manifest_that_cannot_be_read_is_reported_until_it_is_mended(tmp_path, manifest):
    warnings = indexed(tmp_path, ALL_FIVE | {manifest: "<<<<<<< HEAD\n", "docs/go.mod": ""}).warnings
    assert [(each.code, each.message.split()[0]) for each in warnings] == [("UNPARSED", manifest)]
    assert indexed(tmp_path, ALL_FIVE).warnings == []


def test_mv_is_surely_a_refactoring(tmp_path):
    report = ImpactAnalyzer(write_files(tmp_path, ALL_FIVE)).analyze_intent("mv web/tax.ts web/levy.ts")
    assert "LOW_CONFIDENCE" not in {warning.code for warning in report.warnings}


@pytest.mark.parametrize("suffix", [".py", ".ts", ".jsx", ".go", ".java", ".rs"])
def test_mv_renames_a_source_file_of_any_language(suffix):
    [request] = parse_requests(f"mv old{suffix} fresh{suffix}").requests
    assert (request.action, request.to) == ("rename", f"fresh{suffix}")


@pytest.mark.parametrize(
    ("line", "frame"),
    [
        ("\t/home/ann/api/tax.go:12 +0x1d", ("/home/ann/api/tax.go", 12, None)),
        ("thread 'main' panicked at src/lib.rs:7:5:", ("src/lib.rs", 7, None)),
        ("\tat shop.Tax.total(Tax.java:2)", ("Tax.java", 2, "total")),
    ],
)
def test_a_stack_frame_is_read_in_every_language(line, frame):
    assert split_intent(f"It crashes\n\n{line}").frames == [frame]


@pytest.mark.parametrize(
    ("language", "files"),
    [
        ("Go", {"go.mod", "core.go", "core_test.go", "main.go"}),
        ("Rust", {"Cargo.toml", "src/lib.rs", "src/core.rs", "tests/core.rs", "src/main.rs"}),
        (
            "Java",
            {"pom.xml", "src/test/java/notes/CoreTest.java"}
            | {"src/main/java/notes/Core.java", "src/main/java/notes/Main.java"},
        ),
    ],
)
def test_a_new_project_is_laid_out_as_its_language_expects(tmp_path, language, files):
    analyzer = ImpactAnalyzer(write_files(tmp_path, {"README.md": "# Notes\n"}))
    plan = analyzer.analyze_intent(f"Build a tool called notes in {language}").plan
    assert {path for task in plan.ordered_tasks for path in task.target_files} == {*files, "README.md"}
