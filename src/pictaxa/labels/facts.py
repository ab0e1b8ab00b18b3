"""What is known of photos besides their labels, as columns."""

import numpy as np

NUMERIC_FACTS = ("width", "height", "latitude", "longitude", "rating", "year", "month", "day_of_year")


def unknown_fact(name: str, length: int) -> np.ndarray:
    """A column that knows nothing: float64 NaN for `NUMERIC_FACTS`, and empty strings for every other fact."""
    return np.full(length, np.nan) if name in NUMERIC_FACTS else np.full(length, "")
