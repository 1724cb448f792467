import pytest

from orchestrator.impact import ImpactAnalyzer
from orchestrator.impact.cycles import import_cycles
from tests.support.breaks import named, sites
from tests.support.codebases import dependents, indexed
from tests.support.compiled import chosen, command, details, edited
from tests.support.repos import write_files

MAIN, TESTS = "src/main/java/shop", "src/test/java/shop"
CART, STORE, DISK, LINE = (f"{MAIN}/{name}.java" for name in ("Cart", "Store", "internal/Disk", "Line"))
SHOP = {
    "pom.xml": "<project/>",
    CART: """
        package shop;

        import java.io.IOException;
        import java.util.List;

        public class Cart extends Base {
            public String owner;
            public void add(Line line) {}
            public void add(String name, int count) { add(new Line(name, round(count))); }
            public <T> List<T> map(List<T> all) throws IOException { return all; }
            public static Cart empty() { return new Cart(); }
            public void clear() {}
            public void save(Store store) { store.save(this); }
            static int round(int n) { return n; }
            @Override public String toString() { return owner; }
        }
    """,
    f"{MAIN}/Base.java": "package shop;\n\nabstract class Base {\n    public int size() { return 0; }\n}\n",
    LINE: "package shop;\n\npublic record Line(String name, int count) {}\n",
    STORE: "package shop;\n\npublic interface Store {\n    void save(Cart cart);\n}\n",
    DISK: """
        package shop.internal;

        import shop.*;

        public class Disk implements Store {
            @Override public void save(Cart cart) { cart.add("a", 1); }
            public void spare() {}
        }
    """,
    f"{TESTS}/CartTest.java": """
        package shop;

        class CartTest {
            private Cart cart;
            @BeforeEach void start() { cart = Cart.empty(); }
            private void fill() { cart.add("a", 1); }
            @Test void adds() { fill(); }
            @Test void saves() { cart.save(null); }
            @ParameterizedTest @ValueSource(ints = {1}) void clears(int n) { cart.clear(); }
        }
    """,
    f"{TESTS}/Sizes.java": "package shop;\nabstract class Sizes {\n  @Test void counts() { new Cart().size(); }\n}\n",
    f"{TESTS}/SmallTest.java": "package shop;\n\nclass SmallTest extends Sizes {}\n",
}
CLEAR = "public void clear() {}"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("shop"), SHOP)


def test_dependents_are_found_without_an_import(shop):
    assert dependents(shop, f"{CART}::Cart.round") >= {DISK, f"{TESTS}/CartTest.java"}
    assert dependents(shop, f"{CART}::Cart.clear") == {f"{TESTS}/CartTest.java"}


def test_classes_that_use_each_other_are_no_cycle(shop):
    assert import_cycles(shop, [*shop.files]) == []


def test_tests_are_chosen_by_name_through_their_helpers(shop):
    tests = [f"{TESTS}/CartTest.java::CartTest::{name}" for name in ("adds", "saves")]
    assert chosen(shop, f"{CART}::Cart.round") == tests
    assert "-Dtest=CartTest#clears" in command(shop, f"{CART}::Cart.clear")


def test_what_a_set_up_uses_chooses_its_whole_class(shop):
    assert chosen(shop, f"{CART}::Cart.empty") == [f"{TESTS}/CartTest.java"]


def test_an_inherited_test_is_chosen_where_it_runs(shop):
    assert chosen(shop, f"{MAIN}/Base.java::Base.size") == [f"{TESTS}/SmallTest.java"]


@pytest.mark.parametrize(
    "edits",
    [
        [(CART, "add(Line line)", "add(final @NonNull Line other)")],
        [(CART, "<T> List<T> map(List<T> all)", "<E> java.util.List<E> map(List<E> all)")],
        [(CART, CLEAR, CLEAR + "\npublic void add(long id) {}\npublic void clear(int from) {}")],
        [(CART, CLEAR, CLEAR + "\npublic Cart() {}\npublic Cart(int size) {}")],
        [(CART, "clear() {}", "clear() throws IllegalStateException {}")],
        [(CART, "map(List<T> all)", "map(List<? extends T> all)")],
        [(CART, "round", "rounded")],
        [(CART, "@Override public String toString() { return owner; }", "")],
        [(CART, CLEAR, ""), (f"{MAIN}/Base.java", "public int", CLEAR + "\npublic int")],
        [
            (CART, "public void add(Line line) {}", ""),
            (f"{MAIN}/Base.java", "public", "public void add(Line l) {} public"),
        ],
        [(STORE, "cart);", "cart);\ndefault void close() {}\nstatic void open() {}")],
        [(DISK, "public void spare() {}", "")],
    ],
)
def test_a_harmless_edit_is_no_break(tmp_path, edits):
    assert details(edited(tmp_path, SHOP, *edits)) == []


@pytest.mark.parametrize(
    ("edit", "detail"),
    [
        ((CART, CLEAR, ""), "`Cart.clear` is removed"),
        ((CART, CLEAR, "void clear() {}"), "`Cart.clear`: it is no longer public"),
        ((CART, CLEAR, "protected void clear() {}"), "`Cart.clear`: it becomes protected"),
        ((CART, CLEAR, "public final void clear() {}"), "`Cart.clear`: it becomes final"),
        (
            (CART, "clear() {}", "clear() throws IOException {}"),
            "`Cart.clear`: it throws the checked `IOException` now",
        ),
        ((CART, "public void add(Line line) {}", ""), "`Cart.add`: the form that takes `(Line)` is removed"),
        ((CART, "(Line line)", "(Object line)"), "`Cart.add`: its parameters change from `(Line)` to `(Object)`"),
        ((CART, "static Cart empty", "Cart empty"), "`Cart.empty`: it is no longer static"),
        ((CART, "public class", "class"), "`Cart`: it is no longer public"),
        ((CART, CLEAR, CLEAR + "\npublic Cart(int size) {}"), "`Cart`: its default constructor is gone"),
        ((LINE, "int count", "int count, int price"), "`Line`: its constructor takes more components"),
        ((f"{MAIN}/Base.java", "public int size() { return 0; }", ""), "`Base.size` is removed"),
        ((LINE, "", None), "`Line` is removed"),
    ],
)
def test_a_break_is_reported_once(tmp_path, edit, detail):
    assert details(edited(tmp_path, SHOP, edit)) == [detail]


def test_a_method_added_to_an_interface_names_the_classes_that_lack_it(tmp_path):
    [change] = edited(tmp_path, SHOP, (STORE, "cart);", "cart);\nvoid close();")).breaking_changes
    assert (change.detail, sites(change)) == ("`Store`: `close` has to be implemented now", [f"{DISK}:5"])


def test_a_class_that_is_renamed_with_its_file_is_one_break(tmp_path):
    moved = (f"{MAIN}/Item.java", "", SHOP[LINE].replace("Line", "Item"))
    report = edited(tmp_path, SHOP, (LINE, "", None), moved, (CART, "Line", "Item"))
    assert named(report.breaking_changes) == [f"RENAMED {LINE} Line"]


def test_a_module_offers_only_the_packages_that_it_exports(tmp_path):
    module = {"src/main/java/module-info.java": "module shop { exports shop.internal; }\n"}
    report = edited(tmp_path, SHOP | module, (DISK, "spare()", "spare(int n)"), (CART, "String owner", "Object owner"))
    assert named(report.breaking_changes) == [f"SIGNATURE_CHANGE {DISK} Disk.spare"]


@pytest.mark.parametrize("spelling", ["Cart#clear", "Cart::clear", "shop.Cart.clear()", "`shop.Cart#clear()`"])
def test_a_name_is_understood_as_java_spells_it(tmp_path, spelling):
    report = ImpactAnalyzer(write_files(tmp_path, SHOP)).analyze_intent(f"Rename {spelling} to reset")
    assert [(str(each.target), each.to) for each in report.refactorings] == [(f"{CART}::Cart.clear", "reset")]


def test_a_class_is_meant_rather_than_its_file(tmp_path):
    analyzer = ImpactAnalyzer(write_files(tmp_path, SHOP))
    for spelling in ("Line", "shop.Line"):
        report = analyzer.analyze_intent(f"Rename {spelling} to Item")
        assert named(report.breaking_changes) == [f"RENAMED {LINE} Line"]


def test_renaming_a_file_renames_its_class_and_needs_no_model(tmp_path):
    report = ImpactAnalyzer(write_files(tmp_path, SHOP)).analyze_intent("Rename Cart.java to Basket.java")
    assert [(str(each.target), each.to) for each in report.refactorings] == [(f"{CART}::Cart", "Basket")]


def test_a_file_that_changes_its_package_is_left_to_a_model(tmp_path):
    intent = f"Rename Cart.java to {MAIN}/internal/Basket.java"
    assert ImpactAnalyzer(write_files(tmp_path, SHOP)).analyze_intent(intent).refactorings == []
