"""What is particular to Go's names."""

import subprocess

import pytest

from orchestrator.errors import ChangeError
from orchestrator.index import Codebase
from tests.support.codebases import indexed, uses
from tests.support.parts import program
from tests.support.refactorings import renamed
from tests.support.repos import write_files

MODULE = {"go.mod": "module example.com/shop\n\ngo 1.21\n"}
ITEMS = """
    package shop
    type Item struct{ Name string }
    func (i *Item) Price() int { return 1 }
    type Other struct{ Name string }
    func (o Other) Price() string { return "" }
    type Items []*Item
    type Maker func() *Item
    type Same = Item
    type Gift struct{ *Item }
    type Box[T any] struct{ held T }
    func (b Box[V]) Get() V { return b.held }
    func First[T any](all []T) T { return all[0] }
    func Load() (*Item, error) { return nil, nil }
"""


@pytest.mark.parametrize(
    "body",
    [
        "item, _ := Load(); item.Price()",
        "var all Items; for _, each := range all { each.Price() }",
        "var by map[*Item]Other; for each := range by { each.Price() }",
        'by := make(map[string][]Item); by["a"][0].Price()',
        "var feed chan Item; each, _ := <-feed; each.Price()",
        "var x any; x.(*Item).Price()",
        "var x any; switch each := x.(type) { case *Item: each.Price() }",
        "var maker Maker; maker().Price()",
        "Maker(nil)().Price()",
        "(&Same{}).Price()",
        "Gift{}.Price()",
        "Gift{}.Item.Price()",
        "Box[*Item]{}.Get().Price()",
        "First([]*Item{}).Price()",
        "_ = (*Item).Price",
        "func(Other *Item) { Other.Price() }(nil)",
        "each := Other{}; { each := new(Item); each.Price() }; _ = each",
        "type local struct{ *Item }; local{}.Price()",
        "for _, row := range []struct{ item Item }{} { row.item.Price() }",
    ],
)
def test_a_method_is_found_through_the_type_of_an_expression(tmp_path, body):
    codebase = indexed(tmp_path, MODULE | {"items.go": ITEMS, "use.go": f"package shop\nfunc use() {{ {body} }}\n"})
    assert uses(codebase, "items.go::Item.Price") == {"use.go:2"}
    assert uses(codebase, "items.go::Other.Price") == set()


def test_a_literal_names_fields_in_a_struct_and_constants_in_a_map(tmp_path):
    use = """
        package shop
        const Name = "a"
        var items = map[string][]Item{
            Name: {
                {Name: "b"},
            },
        }
        func make(Name string) Item { return Item{Name: Name} }
    """
    codebase = indexed(tmp_path, MODULE | {"items.go": ITEMS, "use.go": use})
    assert uses(codebase, "use.go::Name") == {"use.go:4"}
    assert uses(codebase, "items.go::Item.Name") == {"use.go:5", "use.go:8"}


def test_a_type_has_the_methods_of_every_file_in_its_package(tmp_path):
    more = "package shop\nfunc (i Item) Tax() int { return i.Price() }\n"
    codebase = indexed(tmp_path, MODULE | {"items.go": ITEMS, "tax.go": more})
    assert codebase.members("items.go", "Gift").keys() == {"Name", "Price", "Tax"}
    write_files(tmp_path, {"use.go": "package shop\nvar x = Gift{}.Weight()\n"})
    assert not codebase.refreshed().named("Weight")
    write_files(tmp_path, {"weight.go": "package shop\nfunc (i Item) Weight() int { return 1 }\n"})
    assert uses(codebase.refreshed(), "weight.go::Item.Weight") == {"use.go:2"}


def test_imports_follow_modules_replacements_aliases_and_package_names(tmp_path):
    files = {
        "lib/go.mod": "module example.com/lib/v2\n",
        "lib/go-money/money.go": "package cash\nfunc Sum() {}\n",
        "fork/go.mod": "module example.com/fork\n",
        "fork/tax.go": "package tax\nfunc Sum() {}\n",
        "app/go.mod": "module app\nreplace (\n\texample.com/tax v1.0.0 => ../fork\n)\n",
        "app/main.go": """
            package main
            import "example.com/lib/v2/go-money"
            import duty "example.com/tax"
            import "example.com/elsewhere/tax"
            func a() { cash.Sum() }
            func b() { duty.Sum() }
            func c() { tax.Sum() }
        """,
    }
    codebase = indexed(tmp_path, files)
    assert uses(codebase, "lib/go-money/money.go::Sum") == {"app/main.go:5"}
    assert uses(codebase, "fork/tax.go::Sum") == {"app/main.go:6"}


def test_an_external_test_package_sees_what_the_tests_export_and_has_its_own_names(tmp_path):
    files = {
        "sum.go": "package shop\nfunc helper() {}\n",
        "export_test.go": "package shop\nvar Helper = helper\n",
        "sum_test.go": """
            package shop_test
            import "example.com/shop"
            func helper() { shop.Helper() }
            func other() { helper() }
        """,
    }
    codebase = indexed(tmp_path, MODULE | files)
    assert uses(codebase, "sum.go::helper") == {"export_test.go:2"}
    assert uses(codebase, "export_test.go::Helper") == {"sum_test.go:3"}


BUILDS = {
    "open_linux.go": "package shop\nfunc open() {}\nfunc reopen() { open() }\n",
    "open_other.go": "//go:build !linux\n\npackage shop\nfunc open() {}\n",
    "use.go": "package shop\nfunc use() { open() }\n",
}


def test_definitions_for_different_builds_are_each_possible_and_are_renamed_together(tmp_path):
    assert uses(indexed(tmp_path, MODULE | BUILDS), "open_linux.go::open") == {"open_linux.go:3", "use.go:2?"}
    assert not renamed(tmp_path, "open_linux.go::open", "start").notices
    assert all("open()" not in (tmp_path / path).read_text().replace("reopen", "") for path in BUILDS)


INTERFACES = """
    package shop
    type Priced interface{ Price() int }
    type Sold interface { Priced; Sell() }
    type Base struct{}
    func (Base) Sell() {}
    type Ware struct{ Base; Item }
    type Stall struct{}
    func (Stall) Sell() {}
    type Both interface { Sell(); Price() int }
    var _ Both = &Ware{}
"""


def test_a_type_implements_the_interfaces_whose_methods_it_has_or_embeds(tmp_path):
    codebase = indexed(tmp_path, MODULE | {"items.go": ITEMS, "sold.go": INTERFACES})
    assert {each.name for each in codebase.overrides("items.go", "Item.Price")} == {"Priced.Price", "Both.Price"}
    assert {each.name for each in codebase.overrides("sold.go", "Both.Sell")} == {"Sold.Sell", "Base.Sell"}


@pytest.mark.slow
@pytest.mark.parametrize(("old", "new"), [("Item.Price", "Cost"), ("Item", "Article"), ("Item.Name", "Title")])
def test_the_tests_pass_after_a_rename(tmp_path, old, new):
    examples = """
        package shop
        import ("fmt"; "os"; "text/template")
        func ExampleItem() {
            fmt.Println(Gift{Item: &Item{Name: "pen"}}.Item.Name)
            // Output: pen
        }
        func (i Item) Label() string { return i.Name }
        func ExampleItem_Price() {
            template.Must(template.New("").Parse("{{.Label}}")).Execute(os.Stdout, Item{Name: "pen"})
            // Output: pen
        }
    """
    write_files(tmp_path, MODULE | BUILDS | {"items.go": ITEMS, "sold.go": INTERFACES, "example_test.go": examples})
    renamed(tmp_path, f"items.go::{old}", new)
    renamed(tmp_path, f"example_test.go::{new if old == 'Item' else 'Item'}.Label", "Caption")
    done = subprocess.run([program("go"), "test", "./..."], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert Codebase.open(tmp_path).named(new)


def test_a_doc_comment_follows_a_rename(tmp_path):
    write_files(tmp_path, MODULE | {"sum.go": "package shop\n\n// Sum adds.\n// It is quick.\nfunc Sum() {}\n"})
    renamed(tmp_path, "sum.go::Sum", "Total")
    assert "// Total adds." in (tmp_path / "sum.go").read_text()


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Sum", "sum", "not exported"),
        ("Sum", "len", "Go gives that name a meaning"),
        ("twice", "factor", "factor means something else"),
        ("twice", "fmt", "fmt means something else"),
        ("Money.String", "Text", "must have that name"),
    ],
)
def test_a_rename_that_would_break_the_build_or_change_a_meaning_is_refused(tmp_path, old, new, reason):
    files = {
        "sum.go": """
            package shop
            import "fmt"
            type Money int
            func (m Money) String() string { return fmt.Sprint(int(m)) }
            func twice(n int) int { return 2 * n }
            func Sum(factor int) int { return twice(factor) }
        """,
        "app/main.go": 'package main\nimport "example.com/shop"\nfunc main() { shop.Sum(1) }\n',
    }
    with pytest.raises(ChangeError, match=reason):
        renamed(write_files(tmp_path, MODULE | files), f"sum.go::{old}", new)
