"""The Maven or Gradle commands for some test files: one for each build."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from orchestrator.index.conventions import Suite, names_by_file
from orchestrator.index.projects import Read, by_project, manifest_text, projects_above

GRADLE_SCRIPTS = ("build.gradle", "build.gradle.kts")
_GRADLE_SETTINGS = ("settings.gradle", "settings.gradle.kts")
MANIFESTS = ("pom.xml", *GRADLE_SCRIPTS, *_GRADLE_SETTINGS)


class _Build(NamedTuple):
    folder: str
    is_maven: bool


def reported_commands(read: Read, paths: Sequence[str]) -> list[list[str]]:
    names = names_by_file(paths)
    commands = []
    for build, files in by_project(read, names, _build_of).items():
        place = ["-f" if build.is_maven else "-p", build.folder] if build.folder else []
        program = _program(read, build, start="")
        chosen = {file: names[file] for file in files}
        arguments = _maven_arguments(chosen) if build.is_maven else _gradle_arguments(build.folder, chosen)
        commands.append([program, *place, *arguments])
    return commands


def suite_of(read: Read, path: str, maven: str = "test", gradle: str = "test") -> Suite | None:
    """The command of the build that holds the file, with the arguments for its tool."""
    build = _build_of(read, path)
    if not build:
        return None
    arguments = f"--batch-mode {maven}" if build.is_maven else gradle
    return Suite(f"{_program(read, build, start=build.folder)} {arguments}", build.folder)


def _build_of(read: Read, file: str) -> _Build | None:
    """A module is built from the top, so that it finds its siblings without their being installed."""
    above = projects_above(read, file, *MANIFESTS)
    if not above:
        return None
    top = above[0]
    if not manifest_text(read, top, "pom.xml"):
        with_settings = projects_above(read, file, *_GRADLE_SETTINGS)
        return _Build(with_settings[0] if with_settings else top, is_maven=False)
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


def _maven_arguments(names: Mapping[str, Sequence[str]]) -> list[str]:
    classes = (f"{PurePosixPath(file).stem}#{'+'.join(_methods(it))}".rstrip("#") for file, it in names.items())
    # Otherwise each module without any of the classes fails.
    return ["test", f"-Dtest={','.join(dict.fromkeys(classes))}", "-Dsurefire.failIfNoSpecifiedTests=false"]


def _gradle_arguments(folder: str, names: Mapping[str, Sequence[str]]) -> list[str]:
    tasks: dict[str, list[str]] = {}
    for file, wanted in names.items():
        project = f"/{posixpath.relpath(file, folder or '.')}".partition("/src/")[0] if "src/" in file else ""
        stem = PurePosixPath(file).stem
        for test in [f"{stem}.{method}" for method in _methods(wanted)] or [stem]:
            tasks.setdefault(f"{project}/test".replace("/", ":"), []).extend(["--tests", test])
    return [word for task, filters in tasks.items() for word in (task, *filters)]


def _methods(names: Sequence[str]) -> list[str]:
    """None if a test is in a nested class, since the runners disagree on how to name such a one."""
    return [name.partition("::")[2] for name in names] if all(name.count("::") == 1 for name in names) else []
