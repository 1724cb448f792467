"""The file that stays at a moved module's old path."""

from orchestrator.languages.python.refactorings.file import PythonFile, is_main_block

_SHIM = '''\
"""Deprecated: this module is now `{new}`."""

import sys
{imports}
from {new} import *  # noqa: F403
{warning}{ending}'''
_WARNING = '\nwarnings.warn("{old} is deprecated; use {new}", DeprecationWarning, stacklevel=2)\n'
_MODULE_ENDING = """
# Both names are then one module, private names and patches included.
sys.modules[__name__] = sys.modules["{new}"]
"""
# A package must stay itself, or its old submodules would be loaded a second time from the new folder.
_PACKAGE_ENDING = """

def __getattr__(name: str) -> object:
    return getattr(sys.modules["{new}"], name)
"""
_SCRIPT_ENDING = """
if __name__ == "__main__":
    import runpy

    runpy.run_module("{new}", run_name="__main__")
"""


def shim(file: PythonFile, old: str, new: str, *, warns: bool) -> bytes:
    is_script = any(map(is_main_block, file.tree.body))
    ending = _PACKAGE_ENDING if file.is_package else _SCRIPT_ENDING * is_script + _MODULE_ENDING
    template = _SHIM.format(new="{new}", imports="import warnings\n" * warns, warning=_WARNING * warns, ending=ending)
    return template.format(old=old, new=new).encode()
