"""What each descriptor of the annotation paper and of `classic-many` is meant to see."""

import cv2
import numpy as np
import pytest

from pictaxa.descriptors import descriptor
from pictaxa.descriptors.texture.lbp import uniform_patterns
from pictaxa.descriptors.texture.profile_entropy import relative_entropy
from pictaxa.photos.picture import Picture


def describe(name, pixels):
    return descriptor(name).compute([Picture.from_array(np.ascontiguousarray(pixels, dtype=np.uint8))])[0]


def blotches(seed):
    coarse = np.random.default_rng(seed).integers(0, 256, (16, 16, 3), dtype=np.uint8)
    return cv2.resize(coarse, (128, 128), interpolation=cv2.INTER_CUBIC)


def waves(cycles):
    return np.tile(128 + 100 * np.sin(np.arange(128) * 2 * np.pi * cycles / 128), (128, 1))


FLAG = np.repeat([[255, 0, 0], [0, 255, 0], [0, 0, 255]], 10, axis=0)[:, None].repeat(20, axis=1)


def test_stripes_have_a_histogram_each():
    rgb = describe("rgb_stripes", FLAG).reshape(3, 512)
    assert rgb[[0, 1, 2], [7 * 64, 7 * 8, 7]].tolist() == [1, 1, 1]
    hsv = describe("hsv_stripes", FLAG).reshape(3, 17)
    assert [np.flatnonzero(stripe).tolist() for stripe in hsv] == [[0, 13, 16], [2, 13, 16], [5, 13, 16]]


def test_hsvgab_has_colour_and_then_energy_by_orientation():
    upright, lying = (describe("hsvgab", pixels) for pixels in (waves(18), waves(18).T))
    assert upright[:64].sum() == pytest.approx(1)
    assert [divmod(one[64:].argmax(), 8) for one in (upright, lying)] == [(2, 0), (2, 4)]


def test_fourier_finds_the_frequency_and_ignores_shifts_and_turns():
    assert describe("fourier", waves(9))[:64].argmax() == 9 - 1
    moved = np.rot90(np.roll(blotches(0), 37, axis=1))
    assert describe("fourier", moved) == pytest.approx(describe("fourier", blotches(0)), rel=1e-2)


def test_profile_entropy_tells_columns_from_rows():
    assert relative_entropy(np.arange(100.0)) == pytest.approx(1)
    columns, rows, harmonic_columns, harmonic_rows = describe("profile_entropy", waves(1))[:4]
    assert min(columns, harmonic_columns) > 0.9
    assert rows == harmonic_rows == 0


def test_gradients_point_towards_the_light():
    ramp = np.tile(np.arange(128) * 2, (128, 1))
    assert [describe("gradients", one)[:16].argmax() for one in (ramp, ramp.T, ramp[:, ::-1])] == [0, 4, 8]


def test_lbp_has_58_uniform_patterns_and_ignores_brightness():
    noise = np.random.default_rng(0).integers(0, 200, (128, 128))
    assert np.unique(uniform_patterns(noise.astype(np.float32))).tolist() == list(range(59))
    assert describe("lbp", noise + 50)[: 4 * 59] == pytest.approx(describe("lbp", noise)[: 4 * 59])


@pytest.mark.parametrize("name", ["sift", "fisher_vector", "patch_covariance"])
def test_local_features_know_a_shifted_picture(name):
    one = descriptor(name)
    values = one.column([describe(name, pixels) for pixels in (blotches(0), np.roll(blotches(0), 8, 1), blotches(1))])
    same, shifted, other = one.distance(values[:1], values)[0]
    assert same < 0.1 * shifted
    assert shifted < 0.8 * other


def test_blocks_run_row_by_row_with_colour_before_texture():
    picture = np.full((128, 128), 128.0)
    picture[64:] = waves(16)[64:]
    blocks = describe("blocks", picture).reshape(16, 16, 14)
    assert not blocks[:7, :, 3:].any()
    assert (blocks[9:, :, [3, 6, 10]] > 50).all()


def test_a_flat_picture_has_no_sift_points():
    assert describe("sift", np.full((64, 64), 90)).shape == (0, 128)


@pytest.mark.parametrize("name", ["fisher_vector", "patch_covariance"])
def test_pooled_patches_hardly_change_in_a_mirror(name):
    one = descriptor(name)
    values = one.column([describe(name, pixels) for pixels in (blotches(0), blotches(0)[:, ::-1], blotches(1))])
    _, mirrored, other = one.distance(values[:1], values)[0]
    assert mirrored < 0.4 * other
