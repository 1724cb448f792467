"""Go's conventions: names, tests and projects."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from orchestrator.index.conventions import Conventions, Layout, Packaging, Repository, Suite, Toolchain
from orchestrator.index.projects import suites_of
from orchestrator.index.records import Symbol
from orchestrator.languages.go.runners import MANIFEST, reported_commands, suite_of

_KEYWORDS = """
    _ break case chan const continue default defer else fallthrough for func go goto if import interface map package
    range return select struct switch type var
"""
_TEST_FUNCTION = re.compile(r"(?:Test|Example|Fuzz|Benchmark)(?![a-z])\w*")


class GoConventions(Conventions):
    suffix = ".go"
    keywords = frozenset(_KEYWORDS.split())
    layouts = dict.fromkeys(("go", "golang"), Layout((MANIFEST,), "{name}.go", "{name}_test.go", "main.go"))
    toolchain = Toolchain(
        project_files=(MANIFEST, "go.sum"),
        other_folders=("vendor", "testdata"),
        variables=("GOROOT", "GOMODCACHE"),
        home_folders=("go/pkg/mod",),
    )
    packagings = {MANIFEST: Packaging("Go", "Go modules", "go test")}
    test_folders = ("testdata",)
    chooses_single_tests = True
    spellings = {r"(?<![\w)])\(\*([\w.]+)(?:\[[\w., ]*\])?\)\.(?=\w)": r"\1."}
    stack_frames = (r"(?:\s+\w:)?{file}:(?P<line>\d+)(?P<name>) \+0x",)

    def is_test(self, symbol: Symbol) -> bool:
        is_named_so = _TEST_FUNCTION.fullmatch(symbol.name) is not None and symbol.name != "TestMain"
        return is_named_so and symbol.kind == "function" and symbol.path.endswith("_test.go")

    def test_path(self, source: str, nearest: str | None) -> str:
        return str(PurePosixPath(source).with_suffix("")) + "_test.go"

    def test_commands(self, repository: Repository, paths: Sequence[str]) -> list[list[str]]:
        return reported_commands(repository.read, paths)

    def suites(self, root: Path, test_files: Sequence[str]) -> list[Suite]:
        return suites_of(root, test_files, [MANIFEST], suite_of)

    def is_library(self, root: Path) -> bool:
        """Its top folder is a package other than `main`."""
        sources = [path for path in root.glob("*.go") if path.is_file() and not path.name.endswith("_test.go")]
        packages = {name for path in sources for name in re.findall(rb"(?m)^\W*?package (\w+)\s*$", path.read_bytes())}
        return (root / MANIFEST).is_file() and bool(packages - {b"main"})


CONVENTIONS = GoConventions()
