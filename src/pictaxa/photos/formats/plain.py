"""GIF and BMP, from which no metadata is read. Of an animation, the first frame is the picture."""

import io

from PIL import Image

from pictaxa.photos.formats.base import Layout, Pixels, Source, check_size

MAX_MEGAPIXELS = 80


def parse(source: Source) -> Layout:
    """The layout of a GIF or BMP file."""
    data = source[:]

    def decode(_: int) -> Image.Image:
        with source.pillow_warnings():
            return Image.open(io.BytesIO(data), formats=("GIF", "BMP"))

    size = decode(1).size
    check_size(size, MAX_MEGAPIXELS, "GIF and BMP")
    return Layout(size, 1, lambda: [data], lambda: Pixels(size, decode))
