"""The exercises of the chapter on gradient boosting."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats, Integers
from primer_lib.activations import sigmoid
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import (
    count,
    grouping,
    measurements,
    pick,
)


def by_leaf(leaf: Integers, values: Floats, summary: Callable) -> Floats:
    """Return, for each row, the summary of the values in its leaf."""
    return np.array([summary(values[leaf == j]) for j in leaf], dtype=float)


def boost_means(leaves: Integers, y: Floats, eta: float) -> Floats:
    return boost_from(y.mean(), leaves, y, eta)


def boost_from(start: float, leaves: Integers, y: Floats, eta: float) -> Floats:
    F = np.full(len(y), start)
    for leaf in leaves:
        F += eta * by_leaf(leaf, y - F, np.mean)
    return F


def boost_stale(leaves: Integers, y: Floats, eta: float) -> Floats:
    """Fit every tree to the residuals of the constant."""
    steps = [by_leaf(leaf, y - y.mean(), np.mean) for leaf in leaves]
    return y.mean() + eta * np.sum(steps, axis=0)


def median_stage(leaf: Integers, y: Floats, F: Floats, eta: float) -> Floats:
    return F + eta * by_leaf(leaf, y - F, np.median)


def stages_to_keep(losses: Floats, patience: int) -> int:
    best = 0
    for t, loss in enumerate(losses):
        if loss < losses[best]:
            best = t
        if t - best >= patience:
            break
    return best + 1


def keep_later_tie(losses: Floats, patience: int) -> int:
    return stages_to_keep(losses - 1e-9 * np.arange(len(losses)), patience)


def count_every_failure(losses: Floats, patience: int) -> int:
    """Stop at that many failures in all, whether or not they are in a row."""
    failed = losses[1:] >= np.minimum.accumulate(losses)[:-1]
    seen = np.count_nonzero(failed.cumsum() < patience) + 2
    return int(losses[:seen].argmin()) + 1


def first_stage(leaf: Integers, y: Integers, eta: float) -> Floats:
    return newton_from(log_odds(y), leaf, y, eta)


def log_odds(y: Integers) -> float:
    return np.log(y.mean() / (1 - y.mean()))


def newton_from(
    start: float, leaf: Integers, y: Integers, eta: float
) -> Floats:
    p = sigmoid(np.array(start))
    return start + eta * by_leaf(leaf, y - p, np.mean) / (p * (1 - p))


def votes(leaf: Integers, y: Integers) -> Floats:
    return np.where(by_leaf(leaf, y.astype(float), np.mean) > 0.5, 1.0, -1.0)


RATES = 0.05, 0.3, 0.5, 1.0


def random_trees(rng: Generator) -> tuple:
    n, T = count(rng, 3, 14), count(rng, 1, 6)
    leaves = [grouping(rng, n, count(rng, 1, min(n, 6))) for _ in range(T)]
    return np.array(leaves), measurements(rng, n), pick(rng, *RATES)


def random_odd_leaves(rng: Generator) -> tuple:
    # In a leaf of even size, any v between the middle two would be right.
    sizes = rng.choice([1, 3, 5, 7], size=count(rng, 1, 5))
    leaf = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    y, F = measurements(rng, 2, len(leaf))
    return leaf, y, F, pick(rng, *RATES)


def random_losses(rng: Generator) -> tuple:
    changes = rng.integers(-3, 3, size=count(rng, 1, 30))
    step = pick(rng, 1e-7, 0.01, 0.01)
    losses = pick(rng, 1, 1, 1e4) * (1 + step * changes.cumsum())
    return losses, count(rng, 1, 6)


def random_labels(rng: Generator) -> tuple:
    n = count(rng, 3, 25)
    leaf = grouping(rng, n, count(rng, 1, min(n, 6)))
    return leaf, grouping(rng, n, 2), pick(rng, *RATES)


EXERCISES = [
    Exercise(
        "boost_means",
        boost_means,
        cases=[
            (np.array([[0, 0, 1], [0, 1, 1]]), np.array([2.0, 4, 12]), 0.5),
            (
                np.array([[0, 0, 1, 1], [0, 1, 1, 1], [0, 0, 0, 1]]),
                np.array([1.0, 5, 8, 14]),
                1.0,
            ),
            (
                np.array([[0, 1, 2, 1, 0], [1, 1, 0, 0, 0]]),
                np.array([-3.0, 7, 2, 0.5, 9]),
                0.1,
            ),
        ],
        random_case=random_trees,
        mistakes={
            "The scores start from 0. Start from the mean of y.": (
                lambda leaves, y, eta: boost_from(0.0, leaves, y, eta)
            ),
            "Each tree is added whole. Multiply it by eta.": (
                lambda leaves, y, eta: boost_means(leaves, y, 1.0)
            ),
            "Every tree is fitted to the first residuals. Compute them "
            "afresh at each stage.": boost_stale,
            "Only the first tree is added. Loop over the rows of leaves.": (
                lambda leaves, y, eta: boost_means(leaves[:1], y, eta)
            ),
            "The residuals have a flipped sign: they are y − F.": (
                lambda leaves, y, eta: boost_means(leaves, y, -eta)
            ),
        },
    ),
    Exercise(
        "median_stage",
        median_stage,
        cases=[
            (
                np.array([0, 0, 0]),
                np.array([3.0, 4, 50]),
                np.array([1.0, 5, 2]),
                0.5,
            ),
            (
                np.array([0, 1, 0, 1, 0, 1]),
                np.array([7.0, -2, 1, 4, 90, -6]),
                np.array([2.0, 1, 4, -1, 3, 2]),
                0.1,
            ),
            (
                np.array([1, 2, 0, 0, 1, 0, 1]),
                np.array([5.0, 8, 0, 3, -40, 1, 6]),
                np.array([1.0, 2, 3, 4, 5, 6, 7]),
                1.0,
            ),
        ],
        random_case=random_odd_leaves,
        mistakes={
            "These leaves hold the mean residual, which suits the squared "
            "error and follows an outlier.": (
                lambda leaf, y, F, eta: F + eta * by_leaf(leaf, y - F, np.mean)
            ),
            "These leaves hold the median target. The tree is added to F, so "
            "it needs the median of y − F.": (
                lambda leaf, y, F, eta: F + eta * by_leaf(leaf, y, np.median)
            ),
            "These leaves hold the mean pull. The signs choose the splits, "
            "but do not say how far to move.": (
                lambda leaf, y, F, eta: (
                    F + eta * by_leaf(leaf, np.sign(y - F), np.mean)
                )
            ),
            "The tree is added whole. Multiply it by eta.": (
                lambda leaf, y, F, eta: median_stage(leaf, y, F, 1.0)
            ),
            "This is the step alone. Add it to F.": (
                lambda leaf, y, F, eta: median_stage(leaf, y, F, eta) - F
            ),
        },
    ),
    Exercise(
        "stages_to_keep",
        stages_to_keep,
        cases=[
            (np.array([3.0, 2, 1]), 2),
            (np.array([5.0, 3, 3, 4, 6]), 2),
            (np.array([5.0, 3, 4, 3.5, 1, 2]), 2),
            (np.array([9.0, 6, 7, 8, 5, 6, 7, 8, 9]), 3),
            (np.array([9.0, 10, 7, 8, 5, 6, 7]), 2),
            (np.array([4.0, 7, 6, 5, 3, 2]), 2),
            (np.array([8.0, 9, 7, 8, 9, 10, 5, 6, 7, 8, 9, 10, 1]), 4),
        ],
        random_case=random_losses,
        mistakes={
            "This is a position, counted from 0. losses[0] is the loss with "
            "one stage.": (
                lambda losses, patience: stages_to_keep(losses, patience) - 1
            ),
            "This is the least of all the losses, but training would have "
            "stopped before it saw some of them.": (
                lambda losses, patience: int(losses.argmin()) + 1
            ),
            "This is the stage at which training stops. Go back to the best.": (
                lambda losses, patience: min(
                    stages_to_keep(losses, patience) + patience, len(losses)
                )
            ),
            "This stops at the first setback, whatever the patience.": (
                lambda losses, patience: stages_to_keep(losses, 1)
            ),
            "This waits one stage too long.": (
                lambda losses, patience: stages_to_keep(losses, patience + 1)
            ),
            "This gives up one stage too soon.": (
                lambda losses, patience: stages_to_keep(losses, patience - 1)
            ),
            "The failures must be in a row. Start counting again after each "
            "new best.": count_every_failure,
            "A loss that only equals the best is no improvement.": (
                keep_later_tie
            ),
        },
    ),
    Exercise(
        "first_stage",
        first_stage,
        cases=[
            (np.array([0, 0, 1, 1]), np.array([0, 0, 0, 1]), 0.5),
            (np.array([0, 1, 1, 0, 1]), np.array([1, 0, 1, 1, 0]), 1.0),
            (
                np.array([0, 0, 0, 1, 1, 1, 2, 2]),
                np.array([0, 0, 0, 0, 1, 0, 1, 1]),
                0.1,
            ),
        ],
        random_case=random_labels,
        planted_bug=lambda leaf, y, eta: eta * votes(leaf, y),
        mistakes={
            "The start is mended, but a vote ignores what the scores already "
            "say, and how large the majority is.": (
                lambda leaf, y, eta: log_odds(y) + eta * votes(leaf, y)
            ),
            "The leaves are mended, but a score of 0 is the best constant "
            "only when the classes are equally common.": (
                lambda leaf, y, eta: newton_from(0.0, leaf, y, eta)
            ),
            "The tree is added whole. Multiply it by eta.": (
                lambda leaf, y, eta: first_stage(leaf, y, 1.0)
            ),
            "The start is the share of class 1. A score is a log-odds.": (
                lambda leaf, y, eta: newton_from(y.mean(), leaf, y, eta)
            ),
            "The leaves hold the mean of y − p, which is a probability. "
            "Divide by the curvature to get a change of score.": (
                lambda leaf, y, eta: (
                    log_odds(y) + eta * by_leaf(leaf, y - y.mean(), np.mean)
                )
            ),
        },
    ),
]
