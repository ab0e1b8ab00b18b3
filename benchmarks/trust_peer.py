"""Ranks doubtful labels with cleanlab, as its tutorial does. Runs in the peer's environment: IN.npz OUT.npz."""

import sys

import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.preprocessing import StandardScaler

if __name__ == "__main__":
    given = np.load(sys.argv[1])
    vectors, folds = StandardScaler().fit_transform(given["vectors"]), KFold(5, shuffle=True, random_state=0)
    orders, flagged = [], []
    for labels in given["labels"]:
        learner = LogisticRegression(C=0.03, max_iter=100)
        probabilities = cross_val_predict(learner, vectors, labels, cv=folds, method="predict_proba")
        orders.append(np.argsort(get_label_quality_scores(labels, probabilities)))
        flagged.append(find_label_issues(labels, probabilities, n_jobs=1))
    np.savez(sys.argv[2], orders=orders, flagged=flagged)
