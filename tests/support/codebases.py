"""Small indexed code bases, and short ways to ask about them."""

from orchestrator.impact.dependencies import affected_files
from orchestrator.impact.models import Target
from orchestrator.index import Codebase
from tests.support.repos import write_files


def indexed(root, files):
    return Codebase.open(write_files(root, files))


def packages(*folders):
    return {f"{folder}/__init__.py": "" for folder in folders}


def target(text):
    """`a.py` or `a.py::Class.method`."""
    path, _, symbol = text.partition("::")
    return Target(path=path, symbol=symbol or None)


def dependents(codebase, text, *, names_disappear=True):
    """The paths, each with a `?` after it if it is only possible."""
    files = affected_files(codebase, [target(text)], names_disappear=names_disappear)
    return {file.path + "?" * (file.certainty == "possible") for file in files if file.hops}


def uses(codebase, definition):
    """Each as `path:line`, with a `?` if it is only possible."""
    found = codebase.uses(*definition.split("::"))
    return {f"{use.path}:{use.line}" + "?" * (use.certainty == "possible") for use in found if use.kind != "override"}
