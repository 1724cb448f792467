"""The engine that asks a model for edits, and the briefing that it shares with outside coding agents."""

from volks.engines.model.briefing import task_prompt
from volks.engines.model.engine import ModelEngine

__all__ = ["ModelEngine", "task_prompt"]
