import pytest

from tests.support.typescript import indexed, users

CART = """
    export interface Priced { total(): number }
    /** What is being bought. */
    export class Cart implements Priced {
      constructor(private readonly tax: number, label = "") {}
      total(): number { return this.tax }
    }
    export const open = async (...ids: string[]): Promise<Cart> => new Cart(1);
    function hidden() {}
"""


def test_definitions_carry_their_kinds_and_signatures(tmp_path):
    symbols = {symbol.name: symbol for symbol in indexed(tmp_path, {"cart.ts": CART}).definitions("cart.ts")}
    assert {name: (symbol.kind, symbol.public) for name, symbol in symbols.items()} == {
        "Priced": ("class", True),
        "Priced.total": ("method", True),
        "Cart": ("class", True),
        "Cart.constructor": ("method", True),
        "Cart.tax": ("property", False),
        "Cart.total": ("method", True),
        "open": ("function", True),
        "hidden": ("function", False),
    }
    cart, function = symbols["Cart"], symbols["open"]
    assert (cart.line, cart.end_line, cart.bases, cart.summary) == (3, 6, ("Priced",), "What is being bought.")
    assert (function.is_async, function.returns) == (True, "Promise<Cart>")
    assert function.parameters == (("ids", "var_positional", None, "string[]"),)


def test_a_member_is_found_through_types_and_is_only_possible_on_what_has_none(tmp_path):
    user = """
        import { Cart, open } from "./cart";
        new Cart(1).total();
        async function a() { const cart = await open(); return cart.total() }
        function b(cart: Cart | null) { return cart?.total() }
        class Till { constructor(private cart: Cart) {} sum() { return this.cart.total() } }
        function c(anything) { return anything.total() }
        Math.total();
    """
    codebase = indexed(tmp_path, {"cart.ts": CART, "user.ts": user})
    assert users(codebase, "cart.ts", "Cart.total") == ["user.ts:2", "user.ts:3", "user.ts:4", "user.ts:5"]
    assert users(codebase, "cart.ts", "Cart.total", "possible") == ["user.ts:6"]
    assert users(codebase, "cart.ts", "Cart.constructor") == ["cart.ts:7", "user.ts:2"]
    assert [symbol.name for symbol in codebase.overrides("cart.ts", "Priced.total")] == ["Cart.total"]


def test_uses_pass_through_barrels_that_export_each_other(tmp_path):
    files = {
        "a.ts": "export function f() {}\nexport default function g() {}\n",
        "one.ts": 'export * from "./two";\nexport * as all from "./a";\nexport { default as h } from "./a";\n',
        "two.ts": 'export * from "./one";\nexport * from "./a";\n',
        "user.ts": 'import * as one from "./one";\none.f();\none.all.f();\none.h();\n',
    }
    codebase = indexed(tmp_path, files)
    assert users(codebase, "a.ts", "f") == ["user.ts:2", "user.ts:3"]
    assert users(codebase, "a.ts", "g") == ["one.ts:3", "user.ts:4"]
    assert sorted(codebase.exports("two.ts")) == ["all", "f", "h"]
    assert users(indexed(tmp_path, {"two.ts": "export function f() {}\n"}), "two.ts", "f") == ["user.ts:2"]


@pytest.mark.parametrize(
    ("library", "user"),
    [
        ("function f() {}\nmodule.exports = f;", 'const g = require("./a");\ng();'),
        ("function f() {}\nmodule.exports = { g: f };", 'const { g } = require("./a");\ng();'),
        ("exports.f = function () {};", 'import a from "./a";\na.f();'),
        ("module.exports = { f() {} };", 'const a = require("./a");\na["f"]();'),
        ("export function f() {}", 'import("./a").then((a) =>\na.f());'),
    ],
)
def test_commonjs_and_dynamic_imports_lead_to_the_definition(tmp_path, library, user):
    assert "b.js:2" in users(indexed(tmp_path, {"a.js": library, "b.js": user}), "a.js", "f")


@pytest.mark.parametrize(
    "source",
    [
        "export interface Box<in out T, /** Why. */ out U> {}",
        "export const f: {\n  <A>(a: A): A\n  /** Both. */\n  <A, B>(a: A, b: B): B\n} = make<\n  <A>(a: A) => A\n>()",
        'export { default } from "./a.json" with { type: "json" };',
    ],
)
def test_valid_code_that_the_grammar_lacks_is_no_syntax_error(tmp_path, source):
    assert not indexed(tmp_path, {"a.ts": source}).unparsed


def test_a_syntax_error_is_reported_and_the_rest_is_read(tmp_path):
    codebase = indexed(tmp_path, {"a.ts": "export function f() {}\nconst = ) 1;\n"})
    assert "a.ts has a syntax error near line 2" in codebase.warnings[0].message
    assert codebase.definition("a.ts", "f")


def test_tests_are_known_by_the_names_that_jest_and_vitest_collect(tmp_path):
    tests = ["__tests__/a.js", "a.spec.tsx", "a.test.ts", "b.test.mjs"]
    codebase = indexed(tmp_path, dict.fromkeys([*tests, "latest.ts", "test/setup.ts", "__mocks__/a.js"], ""))
    assert [path for path, file in codebase.files.items() if file.is_test] == tests


def test_spying_on_one_export_uses_no_other(tmp_path):
    files = {"a.ts": "export const f = 1, g = 2;", "b.ts": 'import * as a from "./a";\nvi.spyOn(a, "f");'}
    codebase = indexed(tmp_path, files)
    assert (users(codebase, "a.ts", "f"), users(codebase, "a.ts", "g", "possible")) == (["b.ts:2"], [])


@pytest.mark.parametrize(
    "load",
    [
        "import(`./pages/${group}/${name}.js`)",
        'require("./pages/" + group + "/" + name)',
        'import.meta.glob(["./pages/**/*.{ts,tsx}", "!./other.ts"])',
    ],
)
def test_a_computed_import_may_use_each_file_that_it_matches_even_a_later_one(tmp_path, load):
    page = "export const page = 1;"
    indexed(tmp_path, {"routes.ts": f"{load};", "pages/old/home.ts": page, "other.ts": page})
    codebase = indexed(tmp_path, {"pages/new/late.tsx": page})
    paths = ("pages/old/home.ts", "pages/new/late.tsx", "other.ts")
    found = [users(codebase, path, "page", "possible") for path in paths]
    assert found == [["routes.ts:1"], ["routes.ts:1"], []]


@pytest.mark.parametrize(
    "source", ["type F = (any) => void", "interface I {\n" + "  <T>(value: T): Box<T>\n" * 4 + "}"]
)
def test_valid_types_that_the_grammar_lacks_are_no_syntax_errors(tmp_path, source):
    assert not indexed(tmp_path, {"a.ts": source}).unparsed


def test_a_parameter_called_module_exports_nothing(tmp_path):
    source = "exports.f = () => {};\nwrap(function (module, exports) { module.exports = {}; exports.g = () => {} });"
    assert list(indexed(tmp_path, {"a.js": source}).exports("a.js")) == ["f"]
