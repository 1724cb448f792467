"""The index stays current, shares its work, and survives company and accidents."""

import os
import random
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import orchestrator
from orchestrator.errors import GraphUnavailableError, InputError
from orchestrator.graph import open_graph
from orchestrator.index import Codebase, extraction, scan
from orchestrator.index.languages import reader_of
from orchestrator.index.records import IMPORT_KINDS, USE_KINDS
from tests.support.repos import git, write_files

FILES = {"a.py": "def f():\n    return 1\n", "b.py": "from a import f\nf()", "c.py": "x = 1"}
MANY = {f"m{number}.py": f"from m0 import f0\ndef f{number}(): f0()" for number in range(1, 450)}
MANY["m0.py"] = "def f0(): ..."


def work(root):
    """How many files opening it parses and links."""
    totals = {"parsing": 0, "linking": 0}
    Codebase.open(root, progress=lambda stage, _, total: totals.update({stage: total}))
    return totals["parsing"], totals["linking"]


def script(source, *arguments, **options):
    environment = {**os.environ, "PYTHONPATH": str(Path(orchestrator.__file__).parents[1])}
    return subprocess.Popen([sys.executable, "-P", "-c", source, *arguments], env=environment, **options)


def test_only_what_an_edit_can_change_is_done_again(tmp_path):
    assert work(write_files(tmp_path, FILES)) == (3, 3)
    assert work(tmp_path) == (0, 0)
    assert work(write_files(tmp_path, {"a.py": "\ndef f():\n    return 2\ndef g(): ..."})) == (1, 1)
    assert work(write_files(tmp_path, {"a.py": "class f: ..."})) == (1, 2)
    assert work(write_files(tmp_path, FILES)) == (0, 0)


def test_a_refreshed_codebase_is_the_same_object_until_a_file_changes(tmp_path):
    codebase = Codebase.open(write_files(tmp_path, FILES))
    assert codebase.refreshed() is codebase
    write_files(tmp_path, {"new.py": "y = 1"})
    assert (len(codebase.refreshed().named("y")), len(codebase.named("y"))) == (1, 0)


def test_work_trees_share_the_work_but_not_the_answers(make_repo, tmp_path):
    root = make_repo(FILES)
    first = Codebase.open(root)
    git(root, "worktree", "add", "-q", str(tmp_path / "other"))
    assert work(write_files(tmp_path / "other", {"c.py": "from a import f"})) == (1, 1)
    assert {use.path for use in Codebase.open(tmp_path / "other").uses("a.py", "f")} == {"b.py", "c.py"}
    assert {use.path for use in first.uses("a.py", "f")} == {"b.py"}


def test_an_edit_that_keeps_size_and_time_is_seen(tmp_path, monkeypatch):
    monkeypatch.setattr(scan, "_SETTLED_NANOSECONDS", 0)
    monkeypatch.setattr(scan, "_MIN_REMEMBERED_FILES", 0)
    Codebase.open(write_files(tmp_path, FILES))
    before = (tmp_path / "c.py").stat()
    (tmp_path / "c.py").write_text("y = 1")
    os.utime(tmp_path / "c.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert Codebase.open(tmp_path).named("y")


def test_a_file_that_is_saved_while_it_is_indexed_is_read_again(tmp_path, monkeypatch):
    extract_all = extraction.extract_all

    def after_a_save(read, files):
        write_files(tmp_path, {"c.py": "y = 1"})
        return extract_all(read, files)

    monkeypatch.setattr(extraction, "extract_all", after_a_save)
    assert Codebase.open(write_files(tmp_path, FILES)).named("y")


VERSIONS = {
    "p/__init__.py": ["", "from p.base import *", "from p.kind import Kind as Base, make", "base = 1"],
    "p/base.py": [
        "class Base:\n    def run(self): ...",
        "class Base:\n    @property\n    def run(self): return Base()\n    def stop(self): ...",
        "__all__ = []\nclass Base(dict): ...",
        "class Base:\n    def __getattr__(self, name): ...\ndef make(): return Base()",
    ],
    "p/kind.py": [
        "from p.base import Base\nclass Kind(Base): ...\ndef make(): return Kind()",
        "from . import base\nclass Kind(base.Base):\n    def run(self): ...\ndef make(): return base.Base()",
        "class Kind:\n    def __init__(self): self.run = make()\ndef make(): ...",
    ],
    "p/extra.py": ["def stop(): ..."],
    "user.py": [
        "import p\np.Base().run.stop()\np.make().run()\np.extra.stop()\nimport_module(f'p.{x}')",
        "from p.kind import *\nclass Mine(Kind):\n    def run(self): super().run()"
        "\n    def stop(self): ...\n'p.base.Base.run'.x",
    ],
    "conftest.py": ["import p\n@fixture\ndef it(): return p.make()", "@fixture(autouse=True)\ndef other(): ..."],
    "test_it.py": ["def test(it): it.run()"],
}


@pytest.mark.parametrize("seed", range(3))
def test_any_series_of_edits_gives_the_same_graph_as_a_fresh_index(tmp_path, seed):
    choose = random.Random(seed).choice
    root = write_files(tmp_path / "repo", {path: versions[0] for path, versions in VERSIONS.items()})
    graph = open_graph()
    for step in range(40):
        path = choose([*VERSIONS])
        if (source := choose([None, *VERSIONS[path], *VERSIONS[path]])) is None:
            (root / path).unlink(missing_ok=True)
        else:
            (root / path).write_text(source)
        updated, fresh = (
            sorted(
                Codebase.open(root, graph, repository=name).edges_from(
                    VERSIONS, {*IMPORT_KINDS, *USE_KINDS, "implicit"}
                )
            )
            for name in ("kept", f"fresh {step}")
        )
        assert updated == fresh


EDITS = {
    "an import cycle is entered at another place": (
        {"a.py": "from b import K", "b.py": "from a import K", "user.py": ""},
        {"user.py": "from a import K\nK()"},
    ),
    "a stub gets its source": ({"m.pyi": "def f(): ..."}, {"m.py": "def f(): ..."}),
    "a package's stub gets its source": (
        {"p/__init__.pyi": "def f(): ...", "p/user.py": "from . import f"},
        {"p/__init__.py": "def f(): ..."},
    ),
}


@pytest.mark.parametrize("case", EDITS)
def test_an_edit_gives_the_same_graph_as_a_fresh_index(tmp_path, case):
    files, edit = EDITS[case]
    graph = open_graph()
    Codebase.open(write_files(tmp_path, files), graph, repository="kept")
    write_files(tmp_path, edit)
    updated, fresh = (
        sorted(Codebase.open(tmp_path, graph, repository=name).edges_from(files | edit, IMPORT_KINDS | USE_KINDS))
        for name in ("kept", "fresh")
    )
    assert updated == fresh != []


def test_threads_and_processes_may_index_at_once(tmp_path):
    root = write_files(tmp_path, MANY)
    others = [script("import sys; from orchestrator.index import *; Codebase.open(sys.argv[1])", root) for _ in "ab"]
    with ThreadPoolExecutor() as pool:
        counts = [*pool.map(lambda _: len(Codebase.open(root).importers("m0.py")), "abc")]
    assert (counts, [other.wait() for other in others]) == ([449] * 3, [0, 0])


@pytest.mark.parametrize("stage", ["parsing", "linking"])
def test_a_kill_leaves_the_index_usable_and_keeps_what_was_parsed(tmp_path, stage):
    dying = "import os, sys; from orchestrator.index import *\n"
    dying += "Codebase.open(sys.argv[1], progress=lambda stage, *_: stage == sys.argv[2] and os._exit(9))"
    assert script(dying, write_files(tmp_path, MANY), stage).wait() == 9
    assert work(tmp_path)[0] < len(MANY)
    assert len(Codebase.open(tmp_path).importers("m0.py")) == 449


@pytest.fixture
def extracted_here(monkeypatch):
    """Makes two processes share even a small job, and lists the files that this one extracts."""
    paths, extract = [], extraction.extract
    monkeypatch.setattr(extraction, "_BYTES_PER_WORKER", 1)
    monkeypatch.setattr(extraction, "_cores", lambda: 2)
    monkeypatch.setattr(extraction, "extract", lambda path, data: paths.append(path) or extract(path, data))
    return paths


def test_workers_run_none_of_the_code_in_the_current_directory(tmp_path, monkeypatch, extracted_here):
    traps = dict.fromkeys(("orchestrator/__init__.py", "json.py", "sitecustomize.py"), "open('ran', 'w')")
    monkeypatch.chdir(write_files(tmp_path, {**FILES, **traps}))
    codebase = Codebase.open(tmp_path)
    assert len(extracted_here) == 2
    assert codebase.uses("a.py", "f")
    assert not (tmp_path / "ran").exists()


def test_the_share_of_a_worker_that_cannot_start_is_not_lost(tmp_path, monkeypatch, extracted_here):
    monkeypatch.setattr(extraction, "_START", "raise SystemExit(1)")
    assert Codebase.open(write_files(tmp_path, FILES)).uses("a.py", "f")
    assert sorted(extracted_here) == [*FILES]


def test_a_newer_format_is_refused_untouched(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "graph.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    before = file.read_bytes()
    with pytest.raises(InputError, match="newer Volks"):
        open_graph(file)
    assert file.read_bytes() == before


def test_damaged_facts_give_a_clear_error(tmp_path, volks_home):
    Codebase.open(write_files(tmp_path, FILES))
    with closing(sqlite3.connect(volks_home / "graph.sqlite")) as database, database:
        database.execute("UPDATE fact SET data = x'ff'")
    with pytest.raises(GraphUnavailableError, match="damaged"):
        Codebase.open(tmp_path).definitions("a.py")


def test_a_damaged_file_is_named_in_the_error(tmp_path):
    write_files(tmp_path, {"graph.sqlite": "not a database" * 100})
    with pytest.raises(GraphUnavailableError, match=r"Knowledge graph unavailable: .*graph\.sqlite"):
        open_graph(tmp_path / "graph.sqlite")


def test_an_edit_loads_only_the_resolver_of_its_own_language(tmp_path, monkeypatch):
    write_files(tmp_path, {**FILES, "web/a.ts": "export const a = 1;\n", "web/b.ts": "import { a } from '@/a';\n"})
    Codebase.open(tmp_path)
    with monkeypatch.context() as patched:
        patched.delattr(type(reader_of("a.ts")), "resolver")
        write_files(tmp_path, {"a.py": "def g(): ...\n"})
        assert Codebase.open(tmp_path).definition("a.py", "g")
    write_files(tmp_path, {"tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./web/*"]}}}'})
    assert Codebase.open(tmp_path).importers("web/a.ts")
