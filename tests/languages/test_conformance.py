"""What every language's pack must do. A new pack needs only a sample in tests/support/samples.py."""

import codecs
import re
from typing import get_args

import pytest

from orchestrator.errors import ChangeError
from orchestrator.graph import open_graph
from orchestrator.impact import ImpactAnalyzer
from orchestrator.index import Codebase
from orchestrator.index.languages import NAMES, Part, part_of
from orchestrator.index.records import IMPORT_KINDS, USE_KINDS
from tests.support.codebases import dependents, indexed
from tests.support.refactorings import renamed
from tests.support.repos import write_files
from tests.support.samples import SAMPLES

ROLES = ("function", "type", "method")
NOT_USES = ("import", "export", "override", "definition")
SAVED_AS = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
}


@pytest.fixture(params=NAMES)
def sample(request):
    return SAMPLES[request.param]


def used(codebase, definition, certainty="certain"):
    uses = codebase.uses(*definition.split("::"))
    return {(use.path, use.line) for use in uses if use.certainty == certainty and use.kind not in NOT_USES}


def short_name(definition):
    return re.split(r"::|\.", definition)[-1]


def links(codebase):
    return sorted(codebase.edges_from([*codebase.files], IMPORT_KINDS | USE_KINDS))


def without(sample, role):
    path, name = sample.roles[role].split("::")[0], short_name(sample.roles[role])
    return {path: sample.files[path].replace(name, f"{name}Gone")}


@pytest.mark.parametrize("name", NAMES)
def test_a_pack_has_every_part(name):
    assert all(part_of(name, part) for part in get_args(Part))
    assert part_of(name, "language").name == name


@pytest.mark.parametrize("role", ROLES)
def test_certain_uses_leave_out_namesakes_and_locals(tmp_path, sample, role):
    assert used(indexed(tmp_path, sample.files), sample.roles[role]) == sample.marked(role)


def test_what_cannot_be_resolved_is_possible(tmp_path, sample):
    assert used(indexed(tmp_path, sample.files), sample.roles["method"], "possible") == sample.marked("maybe")


def test_a_method_keeps_the_name_of_what_it_implements(tmp_path, sample):
    family = indexed(tmp_path, sample.files).overrides(*sample.roles["method"].split("::"))
    assert [f"{symbol.path}::{symbol.name}" for symbol in family] == [sample.roles["contract"]]


@pytest.mark.parametrize("role", ROLES)
def test_mentions_point_at_the_name(tmp_path, sample, role):
    mentions = indexed(tmp_path, sample.files).mentions(*sample.roles[role].split("::"))
    assert {(each.path, each.line) for each in mentions} > sample.marked(role)
    for each in mentions:
        line = sample.files[each.path].splitlines()[each.line - 1]
        assert line.startswith(short_name(sample.roles[role]), each.column)


def test_a_user_depends_on_the_function_and_on_its_file(tmp_path, sample):
    codebase = indexed(tmp_path, sample.files)
    assert sample.user in dependents(codebase, sample.roles["function"])
    assert sample.user in dependents(codebase, sample.roles["function"].split("::")[0])
    assert sample.user not in dependents(codebase, sample.roles["other"])


def test_only_the_tests_that_reach_a_change_are_chosen(make_repo, sample):
    intent = f"Make `{short_name(sample.roles['function'])}` take off two"
    report = ImpactAnalyzer(make_repo(sample.files)).analyze_intent(intent)
    assert [test.path for test in report.tests] == [sample.test]


def test_edits_give_the_links_of_a_fresh_index(tmp_path, sample):
    root = write_files(tmp_path / "shop", sample.files)
    before = links(Codebase.open(root))
    write_files(root, without(sample, "method"))
    assert links(Codebase.open(root)) == links(Codebase.open(root, open_graph(tmp_path / "fresh.sqlite"))) != before
    write_files(root, {path: f"{text}\n" for path, text in sample.files.items()})
    assert links(Codebase.open(root)) == before


def test_a_name_that_is_gone_still_has_its_users(tmp_path, sample):
    codebase = indexed(tmp_path, sample.files | without(sample, "function"))
    assert sample.user in {use.path for use in codebase.uses(*sample.roles["function"].split("::"))}


@pytest.mark.parametrize("role", ROLES)
def test_after_a_rename_the_same_lines_use_the_new_name(tmp_path, sample, role):
    old, root = short_name(sample.roles[role]), write_files(tmp_path, sample.files)
    renamed(root, sample.roles[role], f"{old}2")
    codebase = Codebase.open(root)
    assert used(codebase, f"{sample.roles[role]}2") == sample.marked(role)
    rank = next(line for line in sample.files[sample.user].splitlines() if re.search(r"Score\W+[tT]otal", line))
    assert rank in codebase.read_text(sample.user)


def test_a_rename_to_a_name_that_is_taken_is_refused(tmp_path, sample):
    taken = short_name(sample.roles["other"])
    with pytest.raises(ChangeError, match=taken):
        renamed(write_files(tmp_path, sample.files), sample.roles["function"], taken)


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_a_file_as_people_save_it_is_read_and_renamed_like_a_clean_one(tmp_path, sample, saved_as):
    if saved_as == "utf-16" and sample is SAMPLES["python"]:
        saved_as = "bom"  # Python itself cannot read UTF-16.
    save, function = SAVED_AS[saved_as], sample.roles["function"]
    root = write_files(tmp_path, {path: save(text) for path, text in sample.files.items()})
    assert used(Codebase.open(root), function) == sample.marked("function")
    clean = renamed(write_files(tmp_path / "clean", sample.files), function, "Less")
    assert renamed(root, function, "Less").files == {path: save(text) for path, text in clean.texts.items()}


def test_a_syntax_error_is_reported_and_spares_the_other_files(tmp_path, sample):
    codebase = indexed(tmp_path, sample.files | {sample.unrelated_test: "((( } ]\n"})
    assert [(each.code, each.message.split()[0]) for each in codebase.warnings] == [("UNPARSED", sample.unrelated_test)]
    assert used(codebase, sample.roles["function"]) == sample.marked("function")


def test_a_file_that_is_cut_off_anywhere_is_still_indexed(tmp_path, sample):
    folder, _, suffix = re.fullmatch(r"(.*/)(\w+)(\.\w+)", sample.user).groups()
    texts = [text for path, text in sample.files.items() if path.endswith(suffix)]
    pieces = [text[:end] for text in texts for end in range(0, len(text), 7)]
    files = {f"{folder}cut{number}{suffix}": piece for number, piece in enumerate(pieces)}
    assert indexed(tmp_path, sample.files | files).files.keys() >= files.keys()


def test_deep_nesting_spares_the_other_files(tmp_path, sample):
    deep = sample.nested.format("f(" * 3000 + ")" * 3000)
    codebase = indexed(tmp_path, sample.files | {sample.unrelated_test: deep})
    assert used(codebase, sample.roles["function"]) == sample.marked("function")


def test_one_repository_may_hold_every_language(tmp_path):
    codebase = indexed(tmp_path, {path: text for name in NAMES for path, text in SAMPLES[name].files.items()})
    for sample in map(SAMPLES.get, NAMES):
        assert used(codebase, sample.roles["method"]) == sample.marked("method")
        assert used(codebase, sample.roles["method"], "possible") == sample.marked("maybe")
