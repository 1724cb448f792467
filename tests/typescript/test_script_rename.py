import codecs
import subprocess

import pytest

from orchestrator.changes.refactorings import first_step, refactor
from orchestrator.errors import ChangeError
from tests.support.refactorings import change, edited
from tests.support.repos import write_files
from tests.support.typescript import node_modules

LIBRARY = "export function old() { return 1 }\n"
IMPORT = 'import { old } from "./a";\n'


def renamed(folder, files, target="a.ts:old", to="fresh", **options):
    root = write_files(folder / "project", files)
    plan, _ = refactor(root, [change("rename", target, to, **options)])
    return {path: data.decode() for path, data in edited(root, plan).items()}


@pytest.mark.parametrize(
    "marked",
    [
        'import { § } from "./a"; §(); let t: typeof §; export default §;',
        'import { § as other } from "./a"; other(); const old = 1;',
        'import * as a from "./a"; a.§(); a["§"]; a?.§; const { §: x } = a; const { § } = a; §();',
        'export { §, § as other } from "./a";',
        'import { § } from "./a"; export { § };',
        'import { § as x } from "./a"; export { x as § };',
        'const { § } = await import("./a"); §();',
        'const § = require("./a").§; §();',
        'import { § } from "./a"; function f(old) { return old } { const old = 1; old } §();',
        'import { § } from "./a"; function f() { old(); if (x) { var old } } try {} catch (old) { old }',
        'import { § } from "./a"; for (const old of []) old; (function old() { old() }); ({ old }) => old;',
        'import { § } from "./a"; x.old; ({ old: §, old() {} }); "old"; `${§()} old`; // old',
        'import * as a from "./a"; vi.spyOn(a, "§"); vi.mock("./a", () => ({ §: vi.fn() }));',
        'import { § } from "./a"; const é = "𝒳"; §();',
    ],
)
def test_only_the_names_that_lead_to_the_export_change(tmp_path, marked):
    result = renamed(tmp_path, {"a.ts": LIBRARY, "b.ts": marked.replace("§", "old")})
    assert result == {"a.ts": LIBRARY.replace("old", "fresh"), "b.ts": marked.replace("§", "fresh")}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (IMPORT + "const api = { old };", "const api = { old: fresh };"),
        ('export const { old } = require("./a");', 'export const { fresh: old } = require("./a");'),
        ('const old = vi.fn(); vi.mock("./a", () => ({ old }));', "({ fresh: old }));"),
    ],
)
def test_a_shorthand_keeps_the_half_that_is_not_renamed(tmp_path, before, after):
    assert renamed(tmp_path, {"a.ts": LIBRARY, "b.ts": before})["b.ts"].endswith(after)


def test_a_default_import_and_an_alias_on_the_way_keep_their_names(tmp_path):
    files = {
        "a.ts": "function old() {}\nexport default old;\nexport { old as other };\n",
        "b.ts": 'import old from "./a";\nold();\n',
        "c.ts": 'import { other as old } from "./a";\nold();\n',
    }
    assert renamed(tmp_path, files) == {"a.ts": files["a.ts"].replace("old", "fresh")}


def test_types_and_tags_are_renamed_and_a_value_does_not_hide_a_type(tmp_path):
    marked = """import { § } from "./a"; import * as a from "./a";
        class B extends § implements a.§ {}
        function f(Old: §): Array<§> { return [Old] }
        function g<Old>(x: Old) { return <§ Old="1"><a.§ /> Old </§> }
    """
    files = {"a.ts": "export class Old {}", "b.tsx": marked.replace("§", "Old").encode()}
    assert renamed(tmp_path, files, "a.ts:Old", "Fresh")["b.tsx"] == marked.replace("§", "Fresh")
    with pytest.raises(ChangeError, match=r"b\.tsx:4, <fresh> would be an HTML element"):
        renamed(tmp_path, files, "a.ts:Old", "fresh")


@pytest.mark.parametrize(
    ("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be"), (b"", "cp1252")]
)
def test_a_file_keeps_its_encoding_and_line_ends(tmp_path, mark, encoding):
    text = "/* é */ export const old = 1;\r\nconsole.log('é', old);\r\n"
    root = write_files(tmp_path, {"a.ts": mark + text.encode(encoding)})
    plan, _ = refactor(root, [change("rename", "a.ts:old", "fresh")])
    assert edited(root, plan) == {"a.ts": mark + text.replace("old", "fresh").encode(encoding)}


def test_deprecating_keeps_the_old_name_in_each_file_that_exported_it(tmp_path):
    files = {"a.ts": "export interface old {} // why\n", "b.ts": 'export { type old } from "./a";\n'}
    assert renamed(tmp_path, files, deprecate=True) == {
        "a.ts": "export interface fresh {} // why\nexport type { /** @deprecated Use fresh. */ fresh as old }\n",
        "b.ts": 'export { type fresh, /** @deprecated Use fresh. */ type fresh as old } from "./a";\n',
    }


@pytest.mark.parametrize(
    "library",
    [
        "function old() { return 7 }\nmodule.exports = { old };\n",
        "function old() { return 7 }\nexports.old = old;\n",
        "exports.old = () => 7\n",
        "module.exports = {\n  old() { return 7 },\n};\n",
    ],
)
def test_commonjs_runs_after_the_first_step_and_after_the_last(tmp_path, library):
    node_modules()
    files = {
        "a.js": library,
        "barrel.js": 'const { old } = require("./a");\nmodule.exports = { old };\n',
        "main.js": 'const { old } = require("./barrel");\nconsole.log(old() + require("./a").old());\n',
    }
    root, changes = write_files(tmp_path / "project", files), [change("rename", "a.js:old", "fresh")]
    first, last = edited(root, first_step(root, changes)), edited(root, refactor(root, changes)[0])

    assert sorted(first) == ["a.js", "barrel.js"]
    assert last == {path: text.replace("old", "fresh").encode() for path, text in files.items()}
    for step in (first, {"main.js": last["main.js"]}, last):
        assert subprocess.check_output(["node", "main.js"], cwd=write_files(root, step)) == b"14\n"


def test_what_may_use_the_name_is_reported_and_left(tmp_path):
    root = write_files(tmp_path, {"a.ts": LIBRARY, "b.ts": 'import * as a from "./a";\na[key]();\n// old\n'})
    plan, notices = refactor(root, [change("rename", "a.ts:old", "fresh")])
    assert list(edited(root, plan)) == ["a.ts"]
    assert [(it.code, it.message.rpartition(" ")[2]) for it in notices] == [
        ("UNCERTAIN_USE", "b.ts:2"),
        ("MENTION_LEFT", "b.ts:3"),
        ("UNTESTED_USE", "b.ts:2"),
    ]


@pytest.mark.parametrize(
    ("user", "asked", "reason"),
    [
        (IMPORT + "function f(fresh) { old() }", ("rename", "a.ts:old", "fresh"), "b.ts:2, fresh means something else"),
        (IMPORT + "old(); fetch('/')", ("rename", "a.ts:old", "fetch"), "b.ts:2, fetch means something else"),
        (
            'export { old } from "./a"; export const fresh = 1',
            ("rename", "a.ts:old", "fresh"),
            "b.ts already exports fresh",
        ),
        ("", ("rename", "a.ts:old", "delete"), "not a valid name"),
        ("", ("move", "a.ts:old", "b.ts"), "only renames definitions"),
        ("", ("remove", "a.ts"), "only renames definitions"),
    ],
)
def test_what_cannot_be_done_safely_is_refused_with_its_reason(tmp_path, user, asked, reason):
    with pytest.raises(ChangeError, match=reason):
        refactor(write_files(tmp_path, {"a.ts": LIBRARY, "b.ts": user}), [change(*asked)])
