from textwrap import dedent

import pytest

from orchestrator.impact import ImpactAnalyzer
from orchestrator.impact.cycles import import_cycles
from tests.support.breaks import sites
from tests.support.codebases import dependents, indexed
from tests.support.compiled import chosen, command, details, edited
from tests.support.repos import write_files

LIB, CART, TOTAL = "src/lib.rs", "src/cart.rs", "src/total.rs"
SHOP = {
    "Cargo.toml": '[package]\nname = "shop"\n',
    LIB: "pub mod cart;\nmod total;\n\npub use total::tax;\n",
    CART: """
        use crate::total::round;

        #[derive(Clone, PartialEq)]
        pub struct Cart {
            pub owner: String,
            items: Vec<u32>,
        }

        pub struct Line {
            pub count: u32,
        }

        pub enum Payment {
            Cash(u32),
            Card { number: u64 },
        }

        #[non_exhaustive]
        pub enum Fault {
            Empty,
        }

        pub trait Store {
            fn save(&self, cart: &Cart);
        }

        impl Cart {
            pub fn new(owner: &String) -> Self { Cart { owner: owner.clone(), items: vec![round(1)] } }
            pub const fn name<'a>(&'a self) -> &'a String { &self.owner }
            pub fn clear(&mut self) { self.items.clear() }
        }

        impl std::fmt::Debug for Line {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result { Ok(()) }
        }

        impl std::fmt::Display for Line {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result { Ok(()) } // shown
        }
    """,
    TOTAL: """
        use crate::cart::{Cart, Store};

        pub fn round(n: u32) -> u32 { n }

        pub fn tax(n: u32) -> u32 { n / 5 }

        pub fn spare() {}

        struct Disk;

        impl Store for Disk {
            fn save(&self, cart: &Cart) {}
        }

        impl Cart {
            pub fn total(&self) -> u32 { 0 }
        }

        #[cfg(test)]
        mod tests {
            use super::*;

            fn one() -> u32 { round(1) }

            #[test]
            fn rounds() { assert_eq!(one(), 1); }

            #[test]
            fn taxes() { assert_eq!(tax(5), 1); }
        }
    """,
    "tests/api.rs": """
        use shop::cart::Cart;

        #[test]
        fn clears() { Cart::new(&String::new()).clear(); }

        #[test]
        fn other() {}
    """,
}
DEBUG = "impl std::fmt::Debug for Line"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("shop"), SHOP)


def test_dependents_are_found_across_modules_and_crates(shop):
    assert dependents(shop, f"{TOTAL}::round") == {CART, "tests/api.rs"}


def test_modules_that_use_each_other_are_no_cycle(shop):
    assert import_cycles(shop, [*shop.files]) == []


def test_tests_are_chosen_by_name_in_source_files_too(shop):
    assert chosen(shop, f"{TOTAL}::round") == [f"{TOTAL}::tests::rounds", "tests/api.rs::clears"]
    assert command(shop, f"{TOTAL}::tax") == "cargo test --lib -- tests::taxes"


def test_an_edited_inline_test_is_chosen_alone(tmp_path):
    report = edited(tmp_path, SHOP, (TOTAL, "tax(5), 1", "tax(10), 2"))
    assert [test.tests for test in report.tests] == [[f"{TOTAL}::tests::taxes"]]


@pytest.mark.parametrize(
    "edits",
    [
        [(CART, "owner: &String) -> Self", "owner: &str) -> Cart")],
        [(CART, "name<'a>(&'a self) -> &'a String", "name(&self) -> &String")],
        [(CART, "clear(&mut self)", "clear(&self) -> ()")],
        [(CART, "items: Vec<u32>,", "items: Vec<u64>,\npub note: String,")],
        [(CART, "Empty,", "Empty,\nFull,")],
        [(CART, "cart: &Cart);", "cart: &Cart);\nfn close(&self) {}")],
        [(CART, "Clone, PartialEq", "Debug, PartialEq, Clone")],
        [
            (CART, DEBUG, "impl std::fmt::Debug for Fault"),
            (CART, "pub struct Line", "#[derive(Debug)]\npub struct Line"),
        ],
        [(CART, "Line", "Item"), (CART, "pub enum Payment", "pub type Line = Item;\npub enum Payment")],
        [(CART, "std::fmt::Result", "Shown"), (CART, "use crate", "use std::fmt::Result as Shown;\nuse crate")],
        [(TOTAL, "pub fn spare() {}", "")],
        [(TOTAL, "pub fn round", "pub(crate) fn round")],
        [(TOTAL, "fn taxes", "fn is_taxed")],
        [(TOTAL, "", None), ("src/sums.rs", "", dedent(SHOP[TOTAL])), (LIB, "total", "sums"), (CART, "total", "sums")],
        [(CART, "", None), ("src/cart/mod.rs", "", dedent(SHOP[CART]))],
    ],
)
def test_a_harmless_edit_is_no_break(tmp_path, edits):
    assert details(edited(tmp_path, SHOP, *edits)) == []


@pytest.mark.parametrize(
    ("edit", "detail"),
    [
        ((TOTAL, "pub fn total(&self) -> u32 { 0 }", ""), "`Cart.total` is removed"),
        ((TOTAL, "total(&self)", "total(self)"), "`Cart.total`: it takes `self` instead of `&self`"),
        ((TOTAL, "tax(n: u32)", "tax(n: u64)"), "`tax`: its parameters change from `(u32)` to `(u64)`"),
        ((LIB, "pub use", "use"), "`tax` is no longer re-exported"),
        ((LIB, "pub mod", "mod"), "`cart` is no longer re-exported"),
        ((CART, "pub fn clear", "pub(crate) fn clear"), "`Cart.clear`: it is no longer public"),
        ((CART, "pub fn clear", "pub unsafe fn clear"), "`Cart.clear`: it becomes unsafe"),
        ((CART, "const fn", "fn"), "`Cart.name`: it is no longer const"),
        ((CART, "Cash(u32),", "Cash(u32),\nGift,"), "`Payment`: variant `Gift` is added"),
        ((CART, "Cash(u32)", "Cash(u64)"), "`Payment.Cash`: its fields change from `(u32)` to `(u64)`"),
        ((CART, "number: u64", "number: u64, pin: u8"), "`Payment.Card`: required field `pin` is added"),
        ((CART, "number: u64", "number: u8"), "`Payment.Card.number`: its type changes from `u64` to `u8`"),
        ((CART, "count: u32,", "count: u32,\nprice: u32,"), "`Line`: required field `price` is added"),
        ((CART, "Clone, PartialEq", "Clone"), "`Cart`: `PartialEq` is no longer implemented"),
        ((CART, "Display for Line", "Display for Fault"), "`Line.fmt`: `Display` is no longer implemented"),
    ],
)
def test_a_break_is_reported_once(tmp_path, edit, detail):
    assert details(edited(tmp_path, SHOP, edit)) == [detail]


def test_a_name_that_has_come_to_mean_another_field_is_no_broken_use(tmp_path):
    moved = [
        (CART, "items: Vec<u32>,\n}", "inner: Inner,\n}\nstruct Inner { items: Vec<u32> }"),
        (CART, "items: vec![round(1)]", "inner: Inner { items: vec![round(1)] }"),
    ]
    [change] = edited(tmp_path / "half", SHOP, *moved).breaking_changes
    assert sites(change) == [f"{CART}:31"]
    assert details(edited(tmp_path / "whole", SHOP, *moved, (CART, "self.items", "self.inner.items"))) == []


def test_a_method_added_to_a_trait_names_the_types_that_lack_it(tmp_path):
    [change] = edited(tmp_path, SHOP, (CART, "cart: &Cart);", "cart: &Cart);\nfn close(&self);")).breaking_changes
    assert (change.detail, sites(change)) == ("`Store`: `close` has to be implemented now", [f"{TOTAL}:9"])


@pytest.mark.parametrize(
    ("spelling", "meant"),
    [
        ("Cart::total", f"{TOTAL}::Cart.total"),
        ("`shop::cart::Cart::clear()`", f"{CART}::Cart.clear"),
        ("crate::total::round", f"{TOTAL}::round"),
        ("shop::tax", f"{TOTAL}::tax"),
        ("<Disk as Store>::save", f"{TOTAL}::Disk.save"),
        ("Payment::Cash", f"{CART}::Payment.Cash"),
    ],
)
def test_a_name_is_understood_as_rust_spells_it(tmp_path, spelling, meant):
    report = ImpactAnalyzer(write_files(tmp_path, SHOP)).analyze_intent(f"Rename {spelling} to another")
    assert [(str(each.target), each.to) for each in report.refactorings] == [(meant, "another")]
