"""Descriptors with a row for each point or block of a photo."""
