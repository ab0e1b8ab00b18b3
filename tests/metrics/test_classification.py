import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

from pictaxa.metrics import classification as metrics
from pictaxa.metrics.carefulness import carefulness


def column(*values):
    return np.array(values)[:, None]


@given(st.lists(st.tuples(st.integers(-1, 1), st.integers(0, 5)), max_size=30))
def test_auc_and_average_precision_agree_with_scikit_learn_on_what_was_said(photos):
    truth, scores = np.transpose([(1, 3), (0, 2), *photos])
    said = truth >= 0
    for ours, theirs in ((metrics.auc, roc_auc_score), (metrics.average_precision, average_precision_score)):
        assert ours(truth[:, None], scores[:, None]) == pytest.approx([theirs(truth[said], scores[said])])


@pytest.mark.parametrize(
    ("scores", "expected"), [((4, 3, 2, 1), 0), ((1, 2, 3, 4), 1), ((1, 1, 1, 1), 0.5), ((3, 2, 2, 1), 0.25)]
)
def test_equal_error_rate(scores, expected):
    assert metrics.equal_error_rate(column(1, 1, 0, 0), column(*scores)) == pytest.approx([expected])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("truth", [(0, 0), (1, 1), (-1, -1), (1, -1), ()])
def test_one_class_has_no_roc_measures(truth):
    scores = column(*range(len(truth)))
    assert np.isnan([metrics.auc(column(*truth), scores), metrics.equal_error_rate(column(*truth), scores)]).all()
    assert np.isnan(metrics.average_precision(column(*truth), scores)[0]) == (1 not in truth)


def test_a_weight_counts_as_that_many_copies():
    random = np.random.default_rng(0)
    truth, scores, times = random.integers(-1, 2, 60), random.integers(0, 9, 60), random.integers(0, 3, 60)
    weighted = metrics.Ranking(truth, scores).counts(times)
    copied = metrics.Ranking(truth.repeat(times), scores.repeat(times)).counts()
    for measure in (metrics.Counts.auc, metrics.Counts.average_precision, metrics.Counts.equal_error_rate):
        assert measure(weighted) == pytest.approx(measure(copied))


def test_tied_ranks_are_the_mean_over_all_orders():
    scores = np.array([0.5, 0.2, 0.2, 0.2, 0.1])
    places = np.array(
        [sorted(order, key=lambda at: -scores[at]).index(2) + 1 for order in itertools.permutations(range(5))]
    )
    ranks = metrics.true_ranks(np.array([[0, 0, 1, 0, 0], [-1] * 5]), np.array([scores, scores]))
    found = np.array([ranks.mean(), ranks.within(2), ranks.reciprocal()])
    assert found[:, 0] == pytest.approx([places.mean(), (places <= 2).mean(), (1 / places).mean()])
    assert np.isnan(found[:, 1]).all()


def test_calibration_error_weights_each_bin_by_its_cases():
    truth, stated = np.array([1, 1, 1, 0, 0, -1]), np.array([1, 1, 1, 1, 0.25, 0.5])
    assert metrics.reliability(truth, stated).cases.tolist() == [0, 0, 1, 0, 0, 0, 0, 0, 0, 4]
    assert metrics.calibration_error(truth, stated) == pytest.approx((4 * 0.25 + 0.25) / 5)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_carefulness_bins_include_their_lower_edge(dtype):
    found = carefulness(np.array([0, 0.1, 0.4, 0.5, 0.59, 0.6, 0.7, 0.9, 1], dtype))
    assert found.histogram.tolist() == [1, 1, 0, 0, 1, 2, 1, 1, 0, 2]
    assert found.q == 1


def test_carefulness_without_extremes():
    assert carefulness(np.array([0.5])).q == np.inf
    assert carefulness(np.array([0.5])).log_q == pytest.approx(np.log(3))
    assert np.isnan(carefulness(np.array([0.3])).q)
