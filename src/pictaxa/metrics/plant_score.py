"""The official score of the ImageCLEF plant tasks, in which each author counts once, and each of their plants."""

import numpy as np

from pictaxa.metrics.classification import Ranks


def plant_score(values: np.ndarray, authors: np.ndarray, plants: np.ndarray) -> float:
    """The mean over authors, of the mean over their plants, of the mean of `values` over each plant's photos.

    All are [n]. Photos whose value is NaN are left out. Two authors may use one name for different plants.
    """
    known = ~np.isnan(values)
    if not known.any():
        return np.nan
    author, plant = (np.unique(names[known], return_inverse=True)[1] for names in (authors, plants))
    pairs, pair = np.unique(np.column_stack([author, plant]), axis=0, return_inverse=True)
    return float(_means(pairs[:, 0], _means(pair.ravel(), values[known])).mean())


def official_scores(ranks: Ranks, types: np.ndarray, authors: np.ndarray, plants: np.ndarray) -> dict[str, float]:
    """`score_2011` and `score_2012`, each the mean over the image types, followed by `score_2011_scan` and so on.

    In 2011 a photo scored 1 if its first species was right; in 2012, 1 over the rank of the right one. The names are
    str[n], empty where unknown. A photo without an author or a plant is left out, so the result may be empty.
    """
    counted = ~np.isnan(ranks.best) & (authors != "") & (plants != "")
    if not counted.any():
        return {}
    types, scores = np.strings.lower(types), {}
    for year, values in (("score_2011", ranks.within(1)), ("score_2012", ranks.reciprocal())):
        by_type = {
            name: plant_score(np.where(counted & (types == name), values, np.nan), authors, plants)
            for name in np.unique(types[counted]).tolist()
        }
        scores[year] = float(np.mean(list(by_type.values())))
        scores |= {f"{year}_{name}": score for name, score in by_type.items() if name}
    return scores


def _means(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.bincount(groups, values) / np.bincount(groups)
