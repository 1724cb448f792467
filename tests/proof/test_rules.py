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
    assert "could not be measured" in checked.proof.reason
    assert warning(checked, "NOT_MEASURED")
