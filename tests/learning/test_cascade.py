import numpy as np
import pytest

from pictaxa.learning.batch import Arrays, Batch
from pictaxa.learning.cascade import Cascade
from pictaxa.learning.folds import Folds
from pictaxa.learning.scorers.logistic import Logistic
from tests.vectors import Numbers, clusters, targets_of

CHEAP, DEAR = Numbers(which="cheap"), Numbers(which="dear")
CASCADE = Cascade(Logistic((CHEAP,)), Logistic((DEAR,)), share=0.3)


class Counting:
    def __init__(self, cheap, dear):
        self.arrays, self.dear_rows = Arrays({CHEAP.key: np.float32(cheap), DEAR.key: np.float32(dear)}), 0

    def column(self, descriptor, rows):
        self.dear_rows += len(rows) * (descriptor == DEAR)
        return self.arrays.column(descriptor, rows)


def photos(seed):
    (cheap, classes), (dear, _) = clusters(600, 4, 1.6, seed), clusters(600, 4, 0.4, seed + 100)
    return Batch(Counting(cheap, dear), np.arange(600)), classes


@pytest.mark.parametrize("one_of", [True, False])
def test_a_small_share_goes_on_and_mends_more_than_its_share_of_errors(one_of):
    (batch, classes), (new, truth) = photos(0), photos(1)
    targets = targets_of(np.eye(4)[classes], one_of=one_of)
    folds = Folds.of(targets)
    state, first = CASCADE.learn(batch, targets, folds).state, CASCADE.first.learn(batch, targets, folds).state
    scores = CASCADE.apply(state, new)
    assert 0.15 < new.source.dear_rows / len(new) < 0.37
    errors, errors_alone = ((one.argmax(axis=1) != truth).sum() for one in (scores, CASCADE.first.apply(first, new)))
    assert errors < 0.65 * errors_alone  # a random 30% would leave 0.7 at best
    assert CASCADE.first_descriptors(state) == (CHEAP,)
    assert CASCADE.apply(state, new.take(slice(7, 19))) == pytest.approx(scores[7:19], abs=1e-5)


def test_where_the_first_stage_is_enough_the_second_is_not_run():
    cheap, classes = clusters(200, 4, 0.05)
    batch = Batch(Counting(cheap, np.random.default_rng(5).normal(size=cheap.shape)), np.arange(200))
    targets = targets_of(np.eye(4)[classes], one_of=True)
    state = CASCADE.learn(batch, targets, Folds.of(targets)).state
    batch.source.dear_rows = 0
    assert (CASCADE.apply(state, batch).argmax(axis=1) == classes).all()
    assert batch.source.dear_rows == 0
