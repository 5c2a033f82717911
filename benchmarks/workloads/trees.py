"""Decision trees, grown to full depth but for one stump."""

from typing import Any

import sklearn.tree
from sklearn.datasets import load_digits

import primer_lib.tree
from benchmarks.harness import Task, Workload
from benchmarks.tasks import (
    Split,
    classification,
    fitting,
    images,
    many_classes,
    regression,
)


def classifier(n: int) -> Task:
    """Split n rows of two classes by Gini impurity."""
    return _fitting("DecisionTreeClassifier", classification(n))


def regressor(n: int) -> Task:
    """Split n rows by variance."""
    return _fitting("DecisionTreeRegressor", regression(n))


def digits(n: int) -> Task:
    """Split n images: ten classes, and 64 features with 17 values at most."""
    X, y = load_digits(return_X_y=True)
    return _fitting("DecisionTreeClassifier", Split(X[:n], y[:n], X[n:], y[n:]))


def hundred_classes(n: int) -> Task:
    """Split n rows of 100 classes."""
    return _fitting("DecisionTreeClassifier", many_classes(n, classes=100))


def stump(n: int) -> Task:
    """Make one split of n images with 784 pixels."""
    return _fitting("DecisionTreeClassifier", images(n), max_depth=1)


def _fitting(model: str, data: Split, **limits: Any) -> Task:
    ours, theirs = (
        getattr(module, model)(random_state=0, **limits)
        for module in (primer_lib.tree, sklearn.tree)
    )
    return fitting(ours, theirs, data)


# In small nodes splits often tie, and scikit-learn's seed picks the winner.
# At the usual size, ten seeds spread its scores over 0.013, 0.027 and 0.045.
WORKLOADS = [
    Workload(
        "tree, classes", classifier, 2_000, 0.6, tolerance=0.02, is_usual=True
    ),
    Workload(
        "tree, numbers", regressor, 2_000, 0.75, tolerance=0.03, is_usual=True
    ),
    Workload("tree, digits", digits, 1_400, multiples=(1,), tolerance=0.03),
    Workload("tree, 100 classes", hundred_classes, 2_000, tolerance=0.03),
    # The limit is twice the size of X.
    Workload(
        "stump, pixels",
        stump,
        60_000,
        multiples=(1, 0.1),
        max_megabytes=2 * 8 * 60_000 * 784 / 1e6,
    ),
]
