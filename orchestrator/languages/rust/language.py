"""Rust, as the index sees a language."""

import posixpath
import tomllib

from orchestrator.index.facts import Facts
from orchestrator.index.language import Language, Resolver, Sources
from orchestrator.languages.rust.standard import TRAIT_METHODS
from orchestrator.text import decode_text


class Rust(Language):
    name = "rust"

    def is_source(self, path: str) -> bool:
        """Not copies of other projects, or what a build has made."""
        if not path.endswith(".rs"):
            return False
        return {"vendor", "target"}.isdisjoint(f"/{path}".partition("/src/")[0].split("/"))

    def is_test(self, path: str) -> bool:
        """The root of a test crate, or a module of unit tests with a file to itself."""
        *folders, name = path.split("/")
        is_root = folders[-1:] == ["tests"] or (name == "main.rs" and folders[-2:-1] == ["tests"])
        return is_root or name in ("test.rs", "tests.rs")

    def faulty_manifests(self, sources: Sources) -> dict[str, str]:
        problems = {}
        for path in (path for path in sources.files if posixpath.basename(path) == "Cargo.toml"):
            try:
                tomllib.loads(decode_text(sources.read(path)))
            except tomllib.TOMLDecodeError as error:
                problems[path] = f"cannot be read, so uses of its crate may be missed: {error}"
        return problems

    def is_hook(self, name: str) -> bool:
        return name in TRAIT_METHODS

    def is_duck_typed(self, name: str) -> bool:
        return name in TRAIT_METHODS

    # Imported on use, so that a repository without such files never loads the grammar.
    def extract(self, path: str, data: bytes) -> Facts:
        from orchestrator.languages.rust.names.reader import read

        return read(data).facts()

    def resolver(self, sources: Sources) -> Resolver:
        from orchestrator.languages.rust.names.resolver import RustResolver

        return RustResolver(sources)


LANGUAGE = Rust()
