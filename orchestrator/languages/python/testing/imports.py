"""Makes Python import the checkout, even where the same package is installed or editable."""

import os
import sys
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path, PurePosixPath

_GUARD = Path(__file__).with_name("guard")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


def redirection(
    checkout: Path, working_tree: Path | None, inherited: Mapping[str, str], roots: Sequence[str] = ()
) -> dict[str, str]:
    """Variables that send imports of the working tree to the checkout. Only `roots` can hide an installed module."""
    return {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(_GUARD), *roots, inherited.get("PYTHONPATH")])),
        "VOLKS_CHECKOUT": str(checkout),
        "VOLKS_WORKING_TREE": str(working_tree.resolve()) if working_tree else "",
    }


class ImportRoots:
    """The folders from which the changed files are imported, judged by the paths before and after."""

    def __init__(self, changed_files: Sequence[str], paths: Collection[str]) -> None:
        self._paths = paths
        sources = [PurePosixPath(path) for path in changed_files if path.endswith(".py")]
        roots = {folder: self._root_of(folder) for folder in {source.parent for source in sources}}
        self._root_by_source = {source: roots[source.parent] for source in sources}

    def variables(self, checkout: Path, working_tree: Path | None, inherited: Mapping[str, str]) -> dict[str, str]:
        """For guard/sitecustomize.py. `working_tree` is the user's own, if it is on this machine."""
        folders = dict.fromkeys([*self._root_by_source.values(), PurePosixPath("src"), PurePosixPath()])
        roots = [str(checkout / folder) for folder in folders if self._is_a_safe_root(checkout, folder)]
        modules = {source: _module_name(source, root) for source, root in self._root_by_source.items()}
        removed = [source for source in modules if not (checkout / source).exists()]
        packages = {name.partition(".")[0] for name in modules.values()} - {"conftest", *sys.stdlib_module_names}
        return redirection(checkout, working_tree, inherited, roots) | {
            "VOLKS_IMPORT_ROOTS": os.pathsep.join(roots),
            "VOLKS_CHANGED_PACKAGES": " ".join(sorted(packages)),
            "VOLKS_REMOVED_MODULES": " ".join(modules[source] for source in removed),
            "VOLKS_REMOVED_FILES": "\n".join(str(checkout / source) for source in removed),
        }

    def _root_of(self, own: PurePosixPath) -> PurePosixPath:
        """For the files of that folder."""
        around = [own, *own.parents]
        project = next((folder for folder in around if self._has(folder, *_PROJECT_FILES)), PurePosixPath())
        inside = [folder for folder in around if folder != project and folder.is_relative_to(project)]
        packages = [folder for folder in inside if self._has(folder, "__init__.py")]
        if own.is_relative_to(project / "src") and project / "src" not in packages:
            return project / "src"
        return packages[-1].parent if packages else project

    def _has(self, folder: PurePosixPath, *names: str) -> bool:
        return any(str(folder / name) in self._paths for name in names)

    def _is_a_safe_root(self, checkout: Path, folder: PurePosixPath) -> bool:
        """A folder that no changed file needs is left out if it would hide a standard module, such as `types`."""
        if not (checkout / folder).is_dir():
            return False
        hides = any(path.stem in sys.stdlib_module_names for path in (checkout / folder).glob("*.py"))
        return not hides or folder in self._root_by_source.values()


def _module_name(source: PurePosixPath, root: PurePosixPath) -> str:
    return ".".join(source.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
