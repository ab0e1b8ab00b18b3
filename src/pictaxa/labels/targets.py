"""Labels as the matrix that steps learn from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pictaxa.labels.vocabulary import Vocabulary

PRESENT, ABSENT, UNSAID = 1, 0, -1


@dataclass(frozen=True)
class Targets:
    """What is known of n photos. Within a fold, a label may have no positives, no negatives, or a single example."""

    labels: tuple[str, ...]
    """The columns: the labels that are taught. Ancestors of a one-of group are sums, so they are not among them."""
    values: np.ndarray
    """int8[n, labels]: PRESENT, ABSENT or UNSAID."""
    observations: np.ndarray
    """int[n]: photos of one individual or one burst share a number."""
    vocabulary: Vocabulary

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: np.ndarray) -> "Targets":
        """These rows, with all columns."""
        return replace(self, values=self.values[rows], observations=self.observations[rows])

    @cached_property
    def one_of(self) -> list[np.ndarray]:
        """The columns of each one-of group."""
        return one_of_columns(self.labels, self.vocabulary)

    @cached_property
    def independent(self) -> np.ndarray:
        """The columns that are in no one-of group."""
        return independent_columns(self.labels, self.vocabulary)


def one_of_columns(labels: tuple[str, ...], vocabulary: Vocabulary) -> list[np.ndarray]:
    """For each one-of group with two or more members among `labels`, their positions."""
    position = {label: column for column, label in enumerate(labels)}
    groups = ([position[label] for label in group if label in position] for group in vocabulary.one_of)
    return [np.array(sorted(columns)) for columns in groups if len(columns) > 1]


def independent_columns(labels: tuple[str, ...], vocabulary: Vocabulary) -> np.ndarray:
    """The positions that `one_of_columns` leaves over."""
    grouped = [column for columns in one_of_columns(labels, vocabulary) for column in columns]
    return np.setdiff1d(np.arange(len(labels)), grouped)
