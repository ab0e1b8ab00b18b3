"""Probabilities that do not contradict the vocabulary."""

import numpy as np

from pictaxa.labels.vocabulary import Vocabulary


class Consistency:
    """Mends the taught labels' probabilities, and derives those of their ancestors.

    Afterwards no child exceeds its parent, no one-of group adds up to more than 1, and no label exceeds the sum of
    those that it requires. A parent is raised to its children, but whatever a rule lowers takes its children along.
    """

    def __init__(self, vocabulary: Vocabulary, taught: tuple[str, ...]) -> None:
        at = {label: column for column, label in enumerate(vocabulary)}
        self._vocabulary, self._width = vocabulary, len(at)
        self._position = {label: column for column, label in enumerate(taught)}
        self._taught = [at[label] for label in taught]
        self._groups = [[at[label] for label in group] for group in vocabulary.one_of]
        known = vocabulary.implied(taught)
        self._requires = [
            (at[label], [at[one] for one in needed])
            for label, needed in vocabulary.requires.items()
            if known.issuperset(needed)
        ]
        downward = sorted(vocabulary, key=lambda label: len(vocabulary.ancestors(label)))
        self._parents = [(at[label], at[parent]) for label in downward if (parent := vocabulary.parents[label])]
        # What a parent must reach: each child, and the sum of each group's members below it.
        self._floors: list[tuple[int, list[int]]] = [(parent, [child]) for child, parent in self._parents]
        for group in vocabulary.one_of:
            below: dict[int, list[int]] = {}
            for member in group:
                for ancestor in vocabulary.ancestors(member):
                    below.setdefault(at[ancestor], []).append(at[member])
            self._floors += below.items()
        depth = {at[label]: position for position, label in enumerate(downward)}
        self._floors.sort(key=lambda floor: -depth[floor[0]])

    def __call__(self, probabilities: np.ndarray) -> np.ndarray:
        """From float32[n, taught] to the same."""
        columns = np.zeros((self._width, len(probabilities)), np.float32)
        columns[self._taught] = probabilities.T
        for parent, parts in self._floors:
            columns[parent] = np.clip(columns[parts].sum(axis=0), columns[parent], 1)
        for group in self._groups:
            columns[group] /= np.maximum(columns[group].sum(axis=0), 1)
        for _ in range(len(self._requires) + 1):  # one rule's lowering may call for another's
            before = columns.copy() if self._requires else columns
            for label, needed in self._requires:
                np.minimum(columns[label], columns[needed].sum(axis=0), out=columns[label])
            for child, parent in self._parents:
                np.minimum(columns[child], columns[parent], out=columns[child])
            if before is columns or np.array_equal(before, columns):
                break
        return columns[self._taught].T

    def of(self, label: str, probabilities: np.ndarray) -> np.ndarray:
        """float32[n] for any label of the vocabulary, from mended [n, taught]. 0 if nothing below it was taught."""
        if label in self._position:
            return probabilities[:, self._position[label]]
        below = self._position.keys() & self._vocabulary.subtree(label)
        parts = [below.intersection(group) for group in self._vocabulary.one_of]
        parts += [{one} for one in below.difference(*parts)]
        sums = [probabilities[:, sorted(self._position[one] for one in part)].sum(axis=1) for part in parts]
        return np.minimum(np.max([np.zeros(len(probabilities), np.float32), *sums], axis=0), 1)
