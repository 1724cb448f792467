import pytest

from orchestrator.impact import ImpactAnalyzer
from orchestrator.impact.cycles import import_cycles
from tests.support.breaks import named, sites
from tests.support.codebases import dependents, indexed
from tests.support.compiled import chosen, command, details, edited
from tests.support.repos import write_files

SHOP = {
    "go.mod": "module example.com/shop\n",
    "cart/cart.go": """
        package cart

        import "io"

        const Limit = 10

        type Cart struct {
            Owner string
            items []int
        }

        type Store interface {
            Save(c *Cart) error
        }

        type sealed interface{ mark() }

        type Event interface {
            sealed
            Name() string
        }

        func New(owner string, size int) *Cart { return &Cart{Owner: owner, items: make([]int, 0, size)} }

        func Load(from io.Reader, raw []byte) (*Cart, error) { return nil, nil }

        func First[T any](all []T, keep func(each T) bool) []interface{} { return nil }

        func round(n int) int { return n }
    """,
    "cart/total.go": """
        package cart

        func (c Cart) Total() int { return round(len(c.items)) }

        func (c *Cart) Clear() { c.items = nil }
    """,
    "cart/cart_test.go": """
        package cart

        import "testing"

        func sum() int { return New("a", 1).Total() }

        func TestTotal(t *testing.T) { _ = sum() }

        func TestClear(t *testing.T) { New("a", 1).Clear() }
    """,
    "internal/disk/disk.go": """
        package disk

        import "example.com/shop/cart"

        type Disk struct{}

        func (Disk) Save(c *cart.Cart) error { return nil }

        func Unused() {}
    """,
    "doc/doc.go": """
        package doc

        import "example.com/shop/cart"

        func Print() int { return cart.New("a", 2).Total() }
    """,
    "doc/doc_test.go": """
        package doc_test

        import "example.com/shop/doc"

        func ExamplePrint() { doc.Print() }
    """,
    "cmd/main.go": "package main\n\nfunc Run() {}\n\nfunc main() {}\n",
}
CART, TOTAL = "cart/cart.go", "cart/total.go"
CLEAR = "func (c *Cart) Clear() { c.items = nil }"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("shop"), SHOP)


def test_dependents_are_found_in_the_package_and_beyond(shop):
    assert dependents(shop, f"{CART}::round") == {TOTAL, "cart/cart_test.go", "doc/doc.go", "doc/doc_test.go"}


def test_tests_are_chosen_by_name_through_their_helpers(shop):
    assert chosen(shop, f"{CART}::round") == ["cart/cart_test.go::TestTotal", "doc/doc_test.go::ExamplePrint"]
    assert command(shop, f"{TOTAL}::Cart.Clear") == "go test -run '^(TestClear)$' ./cart"


def test_a_file_that_only_lends_a_helper_is_not_chosen(tmp_path):
    files = {
        "cart/helpers_test.go": 'package cart\n\nfunc reset() { New("", 0).Clear() }\n',
        "cart/reset_test.go": 'package cart\n\nimport "testing"\n\nfunc TestReset(t *testing.T) { reset() }\n',
    }
    tests = chosen(indexed(tmp_path, SHOP | files), f"{TOTAL}::Cart.Clear")
    assert tests == ["cart/cart_test.go::TestClear", "cart/reset_test.go::TestReset"]


def test_what_runs_before_all_tests_chooses_the_whole_package(tmp_path):
    setup = 'package cart\n\nimport "testing"\n\nfunc TestMain(m *testing.M) { New("", 0).Clear() }\n'
    assert command(indexed(tmp_path, SHOP | {"cart/main_test.go": setup}), f"{TOTAL}::Cart.Clear") == "go test ./cart"


def test_packages_that_import_each_other_are_a_cycle_and_the_files_of_one_are_not(shop, tmp_path):
    assert import_cycles(shop, [*shop.files]) == []
    back = 'package cart\n\nimport "example.com/shop/doc"\n\nvar Size = doc.Print()\n'
    looped = indexed(tmp_path, SHOP | {"cart/back.go": back})
    assert import_cycles(looped, ["cart/back.go"]) == [["cart/back.go", "doc/doc.go"]]


@pytest.mark.parametrize(
    "edits",
    [
        [(CART, "owner string, size int) *Cart", "size string, owner int) (made *Cart)")],
        [(CART, "[]byte) (*Cart, error)", "[]uint8,\n) (c *Cart, err error)")],
        [(CART, "[T any](all []T, keep func(each T) bool) []interface{}", "[E any](all []E, keep func(E) bool) []any")],
        [(CART, "size int)", "size int, more ...int)")],
        [(CART, "Owner string", "Owner string\n Note string")],
        [(CART, "Name() string", "Name() string\n Time() int")],
        [(CART, "round", "rounded"), (TOTAL, "round", "rounded")],
        [(TOTAL, CLEAR, ""), (CART, "const Limit", CLEAR + "\nconst Limit")],
        [(CART, "const Limit = 10", ""), (TOTAL, CLEAR, CLEAR + "\nconst Limit = 11")],
        [(TOTAL, "", None), (CART, "const Limit", CLEAR + "\nfunc (c Cart) Total() int { return 0 }\nconst Limit")],
        [(TOTAL, "(c *Cart) Clear", "(c Cart) Clear")],
        [("internal/disk/disk.go", "func Unused() {}", "")],
        [("cmd/main.go", "func Run() {}", "")],
    ],
)
def test_a_harmless_edit_is_no_break(tmp_path, edits):
    assert details(edited(tmp_path, SHOP, *edits)) == []


@pytest.mark.parametrize(
    ("edit", "detail"),
    [
        ((TOTAL, CLEAR, ""), "`Cart.Clear` is removed"),
        ((TOTAL, "Clear", "clear"), "`Cart.Clear` is renamed to `clear`"),
        ((TOTAL, "(c Cart)", "(c *Cart)"), "`Cart.Total`: its receiver becomes a pointer, so values lose the method"),
        ((TOTAL, "Clear()", "Clear() error"), "`Cart.Clear`: its return type changes from nothing to `error`"),
        ((CART, "size int", "size uint"), "`New`: its parameters change from `(string, int)` to `(string, uint)`"),
        ((CART, "Owner string", "Owner int"), "`Cart.Owner`: its type changes from `string` to `int`"),
        ((CART, "const Limit", "var Limit"), "`Limit`: it is no longer a constant"),
        ((CART, "Cart) error\n", "Cart) error\n Drop()\n"), "`Store`: `Drop` has to be implemented now"),
        ((CART, "Cart) error\n", "Cart) error\n io.Closer\n"), "`Store`: `Closer` has to be implemented now"),
        (("doc/doc.go", "Print()", "Print(n int)"), "`Print`: its parameters change from `()` to `(int)`"),
    ],
)
def test_a_break_is_reported_once(tmp_path, edit, detail):
    assert details(edited(tmp_path, SHOP, edit)) == [detail]


def test_an_unexported_function_breaks_only_the_callers_that_are_left(tmp_path):
    for folder, new in (("longer", "round(n, to int)"), ("renamed", "rounded(n int)")):
        [change] = edited(tmp_path / folder, SHOP, (CART, "round(n int)", new)).breaking_changes
        assert not change.public
        assert sites(change) == [f"{TOTAL}:3"]


def test_a_renamed_type_is_one_break_however_many_signatures_name_it(tmp_path):
    edits = [(path, "Cart", "Basket") for path in (CART, TOTAL, "internal/disk/disk.go")]
    assert details(edited(tmp_path, SHOP, *edits)) == ["`Cart` is renamed to `Basket`"]


def test_a_package_that_goes_is_one_break(tmp_path):
    report = edited(tmp_path, SHOP, *[(path, "", None) for path in (CART, TOTAL, "cart/cart_test.go")])
    assert details(report) == ["`example.com/shop/cart` is removed"]


@pytest.mark.parametrize(
    ("spelling", "meant"),
    [
        ("cart.New", f"{CART}::New"),
        ("example.com/shop/cart.New", f"{CART}::New"),
        ("Cart.Clear", f"{TOTAL}::Cart.Clear"),
        ("(*Cart).Clear", f"{TOTAL}::Cart.Clear"),
        ("`(*cart.Cart).Clear()`", f"{TOTAL}::Cart.Clear"),
        ("cart.(*Cart).Clear", f"{TOTAL}::Cart.Clear"),
        ("Owner of Cart", f"{CART}::Cart.Owner"),
        ("the Cart struct", f"{CART}::Cart"),
    ],
)
def test_a_name_is_understood_as_go_spells_it(tmp_path, spelling, meant):
    report = ImpactAnalyzer(write_files(tmp_path, SHOP)).analyze_intent(f"Rename {spelling} to Other")
    assert [(str(each.target), each.to) for each in report.refactorings] == [(meant, "Other")]
    assert named(report.breaking_changes) == [f"RENAMED {meant.replace('::', ' ')}"]
