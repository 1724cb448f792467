"""What is particular to Rust's names."""

import pytest

from orchestrator.graph import open_graph
from orchestrator.index import Codebase, Location
from orchestrator.index.records import IMPORT_KINDS, USE_KINDS
from tests.support.codebases import indexed, uses
from tests.support.repos import write_files

PACKAGE = {"Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n'}
ITEMS = """
    use std::collections::HashMap;
    pub struct Item { pub price: u8 }
    impl Item {
        pub fn new() -> Self { Item { price: 1 } }
        pub fn price(&self) -> u8 { self.price }
    }
    pub struct Other;
    impl Other { pub fn price(&self) -> u8 { 2 } }
    pub type Same = Item;
    impl Same { pub fn twin(&self) -> Self { Item::new() } }
    impl Item { only! { pub fn gated(&self) -> Self { Item::new() } } }
    pub type Outcome<T> = Result<T, ()>;
    pub type Stock = HashMap<Other, Item>;
    pub struct Gift(pub Item);
    impl std::ops::Deref for Gift { type Target = Item; fn deref(&self) -> &Item { &self.0 } }
    pub struct Bag<T> { pub held: T }
    impl<V> Bag<V> {
        pub fn of(held: V) -> Self { Bag { held } }
        pub fn get(&self) -> &V { &self.held }
        pub fn with<R, F>(&self, f: F) -> R where F: Fn(&V) -> R { f(&self.held) }
    }
    pub enum Line { One(Other, Item), Named { item: Item }, Empty }
    pub struct Shelf;
    impl Iterator for Shelf { type Item = Item; fn next(&mut self) -> Option<Item> { None } }
    impl std::ops::Index<usize> for Shelf { type Output = Item; fn index(&self, _: usize) -> &Item { todo!() } }
    pub trait Source { type Made; fn make(&self) -> Self::Made; fn again(&self) -> Self::Made { self.make() } }
    impl Source for Other { type Made = Item; fn make(&self) -> Item { Item::new() } }
    pub fn made<S: Source>(source: S) -> S::Made { source.make() }
    pub fn load() -> Outcome<Item> { Err(()) }
    pub fn all() -> impl Iterator<Item = Item> { Shelf }
    pub async fn later() -> Item { Item::new() }
"""
BODIES = [
    "Same::new().price();",
    "Item::new().twin().price();",
    "Bag::<Item>::default().held.price();",
    "Item::new().gated().price();",
    "Box::from_raw((0 as *mut u8).cast::<Item>()).price();",
    "load()?.price();",
    "later().await.price();",
    "Gift(Item::new()).price();",
    "Box::new(Item::new()).price();",
    "std::sync::Arc::new(std::sync::Mutex::new(Item::new())).lock().unwrap().price();",
    "Bag::of(Item::new()).get().price();",
    "Bag::of(Item::new()).with(|each| each.price());",
    "Bag::of(Other).with(|_| Item::new()).price();",
    "let Bag { held } = Bag::of(Item::new()); held.price();",
    "match line { Line::One(_, item) => item.price(), _ => 0 };",
    "if let Line::Named { item: it } = line { it.price(); }",
    "let Ok(item) = load() else { return }; item.price();",
    "let item = if true { todo!() } else { Item::new() }; item.price();",
    "let item = Other; let item = Item::new(); item.price();",
    "for (_, item) in &stock { item.price(); }",
    "stock.values().enumerate().map(|(_, item)| item.price());",
    "stock.get(&Other).map(|item| item.price());",
    "for item in Shelf { item.price(); }",
    "Shelf[0].price();",
    "all().filter(|_| true).collect::<Vec<Item>>()[0].price();",
    "vec![Item::new()].first().unwrap().price();",
    "Other.again().price();",
    "made(Other).price();",
    "Item::price(&Item::new());",
    "<Other as Source>::make(&Other).price();",
    'assert_eq!(Item::new().price(), 1, "{}", 2);',
    "assert!(matches!(load(), Ok(item) if item.price() > 1));",
    "run! { let item = Item::new(); item.price(); }",
    "fn inner(item: &Thing) { item.price(); } use crate::items::Item as Thing;",
]


def in_library(tmp_path, *lines):
    return indexed(tmp_path, PACKAGE | {"src/lib.rs": "\n".join(lines)})


@pytest.mark.parametrize("body", BODIES)
def test_the_type_of_a_receiver_is_inferred(tmp_path, body):
    library = f"mod items; use items::*; fn user(line: Line, stock: Stock) {{ {body} }}"
    codebase = indexed(tmp_path, PACKAGE | {"src/items.rs": ITEMS, "src/lib.rs": library})
    assert "src/lib.rs:1" in uses(codebase, "src/items.rs::Item.price")
    assert not uses(codebase, "src/items.rs::Other.price")


def test_modules_are_found_as_the_compiler_finds_them(tmp_path):
    files = {
        "src/lib.rs": 'mod a; mod b; #[path = "odd/name.rs"] mod c; mod d { pub mod e; } fn top() {}',
        "src/a.rs": "pub mod inner; fn private() {}",
        "src/a/inner.rs": "fn f() { super::private(); super::super::top(); }",
        "src/b/mod.rs": "mod inner;",
        "src/b/inner.rs": "fn f() { crate::top(); }",
        "src/odd/name.rs": "mod beside;",
        "src/odd/beside.rs": "use super::super::{self as root}; fn f() { root::top(); }",
        "src/d/e.rs": "use super::super::*; fn f() { top(); }",
    }
    codebase = indexed(tmp_path, PACKAGE | files)
    users = ("src/a/inner.rs", "src/b/inner.rs", "src/odd/beside.rs", "src/d/e.rs")
    assert uses(codebase, "src/lib.rs::top") == {f"{path}:1" for path in users}
    assert uses(codebase, "src/a.rs::private") == {"src/a/inner.rs:1"}
    assert codebase.module_name("src/odd/beside.rs") == "shop.c.beside"


def test_every_kind_of_crate_reaches_the_library_and_has_a_root_of_its_own(tmp_path):
    roots = ["src/main.rs", "src/bin/a.rs", "src/bin/b/main.rs", "examples/c.rs", "benches/d.rs", "tools/e.rs"]
    files = dict.fromkeys(roots, "fn total() {}\nfn main() { shop::total();\ncrate::total(); }")
    manifest = PACKAGE["Cargo.toml"] + '[[bin]]\nname = "e"\npath = "tools/e.rs"\n'
    codebase = indexed(tmp_path, files | {"Cargo.toml": manifest, "src/lib.rs": "pub fn total() {}"})
    assert uses(codebase, "src/lib.rs::total") == {f"{root}:2" for root in roots}
    assert all(uses(codebase, f"{root}::total") == {f"{root}:3"} for root in roots)


def test_a_helper_may_be_shared_by_test_crates(tmp_path):
    files = dict.fromkeys(["tests/a.rs", "tests/b.rs"], "mod common; fn f() { common::setup(); }")
    files["tests/common/mod.rs"] = "pub fn setup() {}\nfn again() { crate::common::setup() }"
    codebase = indexed(tmp_path, PACKAGE | files)
    assert uses(codebase, "tests/common/mod.rs::setup") == {"tests/a.rs:1", "tests/b.rs:1", "tests/common/mod.rs:2"}


def test_a_file_in_the_tests_folder_may_be_a_module_of_another(tmp_path):
    files = {"tests/all.rs": "mod a; mod b;", "tests/a.rs": "pub fn f() {}", "tests/b.rs": "use crate::a::f;"}
    assert uses(indexed(tmp_path, PACKAGE | files), "tests/a.rs::f") == {"tests/b.rs:1"}


@pytest.mark.parametrize(
    ("dependency", "name"),
    [
        ('shop-core = { path = "../core" }', "shop_core"),
        ('base = { package = "shop-core", path = "../core" }', "base"),
        ("shop-core.workspace = true", "shop_core"),
        ('shop-core = "1"', None),
    ],
)
def test_a_dependency_leads_into_the_workspace_only_by_a_path(tmp_path, dependency, name):
    files = {
        "Cargo.toml": '[workspace]\n[workspace.dependencies]\nshop-core = { path = "core" }\n',
        "core/Cargo.toml": '[package]\nname = "shop-core"\n[lib]\npath = "root.rs"\n',
        "core/root.rs": "pub fn total() {}",
        "app/Cargo.toml": f'[package]\nname = "app"\n[dependencies]\n{dependency}\n',
        "app/src/main.rs": f"fn main() {{ {name or 'shop_core'}::total(); }}",
    }
    assert uses(indexed(tmp_path, files), "core/root.rs::total") == ({"app/src/main.rs:1"} if name else set())


def test_a_faulty_manifest_spares_the_names_inside_the_crate(tmp_path):
    files = {"Cargo.toml": "[package", "src/lib.rs": "mod a; fn top() {}", "src/a.rs": "fn f() { crate::top() }"}
    assert uses(indexed(tmp_path, files), "src/lib.rs::top") == {"src/a.rs:1"}


def test_a_function_may_be_exported_under_the_name_of_its_module(tmp_path):
    codebase = in_library(
        tmp_path,
        "mod parse { pub fn parse() {} pub fn other() {} }",
        "pub use self::parse::parse;",
        "fn f() { parse(); }",
        "fn g() { parse::other(); }",
    )
    assert uses(codebase, "src/lib.rs::parse.parse") == {"src/lib.rs:2", "src/lib.rs:3"}
    assert uses(codebase, "src/lib.rs::parse.other") == {"src/lib.rs:4"}


def test_a_crate_may_be_exported_under_its_own_name(tmp_path):
    library = "pub mod styles { pub use termcolor; } pub use styles::termcolor; use styles::gone;"
    manifest = PACKAGE["Cargo.toml"] + '[dependencies]\ntermcolor = "1"\n'
    demands = indexed(tmp_path, {"Cargo.toml": manifest, "src/lib.rs": library}).demands("src/lib.rs")
    assert [demand.target.symbol for demand in demands] == ["styles.gone"]


def test_a_glob_brings_in_only_what_is_visible(tmp_path):
    codebase = in_library(
        tmp_path,
        "mod a { fn total() {} pub use super::b::*; }",
        "mod b { pub fn total() {} pub use super::a::*; }",
        "mod c { use crate::{a::*, b::*}; fn f() { total() } }",
    )
    assert uses(codebase, "src/lib.rs::b.total") == {"src/lib.rs:3"}
    assert not uses(codebase, "src/lib.rs::a.total")


def test_exports_include_those_of_globs(tmp_path):
    files = {
        "src/lib.rs": "mod a; pub use a::*; use a::A as Hidden; fn own() {}",
        "src/a.rs": "pub struct A; struct B;",
    }
    assert indexed(tmp_path, PACKAGE | files).exports("src/lib.rs") == {"A": Location("src/a.rs", "A")}


def test_a_call_reaches_the_impl_or_else_the_trait(tmp_path):
    codebase = in_library(
        tmp_path,
        "trait Priced { fn price(&self); fn tax(&self) {} } trait Sold: Priced {}",
        "struct Item; impl Priced for Item { fn price(&self) {} }",
        "fn a(item: Item) { item.price(); item.tax(); }",
        "fn b(item: &dyn Sold) { item.price(); }",
        "fn c(item: impl Priced + Send) { item.price(); }",
        "fn d<I>(mut all: I) where I: Iterator, I::Item: Sold { all.next().unwrap().price(); }",
    )
    assert uses(codebase, "src/lib.rs::Item.price") == uses(codebase, "src/lib.rs::Priced.tax") == {"src/lib.rs:3"}
    assert uses(codebase, "src/lib.rs::Priced.price") == {"src/lib.rs:4", "src/lib.rs:5", "src/lib.rs:6"}


def test_an_impl_for_a_library_s_type_adds_nothing_to_its_namesake(tmp_path):
    codebase = in_library(
        tmp_path,
        "struct Error; impl From<Error> for std::io::Error { fn from(_: Error) -> Self { todo!() } }",
        "fn f() { Error::from(Error); }",
    )
    assert "src/lib.rs:2" not in uses(codebase, "src/lib.rs::Error.from")


@pytest.mark.parametrize(("implementor", "found"), [("Own", set()), ("T", {"src/lib.rs:2?"})])
def test_a_library_s_type_may_have_a_trait_only_if_it_is_implemented_for_such(tmp_path, implementor, found):
    codebase = in_library(
        tmp_path,
        f"struct Own; trait Find {{ fn at(&self) {{}} }} impl<T> Find for {implementor} {{}}",
        "fn f(pattern: std::Regex) { pattern.at() } impl<F: Find> Find for &F {}",
    )
    assert uses(codebase, "src/lib.rs::Find.at") == found


def test_what_cfg_chooses_between_is_possible(tmp_path):
    files = dict.fromkeys(["src/unix.rs", "src/windows.rs"], "pub fn open() {}")
    files["src/lib.rs"] = """#[cfg_attr(unix, path = "unix.rs")] #[cfg_attr(windows, path = "windows.rs")] mod os;
        fn f() { os::open() }"""
    codebase = indexed(tmp_path, PACKAGE | files)
    assert uses(codebase, "src/unix.rs::open") == uses(codebase, "src/windows.rs::open") == {"src/lib.rs:2?"}


def test_tokens_that_are_no_code_give_paths_and_possible_uses(tmp_path):
    codebase = in_library(
        tmp_path,
        "pub struct Item; impl Item { pub fn price(&self) {} }",
        "macro_rules! each { ($($item:expr),*) => { $( $item.price(); )* } }",
        "macro_rules! one { () => { $crate::Item::price(&$crate::Item) } }",
        "fn a() { html!(<b> => Item::price <b>); }",
        "fn b() { html!(<b> => it.price() <b>); one!(); }",
    )
    assert uses(codebase, "src/lib.rs::Item.price") == {f"src/lib.rs:{line}" for line in ("2?", "3", "4", "5?")}
    assert uses(codebase, "src/lib.rs::one") == {"src/lib.rs:5"}


def test_items_inside_a_macro_call_are_definitions(tmp_path):
    files = {
        "src/lib.rs": "cfg_if! { if #[cfg(unix)] { mod a; } }\nonly! { pub fn top() {} }\nfn f() { a::g() }",
        "src/a.rs": "pub fn g() { super::top() }",
    }
    codebase = indexed(tmp_path, PACKAGE | files)
    assert uses(codebase, "src/lib.rs::top") == {"src/a.rs:1"}
    assert uses(codebase, "src/a.rs::g") == {"src/lib.rs:3"}


def test_items_are_read_past_the_words_that_a_macro_adds(tmp_path):
    codebase = in_library(
        tmp_path,
        "bitflags! { pub struct Mode: u8 { const READ = 1; } }",
        "template! { pub trait Go { @section one fn go(&self); } }",
        "fn f(it: impl Go) { it.go(); Mode::READ; }",
    )
    assert uses(codebase, "src/lib.rs::Mode.READ") == uses(codebase, "src/lib.rs::Go.go") == {"src/lib.rs:3"}


def test_a_macro_is_seen_in_other_files_only_by_macro_use(tmp_path):
    files = dict.fromkeys(["src/a.rs", "src/b.rs"], "macro_rules! say { () => {} }")
    codebase = indexed(tmp_path, PACKAGE | files | {"src/lib.rs": "#[macro_use] mod a; mod b; fn f() { say!() }"})
    assert (uses(codebase, "src/a.rs::say"), uses(codebase, "src/b.rs::say")) == ({"src/lib.rs:1"}, set())


def test_a_library_gives_back_the_repository_s_types_only_if_it_gets_them(tmp_path):
    codebase = in_library(
        tmp_path,
        "struct Run { status: u8 }",
        'fn a() { std::process::Command::new("ls").arg("-l").output().unwrap().status; }',
        "fn b(run: Run, pool: std::Pool) { pool.keep(run).status; }",
        "fn c(pool: std::Pool) { pool.get::<Run>().status; }",
    )
    assert uses(codebase, "src/lib.rs::Run.status") == {"src/lib.rs:3?", "src/lib.rs:4?"}


def test_a_format_string_uses_the_names_that_it_captures(tmp_path):
    codebase = in_library(
        tmp_path,
        "const MOST: usize = 1;",
        'fn a() { println!("{MOST:?}"); }',
        'fn b() { println!("{:MOST$}", 1); }',
        'fn c() { println!("{{MOST}} MOST"); println!("{MOST}", MOST = 1); }',
    )
    assert uses(codebase, "src/lib.rs::MOST") == {"src/lib.rs:2", "src/lib.rs:3"}


def test_definitions_are_named_and_marked(tmp_path):
    codebase = in_library(
        tmp_path,
        "/// A line.\n#[derive(Debug)]\npub enum Line { Named { size: u8 } }",
        "impl Line { pub(crate) fn new(size: u8) -> Self { fn local() {} todo!() } }",
        "#[cfg(test)] mod tests { #[test] fn it_adds() {} }",
    )
    assert [(it.name, it.kind, it.public, it.decorators) for it in sorted(codebase.definitions("src/lib.rs"))] == [
        ("Line", "class", True, ("derive(Debug)", "pub", "enum")),
        ("Line.Named", "attribute", True, ()),
        ("Line.Named.size", "attribute", True, ()),
        ("Line.new", "method", False, ("pub(crate)", "static")),
        ("tests", "class", False, ("cfg(test)", "mod")),
        ("tests.it_adds", "function", False, ("test",)),
    ]
    line = codebase.definition("src/lib.rs", "Line")
    assert (line.summary, line.start_line, line.line) == ("A line.", 2, 3)


def test_code_that_refers_to_itself_is_still_indexed(tmp_path):
    codebase = in_library(
        tmp_path,
        '#[path = "lib.rs"] mod again; type A = B; type B = A; use self::C as D; use self::D as C;',
        "trait T: T { type N: T<N = Self::N>; fn next(&self) -> Self::N; }",
        "struct S; impl std::ops::Deref for S { type Target = S; }",
        "fn f(a: A, c: C, s: S) { a.next(); c.next(); s.next(); }",
        "fn g<X: T>(x: X) { x.next(); }",
    )
    assert uses(codebase, "src/lib.rs::T.next") == {"src/lib.rs:4?", "src/lib.rs:5"}


@pytest.mark.parametrize(
    "edit",
    [
        {"src/c.rs": "impl crate::a::A { fn go(&self) {} }"},
        {"src/c.rs": "impl crate::a::Go for crate::a::A {}"},
        {"src/lib.rs": 'mod a; #[path = "c.rs"] mod b;'},
        {"Cargo.toml": '[package]\nname = "other"\n'},
    ],
)
def test_an_edit_elsewhere_changes_a_file_s_links(tmp_path, edit):
    def links(codebase):
        return sorted(codebase.edges_from([*codebase.files], IMPORT_KINDS | USE_KINDS))

    files = {
        "src/lib.rs": "pub mod a; mod b; mod c;",
        "src/a.rs": "pub struct A; pub trait Go { fn go(&self) {} }",
        "src/b.rs": "fn f(a: crate::a::A) { a.go() }",
        "src/c.rs": "",
        "tests/t.rs": "use shop::a::A;",
    }
    root = write_files(tmp_path / "shop", PACKAGE | files)
    before = links(Codebase.open(root))
    write_files(root, edit)
    assert links(Codebase.open(root)) == links(Codebase.open(root, open_graph(tmp_path / "fresh.sqlite"))) != before


def test_a_name_that_a_macro_uses_as_a_member_is_not_taken_for_the_type_of_that_name(tmp_path):
    library = """
        pub struct Number;
        pub enum Value { Number(Number) }
        macro_rules! wrap { ($to:ident, $of:ty) => { fn wrap(it: $of) -> Value { Value::$to(it) } } }
        macro_rules! make { ($of:ty, $to:ident) => { <$of>::$to } }
        wrap!(Number,
              Number);
        fn f() { make!(Value, Number); }
    """
    codebase = indexed(tmp_path, PACKAGE | {"src/lib.rs": library})
    assert uses(codebase, "src/lib.rs::Value.Number") == {"src/lib.rs:5", "src/lib.rs:7?"}
    assert uses(codebase, "src/lib.rs::Number") == {"src/lib.rs:2", "src/lib.rs:6", "src/lib.rs:7?"}
