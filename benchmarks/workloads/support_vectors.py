"""Support vector classification and regression."""

from functools import partial

import numpy as np
import sklearn.svm
from sklearn.datasets import load_digits, load_iris

from benchmarks.harness import Task, Workload, peer
from benchmarks.tasks import (
    Split,
    classification,
    fitting,
    many_classes,
    regression,
)
from primer_lib.svm import SVC, SVR


def scale(data: Split) -> float:
    """Return our default gamma, so that both libraries fit the same model."""
    return float(1 / data.X.var(axis=0).sum())


def standard_regression(n: int) -> Split:
    """Return n rows of 20 features, with a target of unit variance."""
    X, y, X_test, y_test = regression(n)
    return Split(X, y / y.std(), X_test, y_test / y.std())


def rbf_fit(n: int) -> Task:
    """Fit n rows of 20 features."""
    data = classification(n)
    return fitting(SVC(), sklearn.svm.SVC(gamma=scale(data)), data)


def linear_fit(n: int) -> Task:
    """Fit the same rows with a plane."""
    theirs = sklearn.svm.SVC(kernel="linear")
    return fitting(SVC(kernel="linear"), theirs, classification(n))


def beside_linear_svc(n: int) -> Task:
    """Compare with `LinearSVC`, which squares the hinge and penalises b."""
    theirs = sklearn.svm.LinearSVC()
    return fitting(SVC(kernel="linear"), theirs, classification(n))


def thirty_classes(n: int) -> Task:
    """Fit a machine to each of 435 pairs of classes."""
    data = many_classes(n, classes=30)
    theirs = sklearn.svm.SVC(gamma=scale(data), break_ties=True)
    return fitting(SVC(), theirs, data)


def digits(kernel: str, n: int) -> Task:
    """Fit the 45 pairs of digits, on up to 1,400 unscaled images."""
    X, y = load_digits(return_X_y=True)
    n = min(n, 1_400)
    data = Split(X[:n], y[:n], X[1_400:], y[1_400:])
    theirs = sklearn.svm.SVC(kernel=kernel, gamma=scale(data), break_ties=True)
    return fitting(SVC(kernel=kernel), theirs, data)


def rbf_predict(n: int) -> Task:
    """Classify n queries, with machines already fitted to 2,000 rows."""
    data = classification(2_000, n_test=n)
    ours = SVC().fit(data.X, data.y)
    theirs = sklearn.svm.SVC(gamma=scale(data)).fit(data.X, data.y)
    return Task(
        ours=lambda: ours.predict(data.X_test),
        theirs=lambda: theirs.predict(data.X_test),
        accuracy=lambda labels: float(np.mean(labels == data.y_test)),
    )


def cubic_iris(n: int) -> Task:
    """Fit up to 90 unscaled flowers, and judge on those same rows."""
    X, y = load_iris(return_X_y=True)
    rows = 50 + np.random.RandomState(0).permutation(100)[: min(n, 90)]
    X, y = X[rows, :2], y[rows]
    return fitting(
        SVC(kernel="poly", gamma=10),
        sklearn.svm.SVC(kernel="poly", gamma=10),
        Split(X, y, X, y),
    )


def rbf_regression(n: int) -> Task:
    """Fit a curve, where the two libraries' C and epsilon coincide."""
    data = standard_regression(n)
    return fitting(SVR(), sklearn.svm.SVR(gamma=scale(data)), data)


def linear_regression(n: int) -> Task:
    """Fit the same rows with a plane."""
    theirs = sklearn.svm.SVR(kernel="linear")
    return fitting(SVR(kernel="linear"), theirs, standard_regression(n))


# Each support vector needs a row of the kernel matrix, but only a small matrix
# is stored: that of 20,000 rows would take 3.2 GB.
kernel_fit = partial(Workload, time_power=2)
WORKLOADS = [
    kernel_fit(
        "SVC, RBF fit",
        rbf_fit,
        2_000,
        1,
        known_miss=1.5,
        is_usual=True,
    ),
    Workload("SVC, predict", rbf_predict, 5_000, 0.25, is_usual=True),
    kernel_fit("SVC, 30 classes", thirty_classes, rows=600, memory_power=2),
    Workload("SVC, digits", partial(digits, "rbf"), 1_400, multiples=(1,)),
    Workload(
        "SVC, linear digits",
        partial(digits, "linear"),
        1_400,
        known_miss=4,
        multiples=(1,),
    ),
    # scikit-learn stops short of the optimum, so a few flowers change sides.
    Workload(
        "SVC, cubic iris",
        cubic_iris,
        rows=90,
        target=0.02,
        multiples=(1,),
        tolerance=0.05,
        in_mean=False,  # so extreme a ratio would flatter it
    ),
    # At 100,000 rows, scikit-learn's SVC takes too long to wait for.
    Workload("SVC, linear fit", linear_fit, rows=2_000, target=0.1),
    peer(
        "LinearSVC",
        beside_linear_svc,
        2_000,
        multiples=(1, 10, 50),
    ),
    Workload("SVR, linear fit", linear_regression, rows=2_000, target=0.3),
    kernel_fit(
        "SVR, RBF fit",
        rbf_regression,
        2_000,
        1.5,
        is_usual=True,
    ),
]
