import numpy as np
import pytest

from pictaxa.metrics.bootstrap import interval, label_means, photo_means, redrawn
from pictaxa.metrics.classification import auc

VALUES = np.random.default_rng(0).normal(size=200)


def mean_interval(values, observations):
    return interval(redrawn(photo_means(values[:, None, None]), observations)[:, 0])


def test_the_interval_of_a_mean_is_the_textbook_one():
    value, low, high = mean_interval(VALUES, np.arange(200))
    assert value == pytest.approx(VALUES.mean())
    assert high - low == pytest.approx(2 * 1.96 * VALUES.std() / 200**0.5, rel=0.1)


def test_more_photos_of_the_same_observations_do_not_narrow_it():
    assert mean_interval(VALUES.repeat(9), np.arange(200).repeat(9)) == pytest.approx(
        mean_interval(VALUES, np.arange(200))
    )


def test_one_observation_gives_no_interval():
    found = mean_interval(VALUES, np.zeros(200))
    assert np.isnan([found.low, found.high]).all()
    assert not found.excludes_zero


def test_pairing_finds_a_difference_that_two_overlapping_intervals_hide():
    truth = (np.arange(200) % 2)[:, None]
    scores = [VALUES[:, None] + shift * truth for shift in (1, 1.1)]
    worse, better = (redrawn(label_means(truth, one), np.arange(200), 200)[:, 0] for one in scores)
    assert worse[0] == pytest.approx(auc(truth, scores[0])[0])
    assert interval(worse).high > interval(better).low
    assert interval(better - worse).low > 0
