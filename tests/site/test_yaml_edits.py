import codecs
import json
import subprocess
from datetime import date

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from orchestrator.changes.yaml import Append, Remove, Set, YamlOperation, edit_yaml, read_yaml
from orchestrator.changes.yaml.operations import outcome, same
from orchestrator.errors import ChangeError
from tests.support.parts import program

ENTRY = {"name": "New", "tags": ["x", "z"]}
AWKWARD = [
    *("no", "No", "yEs", "y", "off", "null", "~", "", "1:30", "2024-01-01", "1,000", "0x1F", "1e3", ".inf", "007"),
    *("a: b", "a #b", "C#", "C++", "Node.js", ":symbol", "{{ x }}", "[x]", "*a", "&a", "!a", "- a", "? a", "<<", "="),
    *(
        "it's",
        'say "hi"',
        "back\\slash",
        " padded ",
        "two\nlines",
        "end:",
        "潮見表",
        "🌊",
        "a\u2028b",
        "%",
        "@a",
        "---",
    ),
]


def edited(text, *operations, path="a.yml"):
    return edit_yaml(path, text.encode(), operations).decode()


@pytest.mark.parametrize(
    ("before", "path", "added"),
    [
        ("- name: A  # first\n  tags: [a]\n", (), "- name: New\n  tags: [x, z]\n"),
        ("- name: 'A'\n  tags: [ \"a\" ]\n", (), '- name: \'New\'\n  tags: [ "x", "z" ]\n'),
        ("-   name: A\n    tags:\n    - a\n", (), "-   name: New\n    tags:\n    - x\n    - z\n"),
        ("-\n  name: A\n  tags: [a]\n", (), "-\n  name: New\n  tags: [x, z]\n"),
        ("p:\n    - name: A\n      tags: [a]\n", ("p",), "    - name: New\n      tags: [x, z]\n"),
        ("- name: A\n  tags: [a]\n\n- name: B\n", (), "\n- name: New\n  tags: [x, z]\n"),
        ("- {name: A, tags: [a]}\n", (), "- {name: New, tags: [x, z]}\n"),
        ("- &a\n  name: 日本😀\n  tags: [a]\n  # url: none\n", (), "-\n  name: New\n  tags: [x, z]\n"),
        ("- tags: [a]\n  text: |\n    # not a comment\n", (), "- name: New\n  tags: [x, z]\n"),
        ("# Nothing yet\n", (), "- name: New\n  tags:\n    - x\n    - z\n"),
        ("p:  # none\n", ("p",), "  - name: New\n    tags:\n      - x\n      - z\n"),
    ],
)
def test_a_new_entry_is_written_like_its_neighbours(before, path, added):
    assert edited(before, Append(path=path, value=ENTRY)) == before + added


@pytest.mark.parametrize(
    ("before", "operation", "after"),
    [
        ("a: 'old'  # why\nb: 1\n", Set(path=("a",), value="new"), "a: 'new'  # why\nb: 1\n"),
        ("a: &x old\n", Set(path=("a",), value="new"), "a: &x new\n"),
        ("a:  # why\nb: 1\n", Set(path=("a",), value="new"), "a: new  # why\nb: 1\n"),
        ("a: > # why\n   one\n   two\n\nb: 1\n", Set(path=("a",), value="new"), "a: > # why\n   new\n\nb: 1\n"),
        ("a: 1", Set(path=("b", "c"), value=True), "a: 1\nb:\n  c: true"),
        ("a: [] # why\n", Append(path=("a",), value="x"), "a: # why\n  - x\n"),
        ("---\n[]\n", Append(value="x"), "---\n- x\n"),
        ("---\n- a\n---\n", Append(value="x"), "---\n- a\n- x\n---\n"),
        ("a: [\n  b  # why\n]\n", Append(path=("a",), value="x"), "a: [\n  b,  # why\n  x\n]\n"),
        ("a:\n- b # why\n- c\n", Set(path=("a",), value=["b", "d"]), "a:\n- b # why\n- d\n"),
        ("a: &t [b]\nc: *t\n", Append(path=("c",), value="x"), "a: &t [b]\nc: [b, x]\n"),
        ("- &d {s: 1}\n- <<: *d\n", Set(path=(1, "s"), value=2), "- &d {s: 1}\n- <<: *d\n  s: 2\n"),
        ("# top\n- a: 1\n\n- a: 2\n", Remove(path=(0,)), "# top\n- a: 2\n"),
        ("- a: 1\n\n- a: 2\n\n- a: 3\n", Remove(path=(1,)), "- a: 1\n\n- a: 3\n"),
        ("- a: 1\n\n- a: 2\n# end\n", Remove(path=(1,)), "- a: 1\n# end\n"),
        ("- a: 1\n  b: 2\n", Remove(path=(0, "a")), "- b: 2\n"),
        ("p: # why\n  - a\nq: 1\n", Remove(path=("p", 0)), "p: [] # why\nq: 1\n"),
        ("t: [a, b, c]\n", Remove(path=("t", 2)), "t: [a, b]\n"),
    ],
)
def test_only_what_must_change_does(before, operation, after):
    assert edited(before, operation) == after


@pytest.mark.parametrize(
    ("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (b"", "cp1252")]
)
def test_encoding_and_line_ends_survive(mark, encoding):
    after = edit_yaml("a.yml", mark + "# café\r\n- a\r\n".encode(encoding), [Append(value="thé")])
    assert after == mark + "# café\r\n- a\r\n- thé\r\n".encode(encoding)


def test_of_a_page_only_the_front_matter_is_edited():
    page = "---\r\ntitle: A\r\n---\r\ntitle: [not yaml\r\n---\r\n"
    assert edited(page, Set(path=("title",), value="B"), path="a.md") == page.replace("A", "B")


def test_a_missing_file_is_created():
    assert read_yaml("a.yml", edit_yaml("a.yml", None, [Append(value=ENTRY)])) == [ENTRY]


@pytest.mark.parametrize("before", ["- a\n", "- 'a'\n", "[a]\n"])
def test_awkward_text_stays_text_for_the_parser_that_jekyll_uses(before):
    text = edited(before, *(Append(value=value) for value in AWKWARD))
    ruby = [program("ruby"), "-Eutf-8", "-ryaml", "-rjson", "-e", "puts YAML.safe_load(STDIN.read).to_json"]
    assert json.loads(subprocess.check_output(ruby, input=text.encode())) == ["a", *AWKWARD]


def test_a_date_is_still_a_date_after_crossing_the_bus():
    adapter = TypeAdapter(YamlOperation)
    operation = Append(value={"day": date(2025, 1, 2), "name": "2025-01-02"})
    assert (
        edited("", adapter.validate_json(adapter.dump_json(operation))) == '- day: 2025-01-02\n  name: "2025-01-02"\n'
    )


@pytest.mark.parametrize(
    ("path", "text", "operation", "reason"),
    [
        ("a.yml", "- a\n- b: [\n- c\n", Append(value=1), "a.yml, line 3"),
        ("a.yml", "a:\n\t- b\n", Append(value=1), "line 2"),
        ("a.yml", "- a\n- \x00\n", Append(value=1), "line 2"),
        ("a.md", "---\na: 1\nb: c: d\n---\n", Set(path=("a",), value=2), "a.md, line 3"),
        ("a.md", "---\ra: 1\r---\r", Set(path=("a",), value=2), "CR alone"),
        ("a.md", "---\na: 1\n", Set(path=("a",), value=2), "no closing"),
        ("a.yml", "a: &t [b]\nc: *t\n", Append(path=("a",), value="x"), "anchor"),
        ("a.yml", "- &t a\n- *t\n", Remove(path=(0,)), "anchor"),
        ("a.yml", "a: 1\n", Append(value=1), "not a list"),
        ("a.yml", "a: 1\n", Remove(path=("b",)), "there is no b"),
        ("a.yml", "[" * 5000, Append(value=1), "nest"),
        (
            "a.yml",
            "- &a0 [x]\n" + "".join(f"- &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            Append(value=1),
            "values",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_edited_safely_is_refused(path, text, operation, reason):
    with pytest.raises(ChangeError, match=reason):
        edited(text, operation, path=path)


scalars = st.sampled_from([*AWKWARD, "word", 1, True, None]) | st.text(max_size=5)
keys = st.sampled_from(["a", "b", "no", "a b"])
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner), max_leaves=8)


def paths_in(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from paths_in(item, (*path, step))


@given(st.dictionaries(keys, values, min_size=1), values, st.sampled_from([True, False, None]), st.integers(2, 4))
def test_any_edit_of_any_style_gives_the_intended_data(document, value, flow, indent):
    text = yaml.safe_dump(document, default_flow_style=flow, indent=indent, width=30)
    document = yaml.safe_load(text)
    for path, old in paths_in(document):
        operations = [Set(path=path, value=value), Remove(path=path)] if path else []
        for operation in operations + [Append(path=path, value=value)] * isinstance(old, list):
            assert same(yaml.safe_load(edited(text, operation)), outcome(document, operation))
