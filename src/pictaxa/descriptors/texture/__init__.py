"""Descriptors of texture and edges, some with colour."""
