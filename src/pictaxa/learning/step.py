"""What every step of a recipe is."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import numpy as np

from pictaxa.descriptors import Descriptor
from pictaxa.labels.targets import Targets
from pictaxa.learning.batch import Batch
from pictaxa.learning.folds import Folds

State = dict[str, Any]
"""All that a step has learned: arrays (ragged columns too), numbers and strings, nested in dicts and lists.

A model file stores it as it is, so it holds no other objects.
"""


class Learned(NamedTuple):
    state: State
    held_out: np.ndarray
    """float32[n, labels]: each example's scores from a fit that saw nothing of its fold."""
    notes: tuple[str, ...] = ()
    """Findings for `learn` to tell the user."""


class Step(ABC):
    """Anything fitted. It gives each photo a score in [0, 1] for each label, which need not be calibrated.

    A subclass is a frozen dataclass whose fields are its settings in a recipe. A field typed as a `Descriptor` or a
    `Step`, or a tuple of them, is built from a name or a nested table.
    """

    transductive: ClassVar[bool] = False
    """Whether a photo's scores depend on the other photos of the batch, which must then be the whole folder."""

    @abstractmethod
    def learn(self, batch: Batch, targets: Targets, folds: Folds) -> Learned:
        """Choose whatever is to be tuned on the folds, and fit on all the examples."""

    @abstractmethod
    def apply(self, state: State, batch: Batch) -> np.ndarray:
        """float32[n, labels] in [0, 1]."""

    def own_facts(self) -> tuple[str, ...]:
        """The facts that this step reads itself."""
        return ()

    def own_descriptors(self) -> tuple[Descriptor, ...]:
        """The descriptors that this step reads itself: by default, those among its settings."""
        return tuple(setting for setting in self._settings() if isinstance(setting, Descriptor))

    def first_descriptors(self, state: State) -> tuple[Descriptor, ...]:
        """Those that `apply` reads for every photo, and that are therefore computed ahead, in one pass.

        Any other is computed when `apply` asks for it. A step that fits parts which it may not use overrides this.
        """
        return tuple(one for step in self.walk() for one in step.own_descriptors())

    def facts_used(self, state: State) -> tuple[str, ...]:
        """The facts that `apply` reads. A model keeps these of its examples, and no others."""
        return tuple(name for step in self.walk() for name in step.own_facts())

    def walk(self) -> Iterator["Step"]:
        """This step and all below it."""
        yield self
        for setting in self._settings():
            if isinstance(setting, Step):
                yield from setting.walk()

    def _settings(self) -> Iterator[object]:
        for field in dataclasses.fields(self):  # type: ignore[arg-type]
            value = getattr(self, field.name)
            yield from value if isinstance(value, tuple) else (value,)


class Scorer(Step):
    """A step with nothing to tune on the folds: it is fitted once for each of them, and once on all examples."""

    @abstractmethod
    def fit(self, batch: Batch, targets: Targets) -> State: ...

    def learn(self, batch: Batch, targets: Targets, folds: Folds) -> Learned:
        def score(training: np.ndarray, held: np.ndarray) -> np.ndarray:
            return self.apply(self.fit(batch.take(training), targets.take(training)), batch.take(held))

        return Learned(self.fit(batch, targets), folds.held_out(len(targets.labels), score))
