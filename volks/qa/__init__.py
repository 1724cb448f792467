"""U:Qa, which owns the test files and runs the affected tests."""

from volks.qa.agent import QualityVolk

__all__ = ["QualityVolk"]
