"""The CQQL query language."""
