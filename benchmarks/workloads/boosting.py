"""Gradient boosting, with 100 trees of depth 3."""

from functools import partial

import sklearn.ensemble

import primer_lib.ensemble
from benchmarks.harness import Task, Workload, peer
from benchmarks.tasks import Split, classification, fitting, regression


def regressor(n: int) -> Task:
    """Boost the squared error on n rows."""
    return _fitting("GradientBoostingRegressor", regression(n))


def classifier(n: int) -> Task:
    """Boost the log loss on n rows of two classes."""
    return _fitting("GradientBoostingClassifier", classification(n))


def beside_histograms(n: int, *, task: str) -> Task:
    """Compare with the booster that first rounds each feature to 255 bins."""
    data = regression(n) if task == "Regressor" else classification(n)
    ours = getattr(primer_lib.ensemble, f"GradientBoosting{task}")
    theirs = getattr(sklearn.ensemble, f"HistGradientBoosting{task}")
    settings = {"max_depth": 3, "min_samples_leaf": 5, "random_state": 0}
    binned = theirs(**settings, early_stopping=False)
    return fitting(ours(**settings), binned, data)


def _fitting(model: str, data: Split) -> Task:
    # In smaller leaves splits often tie, and scikit-learn's accuracy then
    # depends on its seed.
    ours, theirs = (
        getattr(module, model)(min_samples_leaf=5, random_state=0)
        for module in (primer_lib.ensemble, sklearn.ensemble)
    )
    return fitting(ours, theirs, data)


WORKLOADS = [
    Workload("boosting, numbers", regressor, 2_000, 0.3, is_usual=True),
    Workload("boosting, classes", classifier, 2_000, 0.3, is_usual=True),
    peer(
        "histogram booster, numbers",
        partial(beside_histograms, task="Regressor"),
        2_000,
    ),
    peer(
        "histogram booster, classes",
        partial(beside_histograms, task="Classifier"),
        2_000,
    ),
]
