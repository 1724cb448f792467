"""What a repository's manifests say about its technology. They are read, never run."""

import re
from collections.abc import Container, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from orchestrator.index.conventions import Manifest, Packaging
from orchestrator.index.languages import all_conventions
from orchestrator.text import decode_text
from volks.analyst.stack import FRAMEWORKS, TEST_TOOLS, Stack

_MAX_BYTES = 1_000_000
_FAULTY = (OSError, ValueError, TypeError, AttributeError, RecursionError)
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
_WITHOUT_A_PACK = {"gemfile": Packaging("Ruby", "Bundler"), "composer.json": Packaging("PHP", "Composer")}

Files = Mapping[str, Path]
T = TypeVar("T")


def read_stack(root: Path | None) -> Stack:
    """Looks in the top folder only. A manifest that does not parse is passed over."""
    try:
        files = {path.name.lower(): path for path in root.iterdir() if path.is_file()} if root else {}
    except OSError:
        return Stack()
    stack = Stack(deployment=_first(_DEPLOYMENTS, files))
    tooling = Stack()
    for conventions in all_conventions():
        with suppress(*_FAULTY):
            if manifest := conventions.manifest(files, partial(_text, files)):
                if not manifest.may_be_tooling:
                    return _stack_of(manifest).or_else(stack)
                tooling = _stack_of(manifest)
    with suppress(*_FAULTY):
        return (_other(files) or tooling).or_else(stack)
    return tooling.or_else(stack)


def _stack_of(manifest: Manifest) -> Stack:
    testing = _first(TEST_TOOLS, manifest.tools)
    own = Stack(manifest.project_type, manifest.language, packaging=manifest.packaging, testing=testing)
    return _by_framework(manifest.dependencies).or_else(own)


def _other(files: Files) -> Stack | None:
    """From a manifest that is only searched for names."""
    packagings = {name: packaging for each in all_conventions() for name, packaging in each.packagings.items()}
    for name, (language, packaging, testing) in (packagings | _WITHOUT_A_PACK).items():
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


def _text(files: Files, name: str) -> str:
    path = files.get(name)
    return decode_text(path.read_bytes()) if path and path.stat().st_size <= _MAX_BYTES else ""
