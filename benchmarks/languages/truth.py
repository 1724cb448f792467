"""What a project's compiler resolves, in one form for all languages.

A compiler's program gives JSON records, in any order and maybe twice: `definition` and `use`, with the fields of the
classes below, and `code`, with the `lines` of a `path` on which the compiler saw code.
"""

import json
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks.languages.toolchains import toolchain_of


class Definition(NamedTuple):
    id: str
    path: str
    line: int
    """The line of its name."""
    name: str
    """As a user would write it: `Type.member`. A constructor is `Type.new`."""
    kind: str
    """function, type, method, constructor, field, variant, constant, generated (by a macro); other is not measured."""
    local: bool
    """It is inside a function."""
    test: bool
    fixed: bool
    """Nobody could rename it: it is an entry point, or implements an interface from outside the project."""

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


class Use(NamedTuple):
    path: str
    line: int
    id: str
    """The definition's."""
    implied: bool
    """The line depends on the definition, though the compiler resolves no name on it to the definition."""


class Truth(NamedTuple):
    definitions: dict[str, Definition]
    uses: set[Use]
    code: dict[str, set[int]]

    def compiles(self, path: str, line: int) -> bool:
        return line in self.code.get(path, ())


def git(repository: Path, *arguments: str | Path) -> str:
    return subprocess.check_output(["git", "-C", repository, *arguments], text=True, errors="replace").strip()


def load(project: Path, file: Path | None) -> Truth:
    """For the project's HEAD. The compiler is asked, in a clone, unless `file` holds its answer for the same tree."""
    if not (project / ".git").exists():
        raise SystemExit(f"{project} is not the root of a git repository")
    if git(project, "status", "--porcelain", "--untracked-files=no"):
        raise SystemExit(f"{project} has changes that are not committed")
    tree = git(project, "rev-parse", "HEAD^{tree}")
    saved = json.loads(file.read_text("utf-8")) if file and file.exists() else None
    if saved is None:
        with tempfile.TemporaryDirectory() as scratch:
            clone = Path(scratch, project.name).resolve()
            git(project, "clone", "--quiet", ".", clone)
            saved = {"tree": tree, "records": toolchain_of(project).resolve(clone)}
        if file:
            file.write_text(json.dumps(saved), "utf-8")
    if saved["tree"] != tree:
        raise SystemExit(f"{file} was made for other sources. Delete it, or name another file.")
    return _from_records(saved["records"])


def _from_records(records: list[dict]) -> Truth:
    truth = Truth({}, set(), defaultdict(set))
    for record in records:
        kind = record.pop("record")
        if kind == "definition":
            truth.definitions[record["id"]] = Definition(**record)
        elif kind == "use":
            truth.uses.add(Use(**record))
        else:
            truth.code[record["path"]].update(record["lines"])
    return truth._replace(uses={use for use in truth.uses if use.id in truth.definitions})
