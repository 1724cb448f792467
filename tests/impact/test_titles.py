"""A title may name a place that is not the one to edit."""

import pytest

from orchestrator.impact import ImpactAnalyzer
from tests.support.repos import write_files

FILES = {
    "grid/__init__.py": "from grid.arrays import Array\nfrom grid.api import reshape\n",
    "grid/arrays/__init__.py": "from grid.arrays.dense import DenseArray\n\nArray = DenseArray\n",
    "grid/arrays/dense.py": "class DenseArray:\n    def __init__(self, items):\n        self.first = items[0]\n",
    "grid/api.py": "from grid.shapes import infer\n\n\ndef reshape(items, shape):\n    return infer(items, shape)\n",
    "grid/shapes.py": """
        def infer(items, shape):
            if -1 in shape:
                raise ValueError("Negative dimensions cannot be inferred from the size")
            return shape
    """,
    "grid/settings.py": "def load_settings():\n    return {'precision': 2}\n",
    "grid/output.py": "def export(array):\n    return str(array)\n",
    "pyproject.toml": """
        [project]
        keywords = ["parquet", "export", "progress", "bar"]
        dependencies = ["parquet"]

        [tool.ruff]
        line-length = 120
    """,
    "README.md": "# Grid\n\nThumbnails are planned.\n",
}
REPORT = """
```
Traceback (most recent call last):
  File "/venv/grid/shapes.py", line 3, in infer
ValueError: Negative dimensions cannot be inferred from the size
```"""


@pytest.fixture
def analyze(tmp_path):
    return ImpactAnalyzer(write_files(tmp_path / "grid", FILES)).analyze_intent


def planned(report):
    return {path for task in report.plan.tasks for path in task.target_files}


@pytest.mark.parametrize("title", ["grid.reshape fails on negative dimensions", "Negative dimensions in grid.reshape"])
def test_a_name_in_the_title_of_a_report_does_not_override_the_ranking(analyze, title):
    report = analyze(title + REPORT)
    assert [candidate.path for candidate in report.candidates[:2]] == ["grid/shapes.py", "grid/api.py"]
    assert str(report.targets[0]) == "grid/shapes.py::infer"


@pytest.mark.parametrize(
    "title",
    [
        "Make grid.reshape accept negative dimensions",
        "grid/api.py fails on negative dimensions",
        "api.py::reshape fails",
    ],
)
def test_an_order_or_a_path_in_the_title_of_a_report_still_decides(analyze, title):
    assert [target.path for target in analyze(title + REPORT).targets] == ["grid/api.py"]


@pytest.mark.parametrize(
    "intent", ["grid.Array([]) fails", "grid.Array([]) fails\n```\nimport grid\ngrid.Array([])\n```"]
)
def test_a_fault_is_sought_behind_the_alias_in_a_package_file(analyze, intent):
    assert [str(target) for target in analyze(intent).targets] == ["grid/arrays/dense.py::DenseArray"]


def test_a_symptom_with_no_other_evidence_points_at_what_it_names(analyze):
    assert [str(target) for target in analyze("grid.reshape is wrong").targets] == ["grid/api.py::reshape"]


@pytest.mark.parametrize(
    ("intent", "targets"),
    [
        ("Read the settings from pyproject.toml", ["grid/settings.py"]),
        ("Add an option to load settings from `pyproject.toml`", ["grid/settings.py"]),
        ("Add pyproject.toml support to the settings", ["grid/settings.py"]),
        ("Add support for a settings file, grid.toml", ["grid/settings.py"]),
        ("Allow setting the precision in pyproject.toml", ["grid/settings.py", "pyproject.toml"]),
    ],
)
def test_a_feature_about_a_settings_file_is_planned_in_the_code(analyze, intent, targets):
    assert [target.path for target in analyze(intent).targets] == targets


def test_a_feature_whose_words_are_in_the_settings_is_planned_in_the_code(analyze):
    assert analyze("Add parquet export").targets[0].path == "grid/output.py"


@pytest.mark.parametrize("intent", ["Add a progress bar", "Add support for thumbnails"])
def test_a_feature_that_no_code_matches_is_planned_in_new_code(analyze, intent):
    assert any(path.startswith("grid/") and path not in FILES for path in planned(analyze(intent)))


@pytest.mark.parametrize(
    ("intent", "path"),
    [
        ("Add arrow to pyproject.toml", "pyproject.toml"),
        ("Add arrow to the dependencies", "pyproject.toml"),
        ("Raise the line length to 100", "pyproject.toml"),
        ("Add a section on thumbnails", "README.md"),
        ("Add a ruff.toml", "ruff.toml"),
    ],
)
def test_a_change_to_settings_or_documents_plans_no_code(analyze, intent, path):
    assert {each for each in planned(analyze(intent)) if not each.startswith("tests/")} == {path}
