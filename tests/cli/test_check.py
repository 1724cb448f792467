import json

import pytest
import typer
from typer.testing import CliRunner

from orchestrator.errors import InputError
from orchestrator.impact.check import check_ref
from tests.support.breaks import named
from tests.support.repos import commit_all, git, write_files
from volks.cli.commands.check import check

LIB = "def price(item):\n    return item.cost\n\n\ndef tax(item):\n    return 0\n"
FILES = {
    "lib.py": LIB,
    "till.py": "from lib import price\n\n\ndef total(item):\n    return price(item)\n",
    "test_till.py": "from till import total\n\n\ndef test_total():\n    total(1)\n",
    "test_tax.py": "from lib import tax\n\n\ndef test_tax():\n    tax(1)\n",
}
WITHOUT_PRICE = {"lib.py": LIB.partition("\n\n\n")[2]}


def run(repo, *arguments):
    app = typer.Typer()
    app.command()(check)
    return CliRunner().invoke(app, ["--repo", str(repo), *arguments], catch_exceptions=False)


@pytest.fixture
def repo(make_repo):
    return make_repo(FILES)


def test_a_clean_tree_has_no_changes(repo):
    result = run(repo, "--base", "HEAD")
    assert (result.exit_code, result.stdout) == (0, "No changes\n")


def test_an_edit_reaches_the_users_and_tests_of_that_definition_only(repo):
    write_files(repo, {"lib.py": LIB.replace("cost", "cost * 2")})
    result = run(repo, "--json")
    scope = json.loads(result.stdout)["scope"]
    assert result.exit_code == 0
    assert scope["test_files"] == ["test_till.py"]
    assert "till.py" in scope["upstream_dependencies"]


def test_a_removal_exits_1_and_reaches_those_who_used_it(repo):
    write_files(repo, WITHOUT_PRICE)
    result = run(repo)
    assert result.exit_code == 1
    assert all(text in result.stdout for text in ("is removed", "till.py:5", "test_till.py", "1 breaking change"))


def test_lost_visibility_is_not_worded_as_another_way_to_call(make_repo):
    source = "package shop;\npublic class Cart {\n    public int total() { return 1; }\n}\n"
    repo = make_repo({"shop/Cart.java": source})
    write_files(repo, {"shop/Cart.java": source.replace("public int", "private int")})
    assert "Cart.total changes its interface" in run(repo).stdout


def test_a_file_that_no_longer_parses_exits_1(repo):
    write_files(repo, {"lib.py": "def price(:\n"})
    assert run(repo).exit_code == 1


def test_untracked_files_count(repo):
    write_files(
        repo, {"lib.py": "from prices import price, tax\n", "prices.py": LIB.replace("tax(item", "tax(item, rate")}
    )
    assert named(check_ref(repo, "HEAD").breaking_changes) == ["SIGNATURE_CHANGE lib.py tax"]


@pytest.mark.parametrize(
    ("command", "kind"), [(["mv", "lib.py", "prices.py"], "RENAMED"), (["rm", "lib.py"], "REMOVED")]
)
def test_a_module_that_git_moved_or_deleted_is_one_break(repo, command, kind):
    git(repo, *command)
    report = check_ref(repo, "HEAD")
    assert named(report.breaking_changes) == [f"{kind} lib.py lib"]
    assert sorted(report.scope.test_files) == ["test_tax.py", "test_till.py"]


def test_the_tree_and_the_git_folder_are_left_alone(repo):
    write_files(repo, WITHOUT_PRICE | {"new.py": ""})

    def snapshot():
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in repo.rglob("*")}

    before = snapshot()
    run(repo)
    assert snapshot() == before


@pytest.mark.parametrize("base", ["nowhere", "--output=x", "HEAD:lib.py", ""])
def test_an_unknown_base_is_refused_by_name(repo, base):
    with pytest.raises(InputError, match="Unknown base"):
        check_ref(repo, base)


def test_a_folder_without_git_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a git repository"):
        check_ref(tmp_path, "HEAD")


def test_a_base_that_has_moved_on_is_explained_and_three_dots_avoid_it(repo):
    git(repo, "branch", "topic")
    commit_all(write_files(repo, {"lib.py": LIB + "RATE = 1\n"}))
    git(repo, "switch", "-q", "topic")
    assert "DIVERGED" in [warning.code for warning in check_ref(repo, "main").warnings]
    assert check_ref(repo, "main...").compatibility.is_compatible


def test_what_a_sparse_checkout_leaves_out_is_not_removed(make_repo):
    repo = make_repo({"here/a.py": "A = 1", "away/b.py": "B = 1"})
    git(repo, "sparse-checkout", "set", "here")
    assert check_ref(repo, "HEAD").targets == []


def test_line_ends_converted_on_checkout_are_no_change(repo):
    write_files(repo, {"lib.py": LIB.replace("\n", "\r\n").encode()})
    assert check_ref(repo, "HEAD").targets == []


def test_a_subfolder_is_checked_alone_and_annotated_from_the_top(make_repo):
    top = make_repo({f"a,b/{path}": text for path, text in FILES.items()} | {"other.py": "X = 1"})
    write_files(top / "a,b", WITHOUT_PRICE)
    (top / "other.py").unlink()
    assert named(check_ref(top / "a,b", "HEAD").breaking_changes) == ["REMOVED lib.py price"]
    lines = run(top / "a,b", "--format", "github").stdout.splitlines()
    assert lines[0].startswith(
        "::error file=a%2Cb/lib.py,line=1,title=REMOVED price::`price` is removed (2 uses).%0ADeprecate"
    )
    assert lines[1].startswith("::warning file=a%2Cb/till.py,line=1,")


def test_markdown_keeps_the_repositorys_text_inside_its_cells(make_repo):
    repo = make_repo({"lib.py": "def f() -> int: ...", "a`<b>.py": "from lib import f\nf()"})
    write_files(repo, {"lib.py": "def f() -> int | None: ..."})
    text = run(repo, "--format", "markdown").stdout
    assert text.startswith("## 1 breaking change\n")
    assert "`int \\| None`" in text
    assert "`` a`<b>.py:2 ``" in text


def test_staged_leaves_out_an_untracked_copy_that_would_hide_the_break(repo):
    git(repo, "mv", "lib.py", "prices.py")
    write_files(repo, {"lib.py": LIB})
    assert (run(repo).exit_code, run(repo, "--staged").exit_code) == (0, 1)


def test_staged_reads_the_index_that_git_gives_a_hook(repo, monkeypatch):
    write_files(repo, WITHOUT_PRICE)
    assert run(repo, "--staged").stdout == "No changes\n"
    index = repo / ".git/index"
    before = index.read_bytes()
    git(repo, "add", "lib.py")
    monkeypatch.setenv("GIT_INDEX_FILE", str(index.rename(index.with_name("next-index"))))
    index.write_bytes(before)
    assert run(repo, "--staged").exit_code == 1
