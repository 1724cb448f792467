"""What tools load and resolve by convention or configuration."""

import pytest

from orchestrator.changes.actions import folder_reader, outcome
from orchestrator.changes.refactorings import refactor
from orchestrator.impact.tests import choose_tests
from tests.support.codebases import dependents, indexed, target
from tests.support.refactorings import change
from tests.support.repos import write_files

LIBRARY = {"src/ui/money.js": "export function pounds(pence) { return pence / 100; }\n"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "vite.config.js",
            'export default {resolve: {alias: {"@": fileURLToPath(new URL("./src", import.meta.url))}}}',
        ),
        ("vite.config.ts", 'export default {resolve: {alias: [{find: "@", replacement: "/src"}]}}'),
        ("webpack.dev.js", 'module.exports = {resolve: {alias: {"@/ui": path.resolve(__dirname, "src", "ui")}}}'),
        ("package.json", '{"jest": {"moduleNameMapper": {"^@/(.*)$": "<rootDir>/src/$1"}}}'),
    ],
)
def test_an_alias_of_a_bundler_or_runner_is_followed(tmp_path, name, text):
    codebase = indexed(tmp_path, LIBRARY | {name: text, "main.js": 'import { pounds } from "@/ui/money";\n'})
    assert dependents(codebase, "src/ui/money.js::pounds") == {"main.js"}


@pytest.mark.parametrize(
    "files",
    [
        {"jest.config.js": 'module.exports = {setupFilesAfterEnv: ["<rootDir>/setup.js"]}'},
        {"vitest.config.ts": 'export default {test: {setupFiles: "./setup"}}'},
    ],
)
def test_what_a_setup_file_uses_concerns_every_test(tmp_path, files):
    setup = {"setup.js": 'import { pounds } from "./src/ui/money";\npounds(1);\n', "a.test.js": "test();\n"}
    chosen = choose_tests(indexed(tmp_path, LIBRARY | files | setup), [target("src/ui/money.js::pounds")])
    assert [(test.path, test.certainty) for test in chosen] == [("a.test.js", "certain")]


@pytest.mark.parametrize("mock", ["src/ui/__mocks__/money.js", "__mocks__/axios.js"])
def test_a_manual_mock_concerns_the_tests_that_get_it(tmp_path, mock):
    files = {mock: "export const pounds = () => 0;\n", "b.test.js": "test();\n"}
    files["a.test.js"] = 'import axios from "axios";\njest.mock("./src/ui/money");\n'
    assert [test.path for test in choose_tests(indexed(tmp_path, LIBRARY | files), [target(f"{mock}::pounds")])] == [
        "a.test.js"
    ]


IMPORT = 'import { pounds } from "./src/ui/money";'
USERS = {
    "src/ui/__mocks__/money.js": "export const pounds = () => 0;\n",
    "more.ts": 'import "./src/ui/money";\ndeclare module "./src/ui/money" {\n  namespace pounds { const a: 1 }\n}\n',
    "A.vue": f'<template>\n<p :a="{{ b: pounds(1) }}" @click="pounds">é {{{{ pounds(2) }}}}</p>\n</template>\n'
    f'<script setup lang="ts">\n{IMPORT}\n</script>\n<style>p {{ top: 0 }}</style>\n',
    "B.svelte": f"<script>{IMPORT}</script>\n{{#if pounds(1) > 2}}<p title={{pounds(3)}}>{{pounds(2)}}</p>{{/if}}\n",
}


def test_a_rename_reaches_components_mocks_and_merged_declarations(tmp_path):
    root = write_files(tmp_path, LIBRARY | USERS | {"C.vue": "<template><p>{{ pounds }} pounds</p></template>\n"})
    plan, notices = refactor(root, [change("rename", "src/ui/money.js:pounds", "sterling")])
    edited = {path: file.content.decode() for path, file in outcome(plan, folder_reader(root)).items()}
    assert edited == {path: text.replace("pounds", "sterling") for path, text in (LIBRARY | USERS).items()}
    assert [notice.message.rpartition(" ")[2] for notice in notices] == ["C.vue:1"]
