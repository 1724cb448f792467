"""Loaded by the interpreter that runs the user's tests, which may be an old one: keep this plain.

PYTHONPATH puts the checkout ahead of installed packages, but an editable install may answer before the path is
searched, and would supply a module that the change has removed.
"""

import os
import sys
from importlib.machinery import PathFinder


class CheckoutFirst:
    def __init__(self):
        self.roots = os.environ.get("VOLKS_IMPORT_ROOTS", "").split(os.pathsep)
        self.changed = set(os.environ.get("VOLKS_CHANGED_PACKAGES", "").split())
        self.removed = set(os.environ.get("VOLKS_REMOVED_MODULES", "").split())

    def find_spec(self, name, path=None, target=None):
        if name.partition(".")[0] not in self.changed:
            return None
        spec = PathFinder.find_spec(name, path or self.roots, target)
        if spec is None and name in self.removed:
            raise ModuleNotFoundError("No module named " + repr(name), name=name)
        # A namespace package has no origin, and may have other parts that only the usual search finds.
        return spec if spec and spec.origin else None


def run_the_environments_own_sitecustomize():
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != here])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


run_the_environments_own_sitecustomize()
sys.meta_path.insert(0, CheckoutFirst())
