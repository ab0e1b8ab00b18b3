"""Hand-worked cases and invariances of the plant paper's colour descriptors."""

import numpy as np
import pytest

from pictaxa.descriptors import descriptor
from pictaxa.descriptors.colour.color_structure import hmmd_bins
from pictaxa.photos.picture import Picture

RED, BLUE, WHITE, BLACK = (255, 0, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)


def describe(spec, image):
    return descriptor(spec).compute([Picture.from_array(np.ascontiguousarray(image, dtype=np.uint8))])[0]


def apart(name, a, b):
    return descriptor(name).distance(describe(name, a)[None], describe(name, b)[None])[0, 0]


def columns(*colours, width=8, height=16):
    return np.tile(np.repeat(colours, width, axis=0), (height, 1, 1))


def filled(value):
    return {int(at): pytest.approx(float(value[at]), abs=1e-6) for at in np.flatnonzero(value)}


def test_hmmd_bins():
    colours = np.array([BLACK, WHITE, RED, BLUE, (100, 90, 90)], dtype=np.uint8)
    hues = np.array([0, 0, 0, 171, 0], dtype=np.uint8)
    # Pure colours lie halfway up their band's 4 levels; blue has hue level 10 of 16. The last: (95 - 3) * 8 / 249.
    assert hmmd_bins(colours, hues, 256).tolist() == [224, 255, 2, 42, 194]


@pytest.mark.parametrize("bins", [32, 64, 128, 256])
def test_every_colour_has_an_hmmd_bin(bins):
    colours = np.random.default_rng(0).integers(0, 256, (200_000, 4), dtype=np.uint8)
    colours[:256, :3] = np.arange(256)[:, None]
    found = hmmd_bins(colours[:, :3], colours[:, 3], bins)
    assert (found.min(), found.max()) == (0, bins - 1)


def test_color_structure_counts_windows_and_not_pixels():
    assert filled(describe("color_structure", columns(BLACK, WHITE))) == {224: 8 / 9, 255: 8 / 9}
    assert filled(describe("color_structure", columns(*[BLACK, WHITE] * 8, width=1))) == {224: 1, 255: 1}
    dot = columns(WHITE, WHITE)
    dot[2, 4] = BLACK
    assert filled(describe("color_structure", dot)) == {224: 3 * 5 / 81, 255: 1}


def test_color_histogram():
    assert filled(describe("color_histogram", columns(RED, RED, RED, BLUE))) == {48: 0.75, 3: 0.25}
    assert apart("color_histogram", columns(RED), columns(BLUE)) == pytest.approx(1)


def test_region_color_histogram_tells_the_centre_from_the_border():
    image = columns(BLUE, BLUE)
    image[4:12, 4:12] = RED
    assert filled(describe("region_color_histogram", image)) == {48: 0.5, 64 + 3: 0.5}


def test_bic():
    assert filled(describe("bic", columns(RED, BLUE))) == {48: 7 / 16, 3: 7 / 16, 112: 1 / 16, 67: 1 / 16}
    # Shares of 255, 111.6 and 15.9 out of 255 are coded as 9, 8 and 5.
    assert apart("bic", columns(RED), columns(RED, BLUE)) == (9 - 8) + 8 + 5 + 5


def test_correlogram_equals_a_count_of_each_ring():
    white = np.random.default_rng(0).random((9, 11)) < 0.3
    y, x = np.indices(white.shape).reshape(2, -1)
    rings = np.maximum(abs(y[:, None] - y), abs(x[:, None] - x))[white.ravel()]
    wanted = [np.broadcast_to(white.ravel(), rings.shape)[rings == ring].mean() for ring in (1, 2, 3, 4)]
    np.testing.assert_allclose(describe("correlogram", white * 255)[4:8], wanted, rtol=1e-6)


def test_color_layout():
    assert filled(describe("color_layout", columns((100, 100, 100))).round(2)) == {0: 800, 21: 1024, 27: 1024}
    image = columns(WHITE, BLACK)
    across, down = describe("color_layout", image), describe("color_layout", image.swapaxes(0, 1))
    first_harmonic = 255 * 2**0.5 * np.cos(np.pi * np.array([1, 3, 5, 7]) / 16).sum()
    np.testing.assert_allclose([across[1:3], down[1:3]], [[first_harmonic, 0], [0, first_harmonic]], atol=1e-3)
    assert apart("color_layout", columns(BLACK), columns((10, 10, 10))) == pytest.approx(80 * 2**0.5 / 255)


def test_scalable_color_is_orthonormal_and_can_be_cut_short():
    image = np.random.default_rng(0).integers(0, 256, (32, 32, 3))
    whole = describe({"name": "scalable_color", "coefficients": 256}, image)
    assert np.linalg.norm(whole) == pytest.approx(1)
    np.testing.assert_array_equal(describe("scalable_color", image), whole[:64])
    np.testing.assert_allclose(describe("scalable_color", columns(BLACK))[:2], [1 / 16, 1 / 16])


def test_dominant_color_finds_the_colours_and_merges_near_ones():
    found = describe("dominant_color", columns(WHITE, WHITE, (240, 240, 240), BLACK)).reshape(8, 4)
    np.testing.assert_allclose(found[:, 0], [0.75, 0.25, 0, 0, 0, 0, 0, 0])
    np.testing.assert_allclose(found[:2, 1], [(200 + 94.8) / 3, 0], atol=0.1)
    assert apart("dominant_color", columns(RED), columns(RED, BLUE)) == pytest.approx((1 + 0.5 - 2 * 0.5) ** 0.5, 1e-4)


@pytest.mark.parametrize(
    "name",
    [
        "color_structure",
        "scalable_color",
        "dominant_color",
        "correlogram",
        "color_histogram",
        "region_color_histogram",
        "bic",
    ],
)
def test_turning_and_mirroring_change_nothing(name):
    image = np.random.default_rng(0).integers(0, 256, (6, 8, 3)).repeat(5, axis=0).repeat(5, axis=1)
    for moved in (np.rot90(image), image[::-1]):
        np.testing.assert_allclose(describe(name, moved), describe(name, image), atol=1e-3)
