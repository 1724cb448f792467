"""The knowledge graph on a Neo4j server. Importing this loads the driver, which is slow."""

from orchestrator.graph.neo4j.store import Neo4jGraph

__all__ = ["Neo4jGraph"]
