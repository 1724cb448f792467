"""Rust's conventions: names, tests and projects."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from orchestrator.index.conventions import Conventions, Layout, Packaging, Repository, Suite, Toolchain
from orchestrator.index.projects import manifests_in, reader_in, suites_of
from orchestrator.index.records import Symbol
from orchestrator.languages.rust.runners import MANIFEST, manifest_of, reported_commands, suite_of

_KEYWORDS = """
    _ Self abstract as async await become box break const continue crate do dyn else enum extern false final fn for gen
    if impl in let loop macro match mod move mut override priv pub ref return self static struct super trait true try
    type typeof unsafe unsized use virtual where while yield
"""
_TEST_FUNCTION = re.compile(r"(?:\w+::)*(?:test|rstest|test_case|quickcheck)(?:$|\()")
_TEST_MODULE = re.compile(r"cfg\((?:all\(\s*)?test\b")


class RustConventions(Conventions):
    suffix = ".rs"
    keywords = frozenset(_KEYWORDS.split())
    entry_stems = ("mod",)
    layouts = {"rust": Layout((MANIFEST, "src/lib.rs"), "src/{name}.rs", "tests/{name}.rs", "src/main.rs")}
    toolchain = Toolchain(
        project_files=("cargo.toml", "cargo.lock"),
        other_folders=("vendor", "target"),
        variables=("RUSTUP_HOME",),
        home_folders=(".rustup", ".cargo/registry", ".cargo/git"),
    )
    packagings = {"cargo.toml": Packaging("Rust", "Cargo", "cargo test")}
    chooses_single_tests = True
    has_inline_tests = True
    spellings = {r"<([\w:]+) as [\w:]+(?:<[^<>]*>)?>::": r"\1::", r"(?<![\w:./])(?:crate|self|super)::(?=\w)": ""}
    stack_frames = (r"(?:thread .* panicked|\s*) at (?:\./)?{file}:(?P<line>\d+)(?P<name>):\d+",)

    def is_test(self, symbol: Symbol) -> bool:
        marks = _TEST_MODULE if symbol.kind == "class" else _TEST_FUNCTION
        return any(map(marks.match, symbol.decorators))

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
        return suites_of(root, test_files, [MANIFEST], suite_of)

    def is_library(self, root: Path) -> bool:
        for folder in map(posixpath.dirname, manifests_in(root, [MANIFEST])):
            package = manifest_of(reader_in(root), folder).get("package", {})
            is_library = (root / folder / "src/lib.rs").is_file() and not (root / folder / "src/main.rs").exists()
            if package and is_library and package.get("publish") is not False:
                return True
        return False


def derived_traits(holder: Symbol) -> set[str]:
    """By their plain names."""
    lists = re.findall(r"\bderive\(([^()]*)\)", " ".join(holder.decorators))
    return set(re.findall(r"(\w+)\s*(?:,|$)", ",".join(lists)))


CONVENTIONS = RustConventions()
