"""Where the user's commands run: as they are, under bubblewrap, or inside a wrapper. See docs/sandbox.md."""

from orchestrator.execution.sandbox.policy import BUBBLEWRAP, OFF, Confinement, Sandbox, SandboxError

__all__ = ["BUBBLEWRAP", "OFF", "Confinement", "Sandbox", "SandboxError"]
