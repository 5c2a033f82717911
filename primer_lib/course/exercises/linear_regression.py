"""The exercises of the chapter on linear regression."""

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import (
    count,
    does_the_work,
    is_well_conditioned,
    measurements,
    number,
    numbers,
    pick,
    whole_numbers,
)


def fit_line(x: Floats, y: Floats) -> tuple[float, float]:
    return line_with_slope(np.cov(x, y)[0, 1] / x.var(ddof=1), x, y)


def line_with_slope(w: float, x: Floats, y: Floats) -> tuple[float, float]:
    return w, y.mean() - w * x.mean()


def with_ones(X: Floats) -> Floats:
    return np.column_stack([X, np.ones(len(X))])


def residuals(X: Floats, y: Floats) -> Floats:
    return residuals_above(1e-10 * float(np.linalg.norm(with_ones(X), 2)), X, y)


def residuals_above(cutoff: float, X: Floats, y: Floats) -> Floats:
    U, s, _ = np.linalg.svd(with_ones(X), full_matrices=False)
    U = U[:, s > cutoff]
    return y - U @ (U.T @ y)


def residuals_from_all_of_U(A: Floats, y: Floats) -> Floats:
    U, _, _ = np.linalg.svd(A, full_matrices=False)
    return y - U @ (U.T @ y)


def weights(X: Floats, y: Floats) -> Floats:
    return np.linalg.pinv(X) @ y


def expected_weights(X: Floats, w: Floats, u: Floats, gamma: float) -> Floats:
    return w + gamma * weights(X, u)


def random_points(rng: Generator) -> tuple | None:
    n = count(rng, 2, 30)
    x, y = measurements(rng, n), measurements(rng, n)
    return (x, y) if x.std() > 0.02 * np.abs(x).max() else None


def random_table(rng: Generator) -> tuple | None:
    """Draw X of any rank, perhaps with columns near the stated cutoff."""
    n, d = count(rng, 3, 14), count(rng, 1, 5)
    X = whole_numbers(rng, n, d, reach=5)
    if d > 1:
        last, first = X[:, -1], X[:, 0]
        X[:, -1] = pick(
            rng, last, 3 * first, 1 - first, 2, 0, 1e-7 * last, 1e-13 * last
        )
    X *= pick(rng, 1, 1, 1e6)
    s = np.linalg.svd(with_ones(X), compute_uv=False)
    in_doubt = (s > 1e-12 * s[0]) & (s < 1e-8 * s[0])
    if in_doubt.any() or np.ptp(X[:, 0]) == 0:
        return None
    return X, numbers(rng, n)


def random_omission(rng: Generator) -> tuple | None:
    d = count(rng, 1, 4)
    n = d + count(rng, 0, 10)
    X = numbers(rng, n, d)
    case = X, measurements(rng, d), measurements(rng, n), 3 * number(rng)
    return case if is_well_conditioned(X) else None


FIVE_ROWS = np.array([[1.0, 2], [2, -1], [4, 0], [5, 3], [7, 1]])
FITS = does_the_work(
    "LinearRegression",
    "least_squares",
    "linregress",
    "lstsq",
    "minimum_norm_solution",
    "pinv",
    "polyfit",
    "solve_normal_equations",
)


EXERCISES = [
    Exercise(
        "fit_line",
        fit_line,
        cases=[
            (np.array([0.0, 1]), np.array([1.0, 4])),
            (np.array([1.0, 2, 4]), np.array([2.0, 1, 5])),
            (np.array([-2.0, 0, 1, 5]), np.array([7.0, 4, 4, -3])),
        ],
        random_case=random_points,
        mistakes={
            "The slope and the intercept are swapped: return (w, b).": (
                lambda x, y: fit_line(x, y)[::-1]
            ),
            "The slope uses x and y as they are. Subtract their means.": (
                lambda x, y: line_with_slope(x @ y / (x @ x), x, y)
            ),
            "The slope is divided by the spread of y. Use that of x.": (
                lambda x, y: line_with_slope(fit_line(y, x)[0], x, y)
            ),
            "The slope is too large by n / (n − 1): np.cov divides by "
            "n − 1, but np.var divides by n.": (
                lambda x, y: line_with_slope(np.cov(x, y)[0, 1] / x.var(), x, y)
            ),
            "The intercept has a flipped sign: it is ȳ − w x̄.": (
                lambda x, y: (w := fit_line(x, y)[0], y.mean() + w * x.mean())
            ),
        },
        ban=FITS,
    ),
    Exercise(
        "residuals",
        residuals,
        cases=[
            (np.array([[0.0], [1], [2]]), np.array([1.0, 3, 2])),
            (
                np.array([[1.0, 0], [2, 1], [3, 5], [5, 2]]),
                np.array([4.0, 1, 7, 2]),
            ),
            (
                np.array([[1.0, 2], [2, 4], [4, 8], [5, 10], [7, 14]]),
                np.array([3.0, 2, 6, 9, 8]),
            ),
            # The second column is just above the cutoff, and then below it.
            (FIVE_ROWS * [1, 1e-7], np.array([3.0, 2, 6, 9, 8])),
            (FIVE_ROWS * [1e6, 1e-7], np.array([3.0, 2, 6, 9, 8])),
        ],
        random_case=random_table,
        mistakes={
            "The sign is flipped: a residual is y − ŷ.": (
                lambda X, y: -residuals(X, y)
            ),
            "These are the predictions. Subtract them from y.": (
                lambda X, y: y - residuals(X, y)
            ),
            "The fit has no intercept. Add a column of ones to X.": (
                lambda X, y: y - X @ weights(X, y)
            ),
            # Rounding decides the spare column of U, so this recognises
            # only answers that put the ones last, as the chapter does.
            "Every column of U is used. Drop those whose singular value "
            "counts as zero: they lie outside the column space.": (
                lambda X, y: residuals_from_all_of_U(with_ones(X), y)
            ),
            "A singular value is kept that counts as zero. The cutoff is "
            "1e-10 times the largest.": lambda X, y: residuals_above(
                1e-10, X, y
            ),
        },
        # A singular value of 1e-8 times the largest costs eight digits.
        atol=1e-6,
        ban=FITS,
    ),
    Exercise(
        "expected_weights",
        expected_weights,
        cases=[
            (np.array([[1.0], [2]]), np.array([3.0]), np.array([1.0, 1]), 5.0),
            (
                np.array([[1.0, -1], [1, 0], [1, 1]]),
                np.array([2.0, 1]),
                np.array([1.0, -2, 1]),
                4.0,
            ),
            (
                np.array([[1.0, 0], [1, 1], [1, 2], [1, 3]]),
                np.array([0.0, -2]),
                np.array([1.0, 0, 4, 5]),
                -0.5,
            ),
        ],
        random_case=random_omission,
        planted_bug=lambda X, w, u, gamma: weights(X, X @ w),
        mistakes={
            "The shift has the wrong sign: γu is added to the target.": (
                lambda X, w, u, gamma: expected_weights(X, w, u, -gamma)
            ),
            "The shift lacks the factor γ, the weight of u.": (
                lambda X, w, u, gamma: expected_weights(X, w, u, 1)
            ),
            "This is the shift alone. Add it to the true weights.": (
                lambda X, w, u, gamma: gamma * weights(X, u)
            ),
        },
    ),
]
