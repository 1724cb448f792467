"""Compiles the projects that a change touches, with all their tests and examples, whichever tests are chosen."""

import posixpath
import re
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from orchestrator.execution.commands import Command, Finished, describe_status, run_command
from orchestrator.execution.preparation import Preparation
from orchestrator.index.languages import is_source
from orchestrator.testing.checkouts import Checkouts, LanguageVariables
from orchestrator.testing.checks import beyond
from orchestrator.testing.diff.roles import is_document
from orchestrator.testing.diff.trees import Trees
from orchestrator.testing.language import Build, all_testing
from orchestrator.text import last_line, without_colours

_OUTPUT_KEPT = 1_000


@dataclass
class Compiled:
    output: str = ""
    new_errors: list[str] = field(default_factory=list)
    """In the compiler's words."""
    old_error: str | None = None
    """One that the base has too."""
    is_in_doubt: bool = False
    """An old error may have kept the compiler from seeing the change."""
    problem: str | None = None
    """Why the compiler said nothing of the code."""


class _Error(NamedTuple):
    path: str
    text: str

    @property
    def key(self) -> tuple[str, str]:
        """The same wherever in its file it stands."""
        return self.path, re.sub(r"\d+", "", self.text)


def builds_for(trees: Trees) -> dict[Build, bool]:
    """Each with whether its language's code changed. A file of no language may be a manifest, or be embedded."""
    others = [path for path in trees.changed if not is_source(path) and not is_document(path)]
    builds: dict[Build, bool] = {}
    for testing in all_testing():
        own = [path for path in trees.changed if path.endswith(testing.suffixes)]
        found = testing.builds([*own, *others], trees.paths, partial(trees.read, trees.branch))
        builds |= dict.fromkeys(found, bool(own))
    return builds


@dataclass(frozen=True)
class Compiler:
    trees: Trees
    checkouts: Checkouts
    preparation: Preparation
    variables: LanguageVariables
    stop: threading.Event
    by_count: bool = False
    """For a change that renames things, which rewords old errors."""

    def compare(self, build: Build, command: Command) -> Compiled:
        """The base is compiled only if the branch fails. Raises `InputError` if the command cannot start."""
        after = self._run(build, command, self.trees.branch)
        if after.status == 0:
            return Compiled()
        if after.status is None:
            return Compiled(problem="it timed out")
        before = self._run(build, command, self.trees.base)
        old, new = self._errors(build, before), self._errors(build, after)
        if not new and (old or before.status == 0):
            return Compiled(after.output, [after.output.strip()[-_OUTPUT_KEPT:] or describe_status(after.status)])
        if not new:
            said = last_line(after.output)[:_OUTPUT_KEPT]
            return Compiled(problem=f"it {describe_status(after.status)}, at the base commit too: {said}")
        if added := self._added(old, new):
            return Compiled(after.output, added)
        hiding = [it for it in new if it.path in self.trees.changed or not build.leaves.fullmatch(it.path)]
        return Compiled(old_error=[*hiding, *new][0].text, is_in_doubt=bool(hiding))

    def _run(self, build: Build, command: Command, tree: str) -> Finished:
        checkout, preparation = self.checkouts.of(tree), self.preparation
        if not (checkout / build.folder).is_dir():
            return Finished(0, "")
        command = self.variables.added_to(command, checkout, build.folder, preparation)
        start, confinement = checkout / build.folder, preparation.sandbox.for_tests(checkout)
        finished = run_command(command, start, {}, timeout=preparation.timeout, stop=self.stop, confinement=confinement)
        return Finished(finished.status, without_colours(finished.output).replace(f"{checkout}/", ""))

    def _errors(self, build: Build, finished: Finished) -> list[_Error]:
        """Each once, with its path from the repository's root."""
        by_place: dict[str, _Error] = {}
        for found in build.error.finditer(finished.output):
            inside = posixpath.normpath(posixpath.join(build.folder, found["path"]))
            path = inside if inside in self.trees.paths else found["path"]
            rest = finished.output[found.end("path") : found.end()].replace("[ERROR]", "")
            by_place.setdefault(path + rest.partition("\n")[0], _Error(path, path + " ".join(rest.split())))
        return list(by_place.values())

    def _added(self, old: Sequence[_Error], new: Sequence[_Error]) -> list[str]:
        if self.by_count and Counter(it.path for it in new) <= Counter(it.path for it in old):
            return []
        return beyond((error.key for error in old), ((error.key, error.text) for error in new))
