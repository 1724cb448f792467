"""Merges of Go, Java and Rust at which git stops."""

import pytest

from orchestrator.changes.merging.files import merge_file
from orchestrator.changes.merging.sides import ConflictError

GO, JAVA = "package a\n\n", "class A {\n    int a;\n%s}\n"

# Each row: path, the file with a place for additions, and an addition with a place for its name.
ADDITIONS = {
    "Go functions": ("a.go", GO + "func a() {}\n%s", "\n// About it.\nfunc %s() {\n\treturn\n}\n"),
    "Go methods of one name": ("a.go", GO + "func a() {}\n%s", "\nfunc (it *%s) Run() {\n}\n"),
    "Go imports": ("a.go", GO + 'import (\n\t"a"\n%s)\n', '\t"%s"\n'),
    "Go fields": ("a.go", GO + "type T struct {\n\ta int\n%s}\n", "\t%s int // About it.\n"),
    "Go interfaces": ("a.go", GO + "type T interface {\n\ta()\n%s}\n", "\t%s()\n"),
    "Go constants": ("a.go", GO + "const (\n\ta = 1\n%s)\n", "\t%s = 2\n"),
    "Go tables": ("a.go", GO + 'var all = map[string]int{\n\t"a": 1,\n%s}\n', '\t"%s": 2,\n'),
    "Java methods": ("A.java", JAVA, "\n    /** About it. */\n    @Test\n    void %s() {\n    }\n"),
    "Java overloads": ("A.java", JAVA, "\n    void run(%s it) {\n    }\n"),
    "Java imports": ("A.java", "package a;\n\nimport a.A;\n%s\nclass A {}\n", "import %s.It;\n"),
    "Java constants": ("A.java", "enum A {\n    a,\n%s}\n", "    %s,\n"),
    "Rust functions": ("a.rs", "fn a() {}\n%s", "\n/// About it.\n#[inline]\nfn %s() {\n}\n"),
    "Rust tests": ("a.rs", "mod tests {\n    fn a() {}\n%s}\n", "\n    #[test]\n    fn %s() {\n    }\n"),
    "Rust traits": ("a.rs", "struct A;\n%s", "\nimpl %s for A {\n    fn fmt() {}\n}\n"),
    "Rust lists of imports": ("a.rs", "use x::{a%s};\n", ", %s"),
    "Rust variants": ("a.rs", "enum A {\n    a,\n%s}\n", "    /// About it.\n    #[cfg(unix)]\n    %s(u8),\n"),
}


def merged(path, file, ours, theirs):
    return merge_file(path, *((file % added).encode() for added in ("", ours, theirs))).decode()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("row", ADDITIONS)
def test_what_both_sides_add_is_kept(row, newline):
    path, file, addition = (text.replace("\n", newline) for text in ADDITIONS[row])
    assert merged(path, file, addition % "b", addition % "c") == file % (addition % "b" + addition % "c")


@pytest.mark.parametrize(
    ("path", "file", "addition"),
    [
        ("a.go", GO + "func a() {}\n%s", "\nfunc (t T) b() int { return %s }\n"),
        ("a.go", GO + "const (\n\ta = iota\n%s)\n", "\tb%s\n"),
        ("a.go", GO + "func a() {\n\tb()\n%s}\n", "\tc(%s)\n"),
        ("A.java", JAVA, "    int b(int x%s) { return 0; }\n"),
        ("a.rs", "fn a() {}\n%s", "fn b() -> u8 { %s }\n"),
    ],
    ids=["a Go method", "constants that count", "statements", "a Java method", "a Rust function"],
)
def test_two_versions_of_one_thing_conflict(path, file, addition):
    with pytest.raises(ConflictError):
        merged(path, file, addition % 1, addition % 2)
