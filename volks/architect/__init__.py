"""U:Ar, which assesses an intent, integrates the tasks' patches and checks the interfaces."""

from volks.architect.agent import ArchitectVolk

__all__ = ["ArchitectVolk"]
