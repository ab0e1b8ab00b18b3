"""The second AVEIR model's answer to rare concepts: many SVMs, each on a balanced part of the examples."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from pictaxa.learning.kernels import committee_margins
from pictaxa.learning.scorers.svm import KernelStep
from pictaxa.learning.step import State


@dataclass(frozen=True)
class BalancedSvms(KernelStep):
    """For each label, the mean probability of SVMs that each see all its positives, and together all its negatives."""

    ratio: Annotated[int, Meta(ge=1, le=1000)] = 2
    """Negatives per positive in each SVM."""

    def solve(self, kernel: np.ndarray, signs: np.ndarray) -> State:
        from pictaxa.learning.estimators.kernel_svm import solve_committee

        return {"committees": [solve_committee(kernel, own, self.c, self.ratio) for own in signs.T]}

    def read(self, machine: State, kernel: np.ndarray) -> np.ndarray:
        return committee_margins(machine["committees"], kernel)
