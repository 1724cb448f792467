"""The `cargo test` commands for some files with tests."""

import posixpath
import tomllib
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from orchestrator.index.conventions import Suite, names_by_file
from orchestrator.index.projects import Read, by_project, manifest_text, nearest_project, projects_above

MANIFEST = "Cargo.toml"


def reported_commands(read: Read, paths: Sequence[str]) -> list[list[str]]:
    names = names_by_file(paths)
    commands = []
    for package, files in by_project(read, names, package_of).items():
        place = ["--manifest-path", f"{package}/{MANIFEST}"] if package else []
        targets = [_target(read, package, file) for file in files]
        options = [word for target in dict.fromkeys(targets) for word in target] if all(targets) else ["--tests"]
        wanted = dict.fromkeys(name for file in files for name in names[file])
        only = ["--", *wanted] if all(names[file] for file in files) else []
        commands.append(["cargo", "test", *place, *options, *only])
    return commands


def suite_of(read: Read, path: str) -> Suite | None:
    """Whole workspaces are tested: cargo cannot choose by file, and the examples in documentation are tests too."""
    workspace = workspace_of(read, path)
    return None if workspace is None else Suite("cargo test --workspace", workspace)


def manifest_of(read: Read, folder: str) -> dict[str, Any]:
    """Only its tables. Empty if it is missing or faulty."""
    try:
        manifest = tomllib.loads(manifest_text(read, folder, MANIFEST))
    except tomllib.TOMLDecodeError:
        return {}
    return {key: value for key, value in manifest.items() if isinstance(value, dict)}


def package_of(read: Read, file: str) -> str | None:
    """Its folder. A manifest that only lists a workspace's members makes no package."""
    folder = nearest_project(read, file, MANIFEST)
    return folder if folder is not None and "package" in manifest_of(read, folder) else None


def workspace_of(read: Read, file: str) -> str | None:
    above = projects_above(read, file, MANIFEST)
    for folder in above:
        workspace = manifest_of(read, folder).get("workspace")
        if workspace is not None:
            excluded = (PurePosixPath(folder, str(name)) for name in workspace.get("exclude", ()))
            return above[0] if any(map(PurePosixPath(file).is_relative_to, excluded)) else folder
    return above[0] if above else None


def _target(read: Read, package: str, file: str) -> tuple[str, ...]:
    """The options that select the crate that holds the file. Empty if its path does not tell."""
    inside = PurePosixPath(posixpath.relpath(file, package or "."))
    if "[[test]]" not in manifest_text(read, package, MANIFEST) and str(inside.parent) == "tests":
        return "--test", inside.stem
    has_library, has_program = (read(posixpath.join(package, "src", it)) for it in ("lib.rs", "main.rs"))
    is_in_library = inside.parts[0] == "src" and "bin" not in inside.parts and has_library and not has_program
    return ("--lib",) if is_in_library else ()
