"""Java's conventions: names, tests and projects."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from orchestrator.index.conventions import Conventions, Layout, Packaging, Repository, Suite, Toolchain
from orchestrator.index.projects import manifests_in, suites_of
from orchestrator.index.records import Symbol
from orchestrator.languages.java.runners import GRADLE_SCRIPTS, MANIFESTS, reported_commands, suite_of

_KEYWORDS = """
    _ abstract assert boolean break byte case catch char class const continue default do double else enum extends false
    final finally float for goto if implements import instanceof int interface long native new null package private
    protected public return short static strictfp super switch synchronized this throw throws transient true try void
    volatile while
"""
_TEST_ANNOTATIONS = ("Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory")
_LAYOUT = Layout(
    ("pom.xml",),
    "src/main/java/{package}/{Name}.java",
    "src/test/java/{package}/{Name}Test.java",
    "src/main/java/{package}/Main.java",
)


class JavaConventions(Conventions):
    suffix = ".java"
    keywords = frozenset(_KEYWORDS.split())
    layouts = {"java": _LAYOUT}
    toolchain = Toolchain(
        project_files=("pom.xml", *GRADLE_SCRIPTS),
        other_folders=("target", "build"),
        variables=("JAVA_HOME", "CLASSPATH"),
        home_folders=(".sdkman/candidates", ".m2/repository", ".gradle/caches/modules-2"),
    )
    packagings = {
        "pom.xml": Packaging("Java", "Maven"),
        "build.gradle": Packaging("Java", "Gradle"),
        "build.gradle.kts": Packaging(None, "Gradle"),  # It may as well build Kotlin.
    }
    test_affix = r"^Test(?=[A-Z])|(?:Tests?|TestCase|IT)$"
    test_folders = ("src/test", "src/testFixtures", "src/it")
    chooses_single_tests = True
    names_files_after_types = True
    declares_interfaces = True
    marker_interfaces = ("Serializable", "Cloneable", "RandomAccess")

    def keeps_old_name(self, symbol: Symbol | None) -> bool:
        return symbol is not None and symbol.kind == "method"

    def is_test(self, symbol: Symbol) -> bool:
        annotations = {text.partition("(")[0].rpartition(".")[2] for text in symbol.decorators}
        is_of_junit_3 = symbol.short_name.startswith("test") and annotations == {"public"} and not symbol.parameters[1:]
        return symbol.kind == "method" and (is_of_junit_3 or not annotations.isdisjoint(_TEST_ANNOTATIONS))

    def is_name(self, name: str) -> bool:
        return super().is_name(name.replace("$", "S"))

    def package_of(self, path: str, module: str) -> str:
        return module.rpartition(".")[0]

    def new_file(self, name: str, neighbour: str) -> str:
        return "".join(word[:1].upper() + word[1:] for word in name.split("_")) + self.suffix

    def test_path(self, source: str, nearest: str | None) -> str:
        """In the same package, which lets it use what is not public."""
        path = PurePosixPath(source.replace("src/main/", "src/test/", 1))
        beside = PurePosixPath(nearest) if nearest and "src/main/" not in source else path
        return str(beside.with_name(f"{path.stem}Test.java"))

    def test_commands(self, repository: Repository, paths: Sequence[str]) -> list[list[str]]:
        return reported_commands(repository.read, paths)

    def suites(self, root: Path, test_files: Sequence[str]) -> list[Suite]:
        return suites_of(root, test_files, MANIFESTS, suite_of)

    def is_library(self, root: Path) -> bool:
        """Its build says how it is published."""
        is_published = re.compile(rb"<distributionManagement>|<scm>|maven-publish|java-library").search
        return any(is_published((root / path).read_bytes()) for path in manifests_in(root, MANIFESTS))


CONVENTIONS = JavaConventions()
