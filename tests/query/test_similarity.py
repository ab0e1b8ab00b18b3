import numpy as np
import pytest
from scipy.stats import norm

from pictaxa.query import closeness, great_circle, paper_gps, z_score


@pytest.mark.parametrize(
    ("places", "km", "paper"),
    [
        ((43.61, 3.88, 48.86, 2.35), 595.5, 0.9068),
        ((43.6, 3, 43.6, 4), 80.5, 0.9888),
        ((48.86, 2.35, -33.87, 151.21), 16960.6, 0),
        ((0, 179.5, 0, -179.5), 111.2, 0),
        ((90, 0, -90, 0), 20015.1, 0),
    ],
)
def test_distances_on_the_globe(places, km, paper):
    assert great_circle(*places) == pytest.approx(km, abs=0.1)
    assert paper_gps(*places) == pytest.approx(paper, abs=1e-4)


def test_closeness_falls_and_an_unknown_place_is_far():
    assert closeness(np.array([0, 10, 30, great_circle(np.nan, 0, 0, 0)]), 10).tolist() == [1, 0.5, 0.25, 0]


def test_z_scores_follow_the_normal_curve_row_by_row():
    z = np.random.default_rng(0).normal(size=500)
    z = (z - z.mean()) / z.std()
    assert np.abs(z_score(np.array([10 + z, 900 + 50 * z])) - norm.cdf(-z)).max() < 0.01


def test_z_scores_keep_the_nearest_apart_and_bear_constant_distances():
    assert np.all(np.diff(z_score(np.array([0, 0.1, 0.2, 1e4], np.float32), mean=8, deviation=1)) < 0)
    assert z_score(np.full(3, 0.1, np.float32)).tolist() == [0.5] * 3
    assert z_score(np.array([6.0]), mean=8, deviation=1, midpoint=2) == 0.5
