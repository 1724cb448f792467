"""Which files a change reaches, and the cycles among them."""

import pytest

from orchestrator.impact import ImpactAnalyzer
from orchestrator.impact.cycles import import_cycles
from orchestrator.impact.dependencies import affected_files, impact_scope
from tests.support.codebases import dependents, indexed, packages, target

CHAIN = {
    "a.py": "def f(): ...\ndef unrelated(): ...",
    "b.py": "from a import f\ndef _inner():\n    f()\ndef g(): _inner()\ndef other(): ...",
    "c.py": "import b\ndef h(): b.g()",
    "d.py": "from c import h\ndef i(): h()",
    "e.py": "from d import i\ni()",
    "bystander.py": "from a import unrelated\nfrom b import other",
}


def test_severity_falls_with_each_of_three_hops(tmp_path):
    files = affected_files(indexed(tmp_path, CHAIN), [target("a.py::f")])
    assert [(file.path, file.hops, file.severity) for file in files] == [
        ("a.py", 0, "CRITICAL"),
        ("b.py", 1, "HIGH"),
        ("c.py", 2, "MEDIUM"),
        ("d.py", 3, "LOW"),
    ]
    assert [file.reason for file in files[1:3]] == ["_inner calls f", "h calls g"]
    assert [(place.path, place.line) for place in files[2].via] == [("c.py", 2), ("b.py", 4), ("b.py", 3), ("a.py", 1)]


def test_a_file_has_all_its_importers_as_dependents(tmp_path):
    assert dependents(indexed(tmp_path, CHAIN), "a.py") == {"b.py", "bystander.py", "c.py", "d.py"}


def test_the_scope_looks_both_ways_and_leaves_the_target_out(tmp_path):
    codebase, targets = indexed(tmp_path, CHAIN), [target("c.py")]
    scope = impact_scope(codebase, targets, affected_files(codebase, targets))
    assert (scope.upstream_dependencies, scope.downstream_dependencies) == (["d.py", "e.py"], ["b.py", "a.py"])
    assert (scope.target_module, scope.affected_modules) == ("c", ["c", "d", "e"])


def test_an_unresolved_use_is_possible_and_never_low(tmp_path):
    codebase = indexed(tmp_path, {"a.py": "class A:\n    def put(self): ...", "test_a.py": "def f(x): x.put()"})
    targets = [target("a.py::A.put")]
    assert dependents(codebase, "a.py::A.put") == {"test_a.py?"}
    assert impact_scope(codebase, targets, affected_files(codebase, targets)).severity == "MEDIUM"


CHOIR = {
    "choir/__init__.py": "from choir.tuning import PITCH",
    "choir/tuning.py": "PITCH = 440\nTEMPO = 1",
    "choir/alto.py": "def sing(): ...",
    "choir/lazy.py": "",
    "concert.py": "from choir.alto import sing",
}
EVERYONE = {"choir/__init__.py", "choir/alto.py", "choir/lazy.py", "concert.py"}


@pytest.mark.parametrize(
    ("changed", "names_disappear", "expected"),
    [
        ("choir/tuning.py", True, EVERYONE),
        ("choir/tuning.py::PITCH", True, EVERYONE),
        ("choir/tuning.py::TEMPO", True, set()),
        ("choir/tuning.py", False, {"choir/__init__.py"}),
        ("choir/alto.py", True, {"concert.py"}),
        ("choir/__init__.py", False, EVERYONE - {"choir/__init__.py"} | {"choir/tuning.py"}),
    ],
)
def test_only_what_breaks_a_package_as_it_is_imported_reaches_all_its_modules(
    tmp_path, changed, names_disappear, expected
):
    assert dependents(indexed(tmp_path, CHOIR), changed, names_disappear=names_disappear) == expected


def test_an_import_on_demand_does_not_break_the_package(tmp_path):
    codebase = indexed(tmp_path, {**CHOIR, "choir/__init__.py": "def f():\n    from . import tuning"})
    assert dependents(codebase, "choir/tuning.py") == {"choir/__init__.py"}


STORES = {
    "base.py": "class Store:\n    def put(self): ...\n    def __len__(self): ...",
    "disk.py": "from base import Store\nclass Disk(Store):\n    def put(self): ...",
    "tape.py": "from base import Store\nclass Tape(Store):\n    def put(self): super().put()",
    "any_store.py": "import base\ndef f(store: base.Store): store.put()",
    "exact.py": "import base\nbase.Store().put()",
    "on_disk.py": "import disk\ndisk.Disk().put()",
}


def test_a_method_reaches_its_overrides_and_their_callers(tmp_path):
    assert dependents(indexed(tmp_path, STORES), "base.py::Store.put") == STORES.keys() - {"base.py"}


def test_an_override_may_run_wherever_its_base_is_called_on_any_subclass(tmp_path):
    assert dependents(indexed(tmp_path, STORES), "disk.py::Disk.put") == {"on_disk.py", "any_store.py?"}


def test_a_special_method_may_matter_to_every_user_of_its_class(tmp_path):
    assert "exact.py?" in dependents(indexed(tmp_path, STORES), "base.py::Store.__len__", names_disappear=False)


@pytest.mark.parametrize(
    ("back", "cycles"),
    [
        ("import p.a", [["p/a.py", "p/b.py", "p/c.py"]]),
        ("from . import a", [["p/a.py", "p/b.py", "p/c.py"]]),
        ("class C:\n    from .b import x", [["p/b.py", "p/c.py"]]),
        ("def f():\n    import p.a", []),
        ("if typing.TYPE_CHECKING:\n    import p.a", []),
        ("NAME = 'p.a'", []),
        ("", []),
    ],
)
def test_only_imports_that_run_at_once_make_a_cycle(tmp_path, back, cycles):
    files = {"p/__init__.py": "from p import a", "p/a.py": "from p import b", "p/b.py": "import p.c", "p/c.py": back}
    assert import_cycles(indexed(tmp_path, files), [*files]) == cycles


def test_a_cycle_makes_the_report_critical_and_comes_with_advice(tmp_path):
    root = indexed(tmp_path, {"a.py": "import b\ndef f(): ...", "b.py": "import a"}).root
    report = ImpactAnalyzer(root).analyze_intent("Fix f in a.py", {})
    [warning] = [each for each in report.warnings if each.code == "ERR-006"]
    assert (report.cycles, report.scope.severity) == ([["a.py", "b.py"]], "CRITICAL")
    assert "a.py -> b.py -> a.py. Move what these files share" in warning.message


def test_a_cycle_elsewhere_is_not_reported(tmp_path):
    codebase = indexed(
        tmp_path, {**packages("p"), "p/a.py": "import p.b", "p/b.py": "import p.a", "c.py": "import p.a"}
    )
    assert import_cycles(codebase, ["c.py"]) == []
