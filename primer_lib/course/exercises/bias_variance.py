"""The exercises of the chapter on bias, variance and learning curves."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import (
    count,
    does_the_work,
    is_well_conditioned,
    measurements,
    numbers,
    pick,
)
from primer_lib.linear_model import LinearRegression
from primer_lib.metrics import mean_squared_error
from primer_lib.model_selection import bias_variance_terms

Terms = tuple[float, float, float]


def exact_terms(
    V: Floats, f_rows: Floats, f_queries: Floats, sigma: float
) -> tuple[float, float]:
    bias = V @ f_rows - f_queries
    return with_bias(float(np.mean(bias**2)), V, sigma)


def with_bias(bias_squared: float, V: Floats, sigma: float) -> tuple:
    return bias_squared, sigma**2 * np.sum(V**2) / len(V)


def with_variance(variance: float, V: Floats, f: Floats, g: Floats) -> tuple:
    return np.mean((V @ f - g) ** 2), variance


def curve_on(
    X: Floats,
    y: Floats,
    X_val: Floats,
    y_val: Floats,
    sizes: Sequence[int],
    *,
    cut: Sequence[str],
) -> tuple[Floats, Floats]:
    """Return both curves, using only the first n rows in the steps of `cut`."""
    train, validation = [], []
    for n in sizes:
        fit, seen, held = (
            slice(n if step in cut else None)
            for step in ("fit", "train", "validate")
        )
        model = LinearRegression().fit(X[fit], y[fit])
        train.append(mean_squared_error(y[seen], model.predict(X[seen])))
        predicted = model.predict(X_val[held])
        validation.append(mean_squared_error(y_val[held], predicted))
    return np.array(train), np.array(validation)


def one_learning_curve(
    X: Floats, y: Floats, X_val: Floats, y_val: Floats, sizes: Sequence[int]
) -> tuple[Floats, Floats]:
    return curve_on(X, y, X_val, y_val, sizes, cut=("fit", "train"))


def split_error(predictions: Floats, truth: Floats, y_test: Floats) -> Terms:
    return (
        mean_squared_error(truth, predictions.mean(axis=0)),
        predictions.var(axis=0).mean(),
        mean_squared_error(y_test, truth),
    )


def split_against_targets(
    predictions: Floats, truth: Floats, y_test: Floats
) -> Terms:
    _, variance, noise = split_error(predictions, truth, y_test)
    return mean_squared_error(y_test, predictions.mean(axis=0)), variance, noise


def split_less_noise(predictions: Floats, truth: Floats, y: Floats) -> Terms:
    too_large, variance, noise = split_against_targets(predictions, truth, y)
    return too_large - noise, variance, noise


def split_corrected(predictions: Floats, truth: Floats, y: Floats) -> Terms:
    bias_squared, variance = bias_variance_terms(predictions, truth)
    return bias_squared.mean(), variance.mean(), mean_squared_error(y, truth)


def random_weights(rng: Generator) -> tuple:
    m, n = count(rng, 1, 7), count(rng, 1, 7)
    truth = measurements(rng, n + m)
    sigma = pick(rng, 0.0, 0.1, 0.5, 2.0, 7.0)
    return numbers(rng, m, n), truth[:n], truth[n:], sigma


def random_curve(rng: Generator) -> tuple | None:
    d, m = count(rng, 1, 3), count(rng, 1, 12)
    n = d + count(rng, 5, 15)
    X, y = numbers(rng, n + m, d), measurements(rng, n + m)
    sizes = sorted(
        rng.permutation(range(d + 1, n + 1))[: count(rng, 1, 4)].tolist()
    )
    if not is_well_conditioned(X[: sizes[0]], intercept=True):
        return None
    return X[:n], y[:n], X[n:], y[n:], sizes


def random_fits(rng: Generator) -> tuple:
    table = measurements(rng, 2 + count(rng, 2, 10), count(rng, 1, 7))
    return table[2:], table[0], table[1]


EXERCISES = [
    Exercise(
        "exact_terms",
        exact_terms,
        cases=[
            (np.array([[0.5, 0.5]]), np.array([1.0, 5]), np.array([1.0]), 3.0),
            (
                np.array([[0.5, 0.5, 0], [0, 0, 1]]),
                np.array([0.0, 4, 6]),
                np.array([1.0, 9]),
                2.0,
            ),
            (
                np.array([[1.5, -0.5], [0.25, 0.75], [-1, 2]]),
                np.array([1.0, 3]),
                np.array([2.0, 2, 4]),
                0.5,
            ),
        ],
        random_case=random_weights,
        mistakes={
            "The bias is averaged and then squared, so misses above and "
            "below cancel. Square first.": lambda V, f, g, sigma: with_bias(
                np.mean(V @ f - g) ** 2, V, sigma
            ),
            "The bias is not squared.": lambda V, f, g, sigma: with_bias(
                np.mean(V @ f - g), V, sigma
            ),
            "The variance has the factor σ, where it needs σ².": (
                lambda V, f, g, sigma: exact_terms(V, f, g, np.sqrt(sigma))
            ),
            "The squared weights are averaged over the training rows. Sum "
            "over those, and average over the queries.": (
                lambda V, f, g, sigma: with_variance(
                    sigma**2 * np.mean(V**2), V, f, g
                )
            ),
            "The terms are summed over the queries. Take their means.": (
                lambda V, f, g, sigma: tuple(
                    len(V) * term for term in exact_terms(V, f, g, sigma)
                )
            ),
        },
    ),
    Exercise(
        "one_learning_curve",
        one_learning_curve,
        cases=[
            (
                np.array([[0.0], [1], [2]]),
                np.array([1.0, 3, 2]),
                np.array([[0.0], [3], [4]]),
                np.array([2.0, 3, 5]),
                [2, 3],
            ),
            (
                np.array([[1.0, 0], [2, 1], [3, 5], [5, 2], [0, 4], [4, 4]]),
                np.array([4.0, 1, 7, 2, 6, 3]),
                np.array([[1.0, 1], [4, 0]]),
                np.array([3.0, 1]),
                [3, 4, 6],
            ),
        ],
        random_case=random_curve,
        mistakes={
            "The training error is measured on all of X. Use only the n rows "
            "that the model was fitted to.": partial(curve_on, cut=("fit",)),
            "The validation rows are cut to n too. Use all of them at every "
            "size.": partial(curve_on, cut=("fit", "train", "validate")),
            "The model is fitted to all of X. Fit it to the first n rows.": (
                partial(curve_on, cut=("train",))
            ),
            "The curves are swapped: return the training errors first.": (
                lambda *data: one_learning_curve(*data)[::-1]
            ),
        },
        draws=8,
        ban=does_the_work("learning_curve"),
    ),
    Exercise(
        "split_error",
        split_error,
        cases=[
            (np.array([[1.0], [3]]), np.array([2.0]), np.array([5.0])),
            (
                np.array([[0.0, 4], [2, 1], [1, 1]]),
                np.array([3.0, 1]),
                np.array([2.0, 3]),
            ),
        ],
        random_case=random_fits,
        planted_bug=split_against_targets,
        mistakes={
            "Dropping the noise mends the sum, but the first term is still "
            "bias² and noise together.": (
                lambda *data: (*split_against_targets(*data)[:2], 0.0)
            ),
            "Subtracting the noise from the first term is right only on "
            "average. With the truth at hand, measure the bias directly.": (
                split_less_noise
            ),
            "These are the estimates corrected for a small R. They are "
            "sound, but this exercise asks for plain means over the fits.": (
                split_corrected
            ),
        },
    ),
]
