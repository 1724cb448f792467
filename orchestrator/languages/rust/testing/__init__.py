"""How Rust is compiled and tested: with cargo."""

import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path, PurePosixPath

import tree_sitter_rust

from orchestrator.execution.commands import Command
from orchestrator.index.projects import Read, by_project
from orchestrator.languages.rust.runners import MANIFEST, workspace_of
from orchestrator.languages.rust.testing.adapter import CargoAdapter
from orchestrator.languages.rust.testing.inline import declares_tests_in, with_tests_from, without_tests
from orchestrator.testing.diff.code import ChangedCode
from orchestrator.testing.diff.tokens import changed_tokens, parse
from orchestrator.testing.language import Build, CommandContext, Printed, Testing, program_of
from orchestrator.testing.runners.base import Adapter

_BUILD = "cargo check --workspace --all-targets --keep-going --quiet --message-format=short"
_ERROR = re.compile(r"^(?P<path>[^\s:][^:\n]*):\d+:\d+: error\b.*", re.MULTILINE)
_LEAVES = re.compile(r"(?!(.*/)?src/)(.*/)?(benches|examples|tests)/.*")
_OUTPUT_FOLDERS = ("CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR")


class RustTesting(Testing):
    suffixes = (".rs",)
    printed = Printed(failed_test=r"^test (\S+) \.\.\. FAILED")

    test_definition = re.compile(r"#\[[\w:]*test")
    sign_of_a_runner = re.compile(r"\bcfg!\(\s*(not\(\s*)?test\b|\bcfg\(\s*not\(\s*test\b")
    test_opening = r"\b(fn|mod)\s+{name}\b"

    def changed_code(self, path: str, old: bytes, new: bytes) -> ChangedCode:
        before, after = (parse(tree_sitter_rust.language(), without_tests(content)) for content in (old, new))
        return changed_tokens(path, before, after)

    def with_tests_from(self, code: bytes, tests: bytes) -> bytes:
        return with_tests_from(code, tests)

    def is_only_built_for_tests(self, path: str, read: Read) -> bool:
        file = PurePosixPath(path)
        module = file.parent if file.name == "mod.rs" else file.with_suffix("")
        parents = [f"{module.parent}.rs", *(str(module.parent / it) for it in ("mod.rs", "lib.rs", "main.rs"))]
        return any(declares_tests_in(module.name, read(parent)) for parent in parents)

    def adapter(self, command: Command, start: Path) -> Adapter | None:
        return CargoAdapter() if program_of(command) == "cargo" and "test" in command.arguments else None

    def builds(self, changed: Sequence[str], paths: Collection[str], read: Read) -> list[Build]:
        workspaces = by_project(read, changed, workspace_of)
        return [Build(_BUILD, folder, _ERROR, _LEAVES) for folder in sorted(workspaces)]

    def variables(self, context: CommandContext, changed: Sequence[str], paths: Collection[str]) -> Mapping[str, str]:
        """Beside the checkout, what was built outlasts a change of tree.

        No two checkouts may share it: cargo goes by the times of files, and would run the other's code.
        """
        if not any(posixpath.basename(path) == MANIFEST for path in paths):
            return {}
        own = context.inherited.get(_OUTPUT_FOLDERS[0], "/")
        return dict.fromkeys(_OUTPUT_FOLDERS, f"{context.checkout}.target") if posixpath.isabs(own) else {}


TESTING = RustTesting()
