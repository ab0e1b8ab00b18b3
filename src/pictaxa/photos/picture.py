"""The pixels of one photo, decoded no larger and no more often than its descriptors need."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np
from PIL import Image

T = TypeVar("T")


class Picture:
    """An upright sRGB image that remembers its decodes, its resizes and whatever is derived from them.

    What a method returns depends on its arguments alone, never on what was asked before, so a descriptor has the
    same value whichever others are computed with it. Results are shared: do not write to them.
    """

    def __init__(
        self, size: tuple[int, int], decode: Callable[[int], Image.Image], reductions: Sequence[int] = (1,)
    ) -> None:
        """`size` is the full width and height. `decode(r)` gives an RGB image about `r` times smaller than that."""
        self.size = size
        self._decode = decode
        self._reductions = reductions
        self._memory: dict[Hashable, Any] = {}

    @classmethod
    def from_array(cls, pixels: np.ndarray) -> "Picture":
        """A picture of uint8 pixels, [height, width] or [height, width, 3]."""
        image = Image.fromarray(pixels).convert("RGB")
        return cls(image.size, lambda _: image)

    def remember(self, derive: Callable[..., T], *arguments: Hashable) -> T:
        """`derive(self, *arguments)`, computed once: a mask, say, that several descriptors share."""
        key = (derive, arguments)
        if key not in self._memory:
            self._memory[key] = derive(self, *arguments)
        return self._memory[key]

    def at_least(self, width: int, height: int) -> Image.Image:
        """The cheapest decode that is at least this large; the full one if none is."""
        enough = [r for r in self._reductions if self.size[0] >= width * r and self.size[1] >= height * r]
        return self.remember(Picture._reduced, max(enough, default=min(self._reductions)))

    def within(self, side: int) -> np.ndarray:
        """uint8[height, width, 3], shrunk in proportion until no side exceeds `side`, and never enlarged."""
        return self.remember(Picture._within, side)

    def _reduced(self, reduction: int) -> Image.Image:
        return self._decode(reduction)

    def _within(self, side: int) -> np.ndarray:
        scale = min(1.0, side / max(self.size))
        width, height = (max(1, round(length * scale)) for length in self.size)
        return np.asarray(self.at_least(width, height).resize((width, height), Image.Resampling.BILINEAR))
