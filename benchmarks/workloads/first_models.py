"""Least squares, logistic regression, the perceptron and k-NN."""

from functools import partial
from typing import Any

import numpy as np
import sklearn.linear_model
import sklearn.neighbors
from sklearn.datasets import make_moons
from sklearn.metrics import log_loss

from benchmarks.harness import Task, Workload
from benchmarks.tasks import (
    Split,
    classification,
    classifying,
    fitting,
    for_fixed_epochs,
    images,
    regression,
)
from primer_lib.linear_model import (
    LinearRegression,
    LogisticRegression,
    Perceptron,
)
from primer_lib.neighbors import KNeighborsClassifier


def least_squares(n: int, *, d: int = 50) -> Task:
    """Fit n rows of d features."""
    theirs = sklearn.linear_model.LinearRegression()
    return fitting(LinearRegression(), theirs, regression(n, d=d))


def logistic(n: int) -> Task:
    """Fit n rows of 50 features, with the default penalty."""
    theirs = sklearn.linear_model.LogisticRegression()
    return fitting(LogisticRegression(), theirs, classification(n, d=50))


def logistic_independent(n: int, *, weight_size: float) -> Task:
    """Fit 50 independent standard-normal features, which need no whitening.

    The labels follow a logistic model, whose weights are normal with standard
    deviation `weight_size`.
    """
    rng = np.random.default_rng(0)
    w = rng.normal(scale=weight_size, size=50)
    X = rng.normal(size=(n + 2_000, 50))
    y = (X @ w + rng.logistic(size=len(X)) > 0).astype(int)
    theirs = sklearn.linear_model.LogisticRegression()
    data = Split(X[:n], y[:n], X[n:], y[n:])
    return fitting(LogisticRegression(), theirs, data)


def logistic_pixels(n: int) -> Task:
    """Fit ten classes of 784 pixels."""
    return logistic_to_the_minimum(images(n))


def logistic_many_features(n: int) -> Task:
    """Fit 400 independent features, of which only the first matters."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 400))
    y = X[:, 0] + rng.normal(size=n) > 0
    return logistic_to_the_minimum(Split(X, y, X, y))


def logistic_to_the_minimum(data: Split) -> Task:
    """Fit with a tight tolerance, and judge by the objective reached.

    At its default tolerance scikit-learn stops short of the minimum.
    """
    n = len(data.X)

    def log_objective(model: Any) -> float:
        loss = log_loss(data.y, model.predict_proba(data.X))
        return float(np.log(loss + np.sum(model.coef_**2) / (2 * n)))

    theirs = sklearn.linear_model.LogisticRegression(tol=1e-6, max_iter=10_000)
    task = fitting(LogisticRegression(tol=1e-6), theirs, data)
    return Task(task.ours, task.theirs, log_objective)


def perceptron(n: int) -> Task:
    """Run 20 epochs in row order, over 100 features that no plane separates."""
    theirs = sklearn.linear_model.Perceptron(
        max_iter=20, tol=None, shuffle=False
    )
    X, y, X_test, y_test = classification(n, d=100)
    # The first score is 0, which both libraries call a mistake only if the
    # label is 0. With that label first, they make the very same updates.
    data = Split(X, y != y[0], X_test, y_test != y[0])
    return for_fixed_epochs(fitting(Perceptron(max_iter=20), theirs, data))


def neighbours_in_a_plane(n: int) -> Task:
    """Store n rows of two features, and classify a quarter as many."""
    X, y = make_moons(n + n // 4, noise=0.3, random_state=0)
    theirs = sklearn.neighbors.KNeighborsClassifier()
    data = Split(X[:n], y[:n], X[n:], y[n:])
    return classifying(KNeighborsClassifier(), theirs, data)


def neighbours(n: int, *, k: int, queries: int = 2_000) -> Task:
    """Store n rows of 20 features, and classify the queries."""
    return classifying(
        KNeighborsClassifier(k),
        sklearn.neighbors.KNeighborsClassifier(k),
        classification(n, n_test=queries),
    )


WORKLOADS = [
    Workload("least squares", least_squares, 10_000, 1, is_usual=True),
    # With fewer rows than features, the work grows as the square of the rows.
    Workload(
        "linear regression, wide",
        partial(least_squares, d=2_000),
        rows=200,
        multiples=(1, 5),
        time_power=2,
    ),
    Workload("logistic regression", logistic, 10_000, 1, is_usual=True),
    Workload(
        "logistic, independent",
        partial(logistic_independent, weight_size=1),
        rows=10_000,
        target=1,
        is_usual=True,
    ),
    # Here scikit-learn's looser test stops it after about three steps.
    Workload(
        "logistic, weak signal",
        partial(logistic_independent, weight_size=0.15),
        rows=10_000,
    ),
    # More rows weaken the penalty beside the loss, so L-BFGS takes more steps.
    Workload(
        "logistic, pixels",
        logistic_pixels,
        2_000,
        time_power=1.5,
        tolerance=1e-5,
    ),
    Workload(
        "logistic, 400 features", logistic_many_features, 2_000, tolerance=1e-5
    ),
    Workload("perceptron", perceptron, rows=30_000, known_miss=9),
    Workload("5-NN", partial(neighbours, k=5), 2_000, 1, is_usual=True),
    Workload("50-NN", partial(neighbours, k=50), rows=2_000),
    Workload(
        "5-NN, two features",
        neighbours_in_a_plane,
        20_000,
        target=1.5,
        multiples=(1, 5, 10),
    ),
    # Held at once, these distances would take 4 GB.
    Workload(
        "k-NN memory",
        partial(neighbours, k=5, queries=5_000),
        rows=100_000,
        multiples=(1,),
    ),
]
