"""The engines, and what each can do. An engine's module is loaded only when a task needs it."""

from dataclasses import dataclass
from pkgutil import resolve_name

from orchestrator.vcs.tree import Tree
from volks.config.settings import Settings
from volks.engines.base import Engine
from volks.protocol.messages import EngineName


@dataclass(frozen=True)
class EngineKind:
    factory: str | None
    """Takes the settings and the task's first tree. None where U:Ar drafts the change, and a task takes its share."""
    open_ended: bool = False
    """Works from words, so it can act on feedback, and another attempt may give another result."""
    preserves_behaviour: bool = False
    """Its edits are computed, so they cannot cheat on a test, and may rename one."""
    runs_commands: bool = False

    def create(self, settings: Settings, start: Tree) -> Engine:
        assert self.factory
        engine: Engine = resolve_name(self.factory)(settings, start)
        return engine


ENGINES: dict[EngineName, EngineKind] = {
    "draft": EngineKind(None, preserves_behaviour=True),
    "spec": EngineKind("volks.engines.spec.engine:create"),
    "model": EngineKind("volks.engines.model.engine:create", open_ended=True),
    "command": EngineKind("volks.engines.command:CommandEngine", open_ended=True, runs_commands=True),
}


def open_ended_engine(settings: Settings) -> EngineName | None:
    """The one that works from words, if any is configured."""
    if settings.coder_command:
        return "command"
    return None if settings.model == "rules" else "model"
