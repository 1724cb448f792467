import json
import subprocess
from pathlib import Path

import pytest

from tests.support.repos import write_files
from tests.support.typescript import indexed, node_modules, targets

COMPILER_IMPORTS = Path(__file__).parents[2] / "benchmarks/typescript/compiler_imports.cjs"
VALUE = "export const value = 1;\n"


def imports(*specifiers):
    return "".join(f'import "{specifier}";\n' for specifier in specifiers)


def test_edges_are_those_that_the_compiler_resolves(tmp_path):
    modules = node_modules()
    leaves = ["a.ts", "a.js", "b.tsx", "c/index.ts", "d.mts", "e.cts", "f.d.ts", "g.js", "h.ts", "h/index.ts", "i.x.ts"]
    codebase = indexed(
        tmp_path,
        {
            "package.json": {"workspaces": ["packages/*"]},
            "config/base.json": """
                // Paths are relative to this file.
                {"compilerOptions": {"module": "preserve", "baseUrl": "../app", /* "baseUrl": "." */
                  "paths": {"@/*": ["missing/*", "src/*"], "@/deep/*": ["src/c/*"], "one": ["src/b.tsx"],},},}
            """,
            "app/tsconfig.json": {"extends": "../config/base"},
            "app/package.json": {"imports": {"#own/*": "./src/*.ts"}},
            **{f"app/src/{leaf}": VALUE for leaf in leaves},
            "app/src/relative.ts": imports("./a.js", "./b", "./c", "./d.mjs", "./e.cjs", "./f", "./g", "./h", "./i.x"),
            "app/src/aliased.ts": imports("@/a", "@/deep/index", "one", "src/g", "#own/h", "react", "./missing"),
            "app/src/c/folders.ts": imports(".", "../h/"),
            "app/src/forms.ts": """
                import type { value } from "./a";
                export * from "./b";
                export type * as c from "./c";
                import g = require("./g");
                type H = import("./h").Box<string>;
                const later = () => import("./f");
                // import "./i.x";
                const text = 'import "./d.mjs"';
            """,
            "app/src/old.js": 'const { value } = require("./g");\n',
            "app/src/packages.ts": imports("@shop/ui", "@shop/ui/icons/cart", "@shop/ui/hidden", "util-belt"),
            "packages/ui/package.json": {
                "name": "@shop/ui",
                "exports": {".": {"types": "./src/main.ts"}, "./icons/*": "./src/icons/*.tsx"},
            },
            **{f"packages/ui/{path}": VALUE for path in ("src/main.ts", "src/icons/cart.tsx", "hidden.ts")},
            "packages/belt/package.json": {"name": "util-belt", "types": "belt.d.ts", "main": "belt.js"},
            **{f"packages/belt/{path}": VALUE for path in ("belt.d.ts", "belt.js")},
        },
    )
    (codebase.root / "node_modules/@shop").mkdir(parents=True)
    for name, folder in {"@shop/ui": "ui", "util-belt": "belt"}.items():
        (codebase.root / "node_modules" / name).symlink_to(codebase.root / "packages" / folder)
    expected = json.loads(subprocess.check_output(["node", COMPILER_IMPORTS, modules, codebase.root]))

    assert len(expected) == 26
    assert sorted([edge.path, edge.target] for edge in codebase.imports(*codebase.files)) == sorted(expected)


def test_each_import_says_when_it_runs(tmp_path):
    source = """
        import { value } from "./a";
        import type { A } from "./a";
        import { type B } from "./a";
        export type * from "./a";
        const now = require("./a");
        function later() { return require("./a"); }
        await import("./a");
        vi.mock("./a");
        let typed: typeof import("./a");
    """
    codebase = indexed(tmp_path, {"a.ts": VALUE, "b.ts": source})
    kinds = [edge.kind for edge in codebase.imports("b.ts")]
    assert kinds == ["eager", "typing", "typing", "typing", "eager", "deferred", "dynamic", "dynamic", "typing"]
    assert not codebase.unparsed


@pytest.mark.parametrize(
    "workspace",
    [
        {"package.json": {"workspaces": ["libs/*"]}},
        {"package.json": {"workspaces": {"packages": ["libs/**"]}}},
        {"package.json": {}, "pnpm-workspace.yaml": "packages:\n  - 'libs/*'\n"},
        {"package.json": {"dependencies": {"core": "file:libs/core"}}},
    ],
)
def test_a_workspace_package_leads_to_its_sources_although_it_names_build_output(tmp_path, workspace):
    exports = {".": {"types": "./dist/index.d.ts", "import": "./dist/index.mjs"}, "./*": "./compiled/*.js"}
    files = {
        "libs/core/package.json": {"name": "core", "exports": exports},
        "libs/core/tsconfig.json": {"compilerOptions": {"outDir": "compiled", "rootDir": "code"}},
        "libs/core/src/index.ts": VALUE,
        "libs/core/code/money.ts": VALUE,
        "fixtures/react/package.json": {"name": "react"},
        "fixtures/react/index.js": VALUE,
        "app.ts": imports("core", "core/money", "react"),
    }
    codebase = indexed(tmp_path, workspace | files)
    assert targets(codebase, "app.ts") == ["libs/core/src/index.ts", "libs/core/code/money.ts"]


def test_options_come_from_a_workspace_package_and_from_a_referenced_project(tmp_path):
    files = {
        "package.json": {"workspaces": ["*"]},
        "shared/package.json": {"name": "@shop/config"},
        "shared/base.json": {"compilerOptions": {"paths": {"~/*": ["${configDir}/src/*"]}}},
        "web/tsconfig.json": {"references": [{"path": "./tsconfig.app.json"}]},
        "web/tsconfig.app.json": {"extends": ["./tsconfig.app.json", "@shop/config/base.json"]},
        "web/src/a.ts": VALUE,
        "web/src/b.ts": imports("~/a"),
    }
    assert targets(indexed(tmp_path, files), "web/src/b.ts") == ["web/src/a.ts"]


@pytest.mark.parametrize("text", ["", "{", "[]", '{"compilerOptions": {"paths": 3}, "extends": 1}', "[" * 50_000])
def test_a_broken_manifest_costs_only_what_it_would_have_said(tmp_path, text):
    files = {"tsconfig.json": text, "package.json": text, "a.ts": VALUE, "b.ts": imports("./a", "a")}
    assert targets(indexed(tmp_path, files), "b.ts") == ["a.ts"]


def test_an_unchanged_file_follows_new_files_and_new_options(tmp_path):
    files = {"a/index.ts": VALUE, "b.ts": imports("./a", "@/c", "./d.json"), "lib/c.ts": VALUE}
    assert targets(indexed(tmp_path, files), "b.ts") == ["a/index.ts"]
    assert targets(indexed(tmp_path, {"a.ts": VALUE}), "b.ts") == ["a.ts"]
    options = {"compilerOptions": {"paths": {"@/*": ["./lib/*"]}}}
    assert targets(indexed(tmp_path, {"tsconfig.json": options}), "b.ts") == ["a.ts", "lib/c.ts"]
    assert targets(indexed(tmp_path, {"d.json": {}}), "b.ts") == ["a.ts", "lib/c.ts", "d.json"]


def test_copied_and_minified_files_are_not_read(tmp_path):
    write_files(tmp_path / "project", {"bundle.js": "var a=1;" * 5000})
    codebase = indexed(tmp_path, dict.fromkeys(["x.min.js", "vendor/x.js", "vendor/own.ts"], VALUE))
    assert [path for path in codebase.files if codebase.definitions(path)] == ["vendor/own.ts"]
    assert [notice.message for notice in codebase.warnings] == [
        "bundle.js was skipped, so its uses are unknown: it is minified"
    ]
