"""Which runner a test file belongs to, and where it must start to find its configuration."""

import json
import posixpath
import re
import shlex
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from orchestrator.index.conventions import Repository, Suite
from orchestrator.index.language import folders_above
from orchestrator.index.projects import Read, reader_in
from orchestrator.index.resolution.paths import joined
from orchestrator.languages.typescript.constants import SUFFIXES
from orchestrator.languages.typescript.manifests import table
from orchestrator.text import decode_text

_ARGUMENTS = {"vitest": ("run",), "jest": ()}
RUNNERS = tuple(_ARGUMENTS)


class _Home(NamedTuple):
    folder: str
    runner: str | None
    """None where the package's `test` script starts something else."""
    is_declared: bool = True
    """By a script or a configuration. A mere dependency may be there for a runner that starts further up."""


def reported_commands(repository: Repository, paths: Sequence[str]) -> list[list[str]]:
    commands = []
    for home, files in _by_home(repository.read, paths).items():
        folder, runner, _ = home or _Home("", None)
        prefix = ["--prefix", folder] if folder else []
        if runner:
            place = ["--root", folder] if runner == "vitest" else ["--projects", folder, "--runTestsByPath"]
            commands.append(["npx", *prefix, runner, *_ARGUMENTS[runner], *(place if folder else ()), *files])
        else:
            commands.append(["npm", *prefix, "test", "--", *(posixpath.relpath(it, folder or ".") for it in files)])
    return commands


def suites(root: Path, test_files: Sequence[str]) -> list[Suite]:
    read = reader_in(root)
    homes = _by_home(read, test_files)
    manifests = sorted(it.relative_to(root) for glob in ("*", "*/*") for it in root.glob(f"{glob}/package.json"))
    folders = [it.parent.as_posix() for it in manifests if "node_modules" not in it.parts]
    packages = [home for folder in folders if (home := _home_in(read, folder)) and home.is_declared]
    # The script at a workspace's root often just starts those of its packages.
    top = _home_in(read, "")
    if top and (not packages or (top.runner and top.is_declared)):
        packages.insert(0, top)
    homes |= {home: [] for home in packages if home not in homes}
    return [Suite(_command(root, home), home.folder, files) for home, files in homes.items() if home]


def _command(root: Path, home: _Home) -> str:
    if not home.runner:
        return "npm test"
    places = [joined(folder, f"node_modules/.bin/{home.runner}") for folder in folders_above(joined(home.folder, "_"))]
    if program := next((place for place in places if (root / place).exists()), None):
        return shlex.join([posixpath.relpath(program, home.folder or "."), *_ARGUMENTS[home.runner]])
    return "npm test"


def _by_home(read: Read, paths: Sequence[str]) -> dict[_Home | None, list[str]]:
    home_in = cache(lambda folder: _home_in(read, folder))
    groups: dict[_Home | None, list[str]] = {}
    for path in paths:
        above = [home for folder in folders_above(path) if (home := home_in(folder))]
        likely = [home for home in above if home.is_declared] + above
        groups.setdefault(likely[0] if likely else None, []).append(path)
    return groups


def _home_in(read: Read, folder: str) -> _Home | None:
    try:
        manifest = table(json.loads(decode_text(read(joined(folder, "package.json")))))
    except (ValueError, RecursionError):
        return None
    script = str(table(manifest.get("scripts")).get("test", "")).partition('echo "Error: no test specified"')[0]
    for runner in RUNNERS:
        configurations = (joined(folder, f"{runner}.config{suffix}") for suffix in (*SUFFIXES, ".json"))
        if runner in re.findall(r"[\w-]+", script) or runner in manifest or any(map(read, configurations)):
            return _Home(folder, runner)
    needs = table(manifest.get("dependencies")) | table(manifest.get("devDependencies"))
    if needed := next((runner for runner in RUNNERS if runner in needs), None):
        return _Home(folder, needed, is_declared=bool(script) and "workspaces" not in manifest)
    return _Home(folder, None, is_declared="workspaces" not in manifest) if script else None
