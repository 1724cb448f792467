"""The `go test` commands for some test files: one for each module."""

import posixpath
from collections.abc import Iterable, Sequence
from pathlib import Path

from orchestrator.index.conventions import Suite, names_by_file
from orchestrator.index.projects import Read, manifests_in, projects_above, reader_in


def reported_commands(read: Read, paths: Sequence[str]) -> list[list[str]]:
    names = names_by_file(paths)
    commands = []
    for module, files in _by_module(read, names).items():
        wanted = dict.fromkeys(name for file in files for name in names[file])
        only = ["-run", f"^({'|'.join(wanted)})$"] if all(names[file] for file in files) else []
        commands.append(["go", *(["-C", module] if module else []), "test", *only, *_packages(module, files)])
    return commands


def suites(root: Path, test_files: Sequence[str]) -> list[Suite]:
    if not test_files:
        return [Suite("go test ./...", posixpath.dirname(path)) for path in manifests_in(root, ["go.mod"])]
    modules = _by_module(reader_in(root), test_files)
    return [Suite("go test ./...", module, files) for module, files in modules.items()]


def _by_module(read: Read, files: Iterable[str]) -> dict[str, list[str]]:
    """A file outside every module cannot be tested."""
    modules: dict[str, list[str]] = {}
    for file in files:
        if above := projects_above(read, file, "go.mod"):
            modules.setdefault(above[0], []).append(file)
    return modules


def _packages(module: str, files: Sequence[str]) -> list[str]:
    folders = {posixpath.dirname(posixpath.relpath(file, module or ".")) for file in files}
    return [f"./{folder}" if folder else "." for folder in sorted(folders)]
