"""Python's conventions: names, tests and types."""

import keyword
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from orchestrator.index.conventions import Conventions, Repository, Suite
from orchestrator.index.records import Symbol
from orchestrator.languages.python.runners import RUNNERS, suites

# Django's runners take dotted names, which start below the given folder.
_DJANGO_RUNNERS = (("tests/runtests.py", (), "tests/"), ("manage.py", ("test",), ""))
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_IS_BUILT = re.compile(rb"\[build-system\]|\[metadata\]|\bsetup\(")
_IS_NOT_SHARED = re.compile(rb"Private ::|\bpackage(?:-mode)? *= *false")


class PythonConventions(Conventions):
    suffix = ".py"
    keywords = frozenset(keyword.kwlist)
    constructors = ("__init__", "__new__")
    static_decorator = "staticmethod"
    package_file = "__init__.py"
    embedded_in = (".pyx",)
    runners = RUNNERS

    def is_private_name(self, name: str) -> bool:
        return name.startswith("_") and not (name.startswith("__") and name.endswith("__"))

    def is_mechanical(self, kind: str, symbol: str | None, parameter: str | None) -> bool:
        return True

    def reads_parameter(self, source: bytes, function: Symbol, parameter: str) -> bool:
        from orchestrator.languages.python.parameter_uses import reads_parameter

        return reads_parameter(source, function, parameter)

    def module_files(self, name: str) -> Sequence[str]:
        return f"{name}.py", f"{name}/__init__.py"

    def package_of(self, path: str, module: str) -> str:
        return module if "__init__." in path else module.rpartition(".")[0]

    def test_path(self, source: str, nearest: str | None) -> str:
        path = PurePosixPath(source)
        name = f"test_{path.parent.name if path.stem == '__init__' else path.stem.lstrip('_')}.py"
        return str(PurePosixPath(nearest).with_name(name)) if nearest else f"tests/{name}"

    def test_commands(self, repository: Repository, paths: Sequence[str]) -> list[list[str]]:
        files = repository.files
        for script, arguments, folder in _DJANGO_RUNNERS:
            if script in files and "conftest.py" not in files and "pytest.ini" not in files:
                labels = [re.sub(r"\.py::|::|/", ".", path.removeprefix(folder).removesuffix(".py")) for path in paths]
                if b"DJANGO_SETTINGS_MODULE" in repository.read(script):
                    return [["python", script, *arguments, *labels]]
        return [["python", "-m", "pytest", *paths]]

    def suites(self, root: Path, test_files: Sequence[str]) -> list[Suite]:
        return suites(root, test_files)

    def lines_using(self, path: str, data: bytes, name: str) -> list[int]:
        from orchestrator.languages.python.library_uses import lines_using

        return lines_using(data, name)

    def is_library(self, root: Path) -> bool:
        manifests = [path for name in _MANIFESTS for path in (*root.glob(name), *root.glob(f"packages/*/{name}"))]
        texts = [path.read_bytes() for path in manifests if path.is_file()]
        is_built = any(_IS_BUILT.search(text) and not _IS_NOT_SHARED.search(text) for text in texts)
        return is_built and not (root / "manage.py").exists()


CONVENTIONS = PythonConventions()
