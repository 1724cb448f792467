"""From a model's answer to bytes. `replies/` holds what SmolLM2-135M-Instruct really answered."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.repos import write_files
from volks.config.settings import Settings
from volks.engines.model.directives import ReadRequest, parse_answer
from volks.engines.model.edits import changed_files
from volks.engines.model.files import VisibleFiles
from volks.engines.textfile import TextFile

CALC = "class Calc:\n    def add(self, a, b):\n        return a - b\n\n    def neg(self, a):\n        return -a\n"
FIXED = CALC.replace("a - b", "a + b")


def swap(old, new):
    return f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n"


FIX = swap("        return a - b", "        return a + b")


@pytest.fixture
def apply(make_repo):
    def apply(reply, files=None, seen=None):
        files = files or {"calc.py": CALC}
        answer = parse_answer(reply, list(files))
        changed, faults = changed_files(
            answer, VisibleFiles(make_repo(files), Settings()), files if seen is None else seen
        )
        return changed, "\n".join(answer.faults + faults)

    return apply


@pytest.mark.parametrize(
    "reply",
    [
        f"FILE: calc.py\n{FIX}",
        FIX,
        f"FILE: calc.py\n{FIX}DELETE: none\nNEED: N/A\nNO_CHANGE: false",
        f"Sure!\n\n**File:** `./calc.py`\n```python\n{FIX}```\nRead: the docs for more.".replace("\n", "\r\n"),
        f"### calc.py\n```\n{FIX}```",
        f"```\nFILE: calc.py\n{FIX}```",
        f"```python\ncalc.py\n{FIX}```",
        "FILE: calc.py\n" + swap("def add(self, a, b):\n    return a - b  ", "def add(self, a, b):\n    return a + b"),
        "FILE: calc.py\n" + swap("\n\n        return a - b", "\n\n        return a + b"),
        "FILE: calc.py\n" + swap("a - b", "a + b"),
        "FILE: calc.py\n" + swap("a - b", "a * b") + swap("a * b", "a + b"),
        f"FILE: calc.py\n```python\n{FIXED}```\nUse it so:\n```\nCalc().add(1, 2)\n```",
        f"```python:calc.py\n{FIXED}```",
        f"```python\n# calc.py\n{FIXED}```",
        f"Here you are:\n~~~\n{FIXED}~~~",
        "```diff\n--- a/calc.py\n+++ b/calc.py\n@@ -9,1 +9,1 @@\n-        return a - b\n+        return a + b\n\n```",
        "FILE: calc.py\n```diff\n@@\n     def add(self, a, b):\n-        return a - b\n+        return a + b\n```",
    ],
)
def test_the_ways_that_models_write_an_edit_all_apply(apply, reply):
    assert apply(reply) == ({"calc.py": FIXED.encode()}, "")


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (swap("        return a-b", "x"), "nearest is:\n        return a - b"),
        (swap("def add(self, a, b):\nreturn a - b", "x"), "indented differently"),
        (swap("eturn -a", "x"), "not in the file"),
        (swap("        return -a", "        return a - b") + FIX, "fits 2 places (lines 3, 6)"),
        (swap("a - b", "(a + b"), "would not parse"),
        (swap("        return a - b", "        # ... rest of the code ...\n        pass"), "left out"),
        (FIX.removesuffix(">>>>>>> REPLACE\n"), "exactly one ======="),
        (f"FILE: calc.py\n```python\n{FIXED}", "never closed"),
        ("FILE: calc.py\n```\nclass Calc:\n    def add(self, a, b):\n        return a + b\n```", "would drop neg"),
        (f"FILE: calc.py\n{FIX}DELETE: calc.py", "both edited and deleted"),
        ("FILE: path/of/file\n```\ncomplete content\n```\nFILE: calc.py\n```\n", "only the example"),
        ("DELETE: gone.py", "no such file"),
        (f"FILE: other.py\n{FIX}", "no such file"),
        ("FILE: a.json\n```\n{,}\n```", "would not parse"),
        ("FILE: a.toml\n```\n[x\n```", "would not parse"),
        ("FILE: a.yml\n```\na: [\n```", "would not parse"),
        ("FILE: ../a.py\n```\nx = 1\n```", "outside the repository"),
        ("FILE: .git/config\n```\nx\n```", "not the path of a file"),
    ],
)
def test_a_bad_edit_comes_back_with_its_reason(apply, reply, reason):
    changed, faults = apply(reply)
    assert changed == {}
    assert reason in faults


def test_a_file_that_was_not_seen_whole_is_never_rewritten(apply):
    assert "not seen all of it" in apply(f"FILE: calc.py\n```\n{FIXED}```", seen=[])[1]


def test_files_are_created_and_deleted(apply):
    page = "# Use\n\n```sh\nDELETE: calc.py\n```\n"
    reply = f"FILE: docs/a b.md\n```markdown\n{page}```\nFILE: pkg/__init__.py\n```\n```\nDELETE: calc.py"
    assert apply(reply) == ({"docs/a b.md": page.encode(), "pkg/__init__.py": b"", "calc.py": None}, "")


def test_a_heading_underlined_with_equals_signs_can_be_edited(apply):
    reply = swap("Usage\n=======\nold", "Usage\n=======\nnew")
    assert apply(reply, {"a.rst": "Usage\n=======\nold\n"}) == ({"a.rst": b"Usage\n=======\nnew\n"}, "")


def test_a_file_that_did_not_parse_before_may_still_be_edited(apply):
    assert apply(swap("{}", "[]"), {"a.json": "// note\n{}"}) == ({"a.json": b"// note\n[]"}, "")


def test_python_newer_than_this_interpreter_is_accepted(apply):
    source = "def first[T](items: list[T]) -> T:\n    return items[0]\n"
    assert apply(f"FILE: new.py\n```\n{source}```") == ({"new.py": source.encode()}, "")


def test_requests_are_read():
    answer = parse_answer("READ: a.py:10-20, `b.py`\n**NEED:** c.py (it calls add)\nSUMMARY: Done\nNO_CHANGE", [])
    assert answer.reads == [ReadRequest("a.py", (10, 20)), ReadRequest("b.py"), ReadRequest("c.py")]
    assert (answer.summary, answer.no_change) == ("Done", "no reason given")


@pytest.mark.parametrize("around", ["PLAN: %s", "PLAN:\n```json\n%s\n```", "**Plan:**\n%s"])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_plan_is_read_whole_and_what_follows_it_too(around, indent):
    plan = json.dumps({"tasks": [{"id": name, "files": ["a.py"]} for name in "ab"]}, indent=indent)
    answer = parse_answer(f"Plan: first think\n{around % plan}\nSUMMARY: Done", [])
    assert (answer.plan, answer.summary, answer.faults) == (plan, "Done", [])


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encoding_and_line_ends_are_kept(apply, encoding, ending):
    def saved(text):
        return f"# café\n{text}".rstrip().replace("\n", ending).encode(encoding)

    assert apply(FIX, {"calc.py": saved(CALC)}) == ({"calc.py": saved(FIXED)}, "")


def test_mixed_line_ends_stay_mixed(apply):
    assert apply(swap("b", "x\ny"), {"t.txt": b"a\r\nb\r\nc\nd\r\n"})[0] == {"t.txt": b"a\r\nx\r\ny\r\nc\nd\r\n"}


def test_a_declared_encoding_is_obeyed_and_what_it_lacks_is_refused(apply):
    files = {"a.py": "# coding: koi8-r\nx = 'да'\n".encode("koi8-r")}
    assert apply(swap("x = 'да'", "x = 'нет'"), files)[0]["a.py"].decode("koi8-r").endswith("'нет'\n")
    assert "has no '€'" in apply(swap("x = 'да'", "x = '€'"), files)[1]


@given(st.lists(st.sampled_from([b"a", b"\n", b"\r\n", b"\r", b"\x81", b"\xc3\xa9", b"\x0c"])).map(b"".join))
def test_unchanged_text_gives_the_same_bytes(data):
    file = TextFile.decode("a.txt", data)
    assert file.encode(file.text) == data


def test_private_and_binary_files_are_neither_edited_nor_quoted(make_repo):
    repo = make_repo({".gitignore": "token.txt", "logo.png": b"\x89PNG\0"})
    write_files(repo, dict.fromkeys([".env", "token.txt", "keys/a.txt"], "KEY=secret"))
    files = VisibleFiles(repo, Settings(copy_paths=["keys/"]))
    reply = "".join(
        f"FILE: {path}\n{swap('KEY=secre', 'x')}" for path in (".env", "token.txt", "keys/a.txt", "logo.png")
    )
    changed, faults = changed_files(parse_answer(reply, []), files, [])
    assert (changed, len(faults)) == ({}, 4)
    assert "secret" not in str(faults)


ORIGINALS = {
    "const": "TIMEOUT = 30\nRETRIES = 3\n",
    "guard": "def div(a, b):\n    return a / b\n",
    "sub": "def add(a, b):\n    return a - b\n",
}


@pytest.mark.parametrize("path", sorted((Path(__file__).parent / "replies").iterdir()), ids=lambda path: path.stem)
def test_real_replies_change_a_file_only_if_they_hold_a_whole_edit(apply, path):
    changed, faults = apply(path.read_text("utf-8"), {"app.py": ORIGINALS[path.stem.rpartition("_")[2]]})
    assert bool(changed and not faults) == (path.stem in ("edit_sr_const", "edit_whole_const"))


PIECES = [
    "FILE: a.py",
    "```",
    "```py",
    "<<<<<<< SEARCH",
    "=======",
    ">>>>>>> REPLACE",
    "--- a",
    "+++ b",
    "@@",
    "-x",
    "",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=30).map("\n".join))
def test_any_answer_is_read_to_its_end(reply):
    assert all(edit.new[-1:] in ("", "\n") for edit in parse_answer(reply, ["a.py"]).edits)
