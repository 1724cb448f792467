"""Runs refactorings on small projects, and runs the projects."""

import subprocess
import sys
import textwrap
from itertools import count
from typing import NamedTuple

from orchestrator.changes.actions import folder_reader, outcome
from orchestrator.changes.refactorings import first_step, refactor
from orchestrator.impact.models import Refactoring, Target
from tests.support.repos import write_files


def change(kind, target, to=None, **options):
    """`target` is `path`, `path:symbol` or `path:symbol:parameter`."""
    parts = dict(zip(("path", "symbol", "parameter"), target.split(":"), strict=False))
    return Refactoring(kind=kind, target=Target(**parts), to=to, **options)


def edited(root, plan):
    """The new content of each file that the plan changes. None if it is gone."""
    return {path: file and file.content for path, file in outcome(plan, folder_reader(root)).items()}


class Renamed(NamedTuple):
    files: dict[str, bytes | None]
    notices: list

    @property
    def texts(self):
        return {path: data.decode() for path, data in self.files.items() if data is not None}


def renamed(root, target, to, **options):
    """Makes the change in the folder."""
    plan, notices = refactor(root, [change("rename", target.replace("::", ":"), to, **options)])
    files = edited(root, plan)
    for path, data in files.items():
        if data is None:
            (root / path).unlink()
        else:
            write_files(root, {path: data})
    return Renamed(files, notices)


class Project:
    """Its `main.py` prints something that no refactoring may alter."""

    def __init__(self, folder, files):
        self.root = write_files(folder / "project", files)
        self.before = {path: (self.root / path).read_bytes() for path in files}
        self._copies = (folder / f"copy{number}" for number in count())

    def refactor(self, *changes):
        """Checks that `main.py` behaves as before at the end, and after each step on the way there."""
        plan, self.notices = refactor(self.root, changes)
        self.changed = self._files(plan)
        self.after = {path: data for path, data in (self.before | self.changed).items() if data is not None}
        expected = self.run(files=self.before)
        assert self.run() == expected
        if not any(each.deprecate for each in changes):
            interim = self.before | (added := self._files(first_step(self.root, changes)))
            users = [{path: data} for path, data in self.changed.items() if path not in added]
            for migrated in [{}, *users] if added else ():
                assert self.run(files=interim | migrated) == expected
        return self

    def run(self, script=None, files=None, warnings="error"):
        present = {path: data for path, data in (files or self.after).items() if data is not None}
        folder = write_files(next(self._copies), present)
        program = ["-c", textwrap.dedent(script)] if script else ["main.py"]
        done = subprocess.run(
            [sys.executable, "-SB", "-W", warnings, *program], cwd=folder, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{folder}\n{done.stderr}"
        return done.stdout

    def warnings_of(self, script):
        """What an outside user's script prints, then the warnings that point at that script."""
        watched = (
            "import warnings\nwith warnings.catch_warnings(record=True) as seen:\n"
            f"    warnings.simplefilter('always')\n    exec({textwrap.dedent(script)!r})\n"
            "print(*dict.fromkeys(str(w.message) for w in seen if w.filename == '<string>'), sep='\\n')"
        )
        return self.run(watched).splitlines()

    def text(self, path):
        return self.after[path].decode()

    def notice(self, code):
        return " ".join(notice.message for notice in self.notices if notice.code == code)

    def _files(self, plan):
        return {path: file and file.content for path, file in outcome(plan, folder_reader(self.root)).items()}
