"""The exercises of the chapter on margins."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import (
    arrays,
    count,
    feasible_dual,
    is_well_conditioned,
    linear_model,
    numbers,
    pick,
    signs,
    solved_dual,
)

Line = tuple[Floats, float]


def distances(X: Floats, y: Floats, w: Floats, b: float) -> Floats:
    return y * (X @ w + b) / np.linalg.norm(w)


def geometric_margin(X: Floats, y: Floats, w: Floats, b: float) -> float:
    return float(distances(X, y, w, b).min())


def line_from_multipliers(X: Floats, y: Floats, alpha: Floats) -> Line:
    w = (alpha * y) @ X
    return w, float(np.mean((y - X @ w)[alpha > 0]))


def with_offset(choose: Callable) -> Callable:
    """Return a function with the right w, and b = choose(y, Xw, α > 0)."""

    def line(X: Floats, y: Floats, alpha: Floats) -> Line:
        w = (alpha * y) @ X
        return w, float(choose(y, X @ w, alpha > 0))

    return line


def without_labels(X: Floats, y: Floats, alpha: Floats) -> Line:
    w = alpha @ X
    return w, float(np.mean((y - X @ w)[alpha > 0]))


def margin_ceiling(X: Floats, y: Floats, alpha: Floats) -> float:
    return float(np.linalg.norm((alpha * y) @ X) / alpha.sum())


def unscaled_ceiling(X: Floats, y: Floats, alpha: Floats) -> float:
    w = (alpha * y) @ X
    dual = alpha.sum() - w @ w / 2
    return float(1 / np.sqrt(2 * dual))


def share_inside(
    X_fit: Floats, X: Floats, limit: float = 5.991, ddof: int = 1
) -> float:
    offsets = X - X_fit.mean(axis=0)
    inverse = np.linalg.inv(np.cov(X_fit.T, ddof=ddof))
    return float(np.mean(np.sum(offsets @ inverse * offsets, axis=1) <= limit))


def ellipse_coverage(X_fit: Floats, X_new: Floats) -> float:
    return share_inside(X_fit, X_new)


def fit_and_new(n: int) -> tuple[Floats, Floats]:
    """Return n rows to fit, and 25 that reach well beyond their ellipse."""
    rng = np.random.default_rng(n)
    X_fit = rng.normal(size=(n, 2)) @ [[2, 1], [0, 1]]
    return X_fit.round(1), rng.normal(scale=4, size=(25, 2)).round(1)


PAIR = [[3, 1], [1, 1]], [1, -1]
# The line x₁ = 2 is best, and the last row is no support vector.
FOUR = [[3, 0], [3, 4], [1, 1], [-4, 2]], [1, 1, -1, -1]
SLANTED = [[0, 1], [5, 6], [3, 5], [9, 9]], [-1, 1, 1, 1]
DIAMOND = [[1, 0], [-1, 0], [0, 1], [0, -1]]
UNSQUARED = 5.991**2


def random_line(rng: Generator) -> tuple | None:
    X, w, b = linear_model(rng)
    y = pick(rng, signs(rng, len(X)), np.where(X @ w + b > 0, 1.0, -1.0))
    scale = pick(rng, 0.01, 1, 100)
    return (X, y, scale * w, scale * b) if w.any() else None


def random_optimum(rng: Generator) -> tuple:
    return solved_dual(rng, [0, 0, 0.25, 0.5, 0.75])[:3]  # no row is at C


def random_multipliers(rng: Generator) -> tuple | None:
    X, y, alpha, _ = feasible_dual(rng)
    return (X, y, alpha) if margin_ceiling(X, y, alpha) > 0.01 else None


def random_cloud(rng: Generator) -> tuple | None:
    n, m, axes = count(rng, 4, 20), count(rng, 5, 50), numbers(rng, 2, 2)
    rows = np.vstack([numbers(rng, n, 2), 2 * numbers(rng, m, 2)]) @ axes
    X_fit, X_new = np.split(rows.round(2) + 3 * numbers(rng, 2), [n])
    if not is_well_conditioned(X_fit - X_fit.mean(axis=0)):
        return None
    # No row may depend on how many digits of 5.991 are used.
    within = [share_inside(X_fit, X_new, limit) for limit in (5.989, 5.993)]
    return (X_fit, X_new) if within[0] == within[1] else None


EXERCISES = [
    Exercise(
        "geometric_margin",
        geometric_margin,
        cases=[
            (*arrays(*PAIR, [2, 0]), -4.0),
            (*arrays(*FOUR, [3, 4]), -12.0),
            (*arrays(*FOUR, [4, 0]), -7.0),
            (*arrays([[1, 2, 0], [0, -3, 1]], [1, -1], [1, 2, 2]), 0.5),
        ],
        random_case=random_line,
        mistakes={
            "This is the least y f(x), which doubles if w and b do. Divide "
            "by the length of w.": lambda X, y, w, b: min(y * (X @ w + b)),
            "This divides by the squared length of w. Take its root.": (
                lambda X, y, w, b: min(y * (X @ w + b)) / (w @ w)
            ),
            "A row on the wrong side must count as negative. Multiply by the "
            "label instead of taking the absolute value.": (
                lambda X, y, w, b: min(np.abs(distances(X, y, w, b)))
            ),
            "The labels are left out, so class −1 counts as negative when it "
            "is on its own side.": (
                lambda X, y, w, b: min(y * distances(X, y, w, b))
            ),
            "The length includes b. Only w sets how fast the score rises.": (
                lambda X, y, w, b: min(y * (X @ w + b)) / np.sqrt(w @ w + b * b)
            ),
            "This is the mean distance. The margin is the least.": (
                lambda X, y, w, b: distances(X, y, w, b).mean()
            ),
            "1/‖w‖ is the margin only if the least y f(x) is 1.": (
                lambda X, y, w, b: 1 / np.linalg.norm(w)
            ),
        },
    ),
    Exercise(
        "line_from_multipliers",
        line_from_multipliers,
        cases=[
            arrays(*PAIR, [0.5, 0.5]),
            arrays(*FOUR, [0.375, 0.125, 0.5, 0]),
            arrays(*SLANTED, [0.08, 0, 0.08, 0]),
            arrays([[9], [4], [0]], [1, 1, -1], [0, 0.125, 0.125]),
        ],
        random_case=random_optimum,
        mistakes={
            "The labels are missing from w. Each row counts with the weight "
            "α times y.": without_labels,
            "w is right, but b is averaged over all the rows. Only those "
            "with α > 0 are known to have a margin of 1.": with_offset(
                lambda y, z, support: np.mean(y - z)
            ),
            "w is right, but b has the wrong sign. Solve w·x + b = y.": (
                with_offset(lambda y, z, support: np.mean((z - y)[support]))
            ),
            "w is right, but b comes from the first row, which need not be "
            "a support vector.": with_offset(lambda y, z, _: (y - z)[0]),
            "w is right, but b gives every support vector a score of 1. In "
            "class −1 the score is −1.": with_offset(
                lambda y, z, support: np.mean((1 - z)[support])
            ),
        },
    ),
    Exercise(
        "margin_ceiling",
        margin_ceiling,
        cases=[
            arrays(*PAIR, [2, 2]),
            arrays(*FOUR, [1, 1, 1, 1]),
            arrays(*FOUR, [3, 1, 4, 0]),
            arrays(*SLANTED, [0.6, 0.1, 0.2, 0.3]),
        ],
        random_case=random_multipliers,
        mistakes={
            "This is the whole distance δ between the two points. A line "
            "between them is within δ/2 of one.": (
                lambda X, y, alpha: 2 * margin_ceiling(X, y, alpha)
            ),
            "This is half of the ceiling. Each class has only half of the "
            "sum of α.": lambda X, y, alpha: margin_ceiling(X, y, alpha) / 2,
            "1/‖w‖ is the margin only at the optimum, and these multipliers "
            "need not be optimal.": (
                lambda X, y, alpha: 1 / np.linalg.norm((alpha * y) @ X)
            ),
            "This uses D at α itself, which may even be negative. Use the "
            "multiple of α that has the greatest D.": unscaled_ceiling,
            "These are the plain means of the classes. Weight the rows by "
            "α.": lambda X, y, alpha: (
                np.linalg.norm(X[y > 0].mean(0) - X[y < 0].mean(0)) / 2
            ),
        },
    ),
    Exercise(
        "ellipse_coverage",
        ellipse_coverage,
        cases=[
            arrays(DIAMOND, [[1.9, 0], [0, 3], [9, 9]]),
            fit_and_new(6),
            fit_and_new(20),
        ],
        random_case=random_cloud,
        planted_bug=lambda X_fit, X_new: share_inside(X_fit, X_fit, UNSQUARED),
        mistakes={
            "This counts the rows that the ellipse was fitted to, and it was "
            "placed to suit them. Count the new rows.": (
                lambda X_fit, X_new: share_inside(X_fit, X_fit)
            ),
            "The right rows are counted, but the ellipse is too large: 5.991 "
            "is the limit for r², not for r.": partial(
                share_inside, limit=UNSQUARED
            ),
            "The ellipse is fitted to the new rows, so they are new no "
            "longer.": lambda X_fit, X_new: share_inside(X_new, X_new),
            "The covariance divides by n. The sample covariance divides by "
            "n − 1.": partial(share_inside, ddof=0),
        },
    ),
]
