"""The exercises of the chapter on backpropagation."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from primer_lib._typing import Floats
from primer_lib.activations import Logistic, ReLU, Tanh, sigmoid
from primer_lib.course._bans import Ban
from primer_lib.course._exercise import Exercise
from primer_lib.course.exercises._cases import (
    count,
    measurements,
    numbers,
    pick,
)
from primer_lib.linear_model import least_squares
from primer_lib.losses import BinaryCrossEntropy
from primer_lib.neural_network import backward, forward

sigmoid_slope = Logistic().derivative


def tanh_layer_backward(
    inputs: Floats, W: Floats, delta: Floats
) -> tuple[Floats, Floats, Floats]:
    earlier = delta @ W.T * Tanh().derivative(inputs)
    return inputs.T @ delta / len(delta), delta.mean(axis=0), earlier


def with_slope(slope: Callable[[Floats], Floats]) -> Callable:
    """Return a backward step that takes the slope of tanh to be `slope`."""
    return lambda inputs, W, delta: (
        *tanh_layer_backward(inputs, W, delta)[:2],
        delta @ W.T * slope(inputs),
    )


def with_sums(times_n: tuple[int, int, int]) -> Callable:
    """Return a backward step whose results are off by these powers of n."""
    return lambda inputs, W, delta: tuple(
        part * float(len(delta)) ** power
        for part, power in zip(
            tanh_layer_backward(inputs, W, delta), times_n, strict=True
        )
    )


def saliency(x: Floats, W: Floats, b: Floats, v: Floats) -> Floats:
    return W @ (v * ReLU().derivative(ReLU().value(x @ W + b)))


def hidden_gradient(X: Floats, y: Floats, W: Floats, v: Floats) -> Floats:
    layers = [(W, np.zeros(len(v))), (v[:, None], np.zeros(1))]
    A = forward(layers, X, Logistic())
    return backward(layers, A, y, BinaryCrossEntropy(), Logistic())[0][0]


def slipped_gradient(
    last_delta: Callable[[Floats, Floats], Floats],
    slope: Callable[[Floats], Floats] = sigmoid_slope,
) -> Callable:
    """Return `hidden_gradient` with another last δ(p, y), or another slope."""

    def gradient(X: Floats, y: Floats, W: Floats, v: Floats) -> Floats:
        A = sigmoid(X @ W)
        delta = last_delta(sigmoid(A @ v), y)
        return X.T @ (np.outer(delta, v) * slope(A)) / len(X)

    return gradient


def through_every_point(x: Floats, y: Floats) -> Floats:
    # A network has one output for each x, and least squares makes it the mean.
    return np.array([y[x == point].mean() for point in x])


def fit_with(g: Callable[[Floats], Floats]) -> Callable:
    """Return `through_every_point` with the activation g."""

    def fit(x: Floats, y: Floats) -> Floats:
        A = g(x[:, None] - x)
        v, c, _ = least_squares(A, y)
        return A @ v + c

    return fit


def random_layer(rng: Generator) -> tuple:
    n, m, units = count(rng, 1, 8), count(rng, 1, 5), count(rng, 1, 5)
    inputs = rng.uniform(-0.99, 0.99, size=(n, m)).round(2)
    return inputs, numbers(rng, m, units), measurements(rng, n, units)


def random_pixels(rng: Generator) -> tuple | None:
    d, m, unit = count(rng, 1, 6), count(rng, 1, 6), pick(rng, 0.01, 1, 10)
    x, W, b = unit * numbers(rng, d), numbers(rng, d, m), unit * numbers(rng, m)
    at_a_corner = np.abs(x @ W + b).min() < 1e-6
    return None if at_a_corner else (x, W, b, numbers(rng, m))


def random_network(rng: Generator) -> tuple:
    n, d, m = count(rng, 1, 10), count(rng, 1, 4), count(rng, 1, 5)
    y = rng.integers(2, size=n).astype(float)
    return numbers(rng, n, d), y, numbers(rng, d, m), 2 * numbers(rng, m)


def random_points(rng: Generator) -> tuple:
    # Points any closer would leave sigmoid units too alike to tell apart.
    x = np.cumsum(rng.choice([1, 1.5, 2], size=count(rng, 4, 30))) - 10
    x = rng.permutation(np.append(x, rng.choice(x, size=pick(rng, 0, 0, 2))))
    return x, numbers(rng, len(x))


EXERCISES = [
    Exercise(
        "tanh_layer_backward",
        tanh_layer_backward,
        cases=[
            (np.array([[0.5]]), np.array([[2.0]]), np.array([[3.0]])),
            (
                np.array([[0.5, -0.2], [0.1, 0.8]]),
                np.array([[1.0, 2], [-3, 1]]),
                np.array([[1.0, -1], [2, 4]]),
            ),
            (
                np.array([[0.9, 0], [-0.5, 0.3], [0.2, 0.4], [0.6, -0.7]]),
                np.array([[1.0, 0, 2], [-1, 3, 1]]),
                np.array([[1.0, 2, 0], [0, -1, 1], [3, 1, -2], [1, 1, 4]]),
            ),
        ],
        random_case=random_layer,
        mistakes={
            "The earlier Δ lacks the slope of tanh, 1 − a².": (
                with_slope(np.ones_like)
            ),
            "The inputs have been through tanh already. The slope is 1 − a², "
            "not 1 − tanh(a)².": with_slope(lambda a: 1 - np.tanh(a) ** 2),
            "a(1 − a) is the slope of the sigmoid. That of tanh is 1 − a².": (
                with_slope(sigmoid_slope)
            ),
            "Both gradients are sums over the rows. Divide them by n.": (
                with_sums((1, 1, 0))
            ),
            "The gradient of W is a sum over the rows. Divide it by n.": (
                with_sums((1, 0, 0))
            ),
            "The gradient of b is a sum over the rows. Divide it by n.": (
                with_sums((0, 1, 0))
            ),
            "The gradient of b is one number. Each unit has its own bias, so "
            "average over the rows only (axis=0).": lambda inputs, W, delta: (
                tanh_layer_backward(inputs, W, delta)[0],
                delta.mean(),
                tanh_layer_backward(inputs, W, delta)[2],
            ),
            "The earlier Δ is divided by n. Each of its rows belongs to one "
            "row's loss, so only the gradients are averaged.": (
                with_sums((0, 0, -1))
            ),
        },
    ),
    Exercise(
        "saliency",
        saliency,
        cases=[
            (
                np.array([1.0]),
                np.array([[2.0, -1]]),
                np.zeros(2),
                np.array([3.0, 5]),
            ),
            (
                np.array([1.0, 2]),
                np.array([[0.0, -1, 1], [1, 1, -1]]),
                np.array([0.0, -2, 3]),
                np.array([1.0, -2, 3]),
            ),
            (
                np.array([2.0, -1, 1]),
                np.array([[1.0, 2], [4, 1], [-1, 3]]),
                np.array([1.0, -1]),
                np.array([2.0, -3]),
            ),
        ],
        random_case=random_pixels,
        mistakes={
            "Every unit is counted. One that is switched off has slope 0.": (
                lambda x, W, b, v: W @ v
            ),
            "This multiplies by each unit's output. Use its slope, 0 or 1.": (
                lambda x, W, b, v: W @ (v * ReLU().value(x @ W + b))
            ),
            "The biases are left out, but they help decide which units are "
            "on.": lambda x, W, b, v: saliency(x, W, 0 * b, v),
            "This is the hidden layer's δ. Send it back once more, through "
            "W.": lambda x, W, b, v: v * (x @ W + b > 0),
        },
    ),
    Exercise(
        "hidden_gradient",
        hidden_gradient,
        cases=[
            (
                np.array([[1.0]]),
                np.array([1.0]),
                np.array([[0.0]]),
                np.array([-4.0]),
            ),
            (
                np.array([[0.0, 1], [1, 0], [1, 1]]),
                np.array([1.0, 1, 0]),
                np.array([[1.0, -2], [0.5, 1]]),
                np.array([2.0, -1]),
            ),
            (
                np.array([[2.0, -1], [0, 1], [-1, 3], [1, 1]]),
                np.array([0.0, 1, 0, 1]),
                np.array([[1.0, 0, -1], [0.5, -1, 2]]),
                np.array([1.0, 3, -2]),
            ),
        ],
        random_case=random_network,
        planted_bug=slipped_gradient(lambda p, y: (p - y) * p * (1 - p)),
        mistakes={
            "Both slopes are gone. The loss cancels only the last sigmoid's; "
            "the hidden layer keeps its own.": slipped_gradient(
                lambda p, y: p - y, np.ones_like
            ),
            "The wrong slope was removed. The hidden layer needs its own, "
            "and the loss cancels the last sigmoid's.": slipped_gradient(
                lambda p, y: (p - y) * p * (1 - p), np.ones_like
            ),
            "The sign is flipped: the last δ is p − y.": slipped_gradient(
                lambda p, y: y - p
            ),
        },
        ban=Ban(
            ["primer_lib.*.backward"],
            "The exercise is to mend this backward pass, not to replace it.",
        ),
    ),
    Exercise(
        "through_every_point",
        through_every_point,
        cases=[
            (np.array([0.0, 1, 2, 3]), np.array([0.0, 1, 0, 1])),
            (np.array([-2.0, -1, 0, 1, 3]), np.array([1.0, 3, -2, 4, 0])),
            (np.arange(6.0), np.array([2.0, -1, 3, 0, 4, 1])),
            (np.arange(12.0), np.arange(12.0) % 2),
            (np.array([0.0, 1, 2, 3, 3]), np.array([0.0, 1, 0, 1, 3])),
        ],
        random_case=random_points,
        planted_bug=fit_with(lambda z: z**2),
        mistakes={
            "A cube is a polynomial too: every sum of these units is a "
            "cubic.": fit_with(lambda z: z**3),
            "A fourth power is a polynomial too, so it fails once there are "
            "six points.": fit_with(lambda z: z**4),
            "With no activation, the network is a straight line.": (
                fit_with(lambda z: z)
            ),
            "exp is no polynomial, but the theorem needs free hidden weights. "
            "Here all are 1, so every unit is a multiple of exp(x). Try an "
            "activation from the chapter.": fit_with(np.exp),
            "A wave is no polynomial, but the theorem needs free hidden "
            "weights. Here all are 1, so every unit is a mix of sin(x) and "
            "cos(x). Try an activation from the chapter.": fit_with(np.sin),
            "This is y itself, and no network's prediction: a network gives "
            "the same output wherever x is the same. Keep the fit, and change "
            "the activation.": lambda x, y: y,
        },
        atol=1e-6,
        draws=20,
    ),
]
