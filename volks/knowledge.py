"""The knowledge graph that the settings choose."""

from orchestrator.graph import Graph, open_graph
from volks.settings import Settings


def graph_for(settings: Settings) -> Graph:
    """The caller closes it."""
    return open_graph(settings.home / "graph.sqlite")
