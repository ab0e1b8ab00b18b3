"""The four runs of the plant paper, on made-up values of real descriptors."""

from dataclasses import replace

import numpy as np
import pytest

from pictaxa.descriptors import descriptor
from pictaxa.errors import PictaxaError
from pictaxa.learning.batch import Batch
from pictaxa.learning.folds import Folds
from pictaxa.learning.scorers import all_medoids
from pictaxa.learning.scorers.all_medoids import AllMedoids
from pictaxa.learning.scorers.by_example import by_tier, cluster_tiers
from pictaxa.learning.scorers.query_by_example import QueryByExample
from pictaxa.learning.scorers.top_k_medoids import TopKMedoids
from pictaxa.query import Query
from tests.vectors import clusters, targets_of

VISUAL = "region_shape^? and scalable_color^?"
WITH_GPS = f"{VISUAL} and gps^?"
RUNS = [QueryByExample, TopKMedoids, AllMedoids]


def photos(count, noise=0.3, seed=0, located=True):
    """Shape tells four species apart, colour tells nothing, and each species has its own latitude."""
    vectors, species = clusters(count, 4, noise, seed)
    columns = {
        descriptor("region_shape"): np.pad(vectors, ((0, 0), (0, 27))).astype(np.float32),
        descriptor("scalable_color"): np.random.default_rng(seed).random((count, 64), dtype=np.float32),
    }
    place = np.where(located, 40.0 + species, np.nan)
    return Batch.of(columns, {"latitude": place, "longitude": place}), targets_of(np.eye(4)[species], one_of=True)


def learn(step, batch, targets):
    return step.learn(batch, targets, Folds.of(targets, 2))


def accuracy(scores, targets):
    return np.mean(scores.argmax(axis=1) == targets.values.argmax(axis=1))


@pytest.mark.parametrize("run", RUNS)
def test_every_species_is_ranked_with_or_without_gps(run):
    step, (batch, targets) = run(WITH_GPS), photos(40, located=np.arange(40) % 3 > 0)
    learned = learn(step, batch, targets)
    new, truth = photos(12, seed=1, located=np.arange(12) < 6)
    scores = step.apply(learned.state, new)
    assert accuracy(scores, truth) > 0.8
    assert accuracy(learned.held_out, targets) > 0.8
    assert all(len(set(row)) == 4 and 0 < row.min() < row.max() <= 1 for row in scores)


@pytest.mark.parametrize("run", RUNS)
def test_one_photo_of_each_species_is_enough(run):
    step, (new, truth) = run(WITH_GPS), photos(4, noise=0, seed=0)
    assert accuracy(step.apply(learn(step, *photos(4, noise=0.05)).state, new), truth) == 1


@pytest.mark.parametrize("run", RUNS)
def test_held_out_scores_never_see_their_own_label(run):
    batch, targets = photos(60, noise=50)
    assert accuracy(learn(run(VISUAL), batch, targets).held_out, targets) < 0.5


def test_the_useless_descriptor_loses_its_weight():
    shape, colour = Query(QueryByExample(VISUAL).fit(*photos(60, noise=0.7))["query"]).weights
    assert shape > 2 * colour


def test_no_weight_is_learned_from_a_photos_own_observation():
    batch, targets = photos(24, noise=0.7)
    each_species_once = replace(targets, observations=targets.values.argmax(axis=1))
    assert Query(QueryByExample(VISUAL).fit(batch, each_species_once)["query"]).weights == (1, 1)


def test_gps_decides_where_looks_do_not():
    step, (new, truth) = QueryByExample(WITH_GPS), photos(20, noise=50, seed=1)
    assert accuracy(step.apply(step.fit(*photos(60, noise=50)), new), truth) > 0.8


def test_a_photo_without_gps_is_ranked_by_its_looks_alone():
    examples, (new, _) = photos(40, noise=1), photos(10, noise=1, seed=1, located=False)
    steps = QueryByExample("region_shape"), QueryByExample("region_shape and gps")
    visual, both = (step.apply(step.fit(*examples), new) for step in steps)
    np.testing.assert_array_equal(visual.argsort(axis=1), both.argsort(axis=1))


def test_labels_come_cluster_by_cluster_and_by_nearness_within_one():
    scores, present = np.array([[0.9, 0.5, 0.6, 0.3, 0.8]]), np.eye(5, dtype=bool)[[0, 1, 2, 3, 1]]
    tiers = cluster_tiers(np.array([[0.7, 0.1, 0.4]]), np.array([0, 1, 1, 2, 2]))
    assert tiers.tolist() == [[2, 0, 0, 1, 1]]
    ranked = by_tier(scores, tiers, present)[0]
    assert np.argsort(-ranked).tolist() == [2, 1, 3, 0, 4]
    np.testing.assert_allclose(ranked[[2, 1, 3, 4]], [0.6, 0.5, 0.3, 0])


def test_one_cluster_is_plain_query_by_example():
    examples, (new, _) = photos(30, noise=2), photos(10, noise=2, seed=1)
    steps = QueryByExample(VISUAL), TopKMedoids(VISUAL, k=(5,), clusters=(1,))
    plain, clustered = (step.apply(learn(step, *examples).state, new) for step in steps)
    np.testing.assert_array_equal(plain.argsort(axis=1), clustered.argsort(axis=1))


def test_too_many_photos_to_cluster_are_refused(monkeypatch):
    monkeypatch.setattr(all_medoids, "MOST_PHOTOS", 10)
    with pytest.raises(PictaxaError, match="Clustering 12 photos"):
        learn(AllMedoids(VISUAL), *photos(12))


@pytest.mark.parametrize(
    ("query", "message"),
    [("gps", "names no descriptor"), ("gabbor", "Did you mean 'gabor'"), ("gabor and year > 3", "cannot use year")],
)
def test_a_wrong_query_is_named(query, message):
    with pytest.raises(PictaxaError, match=message):
        QueryByExample(query)
