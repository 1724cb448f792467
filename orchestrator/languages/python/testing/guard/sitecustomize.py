"""Loaded by the interpreter that runs the user's tests, which may be an old one: keep this plain.

PYTHONPATH puts the checkout ahead of installed packages. That is not enough for an editable install, which may answer
before the path is searched, know the code under any name, and supply a module that the change has removed.
"""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location

CHECKOUT = os.environ.get("VOLKS_CHECKOUT", "")
WORKING_TREE = os.environ.get("VOLKS_WORKING_TREE", "")


def twin_of(path):
    """Where the checkout has, or would have, a file or folder of the user's working tree."""
    if not WORKING_TREE or not os.path.isabs(path) or "site-packages" in path:
        return None
    path = os.path.realpath(path)
    return CHECKOUT + path[len(WORKING_TREE) :] if (path + os.sep).startswith(WORKING_TREE + os.sep) else None


def in_the_checkout(folder):
    twin = twin_of(folder)
    # A submodule is empty there.
    return twin if twin and os.path.isdir(twin) and os.listdir(twin) else folder


class CheckoutFirst:
    def __init__(self):
        self.roots = os.environ.get("VOLKS_IMPORT_ROOTS", "").split(os.pathsep)
        self.changed = set(os.environ.get("VOLKS_CHANGED_PACKAGES", "").split())
        self.removed = set(os.environ.get("VOLKS_REMOVED_MODULES", "").split())
        self.removed_files = set(os.environ.get("VOLKS_REMOVED_FILES", "").splitlines())

    def find_spec(self, name, path=None, target=None):
        if name.partition(".")[0] in self.changed:
            spec = PathFinder.find_spec(name, path or self.roots, target)
            if spec is None and name in self.removed:
                raise not_found(name)
            # A namespace package has no origin, and may have other parts that only the usual search finds.
            if spec and spec.origin:
                return spec
        return self.redirected(self.usual_spec(name, path, target)) if WORKING_TREE else None

    def usual_spec(self, name, path, target):
        later = sys.meta_path[sys.meta_path.index(self) + 1 :] if self in sys.meta_path else []
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        return next(filter(None, specs), None)

    def redirected(self, spec):
        twin = spec and spec.origin and twin_of(spec.origin)
        if twin in self.removed_files:
            raise not_found(spec.name)
        return spec_from_file_location(spec.name, twin) if twin and os.path.isfile(twin) else spec


def not_found(name):
    return ModuleNotFoundError("No module named " + repr(name), name=name)


def run_the_environments_own_sitecustomize():
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != here])
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


def attach_to_the_runners():
    """Whichever this process turns out to be, and however deep in a script or a Makefile it was started."""
    import volks_probe

    if not volks_probe.is_inside_a_test():
        os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, [os.environ.get("PYTEST_PLUGINS"), "volks_pytest"]))
        __import__("volks_unittest")


run_the_environments_own_sitecustomize()
# Names pytest's JUnit file, so that each pytest of a Makefile writes its own.
os.environ.setdefault("VOLKS_PYTHON_ID", str(os.getpid()))
sys.path[:] = map(in_the_checkout, sys.path)
sys.meta_path.insert(0, CheckoutFirst())
if "VOLKS_REPORTS" in os.environ:
    attach_to_the_runners()
