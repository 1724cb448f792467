"""Which files are read, and how."""

import pytest

from orchestrator.errors import InputError
from orchestrator.index import Codebase
from orchestrator.index.scan import MAX_FILE_BYTES
from tests.support.codebases import dependents, indexed, packages
from tests.support.repos import commit_all, git, write_files

USER = "from a import f\ndef g():\n    return f('é')\n"


@pytest.mark.parametrize(
    "data",
    [
        USER.encode("utf-8-sig"),
        USER.encode("utf-16"),
        USER.replace("\n", "\r\n").encode(),
        USER.replace("\n", "\r").encode(),
        ("# coding: latin-1 é\n" + USER).encode("latin-1"),
        ("#!/bin/python\n# coding: shift_jis\n" + USER.replace("é", "ソ")).encode("shift_jis"),
        ("# coding: nonsense\n" + USER).encode(),
        ("# coding: rot13\n" + USER).encode(),
        USER.encode("cp1252"),
        ("\f\n'\\d'\n" + USER).encode(),
    ],
)
def test_a_file_is_read_however_it_was_saved(tmp_path, data):
    codebase = indexed(tmp_path, {"a.py": "def f(x): ...", "b.py": data})
    assert [use.owner for use in codebase.uses("a.py", "f")] == [None, "g"]
    assert codebase.warnings == []


@pytest.mark.parametrize(
    "source",
    [
        "class C[T, *Ts, **P](Base): ...",
        "def h[\n    T,\n](x): ...",
        "type X[T = int] = list[T]",
        "x = f'{d['k']:{w}} {\n  1 # note\n}'",
        "x = t'{a}' t'b', rt'\\d'",
        "try: ...\nexcept* A, B: ...",
    ],
)
def test_newer_syntax_is_no_fault(tmp_path, source):
    codebase = indexed(tmp_path, {"a.py": "def f(x): ...", "b.py": f"{source}\n{USER}"})
    assert [use.owner for use in codebase.uses("a.py", "f")] == [None, "g"]
    assert codebase.warnings == []


@pytest.mark.parametrize(
    "fault",
    [
        "def broken(:\n    pass",
        "x = (1,\n",
        "print 'old'",
        "<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> other",
        "if x\n    y = 1\n  z = 2",
        "x = '''open",
        "try:\n    x = 1",
        "x = 1\0",
        "print 'old'\n" * 100,
    ],
)
def test_a_file_that_does_not_parse_gives_a_warning_and_the_rest(tmp_path, fault):
    codebase = indexed(tmp_path, {"a.py": "def f(x): ...", "b.py": f"{fault}\n{USER}"})
    assert dependents(codebase, "a.py::f") == {"b.py"}
    assert codebase.definition("b.py", "g")
    assert [(each.code, each.message[:19]) for each in codebase.warnings] == [("UNPARSED", "b.py does not parse")]
    assert Codebase.open(tmp_path).unparsed == {"b.py"}


@pytest.mark.parametrize(
    "source",
    ["#" * (MAX_FILE_BYTES + 1), "x = a" + ".b" * 5000, "x = " + "-" * 50_000 + "1", "x = " + "[" * 5000],
    ids=["size", "attributes", "signs", "brackets"],
)
def test_a_file_past_a_limit_is_left_out_with_a_warning(tmp_path, source):
    codebase = indexed(tmp_path, {"big.py": source, "a.py": "def f(): ..."})
    assert [warning.message.split()[0] for warning in codebase.warnings] == ["big.py"]
    # Python itself calls too many brackets a syntax error.
    assert codebase.warnings[0].code == ("UNPARSED" if "[" in source else "SKIPPED")
    assert codebase.named("f")


def test_long_sums_and_ladders_are_not_too_deep(tmp_path):
    source = "from a import f\nx = " + " + ".join(["f()"] * 800) + "\nif x: ...\n" + "elif f(): ...\n" * 600
    assert len(indexed(tmp_path, {"a.py": "def f(): ...", "b.py": source}).uses("a.py", "f")) == 602


@pytest.mark.parametrize("with_git", [True, False])
def test_what_git_ignores_is_skipped_and_nothing_for_its_name(tmp_path, with_git):
    kept = {
        ".gitignore": "/out/\n*.gen.py\n",
        "sub/.gitignore": "!keep.gen.py\n",
        "sub/keep.gen.py": "",
        "notes.txt": "",
    }
    kept |= {f"{folder}/m.py": "" for folder in ("build", "venv", "node_modules", ".hidden", "sub/out", "with space é")}
    write_files(tmp_path, {**kept, "out/m.py": "", "a.gen.py": "", "tools/pyvenv.cfg": "", "tools/lib/m.py": ""})
    if with_git:
        git(tmp_path, "init", "-q")
    files = Codebase.open(tmp_path).files
    assert files.keys() == kept.keys()
    assert (files["notes.txt"].language, files["build/m.py"].language) == (None, "python")


def test_a_tracked_file_counts_although_it_is_ignored_until_it_is_deleted(make_repo):
    root = make_repo({"a.py": "", "b.py": ""})
    (root / ".gitignore").write_text("a.py\n")
    (root / "b.py").unlink()
    assert [*Codebase.open(root).files] == [".gitignore", "a.py"]


def test_a_folder_that_the_repository_around_it_ignores_is_still_read(make_repo):
    root = make_repo({".gitignore": "inner/\n", "inner/a.py": ""})
    assert [*Codebase.open(root / "inner").files] == ["a.py"]


@pytest.mark.parametrize("with_git", [True, False])
def test_a_link_is_another_name_for_a_file_that_is_indexed_once(tmp_path, with_git):
    users = {"by_file.py": "from p.alias import f", "by_folder.py": "from shared.real import f"}
    root = write_files(tmp_path / "repo", {**packages("p"), "p/real.py": "def f(): ...", **users})
    write_files(tmp_path, {"outside.py": "from p.real import f"})
    links = {
        "p/alias.py": "real.py",
        "shared": "p",
        "p/up": "..",
        "self": "self",
        "gone.py": "x",
        "o.py": "../outside.py",
    }
    for link, real in links.items():
        (root / link).symlink_to(real)
    if with_git:
        commit_all(root)
    codebase = Codebase.open(root)
    assert dependents(codebase, "p/real.py::f") == set(users)
    assert len(codebase.named("f")) == 1


def test_a_missing_folder_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="is not a folder"):
        Codebase.open(tmp_path / "gone")
