"""From whatever a decoder gives to 8-bit sRGB."""

import io
import itertools
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image

_SENSOR_DEPTHS = (8, 10, 12, 14, 16)
_BAND_ROWS = 64
_PROBE = bytes(itertools.chain.from_iterable(itertools.product(range(0, 256, 51), repeat=3)))
_SRGB_TOLERANCE = 2


def flatten(image: Image.Image, reduction: int, bits: int = 8) -> Image.Image:
    """An opaque image of 8 bits a channel, `reduction` times smaller. Transparent pixels go on white."""
    if image.mode[0] in "IF":
        image = eight_bits(image)
    elif bits == 16 and image.mode == "RGB":
        image = _brighten(image)
    if reduction == 1:
        return _opaque(image)
    # Band by band, so that a large image is never in memory twice.
    width, height = image.size
    mode = _opaque(image.crop((0, 0, 1, 1))).mode
    small = Image.new(mode, (-(-width // reduction), -(-height // reduction)))
    for top in range(0, height, _BAND_ROWS * reduction):
        band = image.crop((0, top, width, min(height, top + _BAND_ROWS * reduction)))
        small.paste(_opaque(band).reduce(reduction), (0, top // reduction))
    return small


def eight_bits(image: Image.Image) -> Image.Image:
    """Grey of 16 or 32 bits as 8. White is the top of the least depth that holds the data, or 1.0 for floats."""
    width, height = image.size
    boxes = [(0, top, width, min(height, top + _BAND_ROWS)) for top in range(0, height, _BAND_ROWS)]

    def band(box: tuple[int, int, int, int]) -> np.ndarray:
        return np.nan_to_num(np.asarray(image.crop(box)).astype(np.float64), posinf=0, neginf=0)

    extremes = np.array([(values.min(), values.max()) for values in map(band, boxes)])
    black, top = min(0.0, extremes.min()), extremes.max()
    whites = [1] if image.mode == "F" else [2**depth - 1 for depth in _SENSOR_DEPTHS]
    white = next((white for white in whites if white >= top), top)
    grey = np.vstack([np.rint((band(box) - black) * (255 / (white - black))).astype(np.uint8) for box in boxes])
    if "transparency" in image.info:
        grey[np.asarray(image) == image.info["transparency"]] = 255
    return Image.fromarray(grey)


def to_srgb(image: Image.Image, profile: bytes) -> Image.Image | None:
    """A flattened image in sRGB; None if its ICC profile is damaged or is for another kind of image."""
    if profile:
        try:
            transform = _transform(profile, image.mode)
        except (OSError, ValueError):
            return None
        if transform:
            return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


def _brighten(image: Image.Image) -> Image.Image:
    """Scale up the upper bytes of 16-bit colour that holds only 12 or 14 bits."""
    top = max(np.ravel(image.getextrema()))
    white = next(white for white in (15, 63, 255) if white >= top)
    return image if white == 255 else image.point(lambda value: min(255, value * 255 // white))


def _opaque(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        layer = image.convert(mode + "A")
        image = Image.new(mode, image.size, "white")
        image.paste(layer.convert(mode), mask=layer.getchannel("A"))
    if image.mode in ("RGB", "L", "CMYK"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


@lru_cache(maxsize=32)
def _transform(profile: bytes, mode: str) -> Any:
    """None where it would change nothing. That is tried on a few colours, since names mislead: `sRGB linear`."""
    from PIL import ImageCms

    source, target = ImageCms.ImageCmsProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
    transform = ImageCms.ImageCmsTransform(source, ImageCms.ImageCmsProfile(target), mode, "RGB")
    probe = Image.frombytes("RGB", (len(_PROBE) // 3, 1), _PROBE).convert(mode)
    change = np.asarray(transform.apply(probe), np.int16) - np.asarray(probe.convert("RGB"))
    return transform if np.abs(change).max() > _SRGB_TOLERANCE else None
