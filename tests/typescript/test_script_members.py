import pytest

from orchestrator.errors import ChangeError
from tests.support.refactorings import renamed
from tests.support.repos import write_files
from tests.support.typescript import indexed, users

CART = """export interface Priced { §(): number }
export class Cart implements Priced { §() { return 1 } }
export class Other { old() {} }
"""
IMPORT = 'import { Cart, Other, Priced } from "./a";\n'


def edits_of(folder, files, target="a.ts:Cart.old", to="fresh", **options):
    """The edited files, and the places that each kind of notice lists."""
    root = write_files(folder, {path: text.replace("§", "old") for path, text in files.items()})
    done = renamed(root, target, to, **options)
    return done.texts, {notice.code: notice.message.rpartition(": ")[2] for notice in done.notices}


def test_a_method_is_renamed_wherever_a_type_leads_to_it(tmp_path):
    user = f"""{IMPORT}
        class Sale extends Cart {{ §() {{ return super.§() + this.§() }} }}
        class Base {{ § = () => 1 }} class Joined extends Base implements Priced {{}}
        function local() {{ return class extends Cart {{ §() {{ return this.§() }} }} }}
        const a: Priced = {{ §() {{ return 1 }} }}, b = {{ "§": () => 1 }} satisfies Priced;
        function take(p: Partial<Priced>, all: Priced[] = [{{ §: () => 1 }}]) {{ all.map((it) => it.§()) }}
        take({{ §: () => 1 }});
        async function make(): Promise<Priced> {{ return ok ? {{ §: () => 1 }} : new Cart() }}
        async function use(byId: Map<string, Cart>, carts: Set<Cart>, x) {{
          (await make()).§(); make().then((it) => it.§()); byId.get("a")?.§(); (x as Cart)["§"]();
          for (const {{ §: sum }} of carts) sum();
        }}
        function bound<T extends Priced>(it: T, both: Cart & {{ id: 1 }}) {{ it.§(); both.§() }}
        type Keys = Pick<Cart, "§"> | Priced["§"];
        function View(props: Priced) {{ return <View §={{props.§}} /> }}
        vi.spyOn(new Cart(), "§"); new Other().old();
    """
    files = {"a.ts": CART, "b.tsx": user}
    edited, notices = edits_of(tmp_path, files)
    assert edited["b.tsx"].split() == user.replace("§", "fresh").split()
    assert edited["a.ts"] == CART.replace("§", "fresh")
    assert notices == {"NAMESAKE": "a.ts:3"}


@pytest.mark.parametrize(
    "user",
    [
        "function f(a: Cart, b?: Cart) { (b ?? a).§(); (b || new Cart()).§(); (ok ? a : ok ? null : b)?.§() }",
        "function f(a) { (a = new Cart()).§(); [new Cart(), new Cart()].shift()!.§() }",
        "function f({ cart }: { cart: Cart }, it: { all: Cart[] }) { cart.§(); const { all } = it; all[0].§() }",
        'type Sum = InstanceType<typeof Cart>["§"];',
        "function f(it: { cart: Cart; old(): void }) { it.cart.§() }",
        "declare function later(work: (this: Cart, n: 1) => void): void; later(function () { this.§() });",
    ],
)
def test_a_type_is_followed_through_choices_inline_types_and_callbacks(tmp_path, user):
    edited, _ = edits_of(tmp_path, {"a.ts": CART, "b.ts": IMPORT + user})
    assert edited["b.ts"] == IMPORT + user.replace("§", "fresh")


@pytest.mark.parametrize(
    "user",
    [
        "function f(a: Cart, b) { (b ?? a).old() }",
        "function f(a: Cart, b: Cart | any) { (a ?? b).old() }",
        "function f(a: Cart, b: Other) { (a && b).old() }",
        "function f(it: { old: Cart }) { it.old }",
        "declare function later(work: (all: Cart[]) => void): void; later(function () { this.old() });",
    ],
)
def test_a_value_that_may_be_of_another_type_is_only_a_possible_use(tmp_path, user):
    codebase = indexed(tmp_path, {"a.ts": CART.replace("§", "old"), "b.ts": IMPORT + user})
    assert "b.ts:2" in users(codebase, "a.ts", "Cart.old", "possible")
    assert "b.ts:2" not in users(codebase, "a.ts", "Cart.old")


def test_a_key_is_renamed_where_a_function_could_be_passed_instead(tmp_path):
    source = "interface A { next(): void } declare function on(it: A | (() => void)): void; on({ next() {} });"
    assert edits_of(tmp_path, {"a.ts": source}, "a.ts:A.next")[0] == {"a.ts": source.replace("next", "fresh")}


@pytest.mark.parametrize(("name", "line"), [("Sink.old", 2), ("Disk.old", 1)])
def test_a_class_with_all_members_of_an_interface_is_renamed_with_it(tmp_path, name, line):
    source = """interface Sink { §(): void; close(): void; flush?(): void }
class Disk { §(force = false) {} close() {} }
class Partly { old() {} }
class Needy { old(size: number) {} close() {} }
class Hidden { private old() {} close() {} }
interface Lone { old(): void }
"""
    edited, notices = edits_of(tmp_path, {"a.ts": source}, f"a.ts:{name}")
    assert edited == {"a.ts": source.replace("§", "fresh")}
    assert notices["EDITED_ON_EVIDENCE"] == f"a.ts:{line}"


def test_an_interface_that_extends_a_class_does_not_ask_for_its_constructor(tmp_path):
    source = """class Base { constructor() {} close() {} }
interface Job extends Base { §(): void }
class Task extends Base { constructor(name: string) { super() } §() {} }
"""
    assert edits_of(tmp_path, {"a.ts": source}, "a.ts:Task.old")[0] == {"a.ts": source.replace("§", "fresh")}


def test_a_shorthand_keeps_its_variable(tmp_path):
    user = IMPORT + "function f({ old }: Cart, c: Cart): Priced { ({ old } = c); return { old } }\n"
    assert edits_of(tmp_path, {"a.ts": CART, "b.ts": user})[0]["b.ts"] == user.replace("{ old }", "{ fresh: old }")


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("class A { constructor(private §: number) { use(§) } get() { return this.§ } }", "A.old"),
        ("class A { get §() { return 1 } set §(n) {} static of(a: A) { a.§ = 1 } }", "A.old"),
        ("class A { #§ = 1; get() { return this.#§ } }", "A.#old"),
        ("enum A { § = 1, other = § << 1 } A.§;", "A.old"),
        ("namespace A { export const f = () => §(); export function §() {} } A.§();", "A.old"),
        ("interface A { §: 1 } interface B { §: 2 } function f(it: A | B, b: B) { return it.§ + b.§ }", "A.old"),
    ],
)
def test_each_kind_of_member_is_renamed(tmp_path, source, name):
    assert edits_of(tmp_path, {"a.ts": source}, f"a.ts:{name}")[0] == {"a.ts": source.replace("§", "fresh")}


def test_an_untyped_use_is_edited_where_nothing_else_has_the_name(tmp_path):
    files = {"a.js": "class Cart { §() {} }\n", "b.js": "const f = (cart) => cart.§();\nf({ §() {} });\n"}
    edited, notices = edits_of(tmp_path, files, "a.js:Cart.old")
    assert (edited["b.js"], notices) == (files["b.js"].replace("§", "fresh"), {"EDITED_ON_EVIDENCE": "b.js:1,2"})


@pytest.mark.parametrize(
    ("member", "name", "other"),
    [
        ("old() {}", "old", "class Other { old() {} }"),
        ("old() {}", "old", 'require("library").open().old()'),
        ("map() {}", "map", ""),
        ("total = 0", "total", ""),
    ],
)
def test_an_untyped_use_is_listed_where_it_may_be_something_else(tmp_path, member, name, other):
    files = {"a.js": f"class Cart {{ {member} }}\n", "b.js": f"const f = (it) => it.{name};\n", "c.js": other}
    edited, notices = edits_of(tmp_path, files, f"a.js:Cart.{name}")
    assert list(edited) == ["a.js"]
    assert notices["UNCERTAIN_USE"].startswith("b.js:1")


@pytest.mark.parametrize(
    ("source", "name", "reason"),
    [
        ("class A { old() {} } class B extends A { fresh() {} }", "old", "already has B.fresh"),
        ("class B { fresh() {} } class A extends B { old() {} }", "old", "already has B.fresh"),
        ("interface A { old: 1 }\nconst a: A = { old: 1, fresh: 2 }", "old", "a.ts:2, fresh means something else"),
        ("class A { constructor(private old, fresh) { use(old) } }", "old", "fresh means something else"),
        ("class A { toString() {} }", "toString", "must have that name"),
        ('import { Component } from "react"; class A extends Component { render() {} }', "render", "may ask for"),
    ],
)
def test_a_member_that_cannot_take_the_name_is_refused(tmp_path, source, name, reason):
    with pytest.raises(ChangeError, match=reason):
        edits_of(tmp_path, {"a.ts": source}, f"a.ts:A.{name}")


def test_a_member_cannot_be_kept_as_an_alias(tmp_path):
    with pytest.raises(ChangeError, match="cannot keep the member old"):
        edits_of(tmp_path, {"a.ts": CART}, deprecate=True)


def test_a_type_parameter_that_the_arguments_decide_is_not_taken_for_its_bound(tmp_path):
    source = """interface Base { id: 1 }
        declare function visit<T extends Base>(it: T, each: (it: T) => void): T;
        visit(x, (it) => it.id).id;
    """
    codebase = indexed(tmp_path, {"a.ts": source})
    assert (users(codebase, "a.ts", "Base.id"), users(codebase, "a.ts", "Base.id", "possible")) == ([], ["a.ts:3"])


def test_a_use_on_a_type_of_a_library_is_pointed_out(tmp_path):
    source = "class A extends Error {\n old() {} }\nfunction f(e: Error) { if (e instanceof A) e.old() }"
    notices = edits_of(tmp_path, {"a.ts": source}, "a.ts:A.old")[1]
    assert notices == {"UNCERTAIN_USE": "a.ts:2", "NAMESAKE": "a.ts:3"}
