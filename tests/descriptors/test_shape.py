"""Finding a leaf, and describing it."""

import cv2
import numpy as np
import pytest
from PIL import Image

from pictaxa.descriptors import descriptor
from pictaxa.descriptors.shape import outline
from pictaxa.descriptors.shape.leaf import EXTENT, find_leaf
from pictaxa.descriptors.shape.mask import leaf_mask
from pictaxa.descriptors.shape.soft_bins import Axis, soft_counts
from pictaxa.photos.picture import Picture

SHAPES = ["region_shape", "contour_shape", "leaf_shape", "leaf_margin"]
GREEN, SIDE = (50, 120, 30), 400


def blade(lobes=0, depth=0.2, width=1.0, stalk=0, scale=1.0, angle=0.0):
    """A mask of radius 100 with waves round its edge, and a stalk that hangs from its lowest point."""
    turn = np.linspace(0, 2 * np.pi, 1440, endpoint=False)
    radius = 100 * (1 + depth * (np.cos(lobes * turn) - 1) / 2)
    parts = [np.column_stack([width * radius * np.sin(turn), radius * np.cos(turn)])]
    parts.append(np.array([(-2, 90), (2, 90), (2, 99 + stalk), (-2, 99 + stalk)]))
    pose = scale * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    fine = np.zeros((4 * SIDE, 4 * SIDE), dtype=np.uint8)
    for part in parts:
        cv2.fillPoly(fine, [np.rint(4 * (part @ pose + SIDE / 2)).astype(np.int32)], 255)
    return cv2.resize(fine, (SIDE, SIDE), interpolation=cv2.INTER_AREA) / 255


def on(ground, mask, colour=GREEN):
    return Picture.from_array((mask[..., None] * colour + (1 - mask[..., None]) * ground).clip(0, 255).astype(np.uint8))


def describe(name, mask, ground=255, colour=GREEN):
    return descriptor(name).compute([on(ground, mask, colour)])[0]


def _grounds():
    rng = np.random.default_rng(0)
    shadow = np.roll(blade(5), (12, 12), axis=(0, 1))[..., None]
    return {
        "white": 255,
        "black": 0,
        "unevenly lit": np.linspace(130, 250, SIDE)[:, None] * (1, 0.95, 0.85),
        "shadowed": 240 - 70 * shadow,
        "gravel": rng.normal(130, 25, (SIDE, SIDE, 1)),
        "litter": cv2.resize(rng.uniform((90, 40, 20), (220, 110, 120), (12, 12, 3)), (SIDE, SIDE)),
    }


@pytest.mark.parametrize("ground", _grounds())
def test_the_leaf_is_told_from_its_ground(ground):
    wanted, found = blade(5) > 0.5, leaf_mask(on(_grounds()[ground], blade(5))) > 0
    assert (wanted & found).sum() / (wanted | found).sum() > 0.96


def test_leaflets_stay_together_and_specks_do_not():
    mask = blade(width=0.5)
    mask[198:202], mask[10:16, 10:16] = 0, 1
    found = leaf_mask(on(255, mask))
    assert [found[150, 200], found[250, 200], found[12, 12]] == [1, 1, 0]


@pytest.mark.parametrize("name", [*SHAPES, "leaf_veins"])
def test_blank_paper_has_no_leaf(name):
    assert not describe(name, np.zeros((64, 64))).any()


@pytest.mark.parametrize("angle", [0, 1, 3])
def test_the_stalk_is_cut_off_and_shows_which_way_is_down(angle):
    leaf = find_leaf(on(255, blade(width=0.5, stalk=80, angle=angle)))
    np.testing.assert_allclose(np.ptp(leaf.outline, axis=0), [EXTENT / 2, EXTENT], rtol=0.02)
    assert leaf.stalk == pytest.approx(80 / 200, abs=0.03)
    assert find_leaf(on(255, blade(width=0.5, angle=angle))).stalk == 0


def test_region_shape_of_a_disk_and_of_lobes():
    disk = describe("region_shape", blade())
    # Over a disk, the mean of cos(pi * rho) is -4 / pi^2, and every other order vanishes.
    np.testing.assert_allclose(disk, np.eye(35)[11] * 4 / np.pi**2, atol=0.04)
    assert describe("region_shape", blade(5))[:11].argmax() + 1 == 5


def test_contour_shape_has_a_peak_for_each_bay():
    np.testing.assert_allclose(describe("contour_shape", blade()), 0, atol=0.01)
    value = describe("contour_shape", blade(4, depth=0.4))
    heights, places = value[2:].reshape(2, 8)
    assert np.count_nonzero(heights) == 4
    np.testing.assert_allclose(np.sort(places[:4]), [0, 0.25, 0.5, 0.75], atol=0.02)


def test_peaks_are_matched_over_shifts_and_mirroring():
    def value(heights, places):
        return np.array([[0, 0, *np.pad(heights, (0, 5)), *np.pad(places, (0, 5))]], dtype=np.float32)

    distance, one = descriptor("contour_shape").distance, value([0.5, 0.5, 0.2], [0, 0.3, 0.4])
    assert distance(one, value([0.5, 0.5, 0.2], [0, 0.7, 0.1])) == pytest.approx(0, abs=1e-6)
    assert distance(one, value([0.5, 0.5, 0.2], [0, 0.7, 0.6])) == pytest.approx(0, abs=1e-6)
    assert distance(one, value([0.5, 0.5, 0], [0, 0.3, 0])) == pytest.approx(0.2 / 2)


def test_leaf_margin_counts_teeth():
    tips = np.expm1(5.5 * describe("leaf_margin", blade(40, depth=0.06))[:60].reshape(6, 2, 5))[:, 0].sum(axis=1)
    length = len(find_leaf(on(255, blade(40, depth=0.06))).outline)
    assert tips[2] * length / 1000 == pytest.approx(40, abs=1)
    assert not describe("leaf_margin", blade())[25:30].any()  # a disk has no notch


@pytest.mark.parametrize("name", SHAPES)
def test_pose_size_stalk_and_colour_matter_far_less_than_form(name):
    form = {"lobes": 7, "depth": 0.3, "width": 0.7}
    mask = blade(**form, stalk=60)
    same = [
        describe(name, blade(**form, stalk=60, angle=2.2)),
        describe(name, blade(**form, stalk=45, scale=1.25)),
        describe(name, np.roll(mask[:, ::-1], 50, axis=1)),
        describe(name, mask, ground=0, colour=(255, 255, 255)),
    ]
    other = describe(name, blade(3, depth=0.5, stalk=60))
    distances = descriptor(name).distance(describe(name, mask)[None], np.array([*same, other]))[0]
    assert distances[:-1].max() < distances[-1] / 3


def test_leaf_veins_see_the_course_of_veins_and_not_the_exposure():
    def veined(slope, light=1.0):
        y, x = np.indices((SIDE, SIDE))
        shade = light * (1 + 0.4 * ((y + slope * abs(x - SIDE / 2)) % 24 < 3))
        return describe("leaf_veins", blade(width=0.6, stalk=60), colour=shade[..., None] * GREEN)[None]

    distance = descriptor("leaf_veins").distance
    assert distance(veined(1), veined(1, light=1.4)) < distance(veined(1), veined(0)) / 3


def test_a_circle_turns_once_and_its_normals_point_outwards():
    circle = outline.smoothed(outline.resampled(outline.trace((blade() > 0.5).view(np.uint8)), 90), 1.0)
    assert outline.turning(circle).sum() == pytest.approx(2 * np.pi)
    np.testing.assert_allclose(outline.normals(circle), (circle - SIDE / 2) / 100, atol=0.03)


def test_soft_bins_share_a_sample_among_its_neighbours():
    counts = soft_counts(Axis(np.array([0.25, 9]), 0, 1, 2), Axis(np.array([-0.5, 1]), 0, 3, 3, cyclic=True))
    np.testing.assert_allclose(counts.reshape(2, 3), [[0.375, 0, 0.375], [0.125, 1, 0.125]])


def test_real_silhouettes_find_their_own_species(data):
    folders = sorted(path for path in (data / "silhouettes").iterdir() if path.is_dir())[::8]
    files = [file for folder in folders for file in sorted(folder.glob("*.png"))[:5]]
    margin = descriptor("leaf_margin")
    values = margin.column(margin.compute([Picture.from_array(np.asarray(Image.open(f).convert("L"))) for f in files]))
    nearest = np.argsort(margin.distance(values, values), axis=1)[:, 1]
    assert np.mean(nearest // 5 == np.arange(len(files)) // 5) > 0.9
