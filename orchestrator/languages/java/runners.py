"""The Maven or Gradle commands for some test files: one for each build."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from orchestrator.index.conventions import Suite, names_by_file
from orchestrator.index.projects import Read, manifest_text, manifests_in, projects_above, reader_in

_GRADLE_SCRIPTS = ("build.gradle", "build.gradle.kts")
_GRADLE_SETTINGS = ("settings.gradle", "settings.gradle.kts")
MANIFESTS = ("pom.xml", *_GRADLE_SCRIPTS, *_GRADLE_SETTINGS)


class _Build(NamedTuple):
    folder: str
    is_maven: bool


def reported_commands(read: Read, paths: Sequence[str]) -> list[list[str]]:
    names = names_by_file(paths)
    commands = []
    for build, files in _by_build(read, names).items():
        place = ["-f" if build.is_maven else "-p", build.folder] if build.folder else []
        program = _program(read, build, start="")
        commands.append([program, *place, *_arguments(build, {file: names[file] for file in files})])
    return commands


def suites(root: Path, test_files: Sequence[str]) -> list[Suite]:
    found = commands_for(reader_in(root), test_files or manifests_in(root, MANIFESTS), "test", "test")
    return found if test_files else [suite._replace(files=()) for suite in found]


def commands_for(read: Read, files: Sequence[str], maven: str, gradle: str) -> list[Suite]:
    """One for each build that holds any of the files, with the arguments for its tool."""
    found = []
    for build, paths in _by_build(read, files).items():
        arguments = f"--batch-mode {maven}" if build.is_maven else gradle
        found.append(Suite(f"{_program(read, build, start=build.folder)} {arguments}", build.folder, paths))
    return found


def _by_build(read: Read, files: Iterable[str]) -> dict[_Build, list[str]]:
    builds: dict[_Build, list[str]] = {}
    for file in files:
        if build := _build_of(read, file):
            builds.setdefault(build, []).append(file)
    return builds


def _build_of(read: Read, file: str) -> _Build | None:
    """A module is built from the top, so that it finds its siblings without their being installed."""
    above = projects_above(read, file, *MANIFESTS)
    if not above:
        return None
    top = above[0]
    if not manifest_text(read, top, "pom.xml"):
        return _Build([*projects_above(read, file, *_GRADLE_SETTINGS), top][0], is_maven=False)
    for folder in above[1:]:
        modules = re.findall(r"<module>\s*(.*?)\s*</module>", manifest_text(read, folder, "pom.xml"))
        if top in (posixpath.normpath(posixpath.join(folder, it.removesuffix("pom.xml"))) for it in modules):
            top = folder
    return _Build(top, is_maven=True)


def _program(read: Read, build: _Build, start: str) -> str:
    wrapper = posixpath.join(build.folder, "mvnw" if build.is_maven else "gradlew")
    if read(wrapper):
        return "./" + posixpath.relpath(wrapper, start or ".")
    return "mvn" if build.is_maven else "gradle"


def _arguments(build: _Build, names: Mapping[str, Sequence[str]]) -> list[str]:
    if not names:
        return ["test"]
    if build.is_maven:
        classes = (f"{PurePosixPath(file).stem}#{'+'.join(_methods(it))}".rstrip("#") for file, it in names.items())
        # Otherwise each module without any of the classes fails.
        return ["test", f"-Dtest={','.join(dict.fromkeys(classes))}", "-Dsurefire.failIfNoSpecifiedTests=false"]
    tasks: dict[str, list[str]] = {}
    for file, wanted in names.items():
        project = f"/{posixpath.relpath(file, build.folder or '.')}".partition("/src/")[0] if "src/" in file else ""
        stem = PurePosixPath(file).stem
        for test in [f"{stem}.{method}" for method in _methods(wanted)] or [stem]:
            tasks.setdefault(f"{project}/test".replace("/", ":"), []).extend(["--tests", test])
    return [word for task, filters in tasks.items() for word in (task, *filters)]


def _methods(names: Sequence[str]) -> list[str]:
    """None if a test is in a nested class, since the runners disagree on how to name such a one."""
    return [name.partition("::")[2] for name in names] if all(name.count("::") == 1 for name in names) else []
