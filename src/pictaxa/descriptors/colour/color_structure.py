"""The MPEG-7 Color Structure descriptor."""

from dataclasses import dataclass
from typing import Literal

import numba
import numpy as np

from pictaxa.descriptors import distances, pixels
from pictaxa.descriptors.base import Column
from pictaxa.descriptors.histograms import Histogram
from pictaxa.photos.picture import Picture

_BANDS = {
    256: ((0, 6, 20, 60, 110), (1, 4, 16, 16, 16), (32, 8, 4, 4, 4)),
    128: ((0, 6, 20, 60, 110), (1, 4, 8, 8, 8), (16, 4, 4, 4, 4)),
    64: ((0, 6, 20, 60, 110), (1, 4, 4, 8, 8), (8, 4, 4, 2, 1)),
    32: ((0, 6, 60, 110), (1, 4, 4, 4), (8, 4, 1, 1)),
}
"""For each band of max - min: its lower edge, its levels of hue, and its levels of (max + min) / 2."""
_CODING = ((0, 1e-12, 0.037, 0.08, 0.195, 0.32, 1), np.array([0, 1, 26, 46, 81, 116, 256]) / 256)
_WINDOW = 8


@dataclass(frozen=True)
class ColorStructure(Histogram):
    """For each colour of the HMMD space, the share of the 8 x 8 windows that hold it at all.

    The distance is L1 after the standard's non-linear coding, which stretches small shares, without its rounding.
    """

    name = "color_structure"
    bins: Literal[32, 64, 128, 256] = 256

    @property
    def size(self) -> int:
        return self.bins

    def describe(self, picture: Picture) -> np.ndarray:
        colours = hmmd_bins(pixels.rgb(picture), pixels.hsv(picture)[..., 0], self.bins)
        return _window_shares(colours, self.bins)

    def distance(self, a: Column, b: Column) -> np.ndarray:
        return distances.l1(np.interp(a, *_CODING), np.interp(b, *_CODING))


def hmmd_bins(rgb: np.ndarray, hue: np.ndarray, bins: int) -> np.ndarray:
    """The bin of each pixel, from uint8 colours and hues. The most colourful band comes first, and the greys last."""
    edges, hues, sums = np.array(_BANDS[bins], dtype=np.int32)
    starts = bins - np.cumsum(hues * sums, dtype=np.int32)
    channels = np.moveaxis(rgb, -1, 0).astype(np.int32, order="C")
    high, low = channels.max(axis=0), channels.min(axis=0)
    band = (np.searchsorted(edges, np.arange(256), side="right") - 1)[high - low]
    edge, levels = edges[band], sums[band]
    level = np.minimum((high + low - edge) * levels // (2 * (255 - edge)), levels - 1)
    return starts[band] + (hue * hues[band] >> 8) * levels + level


@numba.njit(nogil=True, cache=True)
def _window_shares(colours: np.ndarray, bins: int) -> np.ndarray:
    """Along each strip of rows, a colour is in the windows from its column back to the last one counted for it."""
    height, width = colours.shape
    tall, wide = min(_WINDOW, height), min(_WINDOW, width)
    counts = np.zeros(bins)
    for top in range(height - tall + 1):
        counted = np.zeros(bins, dtype=np.int64)
        for x in range(width):
            first, end = x - wide + 1, min(x, width - wide) + 1
            for y in range(top, top + tall):
                colour = colours[y, x]
                counts[colour] += end - max(first, counted[colour])
                counted[colour] = end
    return counts / ((height - tall + 1) * (width - wide + 1))
