"""Logistic regression, its folds and its calibration, on arrays."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from pictaxa.labels.vocabulary import Vocabulary
from pictaxa.learning.calibration import calibrate, fit_calibration
from pictaxa.learning.consistency import Consistency
from pictaxa.learning.folds import Folds
from pictaxa.learning.links import sigmoid, softmax
from pictaxa.learning.scorers.logistic import Logistic
from tests.vectors import Numbers, batch_of, clusters, targets_of


@pytest.mark.parametrize("one_of", [True, False])
def test_it_finds_the_optimum_that_scikit_learn_finds(one_of):
    vectors, classes = clusters(300, labels=3, noise=1.5)
    targets, batch = targets_of(np.eye(3)[classes], one_of=one_of), batch_of(vectors)
    step = Logistic((Numbers(),), penalty=0.5)
    state = step.learn(batch, targets, Folds.of(targets)).state
    scaled = step.vectors(state["vectors"], batch)
    oracle = LogisticRegression(C=2, tol=1e-8)
    if one_of:
        expected = oracle.fit(scaled, classes).predict_proba(scaled)
    else:
        expected = np.column_stack([oracle.fit(scaled, classes == k).predict_proba(scaled)[:, 1] for k in range(3)])
    assert np.abs(step.apply(state, batch) - expected).max() < 0.02


def test_what_was_not_said_does_not_count_as_absent():
    vectors, classes = clusters(200, labels=2, noise=0.3)
    values = np.where((classes == 1) & (np.arange(200) > 40), -1, classes)[:, None]
    targets, step = targets_of(values, one_of=False), Logistic((Numbers(),))
    state = step.learn(batch_of(vectors), targets, Folds.of(targets)).state
    assert step.apply(state, batch_of(vectors))[values == -1].min() > 0.5


def test_held_out_scores_know_nothing_of_their_own_labels():
    rng = np.random.default_rng(0)
    classes = np.arange(200) % 2
    targets = targets_of(np.eye(2)[classes], one_of=True)
    learned = Logistic((Numbers(150),)).learn(batch_of(rng.normal(size=(200, 150))), targets, Folds.of(targets))
    assert (learned.held_out.argmax(axis=1) == classes).mean() < 0.62


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 5)), min_size=1, max_size=60), st.integers(0, 9))
def test_folds_keep_observations_together_and_spread_each_label(photos, seed):
    classes, plants = np.array(photos).T
    targets = replace(targets_of(np.eye(4)[classes], one_of=True), observations=classes * 10 + plants)
    fold = Folds.of(targets, seed=seed).fold
    assert all(len(set(fold[targets.observations == one])) == 1 for one in targets.observations)
    for label in set(classes):
        assert len(set(fold[classes == label])) == min(5, len(set(plants[classes == label])))


@pytest.mark.parametrize("one_of", [True, False])
def test_calibration_undoes_overconfidence(one_of):
    rng = np.random.default_rng(0)
    logits, link = rng.normal(0, 1.2, (4000, 3)), softmax if one_of else sigmoid
    true = link(logits)
    values = rng.multinomial(1, true) if one_of else rng.random(true.shape) < true
    targets, scores = targets_of(values, one_of=one_of), link(3 * logits).astype(np.float32)
    assert np.abs(calibrate(fit_calibration(scores, targets, Folds.of(targets)), scores) - true).mean() < 0.02


RULES = Vocabulary(
    {"sky": None, "day": "sky", "night": "sky", "dusk": "night", "person": None, "dog": None, "portrait": None},
    one_of=(("day", "night"),),
    requires={"portrait": ("person", "dog")},
)


@given(st.lists(st.floats(0, 1, width=32), min_size=7, max_size=7))
def test_mended_probabilities_keep_every_rule(raw):
    mend = Consistency(RULES, tuple(RULES))
    mended = mend(np.array([raw], np.float32))
    sky, day, night, dusk, person, dog, portrait = mended[0]
    assert dusk <= night
    assert day + night <= sky + 1e-6 <= 1 + 2e-6
    assert portrait <= person + dog + 1e-6
    assert mend(mended) == pytest.approx(mended, abs=1e-6)
