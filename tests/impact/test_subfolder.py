import pytest

from orchestrator.impact import ImpactAnalyzer
from orchestrator.impact.check import check_ref
from tests.support.repos import write_files

FILES = {
    "billing/pyproject.toml": "",
    "billing/ledger/__init__.py": "",
    "billing/ledger/pay.py": "def pay():\n    return 1\n\n\ndef total():\n    return 2\n",
    "shop/pyproject.toml": "",
    "shop/cart.py": "from ledger.pay import pay\n\n\ndef total():\n    return pay()\n\n\n"
    "def discount():\n    return 0\n",
}


@pytest.fixture
def repo(make_repo):
    return make_repo(FILES)


def both_reports(repo, intent):
    """As `analyze` sees the folder, and as a run does."""
    alone = ImpactAnalyzer(repo / "billing").analyze_intent(intent)
    return alone, ImpactAnalyzer(repo).analyze_intent(intent, {"folder": "billing/"})


def outside(report):
    return [warning.message for warning in report.warnings if warning.code == "OUTSIDE"]


@pytest.mark.parametrize(
    "intent",
    [
        "Rename total to amount",
        "Rename discount to rebate",
        "Rename total in cart.py to amount",
        "The discount of the cart is wrong",
        "Make total faster",
    ],
)
def test_an_analysis_and_a_run_choose_the_same_targets_inside_the_folder(repo, intent):
    alone, narrowed = both_reports(repo, intent)
    assert [f"billing/{target}" for target in alone.targets] == [str(target) for target in narrowed.targets]
    assert all(path.startswith("billing/") for task in narrowed.plan.tasks for path in task.target_files)


@pytest.mark.parametrize("intent", ["Move total to ledger/sums.py", "Add a function vat in a new file ledger/sums.py"])
def test_a_new_file_is_written_from_the_folder(repo, intent):
    _, narrowed = both_reports(repo, intent)
    assert "billing/ledger/sums.py" in {path for task in narrowed.plan.tasks for path in task.target_files}


def test_users_outside_the_folder_are_named_by_every_command(repo):
    reports = [*both_reports(repo, "Rename pay in pay.py to charge")]
    write_files(repo, {"billing/ledger/pay.py": "def total():\n    return 2\n"})
    for report in [*reports, check_ref(repo / "billing", "HEAD")]:
        assert outside(report) == ["What changes in billing/ is also used outside it, by shop/cart.py."]
    assert [outside(report) for report in both_reports(repo, "Rename total to amount")] == [[], []]
