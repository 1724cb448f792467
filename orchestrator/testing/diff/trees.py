"""A change, taken apart into its code and its tests, and the trees that mix one side's old with the other's new."""

from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import PurePosixPath

from orchestrator.impact.file_kinds import is_program
from orchestrator.testing.diff.roles import Role, Roles, could_serve_tests, holds_javascript_settings, setup_files
from orchestrator.text import decode_text
from orchestrator.vcs.workspace import Workspace

_MOST_SEARCHES = 200


class Trees:
    def __init__(self, workspace: Workspace, branch: str, named_by_runner: Collection[str] = ()) -> None:
        """`named_by_runner` are the files that the test command itself starts, such as a script."""
        self.workspace = workspace
        self.base, self.branch = workspace.base_tree, branch
        self.changed = workspace.changed(self.base, branch)
        self.paths = {*workspace.entries(self.base), *workspace.entries(branch)}
        self.roles = Roles(sorted(self.paths), {*named_by_runner, *self._setup_files()})
        self._role_by_path = {
            path: self.roles.of_change(path, self.read(self.base, path), self.read(branch, path))
            for path in self.changed
        }
        code = self.having(Role.CODE)
        support = [path for path in code[:_MOST_SEARCHES] if self._is_used_by_tests_alone(path)]
        # Where nothing else changed, such a file is what the tests are about.
        if any(is_program(path) for path in code if path not in support):
            self._role_by_path |= dict.fromkeys(support, Role.SUPPORT)

    @cached_property
    def old_tests(self) -> str:
        """The branch's code, with the base's tests, helpers and runner settings."""
        return self._branch_with_old(self.having(Role.TEST, Role.SUPPORT, Role.SETTINGS))

    @cached_property
    def old_code(self) -> str:
        """The base's code, with the branch's tests, helpers and runner settings."""
        return self._branch_with_old(self.having(Role.CODE))

    @cached_property
    def edited_tests(self) -> str:
        """The branch without its new test files and runner settings: only an edit can make a test pass here."""
        added = [path for path in self.having(Role.TEST) if not self.has(self.base, path)]
        return self._branch_with_old([*added, *self.having(Role.SETTINGS)])

    def having(self, *roles: Role) -> list[str]:
        """The changed files of these roles."""
        return [path for path, role in self._role_by_path.items() if role in roles]

    def has(self, tree: str, path: str) -> bool:
        return path in self.workspace.entries(tree)

    def read(self, tree: str, path: str) -> bytes:
        """Empty for a file that the tree lacks."""
        entry = self.workspace.entries(tree).get(path)
        return self.workspace.content(entry) if entry else b""

    def texts(self, path: str) -> tuple[str, str]:
        """At the base and on the branch."""
        return decode_text(self.read(self.base, path)), decode_text(self.read(self.branch, path))

    def _branch_with_old(self, paths: Iterable[str]) -> str:
        old = self.workspace.entries(self.base)
        return self.workspace.replace(self.branch, {path: old.get(path) for path in paths})

    def _is_used_by_tests_alone(self, path: str) -> bool:
        """Expected values and helpers may lie anywhere, under any name."""
        if not self.has(self.base, path) or not could_serve_tests(path, self.read(self.base, path)):
            return False
        name = PurePosixPath(path).stem if is_program(path) else PurePosixPath(path).name
        users = [user for user in self.workspace.mentioning(self.base, name) if user != path and is_program(user)]
        return bool(users) and not name.startswith("__") and not any(map(self.roles.is_code, users))

    def _setup_files(self) -> list[str]:
        folders = {""} | {path[:end] for path in self.changed for end, sign in enumerate(path) if sign == "/"}
        configurations = [
            path
            for path in self.workspace.entries(self.base)
            if path.rpartition("/")[0] in folders and holds_javascript_settings(path)
        ]
        return [name for path in configurations for name in setup_files(path, self.read(self.base, path))]
