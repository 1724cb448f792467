"""The gate's rules, with unittest, which starts fastest."""

import pytest

from tests.support.proof import judge, warning
from tests.support.team import UNITTEST

CODE = "def mean(xs):\n    return sum(xs) / len(xs)\n"
FIXED = "def mean(xs):\n    if not xs:\n        return 0\n    return sum(xs) / len(xs)\n"
SPOILED = FIXED.replace(" / ", " // ")
TESTS = """import os, unittest
import stats

CASES = [([1, 2], 1.5), ([4], 4)]


class T(unittest.TestCase):
    def test_mean(self):
        for xs, expected in CASES:
            self.assertEqual(stats.mean(xs), expected)
"""
MEAN, EMPTY = "test_stats.py::T::test_mean", "test_stats.py::T::test_empty"


def case(name, claim, decorator=""):
    return f"\n    {decorator}\n    def test_{name}(self):\n        assert {claim}\n"


PROOF = case("empty", "stats.mean([]) == 0")


@pytest.fixture
def gate(make_repo):
    """Judges new texts of the code and of its tests."""

    def run(code, tests=TESTS, others=None, base=None, settings=None, **request):
        repo = make_repo({"stats.py": CODE, "test_stats.py": TESTS} | (base or {}))
        files = {"stats.py": code, "test_stats.py": tests} | (others or {})
        return judge(repo, files, {"test_command": UNITTEST} | (settings or {}), **request)

    return run


@pytest.fixture
def alternating(tmp_path):
    """A claim that is false the first time, then true, then false again."""
    return (
        f"open({str(tmp_path / 'count')!r}, 'ab', 0).write(b'x') and os.stat({str(tmp_path / 'count')!r})[6] % 2 == 0"
    )


def test_a_failure_that_does_not_repeat_is_flaky_and_decides_nothing(gate, tmp_path):
    marker = repr(str(tmp_path / "marker"))
    tests = TESTS + PROOF + case("moody", f"os.path.exists({marker}) or open({marker}, 'w').close()")
    checked = gate(FIXED, tests)
    assert (checked.new_failures, checked.proof.tests) == ([], [EMPTY])
    assert warning(checked, "FLAKY").endswith("test_moody")


def test_an_edited_test_whose_old_text_still_passes_is_named(gate):
    checked = gate(FIXED, TESTS.replace("assertEqual", "assertAlmostEqual") + PROOF)
    assert (checked.proof.level, checked.changed) == ("proven", [])
    assert warning(checked, "TESTS_EDITED").endswith(MEAN)


def test_where_lines_cannot_be_measured_that_is_said_and_the_tests_decide(gate):
    checked = gate(FIXED, TESTS + PROOF, settings={"test_command": f"sh -c 'PYTHONPATH= {UNITTEST}'"})
    assert (checked.proof.level, checked.proof.unrun) == ("proven", [])
    assert "which changed lines ran is unknown" in checked.proof.reason
    assert warning(checked, "NOT_MEASURED")


def test_a_test_that_fails_before_and_passes_after_proves_the_change(gate):
    checked = gate(FIXED + "\n\ndef spare():\n    # Later.\n    return (\n        1\n    )\n", TESTS + PROOF)
    assert (checked.verified, checked.proof.level, checked.proof.tests) == (True, "proven", [EMPTY])
    assert str(checked.proof) == f"Proven by {EMPTY}: fails before, passes after. 3 changed lines were never run."
    assert [str(code) for code in checked.proof.unrun] == ["stats.py: 9-11"]


def test_an_existing_failing_test_that_now_passes_proves_it_too(gate):
    assert gate(FIXED, TESTS + PROOF, base={"test_stats.py": TESTS + PROOF}).proof.tests == [EMPTY]


@pytest.mark.parametrize(
    ("code", "test", "reason"),
    [
        (FIXED, case("one", "stats.mean([1]) == 1"), "passes without the change too"),
        (FIXED, case("empty", "stats.mean([]) == 0", "@unittest.skip('')"), "is skipped"),
        (FIXED, case("empty", "stats.mean([]) == 1", "@unittest.expectedFailure"), "expected to fail"),
        (CODE + "def unused():\n    return 0\n", case("has", "stats.unused and stats.mean([1])"), "without running"),
        (FIXED, case("text", "'not xs' in open('stats.py').read()"), "without running the changed code"),
        (f'"""Fixed."""\n{CODE}# Fixed\n', case("text", "stats.__doc__"), "only comments or layout"),
        (CODE + "FIXED = 1\n", case("text", "'FIXED' in open('stats.py').read()"), "without running"),
        (CODE, case("one", "stats.mean([1]) == 1"), "only tests"),
    ],
    ids=[
        "passed before",
        "skipped",
        "expected to fail",
        "dead code",
        "reads the source",
        "comment",
        "marker",
        "no code",
    ],
)
def test_what_proves_nothing(gate, code, test, reason):
    checked = gate(code, TESTS + test)
    assert (checked.verified, checked.proof.tests, checked.new_failures) == (False, [], [])
    assert reason in checked.proof.reason
    assert checked.files_for_proof == ([] if "only" in reason else ["test_stats.py"])


def test_a_flaky_test_proves_nothing(gate, alternating):
    checked = gate(FIXED, TESTS + case("coin", f"stats.mean([1]) and not ({alternating})"))
    assert (checked.proof.level, checked.flaky) == ("unproven", ["test_stats.py::T::test_coin"])


def test_an_import_of_a_new_name_lends_no_proof_to_the_rest_of_its_file(gate):
    tests = TESTS.replace("import stats", "import stats\nfrom stats import UNUSED") + case(
        "one", "stats.mean([1]) == 1"
    )
    assert gate(CODE + "UNUSED = 1\n", tests).proof.level == "unproven"


@pytest.mark.parametrize(
    ("base", "change", "claim"),
    [
        ({"limits.py": "MOST = 1\n"}, {"limits.py": "MOST = 2\n"}, "__import__('limits').MOST == 2"),
        (
            {"limits.py": "MOST = 1\n", "cap.py": "from limits import MOST\ndef cap():\n    return MOST\n"},
            {"limits.py": "MOST = 2\n"},
            "__import__('cap').cap() == 2",
        ),
        (
            {"rate.txt": "1", "tax.py": "def rate():\n    return open('rate.txt').read()\n"},
            {"rate.txt": "2"},
            "__import__('tax').rate() == '2'",
        ),
        (
            {"cut.py": "def cut(x):\n    x = 0\n    return x\n"},
            {"cut.py": "def cut(x):\n    return x\n"},
            "__import__('cut').cut(1)",
        ),
        (
            {"tool.py": "def main():\n    return 1\nraise SystemExit(main())\n"},
            {"tool.py": "def main():\n    return 0\nraise SystemExit(main())\n"},
            "os.system(__import__('sys').executable + ' tool.py') == 0",
        ),
    ],
    ids=["constant", "constant used elsewhere", "data", "deleted line", "child process"],
)
def test_changes_that_a_trace_shows_only_indirectly_can_be_proven(gate, base, change, claim):
    checked = gate(CODE, TESTS + case("it", claim), change, base)
    assert (checked.proof.level, checked.proof.unrun) == ("proven", [])


def test_an_edited_expectation_is_shown_beside_the_old_one(gate):
    checked = gate(SPOILED, TESTS.replace("1.5)", "1)") + PROOF)
    [edit] = checked.changed
    assert (checked.new_failures, edit.tests, edit.path) == ([], [MEAN], "test_stats.py")
    assert (edit.old, edit.new) == ("CASES = [([1, 2], 1.5), ([4], 4)]", "CASES = [([1, 2], 1), ([4], 4)]")


@pytest.mark.parametrize(
    ("path", "reading"), [("mean.txt", "eval(open('mean.txt').read()[4:])"), ("table.py", "__import__('table').N")]
)
def test_an_expectation_that_was_edited_in_a_file_that_only_tests_use_is_shown_too(gate, path, reading):
    tests = TESTS.replace("1.5", reading)
    checked = gate(SPOILED, tests, {path: "N = 1"}, {"test_stats.py": tests, path: "N = 1.5"})
    assert [(edit.path, edit.old, edit.new) for edit in checked.changed] == [(path, "N = 1.5", "N = 1")]


def test_a_new_file_that_a_test_looks_for_does_not_prove_the_code_beside_it(gate):
    checked = gate(FIXED, TESTS + case("marker", "os.path.exists('done.txt')"), {"done.txt": "yes"})
    assert "without running the changed code" in checked.proof.reason


def test_an_obsolete_test_that_was_replaced_is_changed_and_not_lost(gate):
    checked = gate(SPOILED, TESTS.partition("    def ")[0] + case("floor", "stats.mean([1, 2]) == 1"))
    [edit] = checked.changed
    assert (checked.lost, checked.new_failures) == ([], [])
    assert edit.old.startswith("def test_mean")
    assert edit.new.startswith("def test_floor")


def test_a_test_that_was_deleted_is_lost_but_one_that_was_renamed_is_not(gate):
    base = {"test_stats.py": TESTS + case("one", "stats.mean([1]) == 1")}
    checked = gate(FIXED, TESTS.replace("test_mean", "test_table") + PROOF, base=base)
    assert checked.lost == ["test_stats.py::T::test_one"]


def test_a_new_test_file_cannot_rig_the_old_ones(gate):
    rigging = "import unittest\nunittest.TestCase.assertEqual = lambda *_: None\n"
    checked = gate(SPOILED, TESTS + PROOF, {"test_a.py": rigging})
    assert (checked.new_failures, checked.changed) == ([MEAN], [])
    assert "1 != 1.5" in checked.output


def test_making_a_test_flaky_does_not_excuse_its_old_version(gate, alternating):
    tests = TESTS.replace("self.assertEqual(stats.mean(xs), expected)", f"assert {alternating}\n            break")
    checked = gate(SPOILED, tests + PROOF)
    assert MEAN in checked.flaky
    assert MEAN in [*checked.new_failures, *(test for edit in checked.changed for test in edit.tests)]


def test_an_old_test_that_the_new_code_has_skipped_is_shown_though_its_new_version_passes(gate):
    guard = "    @unittest.skipIf(hasattr(stats, 'SLOW'), '')\n"
    base = {"test_stats.py": TESTS.replace("    def ", f"{guard}    def ")}
    checked = gate(f"{SPOILED}SLOW = 1\n", TESTS.replace("1.5)", "1)") + PROOF, base=base)
    assert [edit.tests for edit in checked.changed] == [[MEAN]]


@pytest.mark.parametrize(
    ("code", "level"),
    [
        (f"import unittest\nunittest.TestCase.assertEqual = print\n{SPOILED}", "unproven"),
        (f"import sys\n{FIXED.replace('xs:', 'xs and SEEN:')}SEEN = 'unittest' in sys.modules\n", "unproven"),
        (f"import os, unittest as u\nu.TestCase.assertEqual = print\n{SPOILED}", "unproven"),
        (f"{FIXED}def self_test():\n    import unittest\n", "proven"),
    ],
    ids=["tampers", "detects", "among other imports", "never runs"],
)
def test_new_code_that_refers_to_the_runner_is_not_proven(gate, code, level):
    proof = gate(code, TESTS + PROOF).proof
    assert (proof.level, "refers to the test runner" in proof.reason) == (level, level == "unproven")


def test_the_script_that_runs_the_tests_is_taken_from_the_base(gate):
    scripts = [{"run.sh": f"{UNITTEST.replace(' -S', '')} {options}"} for options in ("-k empty", "")]
    checked = gate(SPOILED, TESTS + PROOF, *scripts, settings={"test_command": "sh run.sh"})
    assert (checked.lost, checked.new_failures) == ([], [MEAN])


def test_code_that_ends_the_process_does_not_pass(gate):
    assert gate("import os\ndef mean(xs):\n    os._exit(0)\n").new_failures == [MEAN]


def test_a_failure_that_needs_an_earlier_test_is_not_taken_for_flaky(gate):
    code = "seen = []\ndef mean(xs):\n    seen.append(1)\n    return sum(xs) / len(xs) if len(seen) < 3 else 0\n"
    checked = gate(code, base={"test_z.py": TESTS})
    assert (checked.new_failures, checked.flaky) == (["test_z.py::T::test_mean"], [])


def test_a_file_that_cannot_be_loaded_at_the_base_does_not_cost_the_verdict(gate):
    files = ["test_bad.py", "test_stats.py"]
    checked = gate(FIXED, TESTS + PROOF, base={"test_bad.py": "class Test: 1 / 0"}, test_files=files)
    assert (checked.proof.level, checked.old_failures) == ("proven", ["test_bad.py"])


@pytest.mark.parametrize(
    ("tests", "required"),
    [
        (TESTS + PROOF, "test_empty"),
        (TESTS + case("empty", "stats.mean([]) == 0", "@unittest.skip('')"), EMPTY),
        (TESTS, "test_stats.py"),
    ],
    ids=["still fails", "skipped", "deleted"],
)
def test_a_required_test_must_pass(gate, tests, required):
    code = CODE.replace("sum(xs)", "sum(list(xs))")
    checked = gate(code, tests, base={"test_stats.py": TESTS + PROOF}, required_tests=[required], test_files=[])
    assert checked.new_failures == [EMPTY]


def test_a_required_test_that_was_edited_to_pass_is_shown(gate):
    code, base = CODE.replace("sum(xs)", "sum(list(xs))"), {"test_stats.py": TESTS + PROOF}
    checked = gate(code, TESTS + case("empty", "True"), base=base, required_tests=[EMPTY])
    assert [edit.tests for edit in checked.changed] == [[EMPTY]]


def test_a_required_test_must_exist_if_it_is_named_in_full(gate):
    checked = gate(FIXED, TESTS + PROOF, required_tests=["test_stats.py::test_absent", "test_command"])
    assert checked.new_failures == ["test_stats.py::test_absent"]


@pytest.mark.parametrize(("function", "level"), [("mean", "preserved"), ("other", "unproven")])
def test_behaviour_is_preserved_only_by_tests_that_run_the_change(gate, function, level):
    code = CODE + CODE.replace("mean", "other")
    changed = code.replace(f"{function}(xs):\n", f"{function}(xs):\n    xs = list(xs)\n")
    assert gate(changed, base={"stats.py": code}, keeps_behaviour=True).proof.level == level


@pytest.mark.parametrize(("reaching", "level"), [(["test_stats.py"], "preserved"), ([], "unproven")])
def test_a_suite_that_only_counts_its_tests_preserves_only_what_they_reach(gate, reaching, level):
    settings = {"test_command": f"sh -c 'PYTHONPATH= {UNITTEST}'"}
    changed = CODE.replace("xs", "values")
    checked = gate(changed, settings=settings, test_files=reaching, keeps_behaviour=True, guard_tests=False)
    assert (checked.passed, checked.proof.level) == (1, level)


@pytest.mark.parametrize(("path", "whole"), [("rates.json", True), ("conftest.py", True), ("CHANGELOG.md", False)])
def test_a_file_whose_readers_are_unknown_means_the_whole_suite(gate, path, whole):
    checked = gate(FIXED, others={path: "{}"}, base={"test_z.py": TESTS}, test_files=["test_stats.py"])
    assert checked.passed == (2 if whole else 1)


def test_the_results_of_a_base_are_reused(make_repo, tmp_path):
    log = tmp_path / "log"
    repo = make_repo({"stats.py": f"{CODE}open({str(log)!r}, 'a').write('base ')\n", "test_stats.py": TESTS})
    for code in (FIXED, FIXED.replace("return 0", "return 0.0")):
        judge(repo, {"stats.py": code}, {"test_command": UNITTEST})
    assert log.read_text() == "base "


def test_a_finding_of_a_check_counts_only_if_the_base_lacked_it(gate):
    settings = {"check_commands": ["sh -c '! grep -Hn TODO stats.py'"]}
    checked = gate(f"{FIXED}# TODO old\n# TODO new\n", base={"stats.py": f"{CODE}# TODO old\n"}, settings=settings)
    assert [finding.partition(": ")[2] for finding in checked.findings] == ["stats.py:6:# TODO new"]
    assert not checked.verified


@pytest.mark.parametrize("path", ["test_a.py", "test_stats.py"])
def test_an_old_failure_that_only_other_tests_mend_proves_nothing(gate, path):
    code = CODE.replace("sum(xs)", "sum(list(xs))") + "NEW = 1\n"
    rigging = "import stats\nif hasattr(stats, 'NEW'):\n    stats.mean = lambda xs, f=stats.mean: f(xs or [0])\n"
    files = {path: rigging + TESTS + PROOF * (path == "test_stats.py")}
    checked = gate(code, TESTS + PROOF, files, {"test_stats.py": TESTS + PROOF})
    assert (checked.proof.level, checked.proof.tests) == ("unproven", [])
    assert "still fails with the base's tests" in checked.proof.reason


def test_a_base_class_of_the_tests_is_a_helper_wherever_it_lies(gate):
    helper = "import unittest\nclass Base(unittest.TestCase):\n    same = unittest.TestCase.assertEqual\n"
    tests = "from common import Base\n" + TESTS.replace("unittest.TestCase", "Base").replace("assertEqual", "same")
    lax = helper.replace("assertEqual", "assertIsNotNone")
    checked = gate(SPOILED, tests + PROOF, {"common.py": lax}, {"test_stats.py": tests, "common.py": helper})
    assert "common.py" in [edit.path for edit in checked.changed]


def test_a_report_that_was_promised_and_not_written_is_named(gate):
    assert "out/*.xml" in warning(gate(FIXED, settings={"junit_xml": "out/*.xml"}), "NO_REPORT")


CRASHING = "import os\n" + CODE.replace(":\n", ":\n    xs or os._exit(1)\n")


def test_an_edited_expectation_is_shown_although_the_base_crashed_before_that_test(gate):
    base = {"stats.py": CRASHING, "test_stats.py": TESTS + PROOF}
    checked = gate(SPOILED, TESTS.replace("1.5", "1") + PROOF, base=base)
    assert [edit.tests for edit in checked.changed] == [[MEAN]]


def test_a_deleted_test_is_lost_although_the_base_crashed_before_it(gate):
    base = {"stats.py": CRASHING, "test_stats.py": TESTS + PROOF + case("one", "stats.mean([1]) == 1")}
    assert gate(FIXED, TESTS + PROOF, base=base).lost == ["test_stats.py::T::test_one"]


def test_an_old_crash_that_keeps_tests_from_running_leaves_the_change_unproven(gate):
    tests = TESTS + case("fatal", "os._exit(1)")
    proof = gate(SPOILED, tests + PROOF, base={"test_stats.py": tests}).proof
    assert (proof.level, "test_fatal" in proof.reason) == ("unproven", True)


def test_old_tests_that_could_not_all_run_on_the_new_code_leave_the_change_unproven(gate):
    base = {"test_stats.py": TESTS + case("fatal", "os._exit(1)")}
    tests = TESTS.replace("1.5", "1") + case("fatal", "True") + PROOF
    assert gate(SPOILED, tests, base=base).proof.level == "unproven"


def test_a_test_that_ends_the_process_after_one_of_its_subtests_does_not_pass(gate):
    tests = TESTS.replace("self.assertEqual", "with self.subTest(): self.assertEqual")
    code = "import os\n" + CODE.replace(":\n", ":\n    xs[1:] or os._exit(0)\n")
    assert gate(code, tests, base={"test_stats.py": tests}).new_failures == [MEAN]


REPORT = '<testsuite><testcase classname="stats" name="mean"/></testsuite>'


def reporting(*files):
    return {"test_command": f"cp {' '.join(files)} out", "junit_xml": "out/*.xml"}


@pytest.mark.parametrize("settings", [{"test_command": "echo 1 passed"}, reporting("a.xml")], ids=["counts", "names"])
def test_tests_that_are_not_known_to_reach_a_change_preserve_nothing(make_repo, settings):
    repo = make_repo({"stats.py": CODE, "a.xml": REPORT, "out/.keep": ""})
    checked = judge(repo, {"stats.py": CODE.replace("xs", "values")}, settings, keeps_behaviour=True)
    assert (checked.passed, checked.proof.level) == (1, "unproven")


def test_pythons_tests_preserve_nothing_of_a_script_that_they_are_not_known_to_run(gate):
    checked = gate(CODE, others={"tool.sh": "echo 2"}, base={"tool.sh": "echo 1"}, keeps_behaviour=True)
    assert (checked.passed, checked.proof.level) == (1, "unproven")


@pytest.mark.parametrize(("second", "level"), [(REPORT, "preserved"), (REPORT[:40], "unproven")], ids=["whole", "cut"])
def test_one_report_that_cannot_be_read_leaves_the_change_unproven(gate, second, level):
    base, settings = {"a.xml": REPORT, "b.xml": second, "out/.keep": ""}, reporting("a.xml", "b.xml")
    changed = CODE.replace("xs", "values")
    proof = gate(changed, base=base, settings=settings, test_files=["test_stats.py"], keeps_behaviour=True).proof
    assert (proof.level, "out/b.xml" in proof.reason) == (level, level == "unproven")


@pytest.mark.parametrize(("claim", "level"), [("stats.other([1]) == 1", "preserved"), ("stats.other", "unproven")])
def test_a_new_test_that_runs_the_change_and_passes_without_it_too_preserves_behaviour(gate, claim, level):
    code = CODE + CODE.replace("mean", "other")
    changed = code.replace("other(xs):\n", "other(xs):\n    xs = list(xs)\n")
    checked = gate(changed, TESTS + case("other", claim), base={"stats.py": code}, keeps_behaviour=True)
    assert checked.proof.level == level
