"""The knowledge graph: one interface, and the stores behind it."""

from pathlib import Path

from orchestrator.graph.design import KGDesignStore
from orchestrator.graph.interface import DesignItem, Graph
from orchestrator.graph.sqlite import SqliteGraph
from orchestrator.home import volks_home

__all__ = ["DesignItem", "Graph", "KGDesignStore", "open_graph"]


def open_graph(path: Path | None = None) -> Graph:
    """The SQLite graph in the file `path`; by default `graph.sqlite` in Volks's home."""
    return SqliteGraph(path or volks_home() / "graph.sqlite")
