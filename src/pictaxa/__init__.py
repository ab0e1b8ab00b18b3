"""Learns your own labels from a few photos, labels the rest, and searches them by logic."""
