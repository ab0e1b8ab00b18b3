"""How well a ranking of a gallery puts the relevant photos first."""

import numpy as np

CUTOFFS = (5, 10, 20, 30)


def ranking(scores: np.ndarray) -> np.ndarray:
    """int[queries, gallery]: the gallery by falling score. Ties keep the gallery's order."""
    return np.argsort(-scores, axis=1, kind="stable")


def retrieval_measures(
    scores: np.ndarray, relevant: np.ndarray, allowed: np.ndarray | None = None
) -> dict[str, np.ndarray]:
    """`P@5` to `P@30` and `AP`, each [queries], from three [queries, gallery]. The mean of `AP` is the MAP.

    Photos that are not `allowed`, such as the query itself, are taken out of its gallery. As in trec_eval, P@n
    divides by n however short the gallery is, and a query with nothing relevant does not count: it gets NaN.
    """
    if allowed is not None:
        scores, relevant = np.where(allowed, scores, -np.inf), relevant & allowed
    query, place = np.nonzero(np.take_along_axis(relevant, ranking(scores), axis=1))
    total = np.bincount(query, minlength=len(scores))
    found = np.arange(len(query)) - (np.cumsum(total) - total)[query] + 1
    counted = np.where(total > 0, 1, np.nan)
    measures = {f"P@{n}": np.bincount(query, place < n, len(scores)) * counted / n for n in CUTOFFS}
    return measures | {"AP": np.bincount(query, found / (place + 1), len(scores)) / (total * counted)}
