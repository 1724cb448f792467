"""Python's conventions: names, tests and types."""

import keyword
import re
import sys
from collections.abc import Callable, Collection, Sequence
from pathlib import Path, PurePosixPath

from orchestrator.index.conventions import Conventions, Layout, Manifest, Repository, Suite, Toolchain
from orchestrator.index.records import Symbol
from orchestrator.languages.python.runners import RUNNERS, suites
from orchestrator.text import Decoded

# Django's runners take dotted names, which start below the given folder.
_DJANGO_RUNNERS = (("tests/runtests.py", (), "tests/"), ("manage.py", ("test",), ""))
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_IS_BUILT = re.compile(rb"\[build-system\]|\[metadata\]|\bsetup\(")
_IS_NOT_SHARED = re.compile(rb"Private ::|\bpackage(?:-mode)? *= *false")
_FROM_IMPORT = re.compile(r"\bfrom ([\w.]{1,100}) import \(?([\w, ]{1,300})")
_IMPORT_AS = re.compile(r"\bimport ([\w.]{1,100}) as (\w+)")
_LAYOUT = Layout(
    ("pyproject.toml", "{package}/__init__.py"), "{package}/{name}.py", "tests/test_{name}.py", "{package}/__main__.py"
)


class PythonConventions(Conventions):
    suffix = ".py"
    keywords = frozenset(keyword.kwlist)
    constructors = ("__init__", "__new__")
    static_decorator = "staticmethod"
    package_file = "__init__.py"
    entry_stems = ("__init__", "__main__")
    private_by_underscore = True
    export_list = "__all__"
    interpreter = "python"
    layouts = {"python": _LAYOUT}
    toolchain = Toolchain(
        project_files=(*_MANIFESTS, "requirements.txt", "poetry.lock", "uv.lock"),
        package_folders=("site-packages",),
        litter=("__pycache__/", "*.pyc", "*.egg-info/", ".*_cache/", ".hypothesis/", ".coverage", ".venv/"),
        variables=("PYTHONPATH", "PYENV_ROOT"),
        home_folders=(".pyenv", ".local/share/uv/python"),
    )
    test_prefix = "test_"
    test_affix = r"^test_|[_.](?:tests?|spec)$"
    test_function_prefix = "test"
    is_traced = True
    stack_frames = (
        r'{file}", line (?P<line>\d+)(?:, in (?P<name>\w+))?',
        r"{file}:(?P<line>\d+)(?:,? |: )in (?P<name>[\w.]+)",  # pytest, IPython 8
        r"{file}(?P<line>) in (?P<name>\w+)\(",  # older IPython
        r"{file}:(?P<line>\d+): (?P<name>)(?:\w+Error)?$",  # pytest's long form
    )
    innermost_frame_first = False
    embedded_in = (".pyx",)
    runners = RUNNERS

    def decode(self, data: bytes) -> Decoded:
        from orchestrator.languages.python.syntax import decode_source

        return decode_source(data)

    def check_syntax(self, text: str) -> None:
        from orchestrator.languages.python.syntax import parse, parse_strictly

        # The index accepts syntax that is newer than this interpreter, but the interpreter explains a fault better.
        _, problem = parse(text)
        if problem:
            parse_strictly(text)

    def with_visibility(self, name: str, is_private: bool) -> str | None:
        if is_private:
            return None if name.startswith("_") else f"_{name}"
        return name[1:] if name.startswith("_") and not name.startswith("__") else None

    def free_module_name(self, name: str) -> str:
        return f"{name}_app" if name in sys.stdlib_module_names else super().free_module_name(name)

    def can_import(self, path: str, former: str) -> bool:
        return not former.endswith(".py") or (path.endswith(".py") and self.is_name(PurePosixPath(path).stem))

    def is_tool_file(self, name: str) -> bool:
        return name in ("setup.py", "noxfile.py", "manage.py", "conftest.py")

    def imported_names(self, text: str) -> dict[str, str]:
        imported = {alias: module for module, alias in _IMPORT_AS.findall(text)}
        for module, listed in _FROM_IMPORT.findall(text):
            imported |= {parts[-1]: f"{module}.{parts[0]}" for item in listed.split(",") if (parts := item.split())}
        return imported

    def is_mechanical(self, kind: str, symbol: str | None, parameter: str | None) -> bool:
        return True

    def keeps_old_name(self, symbol: Symbol | None) -> bool:
        return True

    def reads_parameter(self, source: bytes, function: Symbol, parameter: str) -> bool:
        from orchestrator.languages.python.parameter_uses import reads_parameter

        return reads_parameter(source, function, parameter)

    def module_files(self, name: str) -> Sequence[str]:
        return f"{name}.py", f"{name}/__init__.py"

    def package_of(self, path: str, module: str) -> str:
        return module if "__init__." in path else module.rpartition(".")[0]

    def is_test_helper(self, path: str) -> bool:
        return path.rpartition("/")[2] == "conftest.py"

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

    def manifest(self, names: Collection[str], text: Callable[[str], str]) -> Manifest | None:
        from orchestrator.languages.python.project import read_manifest

        return read_manifest(names, text)

    def is_library(self, root: Path) -> bool:
        manifests = [path for name in _MANIFESTS for path in (*root.glob(name), *root.glob(f"packages/*/{name}"))]
        texts = [path.read_bytes() for path in manifests if path.is_file()]
        is_built = any(_IS_BUILT.search(text) and not _IS_NOT_SHARED.search(text) for text in texts)
        return is_built and not (root / "manage.py").exists()


CONVENTIONS = PythonConventions()
