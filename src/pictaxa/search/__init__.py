"""Runs a query over a collection."""
