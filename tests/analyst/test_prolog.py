import json
import subprocess

from tests.support.models import GOOD_ANALYSIS
from tests.support.parts import program
from volks.analyst.design import parse_design
from volks.analyst.prolog import prolog_facts
from volks.protocol.messages import Design

AWKWARD = [
    "it's",
    'a "b"',
    "C:\\new\\",
    "\\'",
    "a\r\nb\tc",
    "').\n:- halt(3).\n%",
    "é 日本 🙂",
    "\0\x1b1\x7f\u2028",
    "",
]


def ask(tmp_path, facts, goal):
    (tmp_path / "facts.pl").write_text(facts, "ascii")
    command = [program("swipl"), "-q", "-g", goal, "-t", "halt", tmp_path / "facts.pl"]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_any_text_loads_and_reads_back_unchanged(tmp_path):
    story = {"id": "US-001", "description": "x", "acceptance_criteria": [*AWKWARD, "\ud800"]}
    goal = "findall(Codes, (acceptance_criterion(_, Text), atom_codes(Text, Codes)), All), write(All)"
    codes = json.loads(ask(tmp_path, prolog_facts(Design(user_stories=[story])), goal))
    assert ["".join(map(chr, each)) for each in codes] == [*AWKWARD, "\ufffd"]


def test_requirements_can_be_joined_with_their_criteria(tmp_path):
    goal = "requirement('REQ-001-US2-001', Story, _), acceptance_criterion(Story, Text), write(Text)"
    facts = prolog_facts(parse_design(GOOD_ANALYSIS, "m"))
    assert ask(tmp_path, facts, goal) == "Each response has a Remaining header"
