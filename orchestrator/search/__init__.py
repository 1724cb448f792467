"""Keyword and vector search."""

from orchestrator.search.bm25 import BM25
from orchestrator.search.terms import tokenize

__all__ = ["BM25", "tokenize"]
