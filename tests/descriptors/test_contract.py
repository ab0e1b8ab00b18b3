"""What holds for every registered descriptor."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest

from pictaxa.descriptors import DESCRIPTORS, descriptor
from pictaxa.learning.codebook import bag_of_words, learn_words
from pictaxa.photos.picture import Picture
from pictaxa.sample import draw_leaf

LARGE_DOWNLOADS = {"dinov2_base", "siglip2"}
NAMES = [name for name in DESCRIPTORS if name not in LARGE_DOWNLOADS]
pytestmark = pytest.mark.parametrize("name", NAMES)

_rng = np.random.default_rng(0)
IMAGES = {
    "oak": np.asarray(draw_leaf("oak", _rng)),
    "noise": _rng.integers(0, 256, (96, 130, 3), dtype=np.uint8),
    "grey": np.asarray(draw_leaf("maple", _rng).convert("L")),
    "one pixel": np.array([[[200, 30, 90]]], dtype=np.uint8),
    "tiny": _rng.integers(0, 256, (3, 5, 3), dtype=np.uint8),
    "one row": _rng.integers(0, 256, (1, 1500, 3), dtype=np.uint8),
    "narrow": _rng.integers(0, 256, (700, 9, 3), dtype=np.uint8),
    "black": np.zeros((64, 64, 3), dtype=np.uint8),
    "white": np.full((80, 64, 3), 255, dtype=np.uint8),
}


def pictures():
    return [Picture.from_array(image) for image in IMAGES.values()]


@cache
def values(name):
    one = descriptor(name)
    one.prepare()
    return one.compute(pictures())


def test_values_are_finite_and_of_the_stated_size(name):
    one = descriptor(name)
    assert len(values(name)) == len(IMAGES)
    for image, value in zip(IMAGES, values(name), strict=True):
        assert value.shape == ((len(value), one.size) if one.ragged else (one.size,)), image
        assert np.isfinite(value).all(), image


def test_a_value_depends_on_its_own_pixels_alone(name):
    """Not on its batch-mates, on the thread, or on the descriptors that read the picture before."""
    one, fresh = descriptor(name), pictures()[:3]
    descriptor("color_structure").compute(fresh)
    with ThreadPoolExecutor(2) as pool:
        again = list(pool.map(lambda picture: one.compute([picture])[0], fresh))
    for value, other in zip(values(name), again, strict=False):
        np.testing.assert_array_equal(value, other)


def test_the_distance_is_symmetric_and_least_to_itself(name):
    one = descriptor(name)
    column = one.column(values(name))
    distances = one.distance(column, column)
    assert distances.shape == (len(IMAGES), len(IMAGES))
    assert distances.dtype == np.float32
    assert np.isfinite(distances).all()
    assert distances.min() >= 0
    close = 2e-3 * distances.max()
    assert distances[0, 1] > 10 * close
    np.testing.assert_allclose(distances.diagonal(), 0, atol=close)
    np.testing.assert_allclose(distances, distances.T, atol=close)
    np.testing.assert_allclose(one.distance(column[1:3], column[:4]), distances[1:3, :4], atol=close)
    assert one.distance(column[:0], column).shape == (0, len(IMAGES))


def test_features_are_finite_vectors(name):
    one = descriptor(name)
    column = one.column(values(name))
    features = bag_of_words(column, learn_words(column, one.size, 4)) if one.ragged else one.features(column)
    assert features.dtype == np.float32
    assert features.ndim == 2
    assert len(features) == len(IMAGES)
    assert np.isfinite(features).all()


def test_its_settings_build_it_again(name):
    one = descriptor(name)
    assert one.name == name
    assert descriptor(one.spec).key == one.key
