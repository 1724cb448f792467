"""What a Python project's manifests say of it. They are read, never run."""

import re
import tomllib
from collections.abc import Callable, Collection

from orchestrator.index.conventions import Manifest

_MANIFESTS = frozenset({"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pipfile"})
_TOOLING = ("pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt")
_NAME = re.compile(r"[\w@][\w@/.-]*")
_LOCK_FILES = {"uv.lock": "uv", "poetry.lock": "Poetry", "pdm.lock": "PDM"}
_BUILD_BACKENDS = {"hatchling": "Hatch", "flit_core": "Flit", "poetry": "Poetry", "pdm": "PDM", "uv_build": "uv"}


def read_manifest(names: Collection[str], text: Callable[[str], str]) -> Manifest | None:
    if _MANIFESTS.isdisjoint(names):
        return None
    pyproject = tomllib.loads(text("pyproject.toml"))
    project, poetry = pyproject.get("project", {}), pyproject.get("tool", {}).get("poetry", {})
    declared = re.search(r"install_requires ?= ?\[([^\]]*)", text("setup.py"))
    lines = [
        *project.get("dependencies", []),
        *poetry.get("dependencies", {}),
        *(declared[1].split(",") if declared else []),
        *text("requirements.txt").splitlines(),
        *text("pipfile").splitlines(),
    ]
    backend = pyproject.get("build-system", {}).get("build-backend", "").partition(".")[0]
    packaged = bool(backend) or "setup.py" in names
    has_commands = project.get("scripts") or poetry.get("scripts") or "console_scripts" in text("setup.py")
    has_pytest = any("pytest" in text(name) for name in _TOOLING) or "pytest.ini" in names or "conftest.py" in names
    return Manifest(
        language="Python",
        project_type="cli" if has_commands else "library" if packaged else None,
        packaging=next((tool for name, tool in _LOCK_FILES.items() if name in names), None)
        or _BUILD_BACKENDS.get(backend, backend)
        or ("setuptools" if packaged else "pip" if "requirements.txt" in names else None),
        dependencies={name[0].lower() for line in lines if (name := _NAME.match(line.strip(" \n'\"")))},
        tools=["pytest"] if has_pytest else [],
    )
