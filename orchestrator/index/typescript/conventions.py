"""The habits of TypeScript and JavaScript: names, tests and types."""

import posixpath
from collections.abc import Sequence
from pathlib import PurePosixPath

from orchestrator.index.conventions import Lineage, Repository, Revision
from orchestrator.index.typescript.language import CONSTRUCTOR, module_files

_RESERVED = """
    arguments await break case catch class const continue debugger default delete do else enum eval export extends false
    finally for function if implements import in instanceof interface let new null package private protected public
    return static super switch this throw true try typeof undefined var void while with yield
"""
_RUNNERS = {b"vitest": (["vitest", "run"], "--root"), b'"jest"': (["jest"], "--rootDir")}


class TypeScriptConventions:
    constructors: tuple[str, ...] = (CONSTRUCTOR,)
    declares_exports = True

    def is_name(self, name: str) -> bool:
        return name.replace("$", "_").isidentifier() and name not in _RESERVED.split()

    def is_mechanical(self, kind: str, symbol: str | None, parameter: str | None) -> bool:
        return kind == "rename" and symbol is not None and "." not in symbol and not parameter

    def module_files(self, name: str) -> Sequence[str]:
        return module_files(name)

    def package_of(self, path: str, module: str) -> str:
        return posixpath.dirname(path)

    def new_file(self, name: str, neighbour: str) -> str:
        return name.replace("_", "-") + posixpath.splitext(neighbour)[1].removesuffix("x")

    def test_path(self, source: str, nearest: str | None) -> str:
        """Beside the source, unless the nearest test stands in a folder of tests."""
        folder, _, name = source.rpartition("/")
        stem, suffix = posixpath.splitext(name)
        if nearest and not {"test", "tests", "__tests__", "spec"}.isdisjoint(nearest.split("/")):
            folder = posixpath.dirname(nearest)
        return posixpath.join(folder, f"{stem}.{'spec' if '.spec.' in (nearest or '') else 'test'}{suffix}")

    def test_command(self, repository: Repository, paths: Sequence[str]) -> list[str]:
        """The runner is the one that the nearest package.json names."""
        for folder in PurePosixPath(paths[0]).parents:
            manifest = repository.read(str(folder / "package.json"))
            for mark, (runner, root_option) in _RUNNERS.items():
                if mark in manifest and folder.name and all(path.startswith(f"{folder}/") for path in paths):
                    inside = [path.removeprefix(f"{folder}/") for path in paths]
                    return ["npx", "--prefix", str(folder), *runner, root_option, str(folder), *inside]
                if mark in manifest:
                    return ["npx", *runner, *paths]
        return ["npm", "test", "--", *paths]

    def type_holds(self, old: str, new: str, old_lineage: Lineage, new_lineage: Lineage) -> bool:
        from orchestrator.index.typescript.subtyping import fits

        return old == "void" or fits(new, new_lineage, old, old_lineage)

    def compiler_faults(self, revision: Revision) -> list[tuple[str, str]]:
        from orchestrator.index.typescript.contracts import compiler_faults

        return compiler_faults(revision)
