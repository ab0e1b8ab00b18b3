"""Hand-worked cases and invariances of the plant paper's texture descriptors."""

import numpy as np
import pytest

from pictaxa.descriptors import descriptor
from pictaxa.descriptors.texture.edge_histogram import edge_strengths
from pictaxa.descriptors.texture.fuzzy_palette import memberships
from pictaxa.descriptors.texture.gabor import gabor_magnitudes
from pictaxa.photos.picture import Picture

WHITE, GREY, BLACK, NORMAL_RED, DARK_RED, NORMAL_ORANGE = 0, 1, 2, 4, 5, 7
BLOTCHES = np.random.default_rng(0).integers(40, 200, (16, 16)).repeat(5, axis=0).repeat(5, axis=1)


def describe(name, image):
    return descriptor(name).compute([Picture.from_array(np.ascontiguousarray(image, dtype=np.uint8))])[0]


def stripes(side, width=1):
    """Vertical, black and white."""
    return np.tile(np.arange(side) // width % 2 * 255, (side, 1))


def test_edge_filters():
    strengths = edge_strengths(np.array([[10, 0], [0, 0]], dtype=np.float32), 1, 1)
    np.testing.assert_allclose(strengths.ravel(), [10, 10, 10 * 2**0.5, 0, 20], rtol=1e-6)


def test_edge_histogram_says_which_edges_are_where():
    image = np.zeros((64, 64))
    image[:16, :16], image[48:, 16:32] = stripes(16), stripes(16).T
    wanted = np.zeros((4, 4, 5))
    wanted[0, 0, 0] = wanted[3, 1, 1] = 1
    np.testing.assert_array_equal(describe("edge_histogram", image), wanted.ravel())
    assert not describe("edge_histogram", stripes(64) // 51).any()  # a response of 10 is too weak


def test_edge_histogram_distance_adds_wider_bins():
    one = np.eye(1, 80, dtype=np.float32)
    local, whole, row, column, square = 1, 5 / 16, 1 / 4, 1 / 4, 1 / 4
    assert descriptor("edge_histogram").distance(one, 0 * one) == local + whole + row + column + square


@pytest.mark.parametrize(
    ("colour", "wanted"),
    [
        ((255, 255, 255), {WHITE: 1}),
        ((200, 200, 200), {WHITE: 0.5, GREY: 0.5}),
        ((0, 0, 0), {BLACK: 1}),
        ((255, 0, 0), {NORMAL_RED: 1}),
        ((128, 0, 0), {NORMAL_RED: 0.5, DARK_RED: 0.5}),
        ((240, 30, 0), {NORMAL_RED: 0.5, NORMAL_ORANGE: 0.5}),
    ],
)
def test_fuzzy_palette(colour, wanted):
    found = memberships(np.array([[colour]], dtype=np.uint8))[0]
    np.testing.assert_allclose(found, [wanted.get(at, 0) for at in range(24)], atol=1e-4)


@pytest.mark.parametrize(
    ("name", "image", "texture", "colour"),
    [
        ("cedd", np.full((80, 80, 3), (255, 0, 0)), 0, NORMAL_RED),
        ("cedd", stripes(80) ^ stripes(80).T, 1, GREY),
        ("cedd", stripes(80).T, 2, GREY),
        ("cedd", stripes(80), 3, GREY),
        ("fcth", np.full((160, 160, 3), (255, 0, 0)), 0, NORMAL_RED),
        ("fcth", stripes(160).T, 1, GREY),
        ("fcth", stripes(160), 2, GREY),
        ("fcth", stripes(160) ^ stripes(160).T, 4, GREY),
    ],
)
def test_a_plain_pattern_fills_one_bin(name, image, texture, colour):
    assert describe(name, image)[24 * texture + colour] == pytest.approx(1)


@pytest.mark.parametrize("name", ["cedd", "fcth"])
def test_half_a_turn_changes_nothing(name):
    image = np.random.default_rng(0).integers(0, 256, (160, 160, 3))
    np.testing.assert_allclose(describe(name, image[::-1, ::-1]), describe(name, image), atol=1e-6)


def test_tamura():
    noise = np.random.default_rng(0).integers(0, 256, (128, 128))
    fine, coarse, turned = (describe("tamura", one) for one in (noise, stripes(128, 16), stripes(128, 16).T))
    assert fine[0] < 4 < 12 < coarse[0]
    assert coarse[1] == pytest.approx(127.5)  # two equal levels have a kurtosis of 1
    assert coarse[2] == turned[2 + 8] == 1
    np.testing.assert_allclose(turned[:2], coarse[:2])


def test_a_gabor_filter_answers_its_own_wave():
    wave = np.tile(50 * np.cos(2 * np.pi * 0.1 * np.arange(96, dtype=np.float32)), (80, 1))
    for image, orientation in ((wave, 0), (wave.T, 3)):
        middle = gabor_magnitudes(np.ascontiguousarray(image), 4, 6)[:, :, 40, 40]
        assert np.unravel_index(middle.argmax(), middle.shape) == (1, orientation)
        assert middle.max() == pytest.approx(25, rel=0.02)


def test_gabor_distance_sums_over_filters():
    value = np.zeros((1, 60), dtype=np.float32)
    value[0, :4] = 3, 4, 5, 12
    assert descriptor("gabor").distance(value, 0 * value) == 5 + 13


@pytest.mark.parametrize("name", ["edge_histogram", "tamura", "gabor"])
def test_brightness_changes_nothing(name):
    np.testing.assert_allclose(describe(name, BLOTCHES + 32), describe(name, BLOTCHES), atol=0.05)
