"""The conventions of TypeScript and JavaScript: names, tests and types."""

import json
import posixpath
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from orchestrator.index.conventions import Conventions, Layout, Manifest, Repository, Suite, Toolchain
from orchestrator.index.records import Symbol
from orchestrator.languages.typescript.constants import COMPONENT_SUFFIXES, CONSTRUCTOR, SUFFIXES, module_files
from orchestrator.languages.typescript.runners import RUNNERS, reported_commands, suites

_HAS_ENTRY_POINT = re.compile(rb'"(?:main|module|exports|types)"\s*:')
_IS_PRIVATE = re.compile(rb'"private"\s*:\s*true')
_RESERVED = """
    arguments await break case catch class const continue debugger default delete do else enum eval export extends false
    finally for function if implements import in instanceof interface let new null package private protected public
    return static super switch this throw true try typeof undefined var void while with yield
"""
_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "Yarn", "bun.lock": "Bun"}
_TYPESCRIPT = Layout(("package.json", "tsconfig.json"), "src/{name}.ts", "tests/{name}.test.ts", "src/index.ts")
_JAVASCRIPT = Layout(("package.json",), "src/{name}.js", "tests/{name}.test.js", "src/index.js")


class TypeScriptConventions(Conventions):
    suffix = ".ts"
    other_suffixes = SUFFIXES
    keywords = frozenset(_RESERVED.split())
    constructors = (CONSTRUCTOR,)
    static_decorator = ""  # The index gives a static method a `this` as well.
    entry_stems = ("index",)
    private_by_underscore = True
    layouts = {"typescript": _TYPESCRIPT, "javascript": _JAVASCRIPT, "node": _JAVASCRIPT, "nodejs": _JAVASCRIPT}
    toolchain = Toolchain(
        project_files=("package.json", "package-lock.json"),
        package_folders=("node_modules",),
        litter=("node_modules/",),
        variables=("NODE_PATH", "NODE_EXTRA_CA_CERTS"),
        home_folders=(".nvm/versions", ".volta", ".cache/node/corepack"),
    )
    declares_exports = True
    embedded_in = (".astro", ".mdx")
    runners = RUNNERS

    def is_name(self, name: str) -> bool:
        return super().is_name(name.replace("$", "_"))

    def is_tool_file(self, name: str) -> bool:
        return ".config." in name

    def is_mechanical(self, kind: str, symbol: str | None, parameter: str | None) -> bool:
        return not parameter and (kind == "rename" or (kind == "move" and symbol is None))

    def keeps_old_name(self, symbol: Symbol | None) -> bool:
        return symbol is None or not symbol.parent

    def module_files(self, name: str) -> Sequence[str]:
        return module_files(name)

    def new_file(self, name: str, neighbour: str) -> str:
        return name.replace("_", "-") + _script_suffix(neighbour).removesuffix("x")

    def is_test_helper(self, path: str) -> bool:
        return "/__mocks__/" in f"/{path}"

    def test_path(self, source: str, nearest: str | None) -> str:
        """Beside the source, unless the nearest test stands in a folder of tests."""
        folder, _, name = source.rpartition("/")
        stem, suffix = posixpath.splitext(name)[0], _script_suffix(name)
        if nearest and not {"test", "tests", "__tests__", "spec"}.isdisjoint(nearest.split("/")):
            folder = posixpath.dirname(nearest)
        return posixpath.join(folder, f"{stem}.{'spec' if '.spec.' in (nearest or '') else 'test'}{suffix}")

    def test_commands(self, repository: Repository, paths: Sequence[str]) -> list[list[str]]:
        return reported_commands(repository, paths)

    def suites(self, root: Path, test_files: Sequence[str]) -> list[Suite]:
        return suites(root, test_files)

    def lines_using(self, path: str, data: bytes, name: str) -> list[int]:
        from orchestrator.languages.typescript.library_uses import lines_using

        return lines_using(path, data, name)

    def manifest(self, names: Collection[str], text: Callable[[str], str]) -> Manifest | None:
        if "package.json" not in names:
            return None
        package = json.loads(text("package.json"))
        tools = package.get("devDependencies", {})
        return Manifest(
            language="TypeScript" if "tsconfig.json" in names or "typescript" in tools else "JavaScript",
            project_type="cli" if package.get("bin") else "library" if package.get("exports") else None,
            packaging=next((tool for name, tool in _LOCK_FILES.items() if name in names), "npm"),
            dependencies=package.get("dependencies", {}),
            tools=tools,
            may_be_tooling=True,
        )

    def is_library(self, root: Path) -> bool:
        manifests = [*root.glob("package.json"), *root.glob("packages/*/package.json")]
        texts = [path.read_bytes() for path in manifests if path.is_file()]
        return any(_HAS_ENTRY_POINT.search(text) and not _IS_PRIVATE.search(text) for text in texts)


def _script_suffix(path: str) -> str:
    return ".js" if path.endswith(COMPONENT_SUFFIXES) else posixpath.splitext(path)[1]


CONVENTIONS = TypeScriptConventions()
