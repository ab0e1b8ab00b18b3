"""SIFT (Lowe, 2004) at Harris-Laplace points (Mikolajczyk and Schmid, 2004), as in the second AVEIR model."""

import math
from dataclasses import dataclass
from typing import Annotated

import cv2
import numpy as np
from msgspec import Meta

from pictaxa.descriptors import pixels
from pictaxa.descriptors.local.base import LocalFeatures
from pictaxa.photos.picture import Picture

_LEAST_SIDE = 16


@dataclass(frozen=True)
class Sift(LocalFeatures):
    """An upright SIFT vector for each of the strongest corners. A smooth picture has none."""

    name = "sift"
    size = 128
    points: Annotated[int, Meta(ge=1, le=5000)] = 400
    """The most that are kept."""

    def describe(self, picture: Picture) -> np.ndarray:
        grey = pixels.grey(picture).astype(np.uint8)
        if min(grey.shape) < _LEAST_SIDE:
            return np.empty((0, self.size))
        # The thresholds are below OpenCV's own, which leave a small photo with a few dozen points.
        detector = cv2.xfeatures2d.HarrisLaplaceFeatureDetector.create(4, 1e-4, 2e-3, self.points, 4)
        points = [_for_sift(point) for point in detector.detect(grey)]
        if not points:
            return np.empty((0, self.size))
        return cv2.SIFT.create().compute(grey, points)[1]


def _for_sift(point: cv2.KeyPoint) -> cv2.KeyPoint:
    """The detector's size is 6 sigma. SIFT takes 2 sigma, and the level of its own pyramid packed into `octave`."""
    sigma = point.size / 6
    octave, layer = divmod(max(0, round(3 * math.log2(sigma / 1.6))), 3)
    return cv2.KeyPoint(point.pt[0], point.pt[1], size=2 * sigma, angle=0, octave=octave | layer << 8)
