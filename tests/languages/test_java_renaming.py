"""Renames in Java. In the sources, `old` and `Old` are what must change, and `o1d` and `O1d` namesakes that stay."""

import subprocess
import textwrap

import pytest

from orchestrator.errors import ChangeError
from tests.support.parts import program
from tests.support.refactorings import renamed
from tests.support.repos import write_files

RENAMES = {
    "a class, with its file and constructors": (
        "p/Old.java:Old",
        {
            "p/Old.java": """
                package p;
                /** Like {@link Old#Old(int)}. */
                public class Old extends Exception { public Old(int n) {} public Old() { this(1); } }
                """,
            "q/User.java": """
                package q;
                import p.Old;
                class User {
                    /**
                     * @throws Old always
                     * @see #use(p.Old)
                     */
                    void use(p.Old first) throws Old { java.util.function.Supplier<Old> s = Old::new; throw new Old(); }
                    static class Other { class O1d {} O1d own; }
                }
                """,
        },
    ),
    "a method, with all that override it": (
        "Shape.java:Shape.old",
        {
            "Shape.java": """
                /** See {@link #old()}. */
                interface Shape { int old(); }
                enum Kind implements Shape { ONE { public int old() { return 1; } } }
                record Square(int old) implements Shape {}
                class User {
                    int o1d;
                    int o1d() { return new Shape() { public int old() { return o1d; } }.old() + Kind.ONE.old(); }
                    java.util.function.ToIntFunction<Shape> size = Shape::old;
                }
                """
        },
    ),
    "a record's component, with its accessor and constructor": (
        "Size.java:Size.old",
        {
            "Size.java": """
                record Size(int old) {
                    Size(int old) { this.old = old; }
                    Size(String o1d) { this(o1d.length()); }
                    @Override public int old() { return old; }
                    static int of(Size size) { return size.old(); }
                }
                """
        },
    ),
    "a record's component in a compact constructor": (
        "Size.java:Size.old",
        {"Size.java": "record Size(int old) { Size { old = Math.abs(old); } int twice() { return old() * 2; } }"},
    ),
    "a method beside a field of its name": (
        "p/Box.java:Box.old",
        {
            "p/Box.java": "package p; class Box { static int old() { return o1d; } private static int o1d; }",
            "p/User.java": "package p; import static p.Box.old; class User { int size = old(); }",
        },
    ),
    "a field": (
        "Box.java:Box.old",
        {"Box.java": "class Box { String old; Box(String o1d) { this.old = o1d; } int n = old.length(); }"},
    ),
    "an annotation's element": (
        "Limit.java:Limit.old",
        {"Limit.java": "@interface Limit { int old(); } @Limit(old = 1) class User { Limit l; int n = l.old(); }"},
    ),
    "a factory of JUnit's": (
        "p/Cases.java:Cases.old",
        {
            "p/Cases.java": """
                package p;
                @interface MethodSource { String[] value(); }
                class Cases { static void old() {} @MethodSource("old") void test() {} }
                class Other { static void o1d() {} @MethodSource({"p.Cases#old", "o1d"}) void test() {} }
                """
        },
    ),
}

REFUSALS = {
    "class A extends org.lib.Base { @Override void old() {} }": ("A.old", "fresh", "must have that name"),
    "class A implements Runnable { public void run() {} }": ("A.run", "fresh", "must have that name"),
    "class A { public void run() {} } class B extends A implements Runnable {}": ("A.run", "fresh", "must have"),
    "class A { A() {} }": ("A.new", "fresh", "rename A instead"),
    "class A { public static void main(String[] a) {} }": ("A.main", "fresh", "without naming it"),
    "@interface A { int value(); }": ("A.value", "fresh", "without naming it"),
    "class A { void old() {} } class B extends A { void fresh() {} }": ("A.old", "fresh", "has a fresh already"),
    "class A { String old() { return null; } }": ("A.old", "toString", "means something else"),
    "class A { String old; int f(String fresh) { return old.length(); } }": ("A.old", "fresh", "means something else"),
    "import java.util.List; class A { List<A> all; }": ("A", "List", "means something else"),
}


def spelled(files, new=None):
    def text(source):
        source = source.replace("old", new).replace("Old", new.title()) if new else source
        return source.replace("o1d", "old").replace("O1d", "Old")

    return {text(path): textwrap.dedent(text(source)).strip() for path, source in files.items()}


def sources_in(root):
    return {file.relative_to(root).as_posix(): file.read_text("utf-8").strip() for file in root.rglob("*.java")}


def compile_java(root, files, *options):
    write_files(root, files)
    return subprocess.run([program("javac"), *options, *files], cwd=root, capture_output=True, text=True)


@pytest.mark.parametrize("case", RENAMES)
def test_a_rename_changes_what_is_meant_and_no_namesake(tmp_path, case):
    target, files = RENAMES[case]
    new = "Fresh" if target.endswith("Old") else "fresh"
    renamed(write_files(tmp_path, spelled(files)), target, new)
    assert sources_in(tmp_path) == spelled(files, "fresh")


@pytest.mark.slow
@pytest.mark.parametrize("case", RENAMES)
def test_what_a_rename_is_expected_to_give_compiles(tmp_path, case):
    done = compile_java(tmp_path, spelled(RENAMES[case][1], "fresh"))
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("source", REFUSALS)
def test_a_rename_that_would_change_the_meaning_is_refused(tmp_path, source):
    name, new, reason = REFUSALS[source]
    with pytest.raises(ChangeError, match=reason):
        renamed(write_files(tmp_path, {"A.java": source}), f"A.java:{name}", new)


KEPT = {
    "Sink.java": textwrap.dedent("""\
        public interface Sink {
            <T> int old(T first, String... rest) throws Exception;
            class Plain implements Sink {
                public <T> int old(T first, String... rest) { return 1; }
                protected void old() {}
            }
        }""")
}


def test_a_deprecated_method_forwards_unless_it_inherits_one_that_does(tmp_path):
    text = renamed(write_files(tmp_path, KEPT), "Sink.java:Sink.old", "fresh", deprecate=True).texts["Sink.java"]
    assert "    @Deprecated\n    default <T> int old(T first, String... rest) throws Exception {\n" in text
    assert "        protected void old() {\n            fresh();\n        }" in text
    assert text.count("@Deprecated") == 2


@pytest.mark.slow
def test_users_of_a_deprecated_method_still_compile_and_are_warned(tmp_path):
    files = renamed(write_files(tmp_path / "before", KEPT), "Sink.java:Sink.old", "fresh", deprecate=True).texts
    user = {"User.java": 'class User { int use() throws Exception { return new Sink.Plain().old(1, "a"); } }'}
    done = compile_java(tmp_path / "after", files | user, "-Xlint:deprecation")
    assert done.returncode == 0, done.stderr
    assert "has been deprecated" in done.stderr
