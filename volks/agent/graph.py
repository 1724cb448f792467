"""The knowledge graph that the settings choose."""

from orchestrator.graph import Graph, open_graph
from volks.config.settings import Settings


def graph_for(settings: Settings) -> Graph:
    """The caller closes it."""
    if not settings.neo4j_url:
        return open_graph(settings.home / "graph.sqlite")
    from orchestrator.graph.neo4j import Neo4jGraph

    password = settings.neo4j_password.get_secret_value() if settings.neo4j_password else None
    return Neo4jGraph(settings.neo4j_url.get_secret_value(), settings.neo4j_user, password)
