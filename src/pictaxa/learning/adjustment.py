"""Steps that adjust the scores of one other step."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from pictaxa.descriptors import Descriptor
from pictaxa.labels.targets import Targets
from pictaxa.learning.batch import Batch
from pictaxa.learning.calibration import calibrate, fit_calibration
from pictaxa.learning.folds import Folds
from pictaxa.learning.step import Learned, State, Step


@dataclass(frozen=True)
class Adjustment(Step):
    """A rule of a few numbers per label, which is fitted on the held-out scores of the step `of`."""

    of: Step

    @abstractmethod
    def fit(self, scores: np.ndarray, targets: Targets, folds: Folds) -> State: ...

    @abstractmethod
    def adjust(self, rule: State, scores: np.ndarray) -> np.ndarray:
        """A new float32[n, labels]."""

    def learn(self, batch: Batch, targets: Targets, folds: Folds) -> Learned:
        inner = self.of.learn(batch, targets, folds)
        rule = self.fit(inner.held_out, targets, folds)
        return Learned({"of": inner.state, "rule": rule}, self.adjust(rule, inner.held_out), inner.notes)

    def apply(self, state: State, batch: Batch) -> np.ndarray:
        return self.adjust(state["rule"], self.of.apply(state["of"], batch))

    def first_descriptors(self, state: State) -> tuple[Descriptor, ...]:
        return self.of.first_descriptors(state["of"])

    def facts_used(self, state: State) -> tuple[str, ...]:
        return self.of.facts_used(state["of"])


@dataclass(frozen=True)
class Calibrated(Adjustment):
    def fit(self, scores: np.ndarray, targets: Targets, folds: Folds) -> State:
        return fit_calibration(scores, targets, folds)

    def adjust(self, rule: State, scores: np.ndarray) -> np.ndarray:
        return calibrate(rule, scores)
