"""The `cargo test` commands for some files with tests."""

import posixpath
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from orchestrator.index.conventions import Suite, names_by_file
from orchestrator.index.projects import Read, manifest_text, manifests_in, projects_above, reader_in

MANIFEST = "Cargo.toml"


class _Package(NamedTuple):
    name: str
    folder: str


def reported_commands(read: Read, paths: Sequence[str]) -> list[list[str]]:
    names = names_by_file(paths)
    commands = []
    for package, files in _by_package(read, names).items():
        place = ["--manifest-path", f"{package.folder}/{MANIFEST}"] if package.folder else []
        targets = [_target(read, package, file) for file in files]
        options = [word for target in dict.fromkeys(targets) for word in target] if all(targets) else ["--tests"]
        wanted = dict.fromkeys(name for file in files for name in names[file])
        only = ["--", *wanted] if all(names[file] for file in files) else []
        commands.append(["cargo", "test", *place, *options, *only])
    return commands


def suites(root: Path, test_files: Sequence[str]) -> list[Suite]:
    """Whole workspaces are tested: cargo cannot choose by file, and the examples in documentation are tests too."""
    read = reader_in(root)
    by_workspace: dict[str, list[str]] = {}
    for path in test_files or manifests_in(root, [MANIFEST]):
        if projects_above(read, path, MANIFEST):
            by_workspace.setdefault(workspace_of(read, path), []).extend([path] if test_files else [])
    return [Suite("cargo test --workspace", folder, files) for folder, files in by_workspace.items()]


def manifest_of(read: Read, folder: str) -> dict[str, Any]:
    """Only its tables. Empty if it is missing or faulty."""
    try:
        manifest = tomllib.loads(manifest_text(read, folder, MANIFEST))
    except tomllib.TOMLDecodeError:
        return {}
    return {key: value for key, value in manifest.items() if isinstance(value, dict)}


def _by_package(read: Read, files: Iterable[str]) -> dict[_Package, list[str]]:
    packages: dict[_Package, list[str]] = {}
    for file in files:
        for folder in projects_above(read, file, MANIFEST)[:1]:
            if name := manifest_of(read, folder).get("package", {}).get("name"):
                packages.setdefault(_Package(str(name), folder), []).append(file)
    return packages


def workspace_of(read: Read, file: str) -> str:
    above = projects_above(read, file, MANIFEST)
    for folder in above:
        workspace = manifest_of(read, folder).get("workspace")
        if workspace is not None:
            excluded = (PurePosixPath(folder, str(name)) for name in workspace.get("exclude", ()))
            return above[0] if any(map(PurePosixPath(file).is_relative_to, excluded)) else folder
    return above[0] if above else ""


def _target(read: Read, package: _Package, file: str) -> tuple[str, ...]:
    """The options that select the crate that holds the file. None if its path does not tell."""
    inside = PurePosixPath(posixpath.relpath(file, package.folder or "."))
    if "[[test]]" not in manifest_text(read, package.folder, MANIFEST) and str(inside.parent) == "tests":
        return "--test", inside.stem
    has_library, has_program = (read(posixpath.join(package.folder, "src", it)) for it in ("lib.rs", "main.rs"))
    is_in_library = inside.parts[0] == "src" and "bin" not in inside.parts and has_library and not has_program
    return ("--lib",) if is_in_library else ()
