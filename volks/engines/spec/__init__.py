"""The engine that writes or extends a spec document from the analyst's output. It needs no model."""

from volks.engines.spec.engine import SpecEngine

__all__ = ["SpecEngine"]
