import json

import pytest
from typer.testing import CliRunner

from orchestrator.impact import ImpactAnalyzer
from orchestrator.impact.check import check_change
from tests.support.repos import git, write_files
from tests.support.team import PYTEST, run_intent
from tests.support.typescript import node_modules
from volks.cli import app

MIXED = {
    ".gitignore": "node_modules\n",
    "package.json": '{"devDependencies": {"vitest": "*"}}',
    "web/price.ts": "export function calcTotal(items: number[]): number {\n  return items.length;\n}\n",
    "web/index.ts": 'export { calcTotal } from "./price";\n',
    "web/cart.ts": 'import { calcTotal } from ".";\n\nexport const due = () => calcTotal([1, 2]);\n',
    "web/cart.test.ts": """
        import { expect, test } from "vitest";
        import { due } from "./cart.js";

        test("due", () => expect(due()).toBe(2));
    """,
    "web/other.test.ts": 'import { test } from "vitest";\n\ntest("other", () => {});\n',
    "tax.py": "def calc_tax():\n    return 1\n",
    "test_tax.py": "from tax import calc_tax\n\n\ndef test_tax():\n    assert calc_tax() == 1\n",
}
WORKSPACE = {
    ".gitignore": "node_modules\n",
    "package.json": '{"workspaces": ["*"], "devDependencies": {"vitest": "*"}}',
    "core/package.json": '{"name": "@shop/core", "type": "module", "exports": "./price.js"}',
    "core/price.js": "export const calcTotal = () => 2;\n",
    "app/package.json": '{"type": "module"}',
    "app/vitest.config.js": "export default { test: { globals: true } };\n",
    "app/cart.test.js": 'import { calcTotal } from "@shop/core";\ntest("sum", () => expect(calcTotal()).toBe(2));\n',
}
BOTH = "Rename calcTotal to orderTotal and rename calc_tax to order_tax"
ALLOWED = {"allow_breaking": True}


@pytest.fixture
def installed(make_repo):
    def make(files):
        repo = make_repo(files)
        # Runners write their caches into node_modules, so the shared one is only linked into it.
        (repo / "node_modules").mkdir()
        for entry in node_modules().iterdir():
            (repo / "node_modules" / entry.name).symlink_to(entry)
        return repo

    return make


def test_analysis_follows_a_rename_to_its_tests_and_plans_every_edit(make_repo):
    report = ImpactAnalyzer(make_repo(MIXED)).analyze_intent("Rename calcTotal to orderTotal", {})
    assert [file.path for file in report.files] == ["web/price.ts", "web/cart.ts", "web/index.ts", "web/cart.test.ts"]
    assert report.test_command == "npx vitest run web/cart.test.ts"
    assert [change.entity for change in report.breaking_changes] == ["calcTotal"]
    assert sorted((task.step, sorted(task.target_files)) for task in report.plan.tasks) == [
        ("add", ["web/index.ts", "web/price.ts"]),
        ("migrate", ["web/cart.ts"]),
        ("remove", ["web/index.ts", "web/price.ts"]),
    ]


def test_the_report_gives_one_test_command_for_each_language(make_repo):
    report = ImpactAnalyzer(make_repo(MIXED)).analyze_intent(BOTH, {})
    assert sorted(report.test_command.split(" && ")) == [
        "npx vitest run web/cart.test.ts",
        "python -m pytest test_tax.py",
    ]


@pytest.mark.parametrize("intent", ["Move calcTotal to web/cart.ts", "Remove calcTotal"])
def test_other_refactorings_are_foreseen_and_planned_for_a_coder(make_repo, intent):
    report = ImpactAnalyzer(make_repo(MIXED)).analyze_intent(intent, {})
    assert (report.refactorings, len(report.breaking_changes)) == ([], 1)
    assert {"web/price.ts", "web/index.ts"} <= {path for task in report.plan.tasks for path in task.target_files}


def test_a_component_that_is_not_read_is_named_if_it_mentions_the_target(make_repo):
    files = {"web/Old.astro": '<script>import { calcTotal } from "."</script>', "web/Plain.astro": "<p />"}
    report = ImpactAnalyzer(make_repo(MIXED | files)).analyze_intent("Rename calcTotal to orderTotal", {})
    (message,) = [notice.message for notice in report.warnings if notice.code == "UNSUPPORTED"]
    assert message.startswith("web/Old.astro may use")


def test_a_dollar_sign_is_part_of_a_name(make_repo):
    repo = make_repo({"a.ts": "export const user = 1, user$ = 2;\n"})
    (found,) = ImpactAnalyzer(repo).analyze_intent("Rename user$ to $account", {}).refactorings
    assert (found.target.symbol, found.to) == ("user$", "$account")


def test_new_files_are_planned_in_the_language_around_them(make_repo):
    repo = make_repo({path: text for path, text in MIXED.items() if not path.endswith(".py")})
    report = ImpactAnalyzer(repo).analyze_intent("Add a new module called coupons", {})
    assert [task.target_files for task in report.plan.tasks] == [["web/coupons.ts"], ["web/coupons.test.ts"]]


def test_an_edit_outside_any_definition_concerns_the_whole_file(tmp_path):
    before = write_files(tmp_path / "before", {"a.ts": "export const x = 1;\nstart(1);\n"})
    after = write_files(tmp_path / "after", {"a.ts": "export const x = 2;\nstart(2);\n"})
    assert [(target.path, target.symbol) for target in check_change(before, after).targets] == [("a.ts", None)]


async def test_a_run_in_two_languages_is_verified_by_vitest_and_pytest(installed):
    repo = installed(MIXED)
    run = await run_intent(repo, BOTH, ALLOWED)
    assert (run.status, run.verified, run.tests.passed) == ("succeeded", True, 2)
    assert sorted(run.tests.test_files) == ["test_tax.py", "web/cart.test.ts"]
    assert git(repo, "show", f"{run.branch}:web/cart.ts") == MIXED["web/cart.ts"].replace("calc", "order").strip()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("intent", "written"), [("Move web/till.ts to web/shop/", "./shop/till"), ("Rename Till.sum to add", ".add()")]
)
async def test_a_file_is_moved_and_a_method_renamed_without_a_model(installed, intent, written):
    files = {
        "web/till.ts": 'import { due } from "./cart";\n\nexport class Till {\n  sum() { return due() }\n}\n',
        "web/till.test.ts": """
            import { expect, test } from "vitest";
            import { Till } from "./till";

            test("due", () => expect(new Till().sum()).toBe(2));
        """,
    }
    repo = installed(MIXED | files)
    run = await run_intent(repo, intent, ALLOWED)
    assert (run.status, run.verified) == ("succeeded", True)
    assert written in git(repo, "show", f"{run.branch}:web/till.test.ts")


async def test_a_run_says_which_tests_its_command_could_not_run(make_repo):
    run = await run_intent(make_repo(MIXED), BOTH, ALLOWED, test_command=PYTEST)
    assert not run.verified
    assert any("for their language: web/cart.test.ts" in notice.message for notice in run.warnings)


async def test_each_package_of_a_workspace_is_tested_in_its_folder_against_the_changed_code(installed):
    repo = installed(WORKSPACE)
    (repo / "app/node_modules/@shop").mkdir(parents=True)
    (repo / "app/node_modules/@shop/core").symlink_to("../../../core")
    run = await run_intent(repo, "Rename calcTotal to orderTotal", ALLOWED)
    assert (run.status, run.verified, run.tests.passed) == ("succeeded", True, 1)
    assert run.tests.command == "(cd app && ../node_modules/.bin/vitest run)"


def test_the_report_gives_each_package_its_own_runner(make_repo):
    files = {
        "old/package.json": '{"jest": {}}',
        "old/a.test.js": 'require("@shop/core").calcTotal();\n',
        "core/a.test.js": 'import { calcTotal } from "./price";\ncalcTotal();\n',
    }
    report = ImpactAnalyzer(make_repo(WORKSPACE | files)).analyze_intent("Rename calcTotal to orderTotal", {})
    assert sorted(report.test_command.split(" && ")) == [
        "npx --prefix app vitest run --root app app/cart.test.js",
        "npx --prefix old jest --projects old --runTestsByPath old/a.test.js",
        "npx vitest run core/a.test.js",
    ]


def test_init_fixes_no_test_command_that_would_leave_out_a_language(make_repo):
    result = CliRunner().invoke(app, ["init", "--json", "--repo", str(make_repo(MIXED))], catch_exceptions=False)
    assert json.loads(result.stdout)["test_command"] is None


async def test_a_commonjs_rename_is_verified_by_jest(installed):
    files = {
        ".gitignore": "node_modules\n",
        "package.json": '{"jest": {"transform": {}, "watchman": false}}',
        "price.js": "function calcTotal() {\n  return 2;\n}\nmodule.exports = { calcTotal };\n",
        "price.test.js": 'const { calcTotal } = require("./price");\ntest("sum", () => expect(calcTotal()).toBe(2));\n',
    }
    repo = installed(files)
    settings = {"link_paths": ["node_modules"], "test_command": "node_modules/.bin/jest"}
    run = await run_intent(repo, "Rename calcTotal to orderTotal", {"deprecate": True}, **settings)
    assert (run.status, run.verified, run.tests.passed) == ("succeeded", True, 1)
    assert "module.exports.calcTotal = module.exports.orderTotal;" in git(repo, "show", f"{run.branch}:price.js")
