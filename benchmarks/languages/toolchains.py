"""How each compiler is asked. Nothing here comes from Volks, whose answers it is to judge."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent


class Toolchain(NamedTuple):
    manifest: str
    resolve: Callable[[Path], list[dict]]
    """The records that truth.py describes. It may write to the folder."""
    compile: str
    """A shell command that compiles the tests too."""
    test: str


def _records(command: list[str | Path], root: Path) -> list[dict]:
    return [json.loads(line) for line in subprocess.check_output(command, cwd=root).splitlines()]


def _resolve_go(root: Path) -> list[dict]:
    program = root.with_name("compiler_uses")
    subprocess.run(["go", "build", "-o", program, "compiler_uses.go"], cwd=HERE, check=True)
    return _records([program], root)


TOOLCHAINS = [
    Toolchain("go.mod", _resolve_go, "go test -vet=off -exec true ./...", "go test ./..."),
]


def toolchain_of(project: Path) -> Toolchain:
    for toolchain in TOOLCHAINS:
        if (project / toolchain.manifest).exists():
            return toolchain
    raise SystemExit(f"{project} has none of {', '.join(toolchain.manifest for toolchain in TOOLCHAINS)}")
