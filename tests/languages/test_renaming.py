"""Renames that would compile, and yet change what a program does."""

import pytest

from orchestrator.errors import ChangeError
from tests.support.refactorings import renamed
from tests.support.repos import write_files

MANIFESTS = {"go.mod": "module example.com/shop\n", "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n'}
GO, GO_TEST, JAVA, RUST = "a.go", "a_test.go", "A.java", "src/lib.rs"
JSON = 'import "encoding/json"; var _ = json.Marshal; '
WRAPPER = 'import "net/http"; type A struct{ http.ResponseWriter }; '


def codes(root, path, text, old, new):
    write_files(root, MANIFESTS | {path: ("package shop\n" if path.endswith(".go") else "") + text + "\n"})
    return [notice.code for notice in renamed(root, f"{path}::{old}", new).notices]


@pytest.mark.parametrize(
    ("path", "text", "old", "new"),
    [
        (GO, 'import "sync"; type A struct{ sync.Mutex }; func (a *A) take() { a.Lock() }', "A.take", "Lock"),
        (GO, "type A int; func (A) a() {}; type B struct{ A }; func (B) b() {}", "A.a", "b"),
        (JAVA, "class A { int b; class I { int a; int f() { return b; } } }", "A.I.a", "b"),
        (JAVA, "class A { void b() {} class I extends B { { b(); } } } class B { void a() {} }", "B.a", "b"),
        (JAVA, "class A { void a() {} A other = new A() { void b() {} }; }", "A.a", "b"),
        (JAVA, "import static java.lang.Math.*; class A { void a() {} int x = max(1, 2); }", "A.a", "max"),
        (RUST, "#[derive(Clone)] struct A; impl A { fn a(&self) {} } fn f(x: A) { x.clone(); }", "A.a", "clone"),
        (RUST, "fn a<T>(_: T) {} fn f() { drop(1); }", "a", "drop"),
    ],
)
def test_a_rename_that_would_take_over_the_uses_of_another_name_is_refused(tmp_path, path, text, old, new):
    with pytest.raises(ChangeError, match=f"{new} means something else"):
        codes(tmp_path, path, text, old, new)


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "reason"),
    [
        (GO, "func setup() {}", "setup", "init", "Go gives that name a meaning"),
        (GO, 'import "C"\n//export Sum\nfunc Sum() {}', "Sum", "Add", "C code finds it"),
        (
            GO,
            WRAPPER + "func (a A) WriteHeader(n int) { a.ResponseWriter.WriteHeader(n) }",
            "A.WriteHeader",
            "Send",
            "wraps the method of an embedded type",
        ),
        (RUST, 'extern "C" { fn abs(x: i32) -> i32; }', "abs", "labs", "the linker finds it"),
        (RUST, "const A: u8 = 1; fn f(x: u8) -> u8 { match x { b => b } }", "A", "b", "reads as a new variable"),
    ],
)
def test_a_name_with_a_meaning_of_its_own_is_refused(tmp_path, path, text, old, new, reason):
    with pytest.raises(ChangeError, match=reason):
        codes(tmp_path, path, text, old, new)


@pytest.mark.parametrize(
    ("path", "text", "old", "new"),
    [
        (GO, JSON + "type A struct{ Name string }", "A.Name", "Title"),
        (GO, 'type A struct{ Name string `json:"n"` }', "A.Name", "name"),
        (GO, WRAPPER + "func (A) WriteHeader(int) {}", "A.WriteHeader", "Send"),
        (GO, 'type A int; func (A) Label() string { return "" }', "A.Label", "String"),
        (GO, "type A int; func (A) Is(error) bool { return true }", "A.Is", "Equals"),
        (JAVA, "class A { native int a(); }", "A.a", "b"),
        ("src/test/java/ATest.java", "class ATest { @Test void adds() {} }", "ATest", "Checks"),
        (GO_TEST, 'import "testing"; func TestSum(t *testing.T) {}', "TestSum", "checkSum"),
        (JAVA, "import com.google.gson.Gson; class A { int size; }", "A.size", "count"),
        (JAVA, "import lombok.Data; @Data class A { int size; }", "A.size", "count"),
        (JAVA, "import lombok.*; class A { @Getter int size; }", "A.size", "count"),
        (RUST, "#[derive(serde::Serialize)] struct A { size: u8 }", "A.size", "count"),
        (RUST, "mod m { #[derive(Debug, Deserialize)] enum E { V { size: u8 } } }", "m.E.V.size", "count"),
        (RUST, "#[derive(clap::Parser)] struct A { #[arg(long)] size: u8 }", "A.size", "count"),
        (RUST, "#[derive(Subcommand)] enum E { Add }", "E.Add", "Put"),
    ],
)
def test_a_name_that_counts_at_run_time_gets_a_warning(tmp_path, path, text, old, new):
    assert codes(tmp_path, path, text, old, new) == ["UNCHECKED_NAME"]


@pytest.mark.parametrize(
    ("path", "text", "old", "new"),
    [
        (GO, JSON + 'type A struct{ Name string `json:"n"` }', "A.Name", "Title"),
        (GO, "type A int; func (A) a() {}; type B int; func (B) b() {}; func f(x B) { x.b() }", "A.a", "b"),
        (GO, "func a() {}; func f(b int) int { return b }", "a", "b"),
        (JAVA, "class A { int a; int b() { return b(); } }", "A.a", "b"),
        (JAVA, "class A { int a; int f(int b) { return b; } }", "A.a", "b"),
        (JAVA, "import lombok.extern.slf4j.Slf4j; @Slf4j class A { int size; }", "A.size", "count"),
        (RUST, '#[derive(Parser)] struct A { #[arg(long = "n")] size: u8 }', "A.size", "count"),
        (RUST, "struct A { b: u8 } impl A { fn a(&self) -> u8 { self.b } }", "A.a", "b"),
        (RUST, '#[derive(serde::Serialize)] struct A { #[serde(rename = "n")] size: u8 }', "A.size", "count"),
    ],
)
def test_a_harmless_namesake_or_a_fixed_key_is_no_obstacle(tmp_path, path, text, old, new):
    assert codes(tmp_path, path, text, old, new) == []


def test_a_namesake_in_another_language_is_not_called_a_comment(tmp_path):
    write_files(tmp_path, MANIFESTS | {RUST: "pub fn total() {}\n", "tax.py": "def total(): ...\n"})
    [notice] = renamed(tmp_path, f"{RUST}::total", "summed").notices
    assert notice.message.endswith("or in another language's code: tax.py:1")
