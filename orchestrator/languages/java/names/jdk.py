"""What is known of the JDK, JUnit and Mockito."""

from functools import cache
from pathlib import Path

from orchestrator.index.resolution.library import Library

LIBRARY = Library(Path(__file__).with_name("library.txt"))
NUMBERS = ("byte", "short", "char", "int", "long", "float", "double")
BOXES = {name: name.title() for name in (*NUMBERS, "boolean")} | {"char": "Character", "int": "Integer"}
UNBOXED = {box: name for name, box in BOXES.items()}
TABLE_PACKAGES = ("java.", "org.junit.", "org.mockito.")
"""The types of these go by their simple names."""
ROOT_PACKAGES = frozenset({"java", "javax", "jakarta", "jdk", "sun", "android", "com", "org", "net", "io"})

_JAVA_LANG = """
    Appendable AutoCloseable Boolean Byte CharSequence Character Class ClassLoader ClassValue Cloneable Comparable
    Deprecated Double Enum Float FunctionalInterface InheritableThreadLocal Integer Iterable Long Math Module
    ModuleLayer Number Object Override Package Process ProcessBuilder ProcessHandle Readable Record Runnable Runtime
    SafeVarargs SecurityManager Short StackTraceElement StackWalker StrictMath String StringBuffer StringBuilder
    SuppressWarnings System Thread ThreadDeath ThreadGroup ThreadLocal Throwable Void Exception Error
"""


def is_in_java_lang(name: str) -> bool:
    return name in _JAVA_LANG.split()


@cache
def method_names() -> frozenset[str]:
    return frozenset(name for each in LIBRARY.types.values() for name in each.methods)
