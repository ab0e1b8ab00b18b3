import numpy as np
import pytest
from scipy.spatial.distance import cdist, jensenshannon

from pictaxa.descriptors import distances
from pictaxa.descriptors.histograms import shares

DEFINITIONS = {
    distances.l1: "cityblock",
    distances.l2: "euclidean",
    distances.squared_l2: "sqeuclidean",
    distances.chi_squared: lambda x, y: np.sum((x - y) ** 2 / np.maximum(x + y, 1e-30)) / 2,
    distances.jensen_shannon: lambda x, y: jensenshannon(x, y, base=2) ** 2,
    distances.tanimoto: lambda x, y: 1 - x @ y / (x @ x + y @ y - x @ y),
}


@pytest.mark.parametrize("distance", DEFINITIONS)
def test_it_equals_its_definition_across_blocks(distance):
    rng = np.random.default_rng(0)
    histograms = shares(rng.random((330, 21)) * (rng.random((330, 21)) < 0.6))
    for a, b in ((histograms[:260], histograms[-5:]), (histograms[:5], histograms[-70:])):
        np.testing.assert_allclose(distance(a, b), cdist(a, b, DEFINITIONS[distance]), atol=2e-6)


@pytest.mark.parametrize("distance", DEFINITIONS)
def test_empty_histograms_are_alike(distance):
    assert distance(np.zeros((1, 4)), np.zeros((1, 4))) == 0
