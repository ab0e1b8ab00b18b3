"""How well learned weights recover a known ranking, and what `like` and weights from labels do on real photos."""

import numpy as np
from scipy.stats import kendalltau

from benchmarks.datasets import lesson
from pictaxa.descriptors import NEURAL, descriptor
from pictaxa.query import Query
from pictaxa.search.likeness import Likeness

QUERIES = ("a^? and b^? and c^? and d^?", "a^? or b^? or c^? or d^?", "(a^? or b^?)^? and c^? and (a or not d)^?")
PHOTOS, DRAWS = 1_000, 20


def recovery(query: Query, count: int, reversed_share: float, seed: int) -> tuple[float, float]:
    """Kendall's tau with the true ranking of fresh photos: for weights of 1, and for the learned ones."""
    rng = np.random.default_rng(seed)
    taught, fresh = ({atom: rng.random(PHOTOS) for atom in query.atoms} for _ in range(2))
    weights = rng.uniform(0.1, 1, query.open_weights)
    scores = query.evaluate(taught, weights=weights)
    pairs = np.array([rng.choice(PHOTOS, 2, replace=False) for _ in range(count)])
    swap = (scores[pairs[:, 0]] < scores[pairs[:, 1]]) ^ (np.arange(count) < reversed_share * count)
    pairs[swap] = pairs[swap, ::-1]
    truth = query.evaluate(fresh, weights=weights)
    before, after = (kendalltau(one.evaluate(fresh), truth) for one in (query, query.learn(taught, pairs).query))
    return before.statistic, after.statistic


def stopping(name: str) -> tuple[float, float]:
    """Mean precision and recall of `like(PHOTO)` without `--top`. Relevant photos share a label with the example."""
    (photos, given), neural = lesson(name, "test"), descriptor(NEURAL)
    rows = photos.ensure([neural], photos.rows)
    labels = given.values(photos.listing.photos[rows], given.vocabulary.most_specific(given.vocabulary)) == 1
    others = ~np.eye(len(rows), dtype=bool)
    relevant = (labels @ labels.T) & others
    shown = (Likeness(photos, neural, photos.column(neural, rows)).of(rows) >= 0.5) & others
    right = (shown & relevant).sum(axis=1)
    precision, recall = (np.mean(right[total > 0] / total[total > 0]) for total in (shown.sum(1), relevant.sum(1)))
    return precision, recall


def main() -> None:
    print("| Preferences | Reversed | Weights of 1 | Learned | Learned, worst |\n|---|---|---|---|---|")
    for count in (20, 200, 2_000):
        for share in (0, 0.1):
            taus = np.array([recovery(Query(text), count, share, seed) for text in QUERIES for seed in range(DRAWS)])
            before, after = taus.mean(axis=0)
            print(f"| {count:,} | {share:.0%} | {before:.3f} | {after:.3f} | {taus[:, 1].min():.3f} |")
    for name in ("leaves", "scenes"):
        print("like() on {}: precision {:.2f}, recall {:.2f}".format(name, *stopping(name)))


if __name__ == "__main__":
    main()
