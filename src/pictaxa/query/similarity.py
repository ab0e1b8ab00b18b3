"""Distances between descriptors and between places, as values in [0, 1] that a query can combine.

Arguments broadcast. Positions are in degrees, and NaN stands for an unknown one.
"""

import numpy as np
from numpy.typing import ArrayLike

EARTH_RADIUS_KM = 6371.0088
_LIKE_THE_NORMAL = 1.702
"""With this slope the logistic curve stays within 0.01 of the normal distribution function."""


def z_score(
    distances: np.ndarray, mean: ArrayLike | None = None, deviation: ArrayLike | None = None, midpoint: float = 0.0
) -> np.ndarray:
    """Similarities that fall with the distance, and are 0.5 at `midpoint` deviations closer than the mean.

    By default the statistics are those of the last axis: one query against its gallery. Distances that do not vary
    all count as the mean. A logistic curve does the squashing, since clipping would tie the nearest neighbours.
    """
    kind = np.result_type(distances, np.float32)
    mean = np.asarray(distances.mean(axis=-1, keepdims=True) if mean is None else mean, kind)
    deviation = np.asarray(distances.std(axis=-1, keepdims=True) if deviation is None else deviation, kind)
    varies = deviation > 1e-6 * np.abs(mean)
    z = (mean - distances) / np.where(varies, deviation, np.inf)
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(_LIKE_THE_NORMAL * (midpoint - z)))


def great_circle(lat_a: ArrayLike, lon_a: ArrayLike, lat_b: ArrayLike, lon_b: ArrayLike) -> np.ndarray:
    """Kilometres over the sphere by the haversine formula; NaN where a position is unknown."""
    north_a, north_b = np.radians(lat_a), np.radians(lat_b)
    east = np.radians(np.subtract(lon_a, lon_b))
    haversine = np.sin((north_a - north_b) / 2) ** 2 + np.cos(north_a) * np.cos(north_b) * np.sin(east / 2) ** 2
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1)))


def closeness(km: np.ndarray, half_km: float) -> np.ndarray:
    """1 at the very place, 0.5 at `half_km`, and 0 where the distance is unknown. Far places still differ."""
    return np.nan_to_num(half_km / (half_km + km))


def paper_gps(lat_a: ArrayLike, lon_a: ArrayLike, lat_b: ArrayLike, lon_b: ArrayLike) -> np.ndarray:
    """The GPS similarity of the plant paper, clipped at 0; NaN where a position is unknown.

    It takes a degree of longitude as 71.5 km, which holds near 50 degrees of latitude only, and breaks at the date
    line. Places 10 km apart score 0.998, so it tells little unless it is z-scored.
    """
    km = np.hypot(71.5 * np.subtract(lon_a, lon_b), 111.3 * np.subtract(lat_a, lat_b))
    return np.maximum(1 - km / 6378.388, 0)
