"""One search from start to end."""

import os
from collections.abc import Callable, Iterable

from pictaxa.errors import PictaxaError
from pictaxa.indexing.photos import Photos
from pictaxa.model.model import Model
from pictaxa.progress import log
from pictaxa.query import Query
from pictaxa.search.conditions import Conditions
from pictaxa.search.hits import Hits
from pictaxa.search.ranking import cut_off, rank
from pictaxa.search.weights import Marks, Pair, Photo, from_labels, from_marks


def search(
    photos: Photos,
    query: str | Query,
    model: Model | Callable[[], Model | None] | None = None,
    *,
    top: int | None = None,
    explain: bool = False,
    relevant: Photo | Iterable[Photo] = (),
    irrelevant: Photo | Iterable[Photo] = (),
    prefer: Iterable[tuple[Photo, Photo]] = (),
) -> Hits:
    """The photos that match, or the `top` best. A `model` that is a function is called only if a label needs it."""
    query = Query(query) if isinstance(query, str) else query
    if top is not None and top < 1:
        raise PictaxaError(f"Cannot show the top {top} photos. Ask for 1 or more.")
    marks = Marks(_several(relevant), _several(irrelevant), tuple(prefer))
    if marks and not query.open_weights:
        raise PictaxaError("Marks teach weights, but the query has none to learn. Add ^?, as in: a^? and b^?")
    conditions = Conditions(photos, query, model if callable(model) else lambda: model)
    contradictions: list[Pair] = []
    if query.open_weights:
        if marks:
            query, contradictions = from_marks(conditions, query, marks)
        else:
            query = from_labels(conditions, query)
        log.info(f"The query with its learned weights:\n{query}")

    formula = query.formula(conditions.vocabulary)
    rows, scores, values = rank(conditions, formula, top)
    if not len(rows):
        hint = "" if top else f" With --top N, scores between 0 and {cut_off(formula) or 0.5:.2g} are shown too."
        log.info(f"No photo matches.{hint}")
    reasons = query.explain(values, conditions.vocabulary) if explain else []
    return Hits(query, photos, rows, scores, reasons, contradictions)


def _several(photos: Photo | Iterable[Photo]) -> tuple[Photo, ...]:
    return (photos,) if isinstance(photos, str | os.PathLike) else tuple(photos)
