"""The manual against the product: links, cited tests, codes, command lines and Python examples."""

import ast
import doctest
import json
import re
import shlex
from importlib.metadata import version
from itertools import takewhile
from pathlib import Path

import pytest
import typer.main
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from orchestrator.impact import ImpactAnalyzer
from orchestrator.impact.models import Refactoring, Target
from tests.support import reference
from tests.support.evidence import example
from tests.support.manual import PYTHON_PAGE, python_examples
from tests.support.repos import write_files
from volks.cli import app
from volks.config.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
CAPABILITIES = ROOT / "docs/capabilities.md"
MARKDOWN = MarkdownIt("commonmark").enable("table")
CLI = typer.main.get_command(app)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(path):
    return path.read_text(encoding="utf-8")


def tokens(page, *types):
    blocks = MARKDOWN.parse(read(page))
    return [token for block in blocks for token in (block, *(block.children or ())) if token.type in types]


def anchors(page):
    blocks = MARKDOWN.parse(read(page))
    titles = [blocks[at + 1].content for at, block in enumerate(blocks) if block.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@each_page
def test_every_relative_link_resolves(page):
    links = [token.attrs.get("href") or token.attrs["src"] for token in tokens(page, "link_open", "image")]
    assert [link for link in links if "://" not in link and not resolves(page, link)] == []


def test_every_page_that_the_source_names_exists():
    names = ("volks", "orchestrator", "bus", "benchmarks", "deploy")
    files = [path for name in names for kind in ("py", "lua", "yaml") for path in (ROOT / name).rglob(f"*.{kind}")]
    named = {page for path in files for page in re.findall(r"(?<= )docs/[\w/-]+\.md", read(path))}
    assert named
    assert sorted(page for page in named if not (ROOT / page).exists()) == []


@pytest.mark.parametrize("name", ["CONTRIBUTING.md", "docs/architecture.md"])
def test_every_module_that_contributors_are_sent_to_exists(name):
    folders = ("volks", "orchestrator", "bus", "tests")
    modules = [path.as_posix() for folder in folders for path in (ROOT / folder).rglob("*.py")]
    named = re.findall(r"`([\w/]+\.py)`", read(ROOT / name))
    assert named
    assert [each for each in named if not any(module.endswith(f"/{each}") for module in modules)] == []


def test_every_cited_test_is_in_the_file_that_it_links_to():
    page = read(CAPABILITIES)
    cited = re.findall(r"\[`(test_\w+)`\]\((.+?)\)", page)
    assert len(cited) == page.count("`test_") > 0
    assert [name for name, path in cited if f"def {name}(" not in read(CAPABILITIES.parent / path)] == []


def codes_in(source):
    """The ERR codes, and any upper-case word that is given to a notice, an error, a `report` or a `_warn`."""
    yield from re.findall(r"ERR-\d{3}", source)
    makers = r"(?:Notice|Error|\.report|\._warn)$"
    for call in ast.walk(ast.parse(source)) if re.search(r'"[A-Z_]{4,}"', source) else ():
        if isinstance(call, ast.Call) and re.search(makers, ast.unparse(call.func)):
            for value in [*call.args, *(keyword.value for keyword in call.keywords)]:
                if isinstance(value, ast.Constant) and re.fullmatch(r"[A-Z_]{4,}", str(value.value)):
                    yield value.value


def test_the_codes_on_the_page_are_those_of_the_source():
    sources = [read(path) for package in ("volks", "orchestrator", "bus") for path in (ROOT / package).rglob("*.py")]
    listed = re.findall(r"^\| `([A-Z][A-Z_\d-]+)` \|", read(ROOT / "docs/troubleshooting.md"), re.MULTILINE)
    assert sorted(listed) == sorted({code for source in sources for code in codes_in(source)})


def commands_in(text):
    """The arguments of each `volks` in shell lines, also behind a prompt, variables, a pipe or another program."""
    starts = r"(?:^|\$ +|\| |&& |-- |run: |exec \w+ |[A-Z_]=\S+ +)volks ([a-z-].*)"
    for line in text.replace("\\\n", " ").splitlines():
        while found := re.search(starts, line):
            line = found[1]
            words = shlex.shlex(line, posix=True, punctuation_chars=True)
            words.whitespace_split = True
            yield [*takewhile(lambda word: word[0] not in "|&;<>", words)]


def fault_of(arguments, *, whole=True):
    """What the real parser says; nothing is run. A mention in prose need not be `whole`, with all its arguments."""
    command, words = CLI, list(arguments)
    while words and words[0] in getattr(command, "commands", ()):
        command = command.commands[words.pop(0)]
    if words and hasattr(command, "commands"):
        # Parsing would carry out --install-completion and its like.
        flags = [flag for parameter in command.get_params(typer.Context(command)) for flag in parameter.opts]
        return None if words[0] in flags else f"No such command or option: {words[0]}"
    try:
        if words or whole:
            command.make_context("volks", words)
    except typer.TyperException as error:
        if whole or not error.format_message().startswith("Missing argument"):
            return error.format_message()
    return None


@each_page
def test_every_command_line_parses(page):
    faults = {
        shlex.join(arguments): fault
        for token in tokens(page, "fence", "code_inline")
        for arguments in commands_in(token.content)
        if (fault := fault_of(arguments, whole=token.type == "fence"))
    }
    assert faults == {}


@pytest.mark.parametrize(
    "line",
    [
        "$ volks analyse x",
        "$ volks doctor && volks up --no-such-flag",
        "A=1 volks correlate packets",
        "cat x | volks check --format pdf",
        "volks approve  # RUN",
    ],
)
def test_a_wrong_command_line_would_be_noticed(line):
    assert sum(bool(fault_of(arguments)) for arguments in commands_in(line)) == 1


def test_the_page_on_commands_is_what_make_reference_writes():
    assert read(reference.PAGE) == reference.page()


def test_the_page_on_settings_has_a_row_for_each():
    first_cells = re.findall(r"^\| (`.+?) \|", read(ROOT / "docs/reference/settings.md"), re.MULTILINE)
    # The command line fills in `repositories`.
    assert sorted(re.findall(r"`(\w+)`", " ".join(first_cells))) == sorted(
        set(Settings.model_fields) - {"repositories"}
    )


TO_REFACTOR = {
    "shop/__init__.py": "",
    "shop/api.py": "def get_price(): ...\n",
    "shop/cart.py": "class Cart:\n    def total(self): ...\n",
    "shop/checkout.py": "",
    "shop/invoice.py": "def bill(): ...\ndef charge(): ...\n",
    "shop/prices.py": "def add_tax(price, rate): ...\ndef mean(x): ...\ndef add_up(x): ...\ndef sum_of(x): ...\n",
    "main.py": "from shop.prices import add_up\n\nadd_up([])\n",
}


def test_each_listed_refactoring_is_read_without_a_model(tmp_path):
    section = read(ROOT / "docs/reference/intents.md").partition("## Refactorings")[2].partition("\n#")[0]
    rows = re.findall(r"^\|.*\| (`.*`) \|$", section, re.MULTILINE)
    intents = [intent for row in rows for intent in re.findall("`(.+?)`", row)]
    analyzer = ImpactAnalyzer(write_files(tmp_path, TO_REFACTOR))
    assert intents
    assert [intent for intent in intents if not analyzer.analyze_intent(intent).refactorings] == []


def test_the_command_knows_its_version():
    assert CliRunner().invoke(app, ["--version"]).stdout == f"volks {version('volks')}\n"


PROJECT = {
    "shop/__init__.py": "",
    "shop/prices.py": "def add_tax(amount): ...\n",
    "shop/invoice.py": "def describe(): ...\n",
    "shop/users.py": "class UserService:\n    def getUser(self): ...\n",
    "shop/text.py": "class Truncator:\n    def chars(self): ...\n",
    "shop/money.py": "def convert(code):\n    raise ValueError(f'No exchange rate is known for {code!r}')\n",
    "main.py": "from shop import invoice, text\n\ninvoice.describe()\ntext.Truncator().chars()\n",
}
# For each example: what must hold after it, given its variables and what it printed.
OUTCOMES = {
    "Predict breaks": lambda names, _: [each.type for each in names["changes"]] == ["REMOVED"],
    "Validate evidence": lambda names, _: names["faults"] == [],
    "Preview a plan": lambda _, printed: f"```\n{printed.strip()}\n```" in read(PYTHON_PAGE),
    "Find uses": lambda _, printed: printed == "main.py 4 call certain\n",
    "Analyse an intent": lambda names, _: [each.to for each in names["report"].refactorings] == ["explain"],
    "Find the place of a bug": lambda names, _: names["candidates"][0].path == "shop/money.py",
    "Refactor": lambda names, _: len(names["plan"].actions) > len(names["interim"].actions) > 0,
}
# The last two run beside the tests of their subjects, as does the example of the bus in servers.md.
RUN_OTHERWISE = ["Read an analyst's reply", "Start a run", "Work with a site"]


def examples(page):
    return [token.content for token in tokens(page, "fence") if token.info == "python"]


@pytest.mark.parametrize("name", OUTCOMES)
def test_the_python_example_does_what_its_page_says(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(root := write_files(tmp_path / "shop", PROJECT))
    rename = Refactoring(kind="rename", target=Target(path="shop/invoice.py", symbol="describe"), to="explain")
    names = {"root": root, "refactorings": [rename]}
    names |= {"packet": example("packet"), "answer": json.dumps(example("analysis"))}
    exec(python_examples()[name].replace("path/to/repo", "."), names)
    assert OUTCOMES[name](names, capsys.readouterr().out)


def test_the_analysts_example_prints_what_it_shows():
    failed, tried = doctest.testfile(str(PYTHON_PAGE), module_relative=False, encoding="utf-8")
    assert (failed, tried) == (0, 2)


def test_no_python_example_is_left_out():
    headings = [*OUTCOMES, *RUN_OTHERWISE]
    assert sorted(python_examples()) == sorted(headings)
    assert [page.name for page in PAGES for _ in examples(page)] == ["python.md"] * len(headings) + ["servers.md"]


def test_the_architecture_page_shows_every_folder_of_the_source():
    page = (ROOT / "docs/architecture.md").read_text()
    modules = [path for name in ("volks", "orchestrator", "bus") for path in (ROOT / name).rglob("*.py")]
    folders = {path.parent for path in modules if "examples" not in path.parts}
    assert sorted(str(folder.relative_to(ROOT)) for folder in folders if f"{folder.name}/" not in page) == []
