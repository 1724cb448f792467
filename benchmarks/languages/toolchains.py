"""How each compiler is asked. Nothing here comes from Volks, whose answers it is to judge."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.languages import rust_analyzer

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


def _resolve_java(root: Path) -> list[dict]:
    """Maven gives the libraries and says which folders it builds; then all modules are compiled as one."""
    goals = ["test-compile", "dependency:build-classpath", "-Dmdep.outputFile=target/classpath.txt"]
    subprocess.run(["mvn", "--batch-mode", "--quiet", *goals], cwd=root, check=True, stdout=sys.stderr)
    listings = sorted(root.rglob("target/classpath.txt"))
    libraries = [entry for listing in listings for entry in listing.read_text().split(os.pathsep) if entry]
    patterns = ("src/main/java/**/*.java", "src/test/java/**/*.java")
    sources = [file for listing in listings for pattern in patterns for file in listing.parents[1].glob(pattern)]
    classes = sorted(file for file in sources if file.name != "module-info.java")
    return _records(["java", HERE / "CompilerUses.java", os.pathsep.join(dict.fromkeys(libraries)), *classes], root)


TOOLCHAINS = [
    Toolchain("go.mod", _resolve_go, "go test -vet=off -exec true ./...", "go test ./..."),
    Toolchain(
        "pom.xml", _resolve_java, "mvn --batch-mode --quiet clean test-compile", "mvn --batch-mode --quiet clean test"
    ),
    Toolchain(
        "Cargo.toml", rust_analyzer.resolve, "cargo check --workspace --tests --examples", "cargo test --workspace"
    ),
]


def toolchain_of(project: Path) -> Toolchain:
    for toolchain in TOOLCHAINS:
        if (project / toolchain.manifest).exists():
            return toolchain
    raise SystemExit(f"{project} has none of {', '.join(toolchain.manifest for toolchain in TOOLCHAINS)}")
