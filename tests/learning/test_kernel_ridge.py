import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge as Reference
from sklearn.metrics.pairwise import rbf_kernel

from pictaxa.learning.folds import Folds
from pictaxa.learning.scorers.kernel_ridge import KernelRidge
from tests.vectors import Numbers, batch_of, clusters, targets_of


def learn(vectors, classes, **settings):
    step, targets = KernelRidge((Numbers(),), **settings), targets_of(np.eye(3)[classes], one_of=True)
    return step, step.learn(batch_of(vectors), targets, Folds.of(targets))


def test_without_damping_it_is_scikit_learns_kernel_ridge():
    vectors, classes = clusters(45, 3, 1)
    step, learned = learn(vectors, classes, shrinkage=1e9)
    scaled = step.vectors(learned.state["features"], batch_of(vectors))
    kernel = 1 + rbf_kernel(scaled, gamma=step.gamma)
    wanted = Reference(alpha=step.ridge, kernel="precomputed").fit(kernel, np.eye(3)[classes]).predict(kernel)
    np.testing.assert_allclose(step.margins(learned.state["machine"], scaled), 2 * wanted - 1, atol=0.01)


def test_damping_finds_labels_under_a_loud_nuisance():
    vectors, classes = clusters(60, 3, 0.1)
    vectors[:, :3] = np.random.default_rng(0).normal(0, 40, (60, 3))
    plain, damped = (learn(vectors, classes, shrinkage=one)[1].held_out.argmax(axis=1) for one in (1e9, 1e-3))
    assert np.mean(plain == classes) < 0.7 < 0.95 < np.mean(damped == classes)


@pytest.mark.parametrize("vectors", [np.zeros((3, 8)), clusters(3, 3, 0)[0]])
def test_single_and_identical_examples_get_an_answer(vectors):
    step, learned = learn(vectors, np.arange(3))
    np.testing.assert_allclose(step.apply(learned.state, batch_of(vectors)).sum(axis=1), 1, rtol=1e-5)
