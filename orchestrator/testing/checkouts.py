"""Makes checkouts ready for the commands that run in them."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.execution.commands import Command
from orchestrator.execution.preparation import Preparation
from orchestrator.testing.language import CommandContext, all_testing
from orchestrator.vcs.workspace import Workspace


class Checkouts:
    """Those of one gate. Its commands share them, so that what one has compiled serves the next."""

    def __init__(
        self,
        workspace: Workspace,
        name: str,
        preparation: Preparation,
        commands: Sequence[Command],
        stop: threading.Event,
    ) -> None:
        """`name` is what their folders are called."""
        self._workspace, self._name, self._preparation = workspace, name, preparation
        self._commands, self._stop = commands, stop
        self._by_tree: dict[str, Path] = {}

    def of(self, tree: str) -> Path:
        """One checkout serves all trees in turn, unless it would have to be set up again each time.

        Raises `InputError` if it cannot be prepared.
        """
        if self._stop.is_set():
            raise InputError("The tests were stopped")
        if tree not in self._by_tree:
            spare = self._by_tree.popitem()[1] if self._by_tree and self._preparation.is_empty else None
            checkout = self._workspace.checkout(tree, self._name, reuse=spare)
            for_commands(self._preparation, self._commands, checkout).apply(checkout, self._stop)
            self._by_tree[tree] = checkout
        return self._by_tree[tree]


@dataclass(frozen=True)
class LanguageVariables:
    """What the languages add to the environment of a command that builds or tests a change."""

    changed: Sequence[str]
    paths: Collection[str]
    """All of the repository's, before and after."""

    def at(self, context: CommandContext) -> dict[str, str]:
        by_language = (testing.variables(context, self.changed, self.paths) for testing in all_testing())
        return {name: value for variables in by_language for name, value in variables.items()}

    def added_to(self, command: Command, checkout: Path, folder: str, preparation: Preparation) -> Command:
        """The command with its whole environment, to start in that folder of the checkout."""
        own = preparation.repository
        command = command.found_from(checkout / folder, own and own / folder)
        environment = {**preparation.environment, **command.variables}
        context = CommandContext(checkout, own, environment, preparation.sandbox.is_on)
        return replace(command, variables=environment | self.at(context))


def agent_variables(context: CommandContext) -> dict[str, str]:
    return {name: value for testing in all_testing() for name, value in testing.agent_variables(context).items()}


def for_commands(preparation: Preparation, commands: Sequence[Command], checkout: Path) -> Preparation:
    """With the installed packages that they need."""
    links, linkers = list(preparation.link_paths), dict(preparation.linkers)
    for testing in all_testing():
        linkers |= testing.linkers
        for command in commands:
            links += testing.needed_links(command, checkout, preparation)
    return replace(preparation, link_paths=list(dict.fromkeys(links)), linkers=linkers)
