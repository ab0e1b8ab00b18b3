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
        "dinov2_base": "neural.encoders:Dinov2Base",
        "siglip2": "neural.encoders:Siglip2",
        "color_structure": "colour.color_structure:ColorStructure",
        "color_layout": "colour.color_layout:ColorLayout",
        "scalable_color": "colour.scalable_color:ScalableColor",
        "dominant_color": "colour.dominant_color:DominantColor",
        "correlogram": "colour.correlogram:Correlogram",
        "color_histogram": "colour.color_histogram:ColorHistogram",
        "region_color_histogram": "colour.region_color_histogram:RegionColorHistogram",
        "bic": "colour.bic:Bic",
        "hsv_stripes": "colour.hsv_stripes:HsvStripes",
        "rgb_stripes": "colour.rgb_stripes:RgbStripes",
        "edge_histogram": "texture.edge_histogram:EdgeHistogram",
        "cedd": "texture.cedd:Cedd",
        "fcth": "texture.fcth:Fcth",
        "tamura": "texture.tamura:Tamura",
        "gabor": "texture.gabor:Gabor",
        "hsvgab": "texture.hsvgab:Hsvgab",
        "fourier": "texture.fourier:Fourier",
        "profile_entropy": "texture.profile_entropy:ProfileEntropy",
        "gradients": "texture.gradients:Gradients",
        "lbp": "texture.lbp:Lbp",
        "region_shape": "shape.region_shape:RegionShape",
        "contour_shape": "shape.contour_shape:ContourShape",
        "leaf_shape": "shape.leaf_shape:LeafShape",
        "leaf_margin": "shape.leaf_margin:LeafMargin",
        "leaf_veins": "shape.leaf_veins:LeafVeins",
        "fisher_vector": "local.fisher_vector:FisherVector",
        "patch_covariance": "local.patch_covariance:PatchCovariance",
        "sift": "local.sift:Sift",
        "blocks": "local.blocks:Blocks",
    },
)


def descriptor(spec: str | Mapping[str, Any]) -> Descriptor:
    """The descriptor of this name, or of a table that has a `name` and settings."""
    return DESCRIPTORS.build({"name": spec} if isinstance(spec, str) else spec, "name")
