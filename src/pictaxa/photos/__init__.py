"""Scanning, decoding and metadata."""
