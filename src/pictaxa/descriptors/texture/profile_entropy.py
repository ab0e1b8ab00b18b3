"""The Profile Entropy Features (PEF) of the third AVEIR model, as a reconstruction."""

from dataclasses import dataclass

import cv2
import numpy as np

from pictaxa.descriptors import distances, pixels
from pictaxa.descriptors.base import Column, HandMade
from pictaxa.descriptors.histograms import histogram
from pictaxa.photos.picture import Picture

SIDE = 128
BANDS = 3


def relative_entropy(values: np.ndarray) -> float:
    """From 0 to 1: the entropy of n values in sqrt(n) equal bins over their range, as a share of the most possible."""
    bins, low, span = round(values.size**0.5), values.min(), np.ptp(values)
    if bins < 2 or span < 1e-5:
        return 0.0
    shares = histogram(((values - low) * (bins / span)).astype(np.intp).clip(max=bins - 1), bins)
    shares = shares[shares > 0]
    return float(-shares @ np.log(shares) / np.log(bins))


@dataclass(frozen=True)
class ProfileEntropy(HandMade):
    """Seven values for each of three horizontal bands of lightness, of red's share and of green's share.

    They are the entropies of the column and the row profiles by the arithmetic mean, the same by the harmonic mean,
    the entropy of all pixels, their mean and their standard deviation.
    """

    name = "profile_entropy"
    size = 3 * BANDS * 7

    def describe(self, picture: Picture) -> np.ndarray:
        image = pixels.rgb(picture, SIDE)
        # The 1 that is added keeps black pixels from dividing by zero.
        red, green, blue = cv2.split(pixels.resized(image, max(len(image), BANDS), image.shape[1]) + np.float32(1))
        total, values = red + green + blue, []
        for channel in (total / (3 * 256), red / total, green / total):
            for band in np.array_split(channel, BANDS):
                inverse = 1 / band
                profiles = (band.mean(axis=0), band.mean(axis=1), 1 / inverse.mean(axis=0), 1 / inverse.mean(axis=1))
                values += [*map(relative_entropy, profiles), relative_entropy(band), band.mean(), band.std()]
        return np.array(values)

    def distance(self, a: Column, b: Column) -> np.ndarray:
        return distances.l2(a, b)
