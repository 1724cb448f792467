"""Rust's conventions: names, tests and projects."""

import posixpath
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from orchestrator.index.conventions import Conventions, Repository, Suite
from orchestrator.index.projects import manifests_in, reader_in
from orchestrator.languages.rust.runners import MANIFEST, manifest_of, reported_commands, suites

_KEYWORDS = """
    _ Self abstract as async await become box break const continue crate do dyn else enum extern false final fn for gen
    if impl in let loop macro match mod move mut override priv pub ref return self static struct super trait true try
    type typeof unsafe unsized use virtual where while yield
"""


class RustConventions(Conventions):
    suffix = ".rs"
    keywords = frozenset(_KEYWORDS.split())

    def module_files(self, name: str) -> Sequence[str]:
        return f"{name}.rs", f"{name}/mod.rs"

    def test_path(self, source: str, nearest: str | None) -> str:
        """In the package's `tests` folder."""
        path = PurePosixPath(source)
        package = f"/{source}".rpartition("/src/")[0].lstrip("/")
        return posixpath.join(package, "tests", f"{path.parent.name if path.stem == 'mod' else path.stem}.rs")

    def test_commands(self, repository: Repository, paths: Sequence[str]) -> list[list[str]]:
        return reported_commands(repository.read, paths)

    def suites(self, root: Path, test_files: Sequence[str]) -> list[Suite]:
        return suites(root, test_files)

    def is_library(self, root: Path) -> bool:
        for folder in map(posixpath.dirname, manifests_in(root, [MANIFEST])):
            package = manifest_of(reader_in(root), folder).get("package", {})
            is_library = (root / folder / "src/lib.rs").is_file() and not (root / folder / "src/main.rs").exists()
            if package and is_library and package.get("publish") is not False:
                return True
        return False


CONVENTIONS = RustConventions()
