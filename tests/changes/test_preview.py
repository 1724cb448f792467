import pytest
from hypothesis import given
from hypothesis import strategies as st

from orchestrator.changes.actions import Action, ActionPlan, YamlEdit
from orchestrator.changes.preview import ChangePreview
from orchestrator.changes.yaml import Set
from orchestrator.vcs.tree import File


def preview(old, new, path="f.txt", **options):
    before, after = (None if content is None else File(content) for content in (old, new))
    return ChangePreview({path: before}.get, **options).preview_files({path: after})


texts = st.lists(st.sampled_from(["a\n", "b\n", "c\r\n", "\n", "d"]), max_size=30).map("".join)


@given(texts, texts, st.integers(0, 3))
def test_the_numbered_lines_turn_the_old_text_into_the_new(old, new, context):
    change = ChangePreview({"f": File(old.encode())}.get, context_lines=context).preview_file_change("f", new)
    removed = {line.line_number for line in change.line_diff if line.type == "-"}
    lines = [text for number, text in enumerate(old.splitlines(keepends=True), 1) if number not in removed]
    for line in change.line_diff:
        if line.type == "+":
            lines.insert(line.line_number - 1, line.content + line.ending)
        elif line.type == " ":
            assert lines[line.line_number - 1] == line.content + line.ending
    assert "".join(lines) == new


def test_the_text_shows_hunks_numbers_and_risk():
    old = "".join(f"{number}\n" for number in range(1, 12)).encode()
    assert preview(old, old.replace(b"10\n", b"ten\nmore\n"), context_lines=1).formatted_output.splitlines() == [
        "Files: 0 created, 1 modified, 0 deleted. Lines: +2 -1.",
        "Risk: low",
        "",
        "File: f.txt (MODIFIED)",
        "─" * 22,
        "@@ -9,3 +9,4 @@",
        " 9   9",
        "10 - 10",
        "10 + ten",
        "11 + more",
        "12   11",
    ]


@pytest.mark.parametrize(
    ("old", "new", "kind"), [(None, b"", "create"), (b"", b"x", "modify"), (b"x", b"", "modify"), (b"", None, "delete")]
)
def test_an_empty_file_is_not_a_missing_one(old, new, kind):
    assert preview(old, new).changes[0].change_type == kind


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        (b"a\n", b"a", "No newline at end of file"),
        (b"a\n", b"a\r\n", "line ends are now CRLF"),
        (b"a\r\n", b"a\n", "line ends are now LF"),
        (b"a\n", b"\xef\xbb\xbfa\n", "is now utf-8 with a byte-order mark"),
        (b"\0\1", b"\0\1\2", "2 bytes before, 3 after"),
        ("a\n".encode("utf-16"), "é\n".encode("utf-16"), "+ é"),
        (b"", b"\x1b[2Jgone\rx\n", r"\x1b[2Jgone\rx"),
    ],
)
def test_invisible_changes_are_spelled_out(old, new, shown):
    assert shown in preview(old, new).formatted_output


def test_a_change_of_mode_alone_is_shown():
    shown = ChangePreview({"run": File(b"x")}.get).preview_files({"run": File(b"x", executable=True)})
    assert "now executable" in shown.formatted_output


def test_a_long_diff_is_cut_in_the_text_only():
    shown = preview(None, b"x\n" * 20, max_preview_lines=5)
    assert shown.formatted_output.endswith("... (16 more lines)")
    assert len(shown.changes[0].line_diff) == 20


def test_colour_needs_a_terminal_and_honours_no_color(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b" not in preview(b"a", b"b").formatted_output
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert "\x1b[32m" in preview(b"a", b"b").formatted_output
    assert "\x1b" not in preview(b"a", b"b", colorize=False).formatted_output
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in preview(b"a", b"b").formatted_output


def test_yaml_changes_are_listed_by_path_beside_the_lines():
    old = b"# note\nitems:\n- name: a\n- name: b\n- name: c\nflag: 1\n"
    shown = preview(old, b"items:\n- name: b\n- name: c\nflag: true\nday: 2024-01-02\n", "d.yml")
    assert [(each.operation, each.path) for each in shown.yaml_changes[0].yaml_diffs] == [
        ("remove", ["items", 0]),
        ("update", ["flag"]),
        ("add", ["day"]),
    ]
    assert '[REMOVE] items.0\n  Old: {"name": "a"}' in shown.formatted_output
    assert "- # note" in shown.formatted_output


def test_broken_yaml_still_gets_its_line_diff():
    shown = preview(b"a: 1\n", b"a: [\n", "d.yml")
    assert (shown.yaml_changes, shown.changes[0].summary["lines_added"]) == ([], 1)


@pytest.mark.parametrize(("aliases", "levels"), [(9, 12), (1, 900)], ids=["multiplying", "nesting"])
def test_yaml_that_its_aliases_make_too_large_gets_only_its_line_diff(aliases, levels):
    rows = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * aliases)}]\n" for n in range(1, levels)]
    shown = preview(b"a: 1\n", "".join(["k0: &k0 x\n", *rows]).encode(), "f.yml")
    assert (shown.yaml_changes, shown.changes[0].summary["lines_added"]) == ([], levels)


def test_two_actions_on_a_missing_yaml_file_are_one_change_and_nothing_is_written(tmp_path):
    edits = {key: YamlEdit(steps=[Set(path=(key,), value=1)]) for key in "ab"}
    actions = [Action(id=key, type="EDIT_YAML", target="d.yml", operation=edit) for key, edit in edits.items()]
    previewer = ChangePreview(tmp_path)
    shown = previewer.preview_plan(ActionPlan(actions=actions))
    assert [line.content for line in shown.changes[0].line_diff] == ["a: 1", "b: 1"]
    assert previewer.preview_yaml_change("d.yml", edits["a"].steps).summary["fields_added"] == 1
    assert not list(tmp_path.iterdir())
