"""What a repository's manifests say about its technology. They are read, never run."""

import json
import re
import tomllib
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from orchestrator.text import decode_text
from volks.analyst.stack import FRAMEWORKS, TEST_TOOLS, Stack

_MAX_BYTES = 1_000_000
_NAME = re.compile(r"[\w@][\w@/.-]*")
_DEPLOYMENTS = {
    "dockerfile": "Docker",
    "compose.yaml": "Docker",
    "docker-compose.yml": "Docker",
    "fly.toml": "Fly.io",
    "netlify.toml": "Netlify",
    "vercel.json": "Vercel",
    "serverless.yml": "Serverless",
}
_LOCK_FILES = {"uv.lock": "uv", "poetry.lock": "Poetry", "pdm.lock": "PDM"}
_BUILD_BACKENDS = {"hatchling": "Hatch", "flit_core": "Flit", "poetry": "Poetry", "pdm": "PDM", "uv_build": "uv"}
# Language, packaging and built-in test tool, for the manifests that are only searched for names.
_OTHER_MANIFESTS = {
    "cargo.toml": ("Rust", "Cargo", "cargo test"),
    "go.mod": ("Go", "Go modules", "go test"),
    "pom.xml": ("Java", "Maven", None),
    "build.gradle": ("Java", "Gradle", None),
    "build.gradle.kts": (None, "Gradle", None),
    "gemfile": ("Ruby", "Bundler", None),
    "composer.json": ("PHP", "Composer", None),
}

Files = Mapping[str, Path]
T = TypeVar("T")


def read_stack(root: Path | None) -> Stack:
    """Looks in the top folder only. A manifest that does not parse is passed over."""
    try:
        files = {path.name.lower(): path for path in root.iterdir() if path.is_file()} if root else {}
    except OSError:
        return Stack()
    readers: tuple[Callable[[Files], Stack | None], ...] = (_python, _other, _node)
    stack = Stack(deployment=_first(_DEPLOYMENTS, files))
    for reader in readers:
        with suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
            if found := reader(files):
                return found.or_else(stack)
    return stack


def _python(files: Files) -> Stack | None:
    if not files.keys() & {"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pipfile"}:
        return None
    pyproject = tomllib.loads(_text(files, "pyproject.toml"))
    project, poetry = pyproject.get("project", {}), pyproject.get("tool", {}).get("poetry", {})
    declared = re.search(r"install_requires ?= ?\[([^\]]*)", _text(files, "setup.py"))
    lines = [
        *project.get("dependencies", []),
        *poetry.get("dependencies", {}),
        *(declared[1].split(",") if declared else []),
        *_text(files, "requirements.txt", "pipfile").splitlines(),
    ]
    needs = {name[0].lower() for line in lines if (name := _NAME.match(line.strip(" \n'\"")))}
    tooling = _text(files, "pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt")
    backend = pyproject.get("build-system", {}).get("build-backend", "").partition(".")[0]
    packaged = bool(backend) or "setup.py" in files
    has_commands = project.get("scripts") or poetry.get("scripts") or "console_scripts" in _text(files, "setup.py")
    return _by_framework(needs).or_else(
        Stack(
            project_type="cli" if has_commands else "library" if packaged else None,
            language="Python",
            packaging=_first(_LOCK_FILES, files)
            or _BUILD_BACKENDS.get(backend, backend)
            or ("setuptools" if packaged else "pip" if "requirements.txt" in files else None),
            testing="pytest" if "pytest" in tooling or files.keys() & {"pytest.ini", "conftest.py"} else None,
        )
    )


def _node(files: Files) -> Stack | None:
    if "package.json" not in files:
        return None
    package = json.loads(_text(files, "package.json"))
    needs, tools = package.get("dependencies", {}), package.get("devDependencies", {})
    return _by_framework(needs).or_else(
        Stack(
            project_type="cli" if package.get("bin") else "library" if package.get("exports") else None,
            language="TypeScript" if "tsconfig.json" in files or "typescript" in tools else "JavaScript",
            packaging=_first({"pnpm-lock.yaml": "pnpm", "yarn.lock": "Yarn", "bun.lock": "Bun"}, files) or "npm",
            testing=_first(TEST_TOOLS, tools),
        )
    )


def _other(files: Files) -> Stack | None:
    for name, (language, packaging, testing) in _OTHER_MANIFESTS.items():
        if name in files:
            lines = (line for line in _text(files, name).lower().splitlines() if not line.lstrip().startswith("#"))
            names = {part for line in lines for word in _NAME.findall(line) for part in re.split("[/.]", word)}
            own = Stack(language=language, packaging=packaging, testing=testing or _first(TEST_TOOLS, names))
            return own.or_else(_by_framework(names, language))
    return None


def _by_framework(needs: Container[str], language: str | None = None) -> Stack:
    fitting = {name: stack for name, stack in FRAMEWORKS.items() if language in (None, stack.language)}
    found = _first(fitting, needs) or Stack()
    return Stack(project_type=found.project_type, framework=found.framework)


def _first(meanings: Mapping[str, T], present: Container[str]) -> T | None:
    return next((meaning for name, meaning in meanings.items() if name in present), None)


def _text(files: Files, *names: str) -> str:
    paths = (files[name] for name in names if name in files)
    return "\n".join(decode_text(path.read_bytes()) for path in paths if path.stat().st_size <= _MAX_BYTES)
