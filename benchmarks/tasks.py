"""Seeded data, and the usual ways to time a pair of estimators on it."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import zoom
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import load_digits, make_classification, make_regression
from sklearn.exceptions import ConvergenceWarning

from benchmarks.harness import Task
from primer_lib._typing import Floats, Labels


class Split(NamedTuple):
    """Rows to fit, and rows held out to judge the fit."""

    X: Floats
    y: Labels
    X_test: Floats
    y_test: Labels


def regression(n: int, *, d: int = 20, n_test: int = 2_000) -> Split:
    """Return a noisy linear target that depends on half the features."""
    X, y = make_regression(
        n + n_test, d, n_informative=d // 2, noise=50, random_state=0
    )
    return Split(X[:n], y[:n], X[n:], y[n:])


def classification(n: int, *, d: int = 20, n_test: int = 2_000) -> Split:
    """Return two overlapping classes that differ in half the features."""
    X, y = make_classification(
        n + n_test, d, n_informative=d // 2, random_state=0
    )
    return Split(X[:n], y[:n], X[n:], y[n:])


def many_classes(n: int, *, classes: int, n_test: int = 2_000) -> Split:
    """Return overlapping classes that differ in 10 of 20 features."""
    X, y = make_classification(
        n + n_test,
        n_informative=10,
        n_classes=classes,
        n_clusters_per_class=1,
        class_sep=1.5,
        random_state=0,
    )
    return Split(X[:n], y[:n], X[n:], y[n:])


def images(n: int, *, n_test: int = 2_000) -> Split:
    """Return digits of 28 × 28 pixels, with 256 greys between 0 and 1.

    Each is one of the 8 × 8 digits, enlarged, roughened and moved a little.
    As in a scan, most pixels are blank, and those at the edge always are.
    """
    rng, small = np.random.default_rng(0), load_digits()
    large = zoom(small.images / 16, (1, 2.5, 2.5), order=1)
    source = rng.integers(len(large), size=n + n_test)
    X = np.zeros((len(source), 28, 28))
    for page, digit in zip(X, large[source], strict=True):
        ink = 2 * digit * rng.normal(1, 0.2, digit.shape) - 0.6
        top, left = rng.integers(2, 7, size=2)
        page[top : top + 20, left : left + 20] = (255 * ink.clip(0, 1)).round()
    rows, y = X.reshape(-1, 784) / 255, small.target[source]
    return Split(rows[:n], y[:n], rows[n:], y[n:])


def fitting(ours: BaseEstimator, theirs: BaseEstimator, data: Split) -> Task:
    """Time `fit`, and judge by `score` on the rows held out."""
    return Task(
        ours=lambda: clone(ours).fit(data.X, data.y),
        theirs=lambda: clone(theirs).fit(data.X, data.y),
        accuracy=lambda model: model.score(data.X_test, data.y_test),
    )


def classifying(
    ours: BaseEstimator, theirs: BaseEstimator, data: Split
) -> Task:
    """Time `fit` and `predict`, and judge by the share of right labels."""
    return Task(
        ours=lambda: clone(ours).fit(data.X, data.y).predict(data.X_test),
        theirs=lambda: clone(theirs).fit(data.X, data.y).predict(data.X_test),
        accuracy=lambda labels: float(np.mean(labels == data.y_test)),
    )


def for_fixed_epochs(task: Task) -> Task:
    """Silence the warning that a fit has used all its epochs."""

    def quietly(fit: Callable[[], Any]) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            return fit()

    return Task(
        lambda: quietly(task.ours), lambda: quietly(task.theirs), task.accuracy
    )
