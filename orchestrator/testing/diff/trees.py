"""A change, taken apart into its code and its tests, and the trees that mix one side's old with the other's new."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, partial
from pathlib import PurePosixPath

from orchestrator.impact.file_kinds import is_program
from orchestrator.testing.diff.inline import with_tests_from
from orchestrator.testing.diff.roles import Role, Roles, could_serve_tests, holds_runner_settings, setup_files
from orchestrator.testing.language import testing_of
from orchestrator.text import decode_text
from orchestrator.vcs.workspace import TreeEntry, Workspace

_MOST_SEARCHES = 200


class Trees:
    def __init__(self, workspace: Workspace, branch: str, named_by_runner: Collection[str] = ()) -> None:
        """`named_by_runner` are the files that the test command itself starts, such as a script."""
        self.workspace = workspace
        self.base, self.branch = workspace.base_tree, branch
        self.changed = workspace.changed(self.base, branch)
        self.paths = {*workspace.entries(self.base), *workspace.entries(branch)}
        self.runner_settings = self._runner_settings()
        """The base's files that configure a runner, from the folders that hold the change, with their contents."""
        started = [name for path, content in self.runner_settings.items() for name in setup_files(path, content)]
        self.roles = Roles(sorted(self.paths), {*named_by_runner, *started})
        self._role_by_path = {path: self._role_of(path) for path in self.changed}
        code = self.having(Role.CODE)
        support = [path for path in code[:_MOST_SEARCHES] if self._is_used_by_tests_alone(path)]
        # Where nothing else changed, such a file is what the tests are about.
        if any(is_program(path) for path in code if path not in support):
            self._role_by_path |= dict.fromkeys(support, Role.SUPPORT)

    @cached_property
    def old_tests(self) -> str:
        """The branch's code, with the base's tests, helpers and runner settings."""
        mixed = {path: self._mixed(path, self.branch, self.base) for path in self.with_inline_tests}
        return self._branch_with_old(self.having(Role.TEST, Role.SUPPORT, Role.SETTINGS), mixed)

    @cached_property
    def old_code(self) -> str:
        """The base's code, with the branch's tests, helpers and runner settings."""
        mixed = {path: self._mixed(path, self.base, self.branch) for path in self.with_inline_tests}
        return self._branch_with_old(self.having(Role.CODE), mixed)

    @cached_property
    def with_inline_tests(self) -> list[str]:
        """The files of code in which tests changed too."""
        kept = [path for path in self.having(Role.CODE) if self.has(self.base, path) and self.has(self.branch, path)]
        versions = ((path, self.read(self.branch, path), self.read(self.base, path)) for path in kept)
        return [path for path, new, old in versions if with_tests_from(path, new, old) != new]

    @cached_property
    def edited_tests(self) -> str:
        """The branch without its new test files and runner settings: only an edit can make a test pass here."""
        added = [path for path in self.having(Role.TEST) if not self.has(self.base, path)]
        return self._branch_with_old([*added, *self.having(Role.SETTINGS)], {})

    def having(self, *roles: Role) -> list[str]:
        """The changed files of these roles."""
        return [path for path, role in self._role_by_path.items() if role in roles]

    def has(self, tree: str, path: str) -> bool:
        return path in self.workspace.entries(tree)

    def read(self, tree: str, path: str) -> bytes:
        """Empty for a file that the tree lacks."""
        entry = self.workspace.entries(tree).get(path)
        return self.workspace.content(entry) if entry else b""

    def tests_in(self, path: str) -> tuple[str, str]:
        """The file's text with its old tests, and with its new ones."""
        return decode_text(self.read(self.old_tests, path)), decode_text(self.read(self.branch, path))

    def _role_of(self, path: str) -> Role:
        role = self.roles.of_change(path, self.read(self.base, path), self.read(self.branch, path))
        tree = self.branch if self.has(self.branch, path) else self.base
        if role is Role.CODE and testing_of(path).is_only_built_for_tests(path, partial(self.read, tree)):
            return Role.TEST
        return role

    def _branch_with_old(self, paths: Iterable[str], others: Mapping[str, TreeEntry]) -> str:
        old = self.workspace.entries(self.base)
        return self.workspace.replace(self.branch, {**{path: old.get(path) for path in paths}, **others})

    def _mixed(self, path: str, code_tree: str, tests_tree: str) -> TreeEntry:
        content = with_tests_from(path, self.read(code_tree, path), self.read(tests_tree, path))
        return self.workspace.store(content, self.workspace.entries(code_tree)[path].mode)

    def _is_used_by_tests_alone(self, path: str) -> bool:
        """Expected values and helpers may lie anywhere, under any name."""
        if not self.has(self.base, path) or not could_serve_tests(path, self.read(self.base, path)):
            return False
        name = PurePosixPath(path).stem if is_program(path) else PurePosixPath(path).name
        if name.startswith("__"):
            return False
        # A user in its own folder often settles it, and a large tree is slow to search.
        for folder in dict.fromkeys([str(PurePosixPath(path).parent), "."]):
            holders = self.workspace.mentioning(self.base, name, folder)
            users = [user for user in holders if user != path and is_program(user)]
            if any(map(self.roles.is_code, users)):
                return False
        return bool(users)

    def _runner_settings(self) -> dict[str, bytes]:
        folders = {""} | {path[:end] for path in self.changed for end, sign in enumerate(path) if sign == "/"}
        return {
            path: self.read(self.base, path)
            for path in self.workspace.entries(self.base)
            if path.rpartition("/")[0] in folders and holds_runner_settings(path)
        }
