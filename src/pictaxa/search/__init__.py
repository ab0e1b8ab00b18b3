"""Runs a query over a collection."""

from pictaxa.search.hits import Hits
from pictaxa.search.run import search

__all__ = ["Hits", "search"]
