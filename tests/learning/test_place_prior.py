from dataclasses import replace

import numpy as np
import pytest

from pictaxa.learning.batch import Batch
from pictaxa.learning.folds import Folds
from pictaxa.learning.place_prior import PlacePrior
from pictaxa.learning.scorers.kernel_ridge import KernelRidge
from tests.vectors import Numbers, clusters, targets_of

INNER = KernelRidge((Numbers(),))
STEP = PlacePrior(INNER)
COUNT = 240
SPECIES = np.arange(COUNT) % 3


def photos(seed=0, **facts):
    """Three species that look much alike. Places and dates tell nothing unless they are given."""
    rng = np.random.default_rng(seed)
    ranges = {"latitude": (40, 50), "longitude": (0, 10), "year": (1990, 2020), "day_of_year": (1, 366)}
    facts = {
        name: rng.integers(*span, COUNT) + rng.random(COUNT) * ("l" in name) for name, span in ranges.items()
    } | facts
    return Batch.of({Numbers(): clusters(COUNT, 3, 3, seed)[0].astype(np.float32)}, facts)


def learn(batch, one_of=True, **changes):
    targets = replace(targets_of(np.eye(3)[SPECIES], one_of=one_of), **changes)
    return STEP.learn(batch, targets, Folds.of(targets))


def by_species(*values, spread, seed=0):
    return np.array(values)[SPECIES] + np.random.default_rng(seed).uniform(-spread, spread, COUNT)


def accuracy(scores):
    return np.mean(scores.argmax(axis=1) == SPECIES)


@pytest.mark.parametrize("one_of", [True, False])
def test_place_is_used_where_species_have_ranges(one_of):
    state, _, notes = learn(photos(latitude=by_species(20, 40, 60, spread=2)), one_of)
    new = photos(1, latitude=by_species(20, 40, 60, spread=2, seed=1))
    assert accuracy(STEP.apply(state, new)) > 0.9 > 0.75 > accuracy(INNER.apply(state["of"], new))
    assert notes[0].startswith("Place helps")
    assert "latitude" in STEP.facts_used(state)


def test_a_photo_with_no_place_or_far_away_keeps_its_ranking():
    state = learn(photos(latitude=by_species(20, 40, 60, spread=2))).state
    new = photos(1, latitude=np.where(np.arange(COUNT) % 2, np.nan, -50))
    np.testing.assert_array_equal(STEP.apply(state, new).argsort(), INNER.apply(state["of"], new).argsort())


def test_season_runs_over_new_year_and_keeps_no_coordinates():
    state, _, notes = learn(photos(day_of_year=by_species(350, 110, 230, spread=14).round()))
    assert notes[0].startswith("Season helps")
    assert set(STEP.facts_used(state)) == {"year", "day_of_year"}
    assert [prior["cue"] for prior in state["priors"]] == ["season"]
    assert np.mean(STEP.apply(state, photos(1, day_of_year=np.full(COUNT, 2.0))).argmax(axis=1) == 0) > 0.85


def test_an_idle_prior_changes_nothing_and_keeps_nothing():
    state, _, notes = learn(photos())
    assert (state["priors"], STEP.facts_used(state)) == ([], ())
    assert notes == ("Not used, since held-out observations show no clear gain: place and season.",)
    np.testing.assert_array_equal(STEP.apply(state, photos(1)), INNER.apply(state["of"], photos(1)))


@pytest.mark.parametrize("named", [True, False])
def test_photos_of_one_tree_do_not_vouch_for_each_other(named):
    tree = np.arange(COUNT) % 30
    latitude, longitude = np.random.default_rng(0).uniform(0, 60, (2, 30))[:, tree]
    changes = {"observations": tree} if named else {}
    assert learn(photos(latitude=latitude, longitude=longitude), **changes).state["priors"] == []


def test_keywords_show_only_where_somebody_added_them():
    presumed = frozenset(f"label {column}" for column in range(3))
    assert learn(photos(latitude=by_species(20, 40, 60, spread=2)), False, presumed=presumed).state["priors"] == []


def test_nothing_is_said_of_photos_without_places_or_dates():
    unknown = np.full(COUNT, np.nan)
    assert learn(photos(latitude=unknown, day_of_year=unknown)).notes == ()
