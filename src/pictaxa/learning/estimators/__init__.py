"""The learners that work on plain arrays, as scikit-learn estimators. The steps of recipes share their solvers."""

from pictaxa.learning.estimators.cca import CcaRegressor
from pictaxa.learning.estimators.kernel_svm import BalancedSvmsClassifier, KernelSvmClassifier
from pictaxa.learning.estimators.lda_svm import LdaSvmClassifier
from pictaxa.learning.estimators.roc_svm import RocSvmClassifier
from pictaxa.learning.estimators.visual_dictionary import VisualDictionaryClassifier

__all__ = [
    "BalancedSvmsClassifier",
    "CcaRegressor",
    "KernelSvmClassifier",
    "LdaSvmClassifier",
    "RocSvmClassifier",
    "VisualDictionaryClassifier",
]
