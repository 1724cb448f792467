"""What is particular to a rename in Rust."""

import codecs
import subprocess
import textwrap

import pytest

from orchestrator.errors import ChangeError
from tests.support.parts import program
from tests.support.refactorings import renamed
from tests.support.repos import write_files

MANIFEST = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'
SHOP = r"""
    //! Start with [`Item::new`], or [the limit](crate::MOST).
    pub const MOST: u8 = 9;
    pub trait Priced { type Unit; fn price(&self) -> Self::Unit; }
    /// ```
    /// # use shop::*;
    /// struct Free;
    /// impl Priced for Free { type Unit = u8; fn price(&self) -> u8 { 0 } }
    /// assert_eq!(
    ///     Item::new(MOST).price() + Free.price(),
    ///     Item { size: 9 }.size,
    /// );
    /// ```
    pub struct Item { pub size: u8 }
    impl Item {
        /// It sets [`Self::size`].
        pub fn new(size: u8) -> Self { Self { size } }
    }
    impl Priced for Item { type Unit = u8; fn price(&self) -> u8 { let Item { ref size } = *self; *size } }
    macro_rules! at_one { ($($t:ty),*) => { $(impl Priced for $t { type Unit = u8; fn price(&self) -> u8 { 1 } })* } }
    at_one!(u8, u16);
    pub enum Line { One(Item), Empty }
    pub fn show(line: Line) -> String {
        use Line::*;
        match line { One(item) => format!("{} of {MOST}", item.price() + 1u8.price()), Empty => String::new() }
    }
"""


def library_after(root, library, definition, new, **others):
    """Its text after a rename."""
    files = {f"src/{name}.rs": text for name, text in others.items()}
    write_files(root, {"Cargo.toml": MANIFEST, "src/lib.rs": library, **files})
    renamed(root, definition, new)
    return (root / "src/lib.rs").read_text()


@pytest.mark.parametrize("name", ["MOST", "Priced", "Priced.price", "Priced.Unit", "Item", "Line.One", "at_one"])
def test_a_rename_reaches_doc_tests_links_macros_and_format_strings(tmp_path, name):
    old = name.rpartition(".")[2]
    assert f"{old}2" in (text := library_after(tmp_path, SHOP, f"src/lib.rs::{name}", f"{old}2"))
    assert text.count(old) == text.count(f"{old}2")


def test_a_byte_order_mark_crlf_and_accents_do_not_shift_doc_tests_or_macros(tmp_path):
    text = textwrap.dedent(SHOP).replace("Free", "Café").replace(" of ", " à ")
    saved = codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()
    library_after(tmp_path, saved, "src/lib.rs::MOST", "LIMIT")
    assert (tmp_path / "src/lib.rs").read_bytes() == saved.replace(b"MOST", b"LIMIT")


def test_shorthands_are_written_out(tmp_path):
    text = library_after(tmp_path, SHOP, "src/lib.rs::Item.size", "weight")
    for expected in ("Self { weight: size }", "Item { weight: ref size }", "{ weight: 9 }.weight", "[`Self::weight`]"):
        assert expected in text


@pytest.mark.slow
def test_after_renames_the_doc_tests_pass(tmp_path):
    text = SHOP
    for name in ("MOST", "Priced.price", "Priced.Unit", "Priced", "Item.size", "Item.new", "Item", "Line.Empty"):
        text = library_after(tmp_path, text, f"src/lib.rs::{name}", f"{name.rpartition('.')[2]}2")
    done = subprocess.run([program("cargo"), "test", "--offline"], cwd=tmp_path, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stderr


def test_the_examples_of_an_included_page_follow(tmp_path):
    page = "# Shop\n```rust\nuse shop::*;\nItem::new(Vec::new());\n```\n"
    library = '#![doc = include_str!("../README.md")]\npub struct Item; impl Item { pub fn new(_: Vec<u8>) {} }'
    library_after(write_files(tmp_path, {"README.md": page}), library, "src/lib.rs::Item.new", "of")
    assert (tmp_path / "README.md").read_text() == page.replace("Item::new", "Item::of")


def test_a_library_s_method_comes_before_that_of_a_trait_on_its_type(tmp_path):
    library = """trait Size { fn len(&self) -> usize; }
impl Size for String { fn len(&self) -> usize { self.len() } }"""
    assert library_after(tmp_path, library, "src/lib.rs::Size.len", "size") == library.replace("fn len", "fn size")


def test_the_builder_of_a_dependency_keeps_its_methods(tmp_path):
    library = "extern crate re; struct A; impl A { fn octal(&self) {} } fn f() { re::Builder::new().a().octal(); }"
    assert library_after(tmp_path, library, "src/lib.rs::A.octal", "eight") == library.replace("fn octal", "fn eight")


@pytest.mark.parametrize("rules", ["", "; (other) => {}"])
def test_a_method_that_a_macro_writes_into_an_impl_follows(tmp_path, rules):
    library = f"""trait Go {{ fn go(&self); }}
macro_rules! forward {{ () => {{ fn go(&self) {{ (**self).go() }} }} {rules} }}
impl<T: Go> Go for &T {{ forward!(); }}
impl<T: Go> Go for Box<T> {{ forward!(); }}"""
    assert library_after(tmp_path, library, "src/lib.rs::Go.go", "run") == library.replace("go(", "run(")


def test_a_test_that_is_named_after_a_method_casts_no_doubt_on_its_calls(tmp_path):
    library = "struct A; impl A { fn go(&self) {} } #[test] fn go() { made!().go() }"
    expected = library.replace("go(&", "run(&").replace(".go", ".run")
    assert library_after(tmp_path, library, "src/lib.rs::A.go", "run") == expected


def test_what_cfg_chooses_between_is_renamed_together(tmp_path):
    library = "mod a; mod b; #[cfg(unix)] use a::open; #[cfg(not(unix))] use b::open; fn f() { open() }"
    text = library_after(tmp_path, library, "src/a.rs::open", "start", a="pub fn open() {}", b="pub fn open() {}")
    assert text == library.replace("open", "start")
    assert (tmp_path / "src/b.rs").read_text() == "pub fn start() {}"


def test_the_calls_of_a_procedural_macro_follow_its_function(tmp_path):
    files = {
        "sql/Cargo.toml": MANIFEST.replace("shop", "sql") + "[lib]\nproc-macro = true\n",
        "sql/src/lib.rs": "#[proc_macro] pub fn query(text: TokenStream) -> TokenStream { text }",
        "Cargo.toml": MANIFEST + '[dependencies]\nsql = { path = "sql" }\n',
        "src/lib.rs": "use sql::query; fn f() { query!(1); sql::query!(2); }",
        "src/main.rs": "#[macro_use] extern crate sql; fn main() { query!(3); }",
    }
    done = renamed(write_files(tmp_path, files), "sql/src/lib.rs::query", "ask")
    assert done.texts == {path: text.replace("query", "ask") for path, text in files.items() if path.endswith(".rs")}


def test_names_in_attributes_follow(tmp_path):
    library = """fn one() -> u8 { 1 }
struct A { #[serde(rename = "one", default = "one")] a: u8, #[arg(default_value_t = one())] b: u8 }
enum E { #[error("size {size}")] Big { size: u8 } }"""
    text = library_after(tmp_path, library, "src/lib.rs::one", "two")
    text = library_after(tmp_path, text, "src/lib.rs::E.Big.size", "n")
    for expected in ('rename = "one", default = "two"', "default_value_t = two()", '"size {n}"'):
        assert expected in text


def test_a_method_that_a_library_may_have_is_left_where_the_receiver_is_unknown(tmp_path):
    library = "struct A; impl A { fn len(&self) {} } fn f() { other::get().len(); }"
    assert library_after(tmp_path, library, "src/lib.rs::A.len", "size") == library.replace("fn len", "fn size")


@pytest.mark.parametrize(
    ("library", "name", "new", "reason"),
    [
        ("struct A; impl Drop for A { fn drop(&mut self) {} }", "A.drop", "end", "must have that name"),
        ("fn main() {}", "main", "start", "linker"),
        ("#[no_mangle] fn a() {}", "a", "b", "linker"),
        ("fn a() {} fn b() {}", "a", "b", "means something else"),
        ("struct A; impl A { fn a() {} fn b() {} }", "A.a", "b", "means something else"),
        ("enum E { A, B }", "E.A", "B", "means something else"),
        ("fn a() {} fn f(b: u8) { a() }", "a", "b", "means something else"),
        ("#[proc_macro_attribute] pub fn a() {}", "a", "b", "attribute macro"),
        ("fn a() {}", "a", "match", "not a valid name"),
    ],
)
def test_a_rename_that_cannot_work_is_refused(tmp_path, library, name, new, reason):
    with pytest.raises(ChangeError, match=reason):
        library_after(tmp_path, library, f"src/lib.rs::{name}", new)
