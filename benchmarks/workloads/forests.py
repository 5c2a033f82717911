"""Random forests of 100 trees, grown in full."""

from functools import partial

import numpy as np
import sklearn.ensemble

import primer_lib.ensemble
from benchmarks.harness import Task, Workload
from benchmarks.tasks import Split, classification, fitting, images, regression


def classifier(n: int) -> Task:
    """Fit n rows of two classes, with 4 of the 20 features at each node."""
    return _fitting("RandomForestClassifier", classification(n))


def regressor(n: int) -> Task:
    """Fit n rows of numbers, with all 20 features at each node."""
    return _fitting("RandomForestRegressor", regression(n))


def one_hot(n: int) -> Task:
    """Fit ten categories of ten levels each, as 100 columns of 0 and 1."""
    rng = np.random.default_rng(0)
    levels = rng.integers(10, size=(n + 10_000, 10))
    X = np.eye(10)[levels].reshape(-1, 100)
    y = (X @ rng.normal(size=100) + rng.logistic(size=len(X)) > 0).astype(int)
    return _fitting("RandomForestClassifier", Split(X[:n], y[:n], X[n:], y[n:]))


def pixels(n: int) -> Task:
    """Fit ten classes, with 28 of the 784 pixels at each node."""
    return _fitting("RandomForestClassifier", images(n, n_test=10_000))


def _fitting(model: str, data: Split) -> Task:
    ours, theirs = (
        getattr(module, model)(random_state=0)
        for module in (primer_lib.ensemble, sklearn.ensemble)
    )
    return fitting(ours, theirs, data)


# The two libraries draw different samples, so their scores differ as those of
# two seeds do.
forest = partial(Workload, tolerance=0.01)
WORKLOADS = [
    forest("forest, classes", classifier, 2_000, 0.8, is_usual=True),
    forest("forest, numbers", regressor, 2_000, 0.8, is_usual=True),
    # Ten times these rows would take each library minutes.
    forest("forest, one-hot", one_hot, 30_000, multiples=(1, 0.1)),
    forest("forest, pixels", pixels, 10_000, multiples=(1, 0.1)),
]
