"""Go's modules, and the `go test` commands for some test files: one for each module."""

import posixpath
import re
from collections.abc import Sequence

from orchestrator.index.conventions import Suite, names_by_file
from orchestrator.index.projects import Read, by_project, nearest_project

MANIFEST = "go.mod"
MODULE_PATH = re.compile(r'(?m)^\s*module\s+"?([^\s"]+)')


def module_of(read: Read, path: str) -> str | None:
    """The folder of the module that holds the file."""
    return nearest_project(read, path, MANIFEST)


def suite_of(read: Read, path: str) -> Suite | None:
    module = module_of(read, path)
    return None if module is None else Suite("go test ./...", module)


def reported_commands(read: Read, paths: Sequence[str]) -> list[list[str]]:
    names = names_by_file(paths)
    commands = []
    for module, files in by_project(read, names, module_of).items():
        wanted = dict.fromkeys(name for file in files for name in names[file])
        only = ["-run", f"^({'|'.join(wanted)})$"] if all(names[file] for file in files) else []
        commands.append(["go", *(["-C", module] if module else []), "test", *only, *_packages(module, files)])
    return commands


def _packages(module: str, files: Sequence[str]) -> list[str]:
    folders = {posixpath.dirname(posixpath.relpath(file, module or ".")) for file in files}
    return [f"./{folder}" if folder else "." for folder in sorted(folders)]
