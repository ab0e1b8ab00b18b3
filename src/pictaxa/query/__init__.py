"""The CQQL query language: its grammar, its scoring by decision diagram, and the learning of its weights."""

from pictaxa.query.parser import QuerySyntaxError
from pictaxa.query.query import Learned, Query, Reason
from pictaxa.query.similarity import closeness, great_circle, paper_gps, z_score
from pictaxa.query.syntax import quote, spell

__all__ = [
    "Learned",
    "Query",
    "QuerySyntaxError",
    "Reason",
    "closeness",
    "great_circle",
    "paper_gps",
    "quote",
    "spell",
    "z_score",
]
