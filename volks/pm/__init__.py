"""U:PM, which decides what happens next in every run."""

from volks.pm.agent import ManagerVolk

__all__ = ["ManagerVolk"]
