"""The exercises of the chapter on training networks."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats
from primer_lib.activations import ReLU, softmax
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import (
    count,
    measurements,
    numbers,
    pick,
)
from primer_lib.neural_network import EarlyStopping, forward


def rescaled_by(spread: Callable[[Floats], Floats | float]) -> Callable:
    """Return a layer maker that centres the scores and divides by `spread`."""

    def layer(A: Floats, W: Floats) -> tuple[Floats, Floats]:
        W = W / spread(A @ W)
        return W, -(A @ W).mean(axis=0)

    return layer


standardised_layer = rescaled_by(lambda Z: Z.std(axis=0))


def backward_through_dropout(
    A: Floats, is_kept: Floats, p: float, W: Floats, delta: Floats
) -> tuple[Floats, Floats]:
    S = is_kept / (1 - p)
    return (A * S).T @ delta / len(A), delta @ W.T * S * ReLU().derivative(A)


def with_masks(masks: Callable[[Floats, float], tuple]) -> Callable:
    """Return a backward step that uses `masks(is_kept, p)`, one a result."""

    def step(
        A: Floats, is_kept: Floats, p: float, W: Floats, delta: Floats
    ) -> tuple[Floats, Floats]:
        first, second = masks(is_kept, p)
        return (
            backward_through_dropout(A, first, 0, W, delta)[0],
            backward_through_dropout(A, second, 0, W, delta)[1],
        )

    return step


def scaled_prediction(factor: Callable[[float], float]) -> Callable:
    """Return a prediction that multiplies the hidden outputs by factor(p)."""

    def predict(X: Floats, layers: list, p: float) -> Floats:
        hidden, (W, b) = layers
        return softmax(forward([hidden, (factor(p) * W, b)], X, ReLU())[-1])

    return predict


def weights_to_keep(theta: Floats, moves: Floats, losses: Floats) -> Floats:
    stopping = EarlyStopping(patience=np.inf)
    for visited, loss in zip(theta + moves.cumsum(axis=0), losses, strict=True):
        stopping.should_stop(loss, visited)
    return np.asarray(stopping.best_theta)


TWO_LAYERS = [
    (np.array([[1.0, -1, 2], [0.5, 1, -1]]), np.array([0.0, 1, -1])),
    (np.array([[1.0, 0], [-1, 2], [0.5, -1]]), np.array([0.5, -0.5])),
]


def random_layer(rng: Generator) -> tuple | None:
    n, m, units = count(rng, 2, 10), count(rng, 1, 5), count(rng, 1, 5)
    A, W = measurements(rng, n, m), numbers(rng, m, units)
    return (A, W) if (A @ W).std(axis=0).min() > 0.05 else None


def random_mask(rng: Generator) -> tuple:
    n, m, units = count(rng, 1, 7), count(rng, 1, 5), count(rng, 1, 4)
    A, p = np.maximum(0, numbers(rng, n, m)), pick(rng, 0.0, 0.1, 0.3, 0.5, 0.8)
    is_kept = rng.random((n, m)) >= p
    return A, is_kept, p, numbers(rng, m, units), numbers(rng, n, units)


def random_network(rng: Generator) -> tuple:
    d, m, K = count(rng, 1, 4), count(rng, 1, 5), count(rng, 2, 4)
    layers = [
        (numbers(rng, d, m), numbers(rng, m)),
        (numbers(rng, m, K), numbers(rng, K)),
    ]
    return (
        2 * numbers(rng, count(rng, 1, 6), d),
        layers,
        pick(rng, 0.1, 0.5, 0.7),
    )


def random_run(rng: Generator) -> tuple:
    epochs, d = count(rng, 1, 15), count(rng, 1, 4)
    losses = pick(rng, 0.001, 1, 1000) * (1 + rng.permutation(50)[:epochs])
    return numbers(rng, d), numbers(rng, epochs, d), losses


EXERCISES = [
    Exercise(
        "standardised_layer",
        standardised_layer,
        cases=[
            (np.array([[1.0], [5]]), np.array([[3.0]])),
            (
                np.array([[0.0, 1], [2, 0], [4, 5]]),
                np.array([[1.0, -2], [3, 1]]),
            ),
            (
                np.array([[1.0, 0], [0, 2], [3, 3], [6, 1]]),
                np.array([[0.1, 2, -1], [0.3, -4, 0]]),
            ),
        ],
        random_case=random_layer,
        mistakes={
            "This divides by the variance. Scaling the weights by c scales "
            "the variance by c², so divide by its root.": rescaled_by(
                lambda Z: Z.var(axis=0)
            ),
            "All units share one scale. Each column needs its own: use "
            "axis=0.": rescaled_by(np.std),
            "The variance here divides by n, not by n − 1.": rescaled_by(
                lambda Z: Z.std(axis=0, ddof=1)
            ),
            "The biases centre the old scores. Compute them after rescaling "
            "the weights.": lambda A, W: (
                standardised_layer(A, W)[0],
                -(A @ W).mean(axis=0),
            ),
            "The bias is added to the scores, so it must be minus their "
            "mean.": lambda A, W: (
                standardised_layer(A, W)[0],
                -standardised_layer(A, W)[1],
            ),
        },
    ),
    Exercise(
        "backward_through_dropout",
        backward_through_dropout,
        cases=[
            (
                np.array([[1.0, 2]]),
                np.array([[True, False]]),
                0.75,
                np.array([[3.0], [5]]),
                np.array([[1.0]]),
            ),
            (
                np.array([[1.0, 0], [2, 3]]),
                np.array([[True, True], [False, True]]),
                0.5,
                np.array([[1.0, 2], [-3, 1]]),
                np.array([[1.0, -1], [2, 4]]),
            ),
            (
                np.array([[0.0, 1, 2], [4, 0.5, 0]]),
                np.array([[True, False, True], [True, True, False]]),
                0.2,
                np.array([[1.0], [-2], [3]]),
                np.array([[2.0], [-1]]),
            ),
        ],
        random_case=random_mask,
        mistakes={
            "The units that are kept must be divided by 1 − p, as they were "
            "going forward.": with_masks(lambda kept, p: (kept, kept)),
            "This divides by p, the chance of being dropped. Divide by "
            "1 − p.": with_masks(lambda kept, p: (kept / p, kept / p)),
            "The earlier Δ lacks the mask. A dropped unit had no effect on "
            "the loss.": with_masks(lambda kept, p: (kept / (1 - p), 1)),
            "The earlier Δ lacks the factor 1 / (1 − p).": with_masks(
                lambda kept, p: (kept / (1 - p), kept)
            ),
            "The gradient of W uses A, but the layer read the masked "
            "outputs.": with_masks(lambda kept, p: (1, kept / (1 - p))),
            "The gradient of W is a sum over the rows. Divide it by n.": (
                with_masks(
                    lambda kept, p: (len(kept) * kept / (1 - p), kept / (1 - p))
                )
            ),
            "The earlier Δ lacks the slope of ReLU, which is 0 where a unit "
            "is off.": lambda A, is_kept, p, W, delta: (
                backward_through_dropout(A, is_kept, p, W, delta)[0],
                delta @ W.T * is_kept / (1 - p),
            ),
        },
    ),
    Exercise(
        "predict_after_dropout",
        scaled_prediction(lambda p: 1),
        cases=[
            (np.array([[1.0, 0]]), TWO_LAYERS, 0.5),
            (np.array([[0.0, 1], [2, -1]]), TWO_LAYERS, 0.2),
            (np.array([[1.0, 1], [-1, 0], [3, 2]]), TWO_LAYERS, 0.8),
        ],
        random_case=random_network,
        planted_bug=scaled_prediction(lambda p: 1 - p),
        mistakes={
            "Dividing by 1 − p makes up for dropped units, and here none is "
            "dropped.": scaled_prediction(lambda p: 1 / (1 - p)),
            "Multiplying by p is no better. What is the mean of a mask in "
            "training?": scaled_prediction(lambda p: p),
        },
    ),
    Exercise(
        "weights_to_keep",
        weights_to_keep,
        cases=[
            (np.zeros(1), np.array([[1.0], [2]]), np.array([1.0, 2])),
            (
                np.array([1.0, -1]),
                np.array([[1.0, 0], [0.5, 2], [-3, 1]]),
                np.array([3.0, 1, 2]),
            ),
            (
                np.array([0.0, 2]),
                np.array([[1.0, 1], [2, 0], [0, -4], [1, 3], [5, 5]]),
                np.array([4.0, 2, 3, 1, 1.5]),
            ),
        ],
        random_case=random_run,
        planted_bug=lambda theta, moves, losses: theta + moves.sum(axis=0),
        mistakes={
            "These are the weights from before the best epoch. Copy them "
            "after its move.": lambda theta, moves, losses: (
                theta + moves[: losses.argmin()].sum(axis=0)
            ),
            "This stops at the first rise, and misses a lower loss later.": (
                lambda theta, moves, losses: (
                    theta
                    + moves[: np.argmax(np.diff(losses) > 0) + 1].sum(axis=0)
                )
            ),
        },
    ),
]
