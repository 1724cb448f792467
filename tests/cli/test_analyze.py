import io
import json
import re
import shlex

import pytest
import typer
from rich.console import Console
from typer.testing import CliRunner

from orchestrator.impact import ImpactAnalyzer
from tests.support.repos import write_files
from tests.support.shop import SHOP
from volks.cli.commands.analyze import analyze
from volks.cli.render.mermaid import mermaid
from volks.cli.render.report import print_report

RENAME = "Rename add_tax to with_tax"


@pytest.fixture
def run(tmp_path):
    app = typer.Typer()
    app.command()(analyze)
    repo = write_files(tmp_path / "shop", SHOP)

    def invoke(*arguments, stdin=None):
        result = CliRunner().invoke(app, [*arguments, "--repo", str(repo)], input=stdin, catch_exceptions=False)
        assert result.exit_code == 0
        return result.stdout

    return invoke


@pytest.fixture
def large_report(tmp_path):
    files = {"core.py": "def work(): pass\n"}
    for n in range(30):
        files[f"user{n}.py"] = "from core import work\ndef use(): work()\n"
        files[f"tests/test_user{n}.py"] = f"from user{n} import use\ndef test_use(): use()\n"
    return ImpactAnalyzer(write_files(tmp_path / "large", files)).analyze_intent("Rename work to toil")


def on_screen(report, width, height, everything=False):
    console = Console(file=io.StringIO(), width=width, height=height, force_terminal=True, color_system=None)
    print_report(report, console, everything)
    return console.file.getvalue().splitlines()


def test_the_text_names_each_file_with_its_line_and_a_test_command(run):
    text = run(RENAME)
    assert all(part in text for part in ("target", "shop/cart.py:", "add_tax is renamed", "tests/test_prices.py"))


def test_a_break_is_said_once(run):
    assert run(RENAME).count("is renamed") == 1


def test_what_cannot_be_done_is_said_first_and_once(run):
    text = run("Rename add_tax to Cart")
    label, _, reason = text.splitlines()[1].partition(": ")
    assert (label, text.count(reason)) == ("Cannot be done", 1)


@pytest.mark.parametrize("intent", [RENAME, "Fix add_tax in prices.py", "Rename add_tx to with_tax", "look at it"])
def test_the_text_has_plain_words_where_the_json_has_codes(run, intent):
    assert not re.search(r"CRITICAL|LOW|ERR-\d|not indexed|in parallel|REFACTOR|FEATURE", run(intent))


def test_a_mistyped_name_offers_what_is_spelt_like_it_and_a_bad_new_name_offers_no_target(run):
    typo = json.loads(run("Rename add_tx to with_tax", "--json"))
    assert ([each["symbol"] for each in typo["choices"]], typo["needs_other_words"]) == (["add_tax"], False)
    assert typo["unsure"].startswith("Module not indexed")
    invalid = json.loads(run("Rename add_tax to 2fast", "--json"))
    assert (invalid["choices"], invalid["needs_other_words"]) == ([], True)


def test_options_reach_the_report(run):
    report = json.loads(run("Rename describe to explain", "--target", "shop/invoice.py", "--deprecate", "--json"))
    assert [(each["target"]["path"], each["deprecate"]) for each in report["refactorings"]] == [
        ("shop/invoice.py", True)
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_intent_from_a_file_or_standard_input_reads_like_an_argument(run, tmp_path, encoding):
    data = "Rename “add_tax” → “with_tax”\r\n".encode(encoding)
    (tmp_path / "intent.txt").write_bytes(data)
    for output in (run("-", "--json", stdin=data), run("--file", str(tmp_path / "intent.txt"), "--json")):
        assert json.loads(output)["refactorings"][0]["to"] == "with_tax"


def test_an_unsure_report_lists_the_candidates(run):
    text = run("Rename describe to explain")
    assert all(part in text for part in ("Unsure", "Candidates", "--target"))


@pytest.mark.parametrize(("width", "height"), [(80, 24), (120, 40)])
def test_a_large_report_fits_the_screen_and_counts_the_rest(large_report, width, height):
    lines = on_screen(large_report, width, height)
    assert len(lines) < height
    assert max(map(len, lines)) <= width
    assert all(part in "\n".join(lines) for part in ("61 files", "direct", "2 steps", "more", "--all"))
    command = next(line for line in "\n".join(lines).replace("\\\n", "").splitlines() if line.lstrip().startswith("$"))
    files, everything = shlex.split(command, comments=True)[4:], large_report.scope.test_files
    assert len(files) > 3
    assert files == everything[: len(files)]
    assert command.endswith(f"# and {len(everything) - len(files)} more")


def test_a_long_list_of_tests_is_folded_by_folder_and_has_a_short_command(large_report):
    files = large_report.scope.test_files
    assert f"tests/  another {len(files) - 10} files" in "\n".join(on_screen(large_report, 120, 200))
    assert shlex.split(large_report.short_test_command)[3:] == files[:10]
    assert shlex.split(large_report.test_command)[3:] == files


def test_all_lists_every_file(large_report):
    text = "\n".join(on_screen(large_report, 80, 24, everything=True))
    assert all(file.path in text for file in large_report.files)
    assert large_report.test_command in text


def test_the_picture_links_each_file_to_what_it_uses(run):
    lines = [line.strip() for line in run("Fix add_tax in prices.py", "--format", "mermaid").splitlines()]
    node = {line.split('"')[1]: line.partition("[")[0] for line in lines if ":::" in line}
    assert lines[0] == "flowchart LR"
    assert f"{node['shop/checkout.py']} --> {node['shop/invoice.py']}" in lines


def test_a_strange_file_name_stays_text(large_report):
    strange = large_report.files[0].model_copy(update={"path": 'a"]\x1b[2J<b>[red].py'})
    report = large_report.model_copy(update={"files": [strange]})
    assert 'a"]\\x1b[2J<b>[red].py' in "\n".join(on_screen(report, 120, 40))
    assert not {"\x1b", "<"} & set(mermaid(report))
