"""Descriptors by name. To add one, write its class and give it a line here."""

from collections.abc import Mapping
from typing import Any

from pictaxa.descriptors.base import Column, Descriptor
from pictaxa.registry import Registry

__all__ = ["DESCRIPTORS", "NEURAL", "Column", "Descriptor", "descriptor"]

NEURAL = "dinov2_small"
"""The descriptor to use where none is named."""

DESCRIPTORS: Registry[Descriptor] = Registry(
    "descriptor",
    __name__,
    {
        "dinov2_small": "neural.encoders:Dinov2Small",
    },
)


def descriptor(spec: str | Mapping[str, Any]) -> Descriptor:
    """The descriptor of this name, or of a table that has a `name` and settings."""
    return DESCRIPTORS.build({"name": spec} if isinstance(spec, str) else spec, "name")
