import kmedoids
import numpy as np
import pytest

from pictaxa.descriptors.distances import l1
from pictaxa.learning.medoids import k_medoids


@pytest.mark.parametrize("metric", [True, False])
@pytest.mark.parametrize(("points", "clusters"), [(12, 1), (12, 2), (60, 5), (300, 30)])
def test_the_loss_equals_that_of_the_kmedoids_package(points, clusters, metric):
    rng = np.random.default_rng(points)
    for _ in range(5):
        vectors, upper = rng.random((points, 3)), np.triu(rng.random((points, points), dtype=np.float32), 1)
        distances = l1(vectors, vectors) if metric else upper + upper.T
        start = rng.choice(points, clusters, replace=False)
        wanted = kmedoids.fasterpam(distances, start.copy(), n_cpu=1)
        assert k_medoids(distances, start).loss == pytest.approx(wanted.loss, rel=1e-6)


def test_a_hand_worked_line():
    points = np.array([[0], [1], [2], [10], [11], [15]])
    medoids, cluster, loss = k_medoids(l1(points, points), 2)
    assert medoids[cluster].tolist() == [1, 1, 1, 4, 4, 4]
    assert loss == 7


def test_copies_and_more_clusters_than_points():
    medoids, _, loss = k_medoids(np.zeros((3, 3), dtype=np.float32), 5)
    assert (sorted(medoids), loss) == ([0, 1, 2], 0)
