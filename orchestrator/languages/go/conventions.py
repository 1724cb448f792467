"""Go's conventions: names, tests and projects."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from orchestrator.index.conventions import Conventions, Repository, Suite
from orchestrator.languages.go.runners import reported_commands, suites

_KEYWORDS = """
    _ break case chan const continue default defer else fallthrough for func go goto if import interface map package
    range return select struct switch type var
"""


class GoConventions(Conventions):
    suffix = ".go"
    keywords = frozenset(_KEYWORDS.split())

    def test_path(self, source: str, nearest: str | None) -> str:
        return str(PurePosixPath(source).with_suffix("")) + "_test.go"

    def test_commands(self, repository: Repository, paths: Sequence[str]) -> list[list[str]]:
        return reported_commands(repository.read, paths)

    def suites(self, root: Path, test_files: Sequence[str]) -> list[Suite]:
        return suites(root, test_files)

    def is_library(self, root: Path) -> bool:
        """Its top folder is a package other than `main`."""
        sources = [path for path in root.glob("*.go") if path.is_file() and not path.name.endswith("_test.go")]
        packages = {name for path in sources for name in re.findall(rb"(?m)^\W*?package (\w+)\s*$", path.read_bytes())}
        return (root / "go.mod").is_file() and bool(packages - {b"main"})


CONVENTIONS = GoConventions()
