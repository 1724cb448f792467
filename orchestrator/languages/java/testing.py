"""How Java is compiled and tested: with Maven or Gradle, which both write JUnit XML."""

import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

import tree_sitter_java

from orchestrator.execution.commands import Command
from orchestrator.index.projects import Read, by_project
from orchestrator.languages.java.runners import GRADLE_SCRIPTS, suite_of
from orchestrator.testing.diff.code import ChangedCode
from orchestrator.testing.diff.tokens import changed_tokens, parse
from orchestrator.testing.language import Build, CommandContext, Testing, program_of
from orchestrator.testing.results import Outcome, merged
from orchestrator.testing.runners.base import Adapter, Invocation
from orchestrator.testing.runners.junit import JUnitAdapter

_MAVEN, _GRADLE = ("mvn", "mvnw"), ("gradle", "gradlew")
_RUN_BY_SUREFIRE = re.compile(r"Test\w*|\w*(Tests?|TestCase)")
_METHOD = re.compile(r"(\w+)(?:[({].*?[)}])?(\[.*\])?")
# As Maven prints it, or as javac does. The lines that say which symbol is meant follow.
_ERROR = re.compile(
    r"^(?:\[ERROR\] | *)(?P<path>[^\s:\[][^:\n]*\.java):(?:\[\d+,\d+\]|\d+: error:) .*"
    r"(?:(?:\n.*\n *\^)?(?:\n(?:\[ERROR\])? +(?:symbol|location|required|found|reason) ?:.*)+)?",
    re.MULTILINE,
)


class _JavaAdapter(JUnitAdapter):
    def joined(self, by_report: Mapping[Path, dict[str, Outcome]], invocation: Invocation) -> dict[str, Outcome]:
        sources: dict[str, list[str]] = {}
        for file in sorted(invocation.start.rglob("*.java")):
            sources.setdefault(file.stem, []).append(file.relative_to(invocation.checkout).as_posix())
        return merged(
            (_named(test, sources, report.relative_to(invocation.checkout).as_posix()), outcome)
            for report, outcomes in by_report.items()
            for test, outcome in outcomes.items()
        )

    def failed_to_compile(self, output: str) -> bool:
        return bool(re.search(r"COMPILATION ERROR|Compilation failed", output))


class MavenAdapter(_JavaAdapter):
    def __init__(self) -> None:
        super().__init__("**/target/*-reports/TEST-*.xml")

    def command(self, command: Command, invocation: Invocation) -> Command:
        options = ["-Dmaven.test.failure.ignore=true"]
        classes = [PurePosixPath(file).stem for file in invocation.files]
        # Naming any other class would run it, which the project's own command does not.
        if classes and all(map(_RUN_BY_SUREFIRE.fullmatch, classes)):
            patterns = ",".join(f"{name},{name}$*" for name in classes)
            options += [f"-Dtest={patterns}", "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"]
        return super().command(command, invocation).extended(*options)


class GradleAdapter(_JavaAdapter):
    def __init__(self) -> None:
        super().__init__("**/build/test-results/**/*.xml")

    def command(self, command: Command, invocation: Invocation) -> Command:
        # A daemon is ended with the command that started it, even while it serves another.
        return super().command(command, invocation).extended("--continue", "--no-daemon")


def _named(test: str, sources: dict[str, list[str]], report: str) -> str:
    """From `a.Outer$Inner::method(int)[1]` to `src/a/Outer.java::Outer::Inner::method[1]`."""
    qualified, _, method = test.partition("::")
    outermost, *nested = qualified.split("$")
    name = outermost.rpartition(".")[2]
    files = [path for path in sources.get(name, ()) if f"/{path}".endswith(f"/{outermost.replace('.', '/')}.java")]
    if not files:
        return test
    # Several modules may have a class of one name.
    file = max(files, key=lambda path: len(posixpath.commonpath([path, report])))
    if plain := _METHOD.fullmatch(method):
        method = plain[1] + (plain[2] or "")
    return "::".join(filter(None, [file, name, *nested, method]))


class JavaTesting(Testing):
    suffixes = (".java",)

    support_files = re.compile(r"(.*/)?src/(test|testFixtures)/(java|kotlin|groovy|resources)/.*")
    runner_files = re.compile(r"(.*/)?(junit-platform\.properties|testng\.xml|\.mvn/maven\.config)")
    test_definition = re.compile(r"@[\w.]*Test\w*|\bextends\b|@(RunWith|Suite)\b")
    sign_of_a_runner = re.compile(r'"(org\.junit|surefire\.|org\.gradle\.test)')
    test_opening = r"\b(class\s+{name}\b|void\s+{name}\s*\()"

    def changed_code(self, path: str, old: bytes, new: bytes) -> ChangedCode:
        return changed_tokens(path, parse(tree_sitter_java.language(), old), parse(tree_sitter_java.language(), new))

    def runner_settings(self, path: str, text: str) -> object:
        name = posixpath.basename(path)
        if name == "pom.xml":
            plugins = re.findall(r"<plugin>.*?</plugin>", text, re.DOTALL)
            return [it for it in plugins if "surefire" in it] + re.findall(r"<(?:maven\.test|skipTests).*", text)
        if name in GRADLE_SCRIPTS:
            return re.findall(r"(?m)^(?:tasks\b.*)?\b[tT]est\b.*(?:\n[ \t].*)*", text)
        return None

    def adapter(self, command: Command, start: Path) -> Adapter | None:
        if program_of(command) in _MAVEN:
            return MavenAdapter()
        return GradleAdapter() if program_of(command) in _GRADLE else None

    def narrows(self, command: Command) -> bool:
        return program_of(command) in _MAVEN and not any(word.startswith("-Dtest=") for word in command.arguments)

    def builds(self, changed: Sequence[str], paths: Collection[str], read: Read) -> list[Build]:
        maven, gradle = "--quiet --fail-at-end test-compile", "--quiet --continue --no-daemon testClasses"
        commands = by_project(read, changed, partial(suite_of, maven=maven, gradle=gradle))
        return [Build(each.command, each.folder, _ERROR) for each in commands]

    def variables(self, context: CommandContext, changed: Sequence[str], paths: Collection[str]) -> Mapping[str, str]:
        """Gradle locks its cache of libraries, which a sandbox shows read-only, unless it is told that."""
        caches = Path.home() / ".gradle/caches"
        if context.is_sandboxed and (caches / "modules-2").is_dir():
            return {"GRADLE_RO_DEP_CACHE": str(caches), "GRADLE_USER_HOME": f"{context.checkout}.gradle"}
        return {}


TESTING = JavaTesting()
