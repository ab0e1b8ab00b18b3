"""Rankings and relevance judgements as trec_eval reads them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pictaxa.export import needed
from pictaxa.export.run_files import run_probabilities, token, write_lines
from pictaxa.export.selection import Selection
from pictaxa.metrics.retrieval import ranking

DEPTH = 1000
"""Results per query, as is usual at TREC."""


@dataclass(frozen=True)
class Trec:
    """A retrieval run in which each label is a query, and the photos are ranked by its probability."""

    def write(self, selection: Selection, output: Path | None) -> None:
        output = needed(output, "run.trec")
        paths, labels, probabilities = run_probabilities(selection)
        write_run(output, labels, paths, probabilities.T, selection.required_model().recipe.name)


def write_run(path: Path, queries: Sequence[str], photos: Sequence[str], scores: np.ndarray, name: str) -> None:
    """Lines of `query Q0 photo rank score name`, from scores[queries, photos]. A score of -inf is left out."""
    fields, name = list(map(token, photos)), token(name)

    def lines() -> Iterator[str]:
        for query, row in zip(map(token, queries), scores, strict=True):
            best = ranking(row[None])[0, :DEPTH]
            for rank, at in enumerate(best[row[best] > -np.inf].tolist(), 1):
                yield f"{query} Q0 {fields[at]} {rank} {row[at]:.9g} {name}"

    write_lines(path, lines())


def write_qrels(path: Path, queries: Sequence[str], photos: Sequence[str], relevant: np.ndarray) -> None:
    """Lines of `query 0 photo 1`, from bool[queries, photos]."""
    write_lines(path, (f"{token(queries[query])} 0 {token(photos[at])} 1" for query, at in np.argwhere(relevant)))
