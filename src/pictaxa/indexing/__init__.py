"""Keeps a catalog in step with its folder, and computes what is missing."""
