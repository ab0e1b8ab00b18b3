"""What every scorer of the annotation paper owes to a recipe, and the vectors that they share."""

import subprocess
import sys

import numpy as np
import pytest

from pictaxa.descriptors import descriptor
from pictaxa.learning import STEPS
from pictaxa.learning.batch import Batch
from pictaxa.learning.folds import Folds
from pictaxa.learning.scorers import svm
from pictaxa.metrics.classification import auc
from tests.vectors import Numbers, batch_of, clusters, targets_of

every_scorer = pytest.mark.parametrize(
    "name", ["svm", "balanced_svms", "roc_svm", "lda_svm", "visual_dictionary", "cca"]
)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def learn(name, batch, values, *, one_of=False, descriptors=None, **settings):
    step, targets = STEPS[name](descriptors or (Numbers(),), **settings), targets_of(values, one_of=one_of)
    return step, step.learn(batch, targets, Folds.of(targets))


@every_scorer
@pytest.mark.parametrize("one_of", [False, True])
def test_learns_and_scores_each_photo_by_itself(name, one_of):
    (vectors, classes), (new, new_classes) = clusters(80, 4, 0.4), clusters(40, 4, 0.4, seed=1)
    step, learned = learn(name, batch_of(vectors), np.eye(4)[classes], one_of=one_of)
    scores = step.apply(learned.state, batch_of(new))
    assert scores.dtype == learned.held_out.dtype == np.float32
    assert 0 <= scores.min() <= scores.max() <= 1
    assert (scores.argmax(axis=1) == new_classes).mean() > 0.85
    assert auc(np.eye(4)[classes], learned.held_out).min() > 0.9
    assert step.apply(learned.state, batch_of(new[:1])) == pytest.approx(scores[:1], abs=1e-4)
    assert step.apply(learned.state, batch_of(new[:0])).shape == (0, 4)


@every_scorer
def test_held_out_scores_know_nothing_of_their_own_labels(name):
    random = np.random.default_rng(0)
    vectors, values = random.normal(size=(120, 200)), random.integers(0, 2, (120, 3))
    step, learned = learn(name, batch_of(vectors), values, descriptors=(Numbers(200),))
    assert auc(values, step.apply(learned.state, batch_of(vectors))).mean() > 0.8
    assert auc(values, learned.held_out).mean() < 0.62


@every_scorer
def test_what_was_not_said_is_not_taken_for_absent(name):
    vectors, classes = clusters(200, 2, 0.4)
    values = (classes == 0).astype(int)[:, None]
    values[20:][classes[20:] == 0] = -1
    step, learned = learn(name, batch_of(vectors), values)
    scores = step.apply(learned.state, batch_of(vectors))
    assert np.median(scores[values == -1]) > 0.5 > np.median(scores[values == 0])


@every_scorer
@pytest.mark.parametrize("count", [1, 2, 30])
@pytest.mark.parametrize("noise", [0, 1])
def test_labels_with_one_class_or_one_example_break_nothing(name, count, noise):
    vectors, _ = clusters(count, 1, noise)
    values = np.column_stack([np.zeros(count), np.ones(count), np.full(count, -1), np.arange(count) == 0])
    step, learned = learn(name, batch_of(vectors), values)
    scores = np.vstack([learned.held_out, step.apply(learned.state, batch_of(vectors))])
    assert ((scores >= 0) & (scores <= 1)).all()
    assert (scores[count:, 0] < scores[count:, 1]).all()


@every_scorer
def test_takes_local_features_even_of_photos_that_have_none(name):
    blocks, classes = descriptor("blocks"), np.arange(40) % 2
    random = np.random.default_rng(0)
    rows = [random.integers(0, 100, (photo % 7 * 5, 14)) + 100 * one for photo, one in enumerate(classes)]
    batch = Batch.of({blocks: blocks.column(rows)})
    _, learned = learn(name, batch, classes[:, None], descriptors=(blocks,), words=6)
    assert auc(classes[:, None], learned.held_out)[0] > 0.9


@pytest.mark.parametrize("name", ["svm", "balanced_svms"])
def test_one_kernel_serves_all_labels_and_folds(name, monkeypatch):
    calls, kernel = [], svm.gaussian_kernel
    monkeypatch.setattr(svm, "gaussian_kernel", lambda *arguments: calls.append(1) or kernel(*arguments))
    vectors, classes = clusters(40, 4, 0.4)
    learn(name, batch_of(vectors), np.eye(4)[classes])
    assert len(calls) == 1


def test_past_its_limit_an_svm_takes_a_sample_that_keeps_the_rare_labels():
    vectors, classes = clusters(400, 2, 0.4)
    vectors[:4] += 3
    values = np.column_stack([classes, np.arange(400) < 4])
    _, learned = learn("svm", batch_of(vectors), values, most_examples=30)
    assert len(learned.state["machine"]["support"]) <= 30
    assert auc(values, learned.held_out).min() > 0.98
    assert "30 of the 400" in learned.notes[0]


@pytest.mark.parametrize("per_column", [False, True])
def test_descriptors_weigh_alike_whatever_their_size_and_unit(per_column):
    random = np.random.default_rng(0)
    batch = Batch.of({Numbers(2): random.normal(5, (100, 300), (50, 2)), Numbers(30): random.normal(size=(50, 30))})
    step = STEPS["svm"]((Numbers(2), Numbers(30)), per_column=per_column)
    state, vectors = step.learn_vectors(batch)
    assert [vectors[:, span].var(axis=0).sum() for span in step.spans(state)] == pytest.approx([0.5, 0.5], abs=1e-4)
    assert (vectors[:, 1].std() > 2 * vectors[:, 0].std()) != per_column
    assert step.vectors(state, batch) == pytest.approx(vectors, abs=1e-6)


def test_tagging_with_svms_imports_nothing_heavy():
    code = (
        "import sys, pictaxa.learning.scorers.svm, pictaxa.learning.fusion;"
        "print(*{'sklearn', 'scipy', 'numba'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split() == []
