"""The knowledge graph that the settings choose."""

from orchestrator.graph import open_graph
from volks.settings import Settings


def graph_for(settings: Settings):  # type: ignore[no-untyped-def]
    return open_graph()
