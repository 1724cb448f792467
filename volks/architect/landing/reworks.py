"""Looks at what a coder did to fit a run in, so that neither side's work is dropped unseen."""

from dataclasses import dataclass

from orchestrator.changes.merging.files import unresolved
from orchestrator.errors import ChangeError, Notice
from orchestrator.testing.diff.roles import Roles
from orchestrator.vcs.workspace import Workspace
from volks.protocol.landing import Rework


@dataclass
class ReworkReview:
    workspace: Workspace
    rework: Rework
    onto: str
    """The tree of the earlier work."""
    own: str
    """The tree of the run by itself."""
    given: str
    mended: str

    def warnings(self, run_id: str, *, may_edit_tests: bool) -> list[Notice]:
        """Raises `ChangeError` for work that cannot be accepted."""
        for path in self.rework.conflicts:
            sides = [self._content(tree, path) for tree in (self.onto, self.own)]
            if reason := unresolved(path, self._content(self.mended, path), sides):
                raise ChangeError(f"Conflict in {path}: {self.rework.conflicts[path]}. After the coder, {reason}")
        if self.mended == self.onto:
            raise ChangeError("It does not fit the earlier work, and the coder's only remedy was to undo it")
        changed = self.workspace.changed(self.given, self.mended)
        roles = Roles(self.workspace.entries(self.given))
        tests = [path for path in changed if not roles.is_code(path)]
        weakened = [path for path in tests if path not in self.rework.conflicts and self._drops_lines(self.onto, path)]
        if weakened and not may_edit_tests:
            raise ChangeError(
                f"It does not fit the earlier work, and the coder's remedy changed that work's tests in {weakened[0]}; "
                "--allow-breaking would accept that"
            )
        what = "resolved its conflict" if self.rework.conflicts else "repaired it"
        notices = [Notice(code="REWORKED", message=f"To land {run_id}, a coder {what}, in {', '.join(changed)}")]
        if edited := [path for path in tests if any(self._drops_lines(tree, path) for tree in (self.onto, self.own))]:
            message = f"To land {run_id}, a coder changed or removed lines of tests, in {', '.join(edited)}"
            notices.append(Notice(code="TESTS_EDITED", message=message))
        return notices

    def _drops_lines(self, side: str, path: str) -> bool:
        had, was_given, left = (self._lines(tree, path) for tree in (side, self.given, self.mended))
        return bool((had & was_given) - left)

    def _lines(self, tree: str, path: str) -> set[bytes]:
        lines = (line.strip() for line in self._content(tree, path).splitlines())
        return {line for line in lines if line and not line.startswith((b"import ", b"from "))}

    def _content(self, tree: str, path: str) -> bytes:
        entry = self.workspace.entries(tree).get(path)
        return self.workspace.content(entry) if entry else b""
