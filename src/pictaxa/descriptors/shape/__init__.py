"""Descriptors of an object's outline, and the mask that they start from."""
