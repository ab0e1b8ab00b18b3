import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from pictaxa.errors import PictaxaError
from pictaxa.learning import estimators
from pictaxa.learning.estimators.kernel_svm import balanced_subsets, solve_svm
from pictaxa.learning.estimators.lda_svm import discriminants
from pictaxa.learning.estimators.roc_svm import pair_loss
from pictaxa.learning.estimators.visual_dictionary import word_weights
from tests.vectors import clusters

VECTORS, CLASSES = clusters(150, 5, noise=2.0)
POSITIVE = CLASSES == 0
SIGNS = np.where(POSITIVE, 1, -1)


@pytest.mark.parametrize("name", estimators.__all__)
def test_passes_the_estimator_checks(name):
    results = check_estimator(getattr(estimators, name)(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_a_cost_that_is_not_positive_is_refused():
    with pytest.raises(ValueError, match="C == 0"):
        estimators.RocSvmClassifier(C=0).fit(VECTORS, POSITIVE)


def test_too_long_vectors_are_refused_before_their_covariance_is_made():
    with pytest.raises(PictaxaError, match="have 10,001"):
        estimators.CcaRegressor().fit(np.eye(2, 10_001), [0, 1])


def test_pair_loss_is_the_mean_over_explicit_pairs():
    vectors, weights = VECTORS.round(), np.array([1.0, 0, 0, -1, 0, 0, 1, 0])  # whole numbers, so many pairs tie
    pairs = (vectors[POSITIVE, None] - vectors[~POSITIVE]).reshape(-1, 8)
    offset, slope = pair_loss(vectors[POSITIVE], vectors[~POSITIVE], weights)
    assert offset + slope @ weights == pytest.approx(np.maximum(0, 1 - pairs @ weights).mean())
    assert slope == pytest.approx(-(pairs * (pairs @ weights < 1)[:, None]).mean(axis=0))


@pytest.mark.parametrize("c", [0.1, 10, 1000])
def test_roc_svm_finds_the_optimum_of_linear_svc_on_explicit_pairs(c):
    pairs = (VECTORS[POSITIVE, None] - VECTORS[~POSITIVE]).reshape(-1, 8)
    signs = np.resize([1, -1], len(pairs))
    theirs = LinearSVC(loss="hinge", C=c / len(pairs), fit_intercept=False, tol=1e-7, max_iter=10**6, random_state=0)
    theirs.fit(pairs * signs[:, None], signs)
    ours = estimators.RocSvmClassifier(C=c, tol=1e-7).fit(VECTORS, POSITIVE)
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=2e-3)


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
def test_the_dual_solver_agrees_with_liblinear_and_ignores_rows_left_out(loss):
    vectors, kept = VECTORS / 8, np.arange(150) % 7 > 0
    kernel = vectors @ vectors.T + 1
    theirs = LinearSVC(loss=loss, C=0.5, tol=1e-8, max_iter=10**6, random_state=0).fit(vectors[kept], SIGNS[kept])
    ours = solve_svm(kernel, SIGNS * kept, 0.5, loss, tol=1e-6)
    assert ours @ kernel == pytest.approx(theirs.decision_function(vectors), abs=0.01)
    assert not ours[~kept].any()


def test_balanced_subsets_have_all_positives_and_together_all_negatives():
    signs = np.repeat([1, -1, 0], [4, 21, 5])
    subsets = balanced_subsets(signs, ratio=2)
    assert subsets.shape == (3, 12)
    assert all(len(set(rows)) == 12 and set(rows) > {0, 1, 2, 3} for rows in subsets)
    assert set(subsets.ravel()) == set(range(25))
    assert balanced_subsets(-signs, ratio=2).tolist() == [list(range(25))]


def test_discriminants_point_the_way_of_scikit_learns_lda():
    ours = discriminants(VECTORS, SIGNS[:, None], ridge=1e-9)[:, 0]
    theirs = LinearDiscriminantAnalysis().fit(VECTORS, POSITIVE).coef_[0]
    assert ours / np.linalg.norm(ours) == pytest.approx(theirs / np.linalg.norm(theirs), abs=1e-5)


def test_the_dictionary_keeps_the_telling_words():
    has = np.column_stack([POSITIVE, ~POSITIVE, np.arange(150) < 75, np.ones(150, bool)])
    assert np.sign(word_weights(has, SIGNS[:, None], keep=0.5)[:, 0]).tolist() == [1, -1, 0, 0]


@pytest.mark.parametrize("components", [1, 2])
def test_cca_equals_its_closed_form(components):
    labels = np.eye(5)[CLASSES, :4]
    x, y = VECTORS - VECTORS.mean(axis=0), labels - labels.mean(axis=0)

    def inverse_root(matrix):
        values, axes = np.linalg.eigh(matrix)
        return axes / np.sqrt(values) @ axes.T

    whiten_x, whiten_y = inverse_root(x.T @ x), inverse_root(y.T @ y)
    u, correlations, vt = np.linalg.svd(whiten_x @ x.T @ y @ whiten_y)
    a, b = whiten_x @ u[:, :components], whiten_y @ vt[:components].T
    expected = labels.mean(axis=0) + x @ a * correlations[:components] @ b.T @ y.T @ y
    fitted = estimators.CcaRegressor(components, ridge=0).fit(VECTORS, labels)
    assert fitted.correlations_ == pytest.approx(correlations[:components], abs=1e-3)
    assert fitted.predict(VECTORS) == pytest.approx(expected, abs=1e-3)


def test_cca_with_all_components_is_ridge_regression_even_of_a_one_of_group():
    labels = np.eye(5)[CLASSES]
    theirs = Ridge(alpha=0.3 * len(VECTORS) * VECTORS.var(axis=0).mean()).fit(VECTORS, labels)
    ours = estimators.CcaRegressor(ridge=0.3).fit(VECTORS, labels)
    assert ours.predict(VECTORS) == pytest.approx(theirs.predict(VECTORS), abs=1e-8)
