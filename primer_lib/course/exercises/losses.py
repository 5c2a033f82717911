"""The exercises of the chapter on loss functions."""

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats, Integers
from primer_lib.activations import sigmoid
from primer_lib.course._bans import Ban
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import (
    count,
    linear_model,
    measurements,
    pick,
    whole_numbers,
)
from primer_lib.losses import Hinge


def pinball(y: Floats, z: Floats, tau: float) -> tuple[Floats, Floats]:
    slope = (1 - tau) * (z > y) - tau * (z < y)
    return slope * (z - y), slope


def huber_centre(y: Floats, delta: float) -> float:
    # The summed derivative is a straight line from each corner to the next.
    corners = np.sort(np.append(y - delta, y + delta))
    pulls = np.clip(corners[:, None] - y, -delta, delta).sum(axis=1)
    return float(np.interp(0, pulls, corners))


def end_away_from_centre(y: Floats, delta: float) -> float:
    """Return where bisection ends if it always keeps the wrong half."""
    midpoint = (y.min() + y.max()) / 2
    return y.max() if midpoint > huber_centre(y, delta) else y.min()


def clipped_mean(y: Floats, centre: float, delta: float) -> float:
    return np.clip(y, centre - delta, centre + delta).mean()


def mean_hinge(X: Floats, y: Integers, w: Floats, b: float) -> float:
    return Hinge().value(2 * y - 1, X @ w + b).mean()


def unchecked_hinge(y: Integers, z: Floats) -> float:
    return np.maximum(0, 1 - y * z).mean()


def random_predictions(rng: Generator) -> tuple:
    n = count(rng, 1, 12)
    y = measurements(rng, n)
    z = y + pick(rng, 1e-6, 0.1, 1, 10) * whole_numbers(rng, n)
    return y, z, int(rng.integers(1, 20)) / 20


def random_targets(rng: Generator) -> tuple | None:
    n, unit = count(rng, 2, 20), pick(rng, 0.1, 1, 1, 1000)
    y = unit * (rng.standard_t(2, size=n).round(2) + pick(rng, 0, 10, -10))
    delta = unit * pick(rng, 0.2, 0.5, 1.0, 3.0)
    # With no target within δ of the centre, a whole interval would be best.
    is_unique = np.abs(y - huber_centre(y, delta)).min() < 0.9 * delta
    return (y, delta) if is_unique and np.ptp(y) > 0 else None


def random_classifier(rng: Generator) -> tuple:
    X, w, b = linear_model(rng)
    return X, rng.integers(2, size=len(X)), w, b


EXERCISES = [
    Exercise(
        "pinball",
        pinball,
        cases=[
            (np.array([5.0, 1]), np.array([3.0, 4]), 0.9),
            (np.array([2.0, -1, 7]), np.array([2.0, 3, 1]), 0.25),
            (np.array([0.0, 4, -3, 8]), np.array([1.5, 2, -6, 9]), 0.5),
        ],
        random_case=random_predictions,
        mistakes={
            "τ and 1 − τ are swapped: τ is the price of a score too low.": (
                lambda y, z, tau: pinball(y, z, 1 - tau)
            ),
            "The derivative has a flipped sign. Take it with respect to z, "
            "not the residual y − z.": (
                lambda y, z, tau: (
                    pinball(y, z, tau)[0],
                    -pinball(y, z, tau)[1],
                )
            ),
            "The value is averaged. Return each row's own.": (
                lambda y, z, tau: (
                    pinball(y, z, tau)[0].mean(),
                    pinball(y, z, tau)[1],
                )
            ),
            "The derivative is divided by n. Return each row's own.": (
                lambda y, z, tau: (
                    pinball(y, z, tau)[0],
                    pinball(y, z, tau)[1] / len(y),
                )
            ),
            "The derivative should be 0 at the corner, where z = y.": (
                lambda y, z, tau: (pinball(y, z, tau)[0], (z >= y) - tau)
            ),
            "At the corner, where z = y, return a derivative of 0, not −τ.": (
                lambda y, z, tau: (pinball(y, z, tau)[0], (z > y) - tau)
            ),
        },
    ),
    Exercise(
        "huber_centre",
        huber_centre,
        cases=[
            (np.array([1.0, 2, 20]), 3.0),
            (np.array([18.0, 21, 22, 26, 68]), 5.0),
            (np.array([4.0, -50, 3.5, 1, 3.25, 9]), 0.5),
            (np.array([-7.0, -1, -4, -3]), 100.0),
        ],
        random_case=random_targets,
        mistakes={
            "This is the mean, which lets every row pull without limit.": (
                lambda y, delta: y.mean()
            ),
            "This is the median, which is only the limit as δ shrinks to 0.": (
                lambda y, delta: np.median(y)
            ),
            "The pulls are clipped at 1. Pass delta on to the loss.": (
                lambda y, delta: huber_centre(y, 1)
            ),
            "The targets are clipped around the median. They must be clipped "
            "around the answer itself.": (
                lambda y, delta: clipped_mean(y, float(np.median(y)), delta)
            ),
            "The search keeps the wrong half, and runs to an end. A positive "
            "derivative means that c is too high.": end_away_from_centre,
        },
        rtol=1e-12,
        atol=1e-6,
        draws=20,
        ban=Ban(
            ["scipy.optimize.*", "*.best_constant"],
            "This exercise asks you to write the bisection.",
        ),
    ),
    Exercise(
        "mean_hinge",
        mean_hinge,
        cases=[
            (
                np.array([[-2.0], [0.25]]),
                np.array([0, 1]),
                np.array([2.0]),
                0.0,
            ),
            (
                np.array([[1.0, 0], [0, 2], [3, 1]]),
                np.array([0, 0, 1]),
                np.array([1.0, -1]),
                0.5,
            ),
            (
                np.array([[1.0, 1], [2, -1], [0, 3], [-2, 1]]),
                np.array([1, 0, 1, 0]),
                np.array([0.5, -0.25]),
                -1.0,
            ),
        ],
        random_case=random_classifier,
        planted_bug=lambda X, y, w, b: unchecked_hinge(y, sigmoid(X @ w + b)),
        mistakes={
            "The score is mended, but a row with y = 0 still costs 1 "
            "whatever its score.": (
                lambda X, y, w, b: unchecked_hinge(y, X @ w + b)
            ),
            "The labels are mended, but a probability is never negative, so "
            "it cannot agree with the label −1.": (
                lambda X, y, w, b: unchecked_hinge(
                    2 * y - 1, sigmoid(X @ w + b)
                )
            ),
            "The labels are the wrong way round: class 1 becomes +1.": (
                lambda X, y, w, b: mean_hinge(X, 1 - y, w, b)
            ),
            "These are hard predictions. The hinge needs the size of the "
            "score as well as its sign.": (
                lambda X, y, w, b: unchecked_hinge(
                    2 * y - 1, np.sign(X @ w + b)
                )
            ),
        },
    ),
]
