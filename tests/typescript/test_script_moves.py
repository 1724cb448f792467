import codecs
import json
import subprocess

import pytest

from orchestrator.changes.refactorings import first_step, refactor
from orchestrator.errors import ChangeError
from tests.support.refactorings import change, edited
from tests.support.repos import write_files
from tests.support.typescript import node_modules

VALUE = "export const value = 1;\n"
PATHS = {"compilerOptions": {"baseUrl": "src", "paths": {"@/*": ["*"], "@lib": ["lib"], "@lib/*": ["lib/*"]}}}


def moved(folder, files, old, new, **options):
    root = write_files(folder, {path: json.dumps(it) if isinstance(it, dict) else it for path, it in files.items()})
    plan, notices = refactor(root, [change("rename", old, new, **options)])
    texts = {path: data and data.decode() for path, data in edited(root, plan).items()}
    return texts, {notice.code: notice.message.rpartition(": ")[2] for notice in notices}


@pytest.mark.parametrize(
    ("old", "new", "specifiers"),
    [
        (
            "src/lib/cart.ts",
            "src/shop/basket.ts",
            {
                "./lib/cart": "./shop/basket",
                "./lib/cart.js": "./shop/basket.js",
                "./lib/cart.ts?raw": "./shop/basket.ts?raw",
                "@/lib/cart": "@/shop/basket",
                "lib/cart": "shop/basket",
                "@lib/cart": "./shop/basket",
            },
        ),
        (
            "src/lib/cart.ts",
            "src/lib/cart/index.ts",
            {"./lib/cart": "./lib/cart", "./lib/cart.js": "./lib/cart/index.js", "@lib/cart": "@lib/cart"},
        ),
        ("src/lib/index.ts", "src/lib/main.ts", {"./lib": "./lib/main", "./lib/": "./lib/main", "@lib": "@lib/main"}),
        (
            "src/lib/index.ts",
            "src/core/index.ts",
            {"./lib": "./core", "./lib/index": "./core/index", "@/lib": "@/core"},
        ),
    ],
)
def test_each_specifier_follows_in_its_own_style(tmp_path, old, new, specifiers):
    before, after = ("".join(f"import '{name}';\n" for name in names) for names in (specifiers, specifiers.values()))
    files, _ = moved(tmp_path, {"tsconfig.json": PATHS, old: VALUE, "src/app.ts": before}, old, new)
    assert files == {old: None, new: VALUE, "src/app.ts": after}


def test_every_way_of_naming_a_module_follows(tmp_path):
    user = """/// <reference path="./§.ts" />
        export * from "./§"; import x = require("./§"); let t: import("./§").T<1>;
        await import(`./§`); require.resolve("./§"); new URL("./§.ts", import.meta.url);
        jest.mock("./§"); jest.unmock("./§"); vi.mock(import("./§")); await vi.importActual("./§");
        declare module "./§" {} /** @type {import("./§").T} */
    """.replace("\n        ", "\n").strip()
    files = {"a.ts": VALUE, "__mocks__/a.ts": 'export * from "../a";', "user.ts": user.replace("§", "a")}
    files |= {"View.vue": '<script>import "./a"</script>', "package.json": {"main": "./a.ts", "bin": "data.ts"}}
    assert moved(tmp_path, files, "a.ts", "lib/b.ts")[0] == {
        "a.ts": None,
        "lib/b.ts": VALUE,
        "__mocks__/a.ts": None,
        "lib/__mocks__/b.ts": 'export * from "../b";',
        "user.ts": user.replace("§", "lib/b"),
        "View.vue": '<script>import "./lib/b"</script>',
        "package.json": json.dumps({"main": "./lib/b.ts", "bin": "data.ts"}),
    }


def test_the_moved_file_keeps_what_it_imports(tmp_path):
    source = 'import "§b.js"; import "§logo.png"; import "react"; import(`§pages/${name}.js`);\nread(__dirname);\n'
    files, notices = moved(tmp_path, {"a.ts": source.replace("§", "./"), "b.ts": VALUE}, "a.ts", "lib/a.ts")
    assert (files["lib/a.ts"], notices["UNCERTAIN_USE"]) == (source.replace("§", "../"), "a.ts:2")


def test_a_computed_import_of_the_file_is_listed(tmp_path):
    files = {"pages/home.js": VALUE, "routes.js": "import(`./pages/${name}.js`);\n"}
    assert moved(tmp_path, files, "pages/home.js", "home.js")[1]["UNCERTAIN_USE"] == "routes.js:1"


def test_an_importer_keeps_its_encoding_and_line_ends(tmp_path):
    text = '/* é */\r\nimport "./a";\r\n'
    root = write_files(tmp_path, {"a.ts": VALUE, "b.ts": codecs.BOM_UTF16_LE + text.encode("utf-16-le")})
    files = edited(root, refactor(root, [change("rename", "a.ts", "c.ts")])[0])
    assert files["b.ts"] == codecs.BOM_UTF16_LE + text.replace("./a", "./c").encode("utf-16-le")


@pytest.mark.parametrize(
    ("suffix", "library", "user"),
    [
        (".js", "module.exports = () => 7;\n", 'console.log(require("./a")());\n'),
        (".mjs", "export default 3;\nexport const b = 4;\n", 'import a, { b } from "./a.mjs";\nconsole.log(a + b);\n'),
    ],
)
def test_the_code_runs_after_the_first_step_and_after_the_last(tmp_path, suffix, library, user):
    node_modules()
    old, main = f"a{suffix}", f"main{suffix}"
    root, changes = write_files(tmp_path, {old: library, main: user}), [change("rename", old, f"lib/b{suffix}")]
    first, last = edited(root, first_step(root, changes)), edited(root, refactor(root, changes)[0])

    assert sorted(first) == [old, f"lib/b{suffix}"]
    assert subprocess.check_output(["node", main], cwd=write_files(root, first)) == b"7\n"
    (root / old).unlink()
    assert subprocess.check_output(["node", main], cwd=write_files(root, {main: last[main]})) == b"7\n"


@pytest.mark.parametrize(
    ("new", "reason"),
    [
        ("core/src/b.ts", "core/src/b/index.ts exists"),
        ("core/src/B/index.ts", "core/src/b/index.ts exists"),
        ("core/src/index.js", "another kind of file"),
        ("core/src/main.ts", "core at app.ts:1 could not be made to follow"),
    ],
)
def test_a_move_that_would_break_an_import_is_refused(tmp_path, new, reason):
    files = {
        "package.json": {"workspaces": ["core"]},
        "core/package.json": {"name": "core", "exports": "./dist/index.js"},
        "core/src/index.ts": VALUE,
        "core/src/b/index.ts": VALUE,
        "app.ts": 'import "core";',
    }
    with pytest.raises(ChangeError, match=reason):
        moved(tmp_path, files, "core/src/index.ts", new)
