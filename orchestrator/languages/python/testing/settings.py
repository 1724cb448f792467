"""What pytest obeys in the files that hold other things too."""

import ast
import configparser
import re
import tomllib
from collections.abc import Callable

from orchestrator.languages.python.syntax import parse


def _conftest_settings(text: str) -> list[str]:
    """Its hooks, and which fixtures apply by themselves. The other fixtures are helpers."""
    found = []
    for node in parse(text)[0].body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            if node.name.startswith("pytest_"):
                found.append(ast.dump(node))
            elif any("autouse" in ast.dump(decorator) for decorator in node.decorator_list):
                found.append(node.name)
        elif re.search(r"(id|name)='(pytest_|collect_ignore)", ast.dump(node)):
            found.append(ast.dump(node))
    return found


def _pyproject_settings(text: str) -> object:
    return tomllib.loads(text).get("tool", {}).get("pytest")


def _setup_cfg_settings(text: str) -> object:
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError(error) from None
    return parser.items("tool:pytest") if parser.has_section("tool:pytest") else None


SETTINGS_IN: dict[str, Callable[[str], object]] = {
    "conftest.py": _conftest_settings,
    "pyproject.toml": _pyproject_settings,
    "setup.cfg": _setup_cfg_settings,
}
