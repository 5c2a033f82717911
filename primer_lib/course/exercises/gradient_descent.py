"""The exercises of the chapter on gradient descent."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats, Integers
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import (
    count,
    does_the_work,
    linear_model,
    measurements,
    numbers,
    pick,
)
from primer_lib.linear_model import mse_gradient
from primer_lib.optimizers import Adam, Momentum, Optimizer, minibatches

Gradient = Callable[[Floats], Floats]


def minibatch_epoch(
    X: Floats, y: Floats, w: Floats, eta: float, order: Integers, B: int
) -> Floats:
    for batch in minibatches(len(order), B, None):
        rows = order[batch]
        w = w - eta * len(rows) / B * mse_gradient(X[rows], y[rows], w)
    return w


def epoch_of_batch_means(
    X: Floats, y: Floats, w: Floats, eta: float, order: Integers, B: int
) -> Floats:
    for batch in minibatches(len(order), B, None):
        w = w - eta * mse_gradient(X[order[batch]], y[order[batch]], w)
    return w


def epoch_with_rate_times(factor: float) -> Callable:
    return lambda X, y, w, eta, order, B: minibatch_epoch(
        X, y, w, factor * eta, order, B
    )


def descend(
    optimizer: Optimizer, gradient: Gradient, w: Floats, eta: float, steps: int
) -> Floats:
    w = w.copy()
    for _ in range(steps):
        optimizer.step(w, gradient(w), eta)
    return w


def momentum_descent(
    gradient: Gradient, w: Floats, eta: float, beta: float, steps: int
) -> Floats:
    return descend(Momentum(beta), gradient, w, eta, steps)


def adam_descent(
    gradient: Gradient, w: Floats, eta: float, steps: int
) -> Floats:
    return descend(Adam(), gradient, w, eta, steps)


def adam_with_powers(powers: Callable[[int], tuple[float, float]]) -> Callable:
    """Return an Adam that raises β₁ and β₂ to `powers(t)` in step t."""

    def wrong(gradient: Gradient, w: Floats, eta: float, steps: int) -> Floats:
        m, s = np.zeros_like(w), np.zeros_like(w)
        for t in range(1, steps + 1):
            g = gradient(w)
            m, s = 0.9 * m + 0.1 * g, 0.999 * s + 0.001 * g**2
            for_m, for_s = powers(t)
            m_hat, s_hat = m / (1 - 0.9**for_m), s / (1 - 0.999**for_s)
            w = w - eta * m_hat / (np.sqrt(s_hat) + 1e-8)
        return w

    return wrong


def bowl(w: Floats) -> Floats:
    """the function w ↦ 2w"""
    return 2 * w


def valley(w: Floats) -> Floats:
    """the function w ↦ [w[0] - 3, 10 * w[1]]"""
    return np.array([w[0] - 3, 10 * w[1]])


FIVE_ROWS = np.array([[0.0, 1], [1, 1], [2, 1], [-1, 1], [3, 1]])
FIVE_TARGETS = np.array([1.0, 2, 6, 0, 5])


def random_epoch(rng: Generator) -> tuple:
    X, w, _ = linear_model(rng)
    n, eta = len(X), pick(rng, 0.01, 0.05, 0.2)
    B = count(rng, 1, n + 2)
    return X, measurements(rng, n), w, eta, rng.permutation(n), B


def random_descent(rng: Generator, scale: float) -> tuple:
    """Return a gradient of about that scale, a start, η and a step count."""
    d = count(rng, 1, 4)
    steepness, centre = scale * rng.integers(1, 9, size=d), numbers(rng, d)

    def gradient(w: Floats) -> Floats:
        return steepness * (w - centre)

    factors = ", ".join(f"{factor:g}" for factor in steepness)
    gradient.__doc__ = f"the function w ↦ [{factors}] * (w - {centre.tolist()})"
    eta = pick(rng, 0.01, 0.05, 0.1)
    return gradient, measurements(rng, d), eta, count(rng, 1, 30)


def random_momentum(rng: Generator) -> tuple:
    gradient, w, eta, steps = random_descent(rng, 1)
    return gradient, w, eta, pick(rng, 0.0, 0.3, 0.5, 0.9, 0.99), steps


def random_adam(rng: Generator) -> tuple:
    # Only a tiny gradient shows where the 1e-8 was put.
    return random_descent(rng, pick(rng, 1e-7, 1, 1, 100))


EXERCISES = [
    Exercise(
        "minibatch_epoch",
        minibatch_epoch,
        cases=[
            (
                FIVE_ROWS[: len(order)],
                FIVE_TARGETS[: len(order)],
                np.array([1.0, 0]),
                0.1,
                np.array(order),
                B,
            )
            for order, B in [
                ([1, 0], 1),
                ([2, 0, 3, 1], 2),
                ([4, 1, 0, 3, 2], 3),
            ]
        ],
        random_case=random_epoch,
        mistakes={
            "The steps go uphill. Subtract the gradient.": (
                epoch_with_rate_times(-1)
            ),
            "The gradient lacks its factor 2.": epoch_with_rate_times(0.5),
            "The gradient is a sum over the batch. Divide it by B.": (
                lambda X, y, w, eta, order, B: minibatch_epoch(
                    X, y, w, eta * B, order, B
                )
            ),
            "The gradient is divided by n. Divide it by B.": (
                lambda X, y, w, eta, order, B: minibatch_epoch(
                    X, y, w, eta * B / len(X), order, B
                )
            ),
            "The rows are taken as they stand in X. Follow order.": (
                lambda X, y, w, eta, order, B: minibatch_epoch(
                    X, y, w, eta, np.sort(order), B
                )
            ),
            "The rows left over after the last full batch are never used.": (
                lambda X, y, w, eta, order, B: minibatch_epoch(
                    X, y, w, eta, order[: len(X) // B * B], B
                )
            ),
            "The short last batch is divided by its own length, so its rows "
            "count for more than the others. Divide by B.": (
                epoch_of_batch_means
            ),
        },
        ban=does_the_work(
            "GradientDescentRegressor", "descend_one_epoch", "gradient_descent"
        ),
    ),
    Exercise(
        "momentum_descent",
        momentum_descent,
        cases=[
            (bowl, np.array([1.0]), 0.1, 0.5, 2),
            (valley, np.array([0.0, 1]), 0.05, 0.9, 3),
            (valley, np.array([5.0, -2]), 0.02, 0.7, 12),
        ],
        random_case=random_momentum,
        mistakes={
            "This is plain descent: the velocity must carry over from one "
            "step to the next.": (
                lambda gradient, w, eta, beta, steps: momentum_descent(
                    gradient, w, eta, 0, steps
                )
            ),
            "The steps go uphill. Subtract ηv.": (
                lambda gradient, w, eta, beta, steps: momentum_descent(
                    gradient, w, -eta, beta, steps
                )
            ),
            "The gradient is multiplied by 1 − β, as in Adam's mean. The "
            "velocity adds all of it.": (
                lambda gradient, w, eta, beta, steps: momentum_descent(
                    gradient, w, (1 - beta) * eta, beta, steps
                )
            ),
            "The gradient is computed once. Compute it at each new w.": (
                lambda gradient, w, eta, beta, steps: momentum_descent(
                    lambda _: gradient(w), w, eta, beta, steps
                )
            ),
            "The loop takes one step too few.": (
                lambda gradient, w, eta, beta, steps: momentum_descent(
                    gradient, w, eta, beta, steps - 1
                )
            ),
        },
        ban=does_the_work("Momentum", "SGD"),
    ),
    Exercise(
        "adam_descent",
        adam_descent,
        cases=[
            (bowl, np.array([1.0]), 0.1, 2),
            (valley, np.array([0.0, 1]), 0.1, 1),
            (valley, np.array([5.0, -2]), 0.05, 20),
        ],
        random_case=random_adam,
        planted_bug=adam_with_powers(lambda t: (1, 1)),
        mistakes={
            "The correction is gone altogether. Both means start at zero, "
            "and need it.": adam_with_powers(lambda t: (np.inf, np.inf)),
            "The correction of m is right. That of s has the same fault.": (
                adam_with_powers(lambda t: (t, 1))
            ),
            "The correction of s is right. That of m has the same fault.": (
                adam_with_powers(lambda t: (1, t))
            ),
            "The count starts at 0, so the first step divides by zero. Start "
            "it at 1.": adam_with_powers(lambda t: (t - 1, t - 1)),
            "The count is one too high: the first step has t = 1.": (
                adam_with_powers(lambda t: (t + 1, t + 1))
            ),
        },
        ban=does_the_work("Adam"),
    ),
]
