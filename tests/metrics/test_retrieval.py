import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from pictaxa.metrics.retrieval import retrieval_measures


def test_a_hand_worked_ranking():
    relevant = np.array([[1, 0, 1, 0, 0, 0, 1], [0, 0, 0, 0, 0, 0, 0]], dtype=bool)
    found = retrieval_measures(np.tile(-np.arange(7.0), (2, 1)), relevant)
    wanted = {"P@5": 2 / 5, "P@10": 3 / 10, "P@20": 3 / 20, "P@30": 3 / 30, "AP": (1 + 2 / 3 + 3 / 7) / 3}
    assert {name: values[0] for name, values in found.items()} == pytest.approx(wanted)
    assert all(np.isnan(values[1]) for values in found.values())


def test_average_precision_equals_scikit_learns_on_the_allowed_photos():
    scores, relevant, allowed = np.random.default_rng(0).random((3, 6, 50))
    relevant, allowed = relevant < 0.3, allowed < 0.7
    wanted = [average_precision_score(r[a], s[a]) for s, r, a in zip(scores, relevant, allowed, strict=True)]
    np.testing.assert_allclose(retrieval_measures(scores, relevant, allowed)["AP"], wanted)
