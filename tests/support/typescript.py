"""Small TypeScript and JavaScript projects, and the real tools for them."""

import json
import os
from pathlib import Path

from orchestrator.index import Codebase
from tests.support.parts import missing, program
from tests.support.repos import write_files


def node_modules():
    """Holds Jest, Vitest and the TypeScript compiler."""
    program("node")
    return Path(os.environ.get("TEST_NODE_MODULES") or missing("TEST_NODE_MODULES (see .ci/node-tools)"))


def indexed(folder, files):
    """A dict among the files is written as JSON."""
    texts = {path: json.dumps(it) if isinstance(it, dict) else it for path, it in files.items()}
    return Codebase.open(write_files(folder / "project", texts))


def targets(codebase, path):
    return [edge.target for edge in sorted(codebase.imports(path), key=lambda edge: edge.line)]


def users(codebase, path, name, certainty="certain"):
    return sorted({f"{use.path}:{use.line}" for use in codebase.uses(path, name) if use.certainty == certainty})
