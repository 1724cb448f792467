"""The same small shop in every language, for the suite that all packs must pass.

A line that ends in `uses: ROLE...` uses the definitions with those roles. `maybe` marks a call of the method's name on
something whose type cannot be known. `Score` has a method of the same name, and a local hides the function's name.
"""

import textwrap
from typing import NamedTuple


class Sample(NamedTuple):
    files: dict[str, str]
    roles: dict[str, str]
    """Each as `path::name`. The `contract` is what the method implements, and `other` is a second function."""
    user: str
    test: str
    unrelated_test: str
    nested: str
    """A source file, in which `{}` takes an expression."""

    def marked(self, role):
        return {
            (path, number)
            for path, text in self.files.items()
            for number, line in enumerate(text.splitlines(), 1)
            if role in line.partition("uses:")[2].split()
        }


def dedented(files):
    return {path: textwrap.dedent(text).lstrip("\n") for path, text in files.items()}


PYTHON = Sample(
    dedented(
        {
            "shop/__init__.py": "",
            "shop/cart.py": """
                class Priced:
                    def total(self): ...
                class Cart(Priced):
                    def total(self):
                        return 10
                class Score:
                    def total(self, bonus):
                        return bonus
                def discount(price):
                    return price - 1
                def rebate(price):
                    return price - 2
                """,
            "shop/checkout.py": """
                import library
                from shop.cart import Cart, Score, discount
                def pay():
                    cart = Cart()  # uses: type
                    return discount(cart.total())  # uses: function method
                def rank(discount):
                    return Score().total(discount)
                def guess():
                    return library.first([]).total()  # uses: maybe
                """,
            "tests/test_checkout.py": "from shop.checkout import pay\ndef test_pay():\n    assert pay() == 9\n",
            "tests/test_other.py": "def test_other():\n    assert 1 + 1 == 2\n",
        }
    ),
    {
        "function": "shop/cart.py::discount",
        "other": "shop/cart.py::rebate",
        "type": "shop/cart.py::Cart",
        "method": "shop/cart.py::Cart.total",
        "contract": "shop/cart.py::Priced.total",
    },
    "shop/checkout.py",
    "tests/test_checkout.py",
    "tests/test_other.py",
    "x = {}\n",
)

TYPESCRIPT = Sample(
    dedented(
        {
            "package.json": '{"name": "shop", "main": "src/cart.ts"}',
            "src/cart.ts": """
                export interface Priced { total(): number }
                export class Cart implements Priced {
                  total(): number { return 10; }
                }
                export class Score {
                  total(bonus: number): number { return bonus; }
                }
                export function discount(price: number): number { return price - 1; }
                export function rebate(price: number): number { return price - 2; }
                """,
            "src/checkout.ts": """
                import { first } from "library";
                import { Cart, Score, discount } from "./cart";
                export function pay(): number {
                  const cart = new Cart(); // uses: type
                  return discount(cart.total()); // uses: function method
                }
                export function rank(discount: number): number { return new Score().total(discount); }
                export function guess(): number { return [first][0]().total(); } // uses: maybe
                """,
            "src/checkout.test.ts": 'import { pay } from "./checkout";\ntest("pay", () => expect(pay()).toBe(9));\n',
            "src/other.test.ts": 'test("other", () => expect(1 + 1).toBe(2));\n',
        }
    ),
    {
        "function": "src/cart.ts::discount",
        "other": "src/cart.ts::rebate",
        "type": "src/cart.ts::Cart",
        "method": "src/cart.ts::Cart.total",
        "contract": "src/cart.ts::Priced.total",
    },
    "src/checkout.ts",
    "src/checkout.test.ts",
    "src/other.test.ts",
    "const x = {};\n",
)

GO = Sample(
    dedented(
        {
            "go.mod": "module example.com/shop\n\ngo 1.21\n",
            "cart/cart.go": """
                package cart
                type Priced interface{ Total() int }
                type Cart struct{}
                func (c *Cart) Total() int { return 10 } // uses: type
                type Score struct{}
                func (s Score) Total(bonus int) int { return bonus }
                func Discount(price int) int { return price - 1 }
                func Rebate(price int) int { return price - 2 }
                """,
            "checkout/checkout.go": """
                package checkout
                import "example.com/library"
                import . "example.com/shop/cart"
                func Pay() int {
                    cart := &Cart{} // uses: type
                    return Discount(cart.Total()) // uses: function method
                }
                func Rank(Discount int) int { return Score{}.Total(Discount) }
                func Guess(all []Priced) int { return library.First(all).Total() } // uses: maybe
                """,
            "checkout/checkout_test.go": """
                package checkout
                import "testing"
                func TestPay(t *testing.T) { if Pay() != 9 { t.Fail() } }
                """,
            "other/other_test.go": 'package other\nimport "testing"\nfunc TestOther(t *testing.T) { t.Log(2) }\n',
        }
    ),
    {
        "function": "cart/cart.go::Discount",
        "other": "cart/cart.go::Rebate",
        "type": "cart/cart.go::Cart",
        "method": "cart/cart.go::Cart.Total",
        "contract": "cart/cart.go::Priced.Total",
    },
    "checkout/checkout.go",
    "checkout/checkout_test.go",
    "other/other_test.go",
    "package cart\nvar x = {}\n",
)

_MAIN, _TEST = "src/main/java/shop", "src/test/java/shop"
JAVA = Sample(
    dedented(
        {
            "pom.xml": "<project><groupId>shop</groupId><artifactId>shop</artifactId></project>",
            f"{_MAIN}/cart/Prices.java": """
                package shop.cart;
                public class Prices {
                    public interface Priced { int total(); }
                    public static class Cart implements Priced {
                        public int total() { return 10; }
                    }
                    public static class Score {
                        public int total(int bonus) { return bonus; }
                    }
                    public static int discount(int price) { return price - 1; }
                    public static int rebate(int price) { return price - 2; }
                }
                """,
            f"{_MAIN}/Checkout.java": """
                package shop;
                import library.Lists;
                import static shop.cart.Prices.*;
                public class Checkout {
                    static int pay() {
                        var cart = new Cart(); // uses: type
                        return discount(cart.total()); // uses: function method
                    }
                    static int rank(int discount) { return new Score().total(discount); }
                    static int guess(java.util.List<Priced> all) { return Lists.first(all).total(); } // uses: maybe
                }
                """,
            f"{_TEST}/CheckoutTest.java": """
                package shop;
                class CheckoutTest { @org.junit.jupiter.api.Test void pays() { assert Checkout.pay() == 9; } }
                """,
            f"{_TEST}/OtherTest.java": """
                package shop;
                class OtherTest { @org.junit.jupiter.api.Test void adds() { assert 1 + 1 == 2; } }
                """,
        }
    ),
    {
        "function": f"{_MAIN}/cart/Prices.java::Prices.discount",
        "other": f"{_MAIN}/cart/Prices.java::Prices.rebate",
        "type": f"{_MAIN}/cart/Prices.java::Prices.Cart",
        "method": f"{_MAIN}/cart/Prices.java::Prices.Cart.total",
        "contract": f"{_MAIN}/cart/Prices.java::Prices.Priced.total",
    },
    f"{_MAIN}/Checkout.java",
    f"{_TEST}/CheckoutTest.java",
    f"{_TEST}/OtherTest.java",
    "class X {{ int x = {}; }}\n",
)

RUST = Sample(
    dedented(
        {
            "Cargo.toml": '[package]\nname = "shop"\nversion = "1.0.0"\n\n[dependencies]\nlibrary = "1"\n',
            "src/lib.rs": "pub mod cart;\npub mod checkout;\n",
            "src/cart.rs": """
                pub trait Priced { fn total(&self) -> i32; }
                pub struct Cart {}
                impl Priced for Cart { // uses: type
                    fn total(&self) -> i32 { 10 }
                }
                pub struct Score {}
                impl Score { pub fn total(&self, bonus: i32) -> i32 { bonus } }
                pub fn discount(price: i32) -> i32 { price - 1 }
                pub fn rebate(price: i32) -> i32 { price - 2 }
                """,
            "src/checkout.rs": """
                use crate::cart::{discount, Cart, Priced, Score};
                pub fn pay() -> i32 {
                    let cart = Cart {}; // uses: type
                    discount(cart.total()) // uses: function method
                }
                pub fn rank(discount: i32) -> i32 { Score {}.total(discount) }
                pub fn guess(all: &[&dyn Priced]) -> i32 { library::first(all).total() } // uses: maybe
                """,
            "tests/checkout.rs": "#[test]\nfn pays() { assert_eq!(shop::checkout::pay(), 9); }\n",
            "tests/other.rs": "#[test]\nfn adds() { assert_eq!(1 + 1, 2); }\n",
        }
    ),
    {
        "function": "src/cart.rs::discount",
        "other": "src/cart.rs::rebate",
        "type": "src/cart.rs::Cart",
        "method": "src/cart.rs::Cart.total",
        "contract": "src/cart.rs::Priced.total",
    },
    "src/checkout.rs",
    "tests/checkout.rs",
    "tests/other.rs",
    "const X: i32 = {};\n",
)

SAMPLES = {"python": PYTHON, "typescript": TYPESCRIPT, "go": GO, "java": JAVA, "rust": RUST}
