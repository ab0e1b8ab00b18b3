"""The fusions, and the steps that adjust another's scores."""

from dataclasses import dataclass, field, replace

import numpy as np
import pytest

from pictaxa.descriptors import Descriptor
from pictaxa.labels.targets import Targets
from pictaxa.labels.vocabulary import Vocabulary
from pictaxa.learning.batch import Batch
from pictaxa.learning.folds import Folds
from pictaxa.learning.fusion import Average, BestPerLabel, Blend
from pictaxa.learning.hierarchy_rules import HierarchyRules
from pictaxa.learning.links import sigmoid
from pictaxa.learning.prior_scaling import PriorScaling
from pictaxa.learning.step import Learned, Step
from pictaxa.metrics.classification import auc, calibration_error
from tests.vectors import Numbers, targets_of

TRUTH = np.eye(3, dtype=np.int8)[np.random.default_rng(0).choice(3, 900, p=[0.6, 0.3, 0.1])]


@dataclass(frozen=True)
class Ready(Step):
    """Its descriptor is its scores."""

    descriptor: Descriptor
    lessons: list = field(default_factory=list)

    def learn(self, batch, targets, folds):
        self.lessons.append(len(batch))
        return Learned({}, self.apply({}, batch))

    def apply(self, state, batch):
        return batch.features(self.descriptor)


def given(*scores):
    columns = {Numbers(one.shape[1], str(number)): one for number, one in enumerate(scores)}
    return tuple(map(Ready, columns)), Batch.of(columns)


def noisy(signal, seed, sharpness=1.0):
    return sigmoid(sharpness * (signal * (TRUTH - 0.5) + np.random.default_rng(seed).normal(size=TRUTH.shape)))


def learn(step, batch, *, one_of=False):
    targets = targets_of(TRUTH, one_of=one_of)
    return step.learn(batch, targets, Folds.of(targets))


@pytest.mark.parametrize("fusion", [Average, BestPerLabel, Blend])
def test_each_part_learns_once(fusion):
    parts, batch = given(noisy(1, 1), noisy(1, 2))
    learn(fusion(parts), batch)
    assert [part.lessons for part in parts] == [[900], [900]]


def test_average_is_the_mean_and_can_calibrate_first():
    timid, loud = noisy(2, 1, sharpness=0.05), noisy(0, 2, sharpness=5)
    parts, batch = given(timid, loud)
    assert learn(Average(parts), batch).held_out == pytest.approx((timid + loud) / 2, abs=1e-6)
    assert auc(TRUTH, learn(Average(parts, calibrated=True), batch).held_out).min() > 0.85


def test_best_per_label_chooses_for_each_label_and_forgets_the_unused():
    first, second = noisy(np.array([2, 0, 2]), 1), noisy(np.array([0, 2, 1]), 2)
    parts, batch = given(noisy(0, 3), first, second)
    step = BestPerLabel(parts)
    state = learn(step, batch).state
    assert step.apply(state, batch) == pytest.approx(np.column_stack([first[:, 0], second[:, 1], first[:, 2]]))
    assert step.first_descriptors(state) == (parts[1].descriptor, parts[2].descriptor)
    assert len(set(learn(step, batch, one_of=True).state["rule"]["chosen"])) == 1


@pytest.mark.parametrize("one_of", [False, True])
def test_blend_beats_its_best_part_where_the_average_loses(one_of):
    good = noisy(1.5, 1, sharpness=0.2)
    parts, batch = given(good, noisy(1.2, 2), noisy(0, 3, sharpness=5), noisy(-1, 4))
    average, blend = (learn(fusion(parts), batch, one_of=one_of) for fusion in (Average, Blend))
    assert auc(TRUTH, average.held_out).mean() < auc(TRUTH, good).mean() < auc(TRUTH, blend.held_out).mean() - 0.03
    scores = Blend(parts).apply(blend.state, batch)
    assert calibration_error(TRUTH, scores) < 0.03
    assert np.allclose(scores.sum(axis=1), 1, atol=1e-5) == one_of


def test_prior_scaling_tags_as_many_photos_as_have_the_label_and_keeps_their_order():
    scores = noisy(1, 1)
    [part], batch = given(scores)
    scaled = PriorScaling(part).apply(learn(PriorScaling(part), batch).state, batch)
    assert (scaled > 0.5).sum(axis=0).tolist() == TRUTH.sum(axis=0).tolist()
    assert auc(TRUTH, scaled) == pytest.approx(auc(TRUTH, scores))


@pytest.mark.parametrize("optional", [False, True])
def test_hierarchy_rules_lower_the_losers_and_then_raise_the_parents(optional):
    parents = {"Day": None, "Night": None, "Dusk": None, "Land": None, "Water": "Land", "Sea": "Water"}
    labels = ("Day", "Night", "Dusk", "Land", "Sea")
    targets = Targets(labels, np.zeros((2, 5), np.int8), np.arange(2), Vocabulary(parents, (labels[:3],)))
    targets = replace(targets, optional=frozenset(labels[:3] * optional))
    [part], batch = given(np.array([[0.8, 0.9, 0.4, 0.2, 0.7], [0.9, 0.4, 0.1, 0.6, 0.3]]))
    ruled = HierarchyRules(part).learn(batch, targets, Folds.of(targets)).held_out
    assert ruled == pytest.approx(np.array([[0.499, 0.9, 0.2495, 0.7, 0.7], [0.9, 0.4, 0.1, 0.6, 0.3]]))
